"""Remembers which references an upgrade does not affect, for as long as all that showed it stays the same."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import tracker
from tracker.apidiff.diff import ApiDiff, Impact
from tracker.model.references import Reference
from tracker.usage.modules import ProjectModules
from tracker.usage.readers.base import ScannedFile
from tracker.util import progress
from tracker.util.cache import Cache, RecentItems, reader_version
from tracker.util.text import digest

# For one file: the positions of the references that have to be compared each time, and the kind, the name
# and the state of each input that cleared the others.
_Record = tuple[list[int], list[tuple[str, str, str]]]
IsRelevant = Callable[[ScannedFile, Reference], bool]


class Comparer:
    """Asks the differ only about the files that have changed, or whose inputs have."""

    def __init__(self, diff: ApiDiff, own: ProjectModules, is_relevant: IsRelevant, disk: Cache) -> None:
        """`is_relevant` may depend on no more than the file, the project's paths and `diff.fingerprint`."""
        self._diff, self._own, self._is_relevant = diff, own, is_relevant
        slot = digest(reader_version(tracker), diff.fingerprint(), own.root, sorted(own.paths.items()))
        self._records: RecentItems[_Record] = RecentItems(disk, "code", slot)
        self._state = cache(self._state_of)

    def impacts(self, files: Sequence[ScannedFile]) -> Iterator[tuple[ScannedFile, Reference, Impact]]:
        for file in progress.counting("Comparing the code with both versions", files):
            for position in self._to_compare(file):
                reference = file.references[position]
                for impact in self._diff.affecting(reference):
                    yield file, reference, impact
        # No record says who has met a file that does not parse, and the report has to name that.
        versions = self._diff.old, self._diff.new
        if not any(package.unread for api in versions for package in api.distributions.values()):
            self._records.save()

    def _to_compare(self, file: ScannedFile) -> list[int]:
        record = self._records.get(file.key) if file.key else None
        if record and self._holds(record):
            return record[0]
        positions = []
        with self._diff.log.recording() as inputs:
            for position, reference in enumerate(file.references):
                # What a command line depends on is not recorded.
                is_outside_python = reference.role == "shell" or reference.setting
                if self._is_relevant(file, reference) and (
                    is_outside_python or self._diff.affecting(reference)
                ):
                    positions.append(position)
        if file.key:
            self._records.put(file.key, (positions, [(*read, self._state(*read)) for read in inputs.all()]))
        return positions

    def _holds(self, record: _Record) -> bool:
        """If it does, the differ is left as the comparison would leave it: with its packages and its gaps."""
        _, inputs = record
        # The project's come first, so that no package is fetched for code that no longer leads to it.
        for kind, name, was in sorted(inputs, key=lambda read: read[0] == "package"):
            if self._state(kind, name) != was:
                return False
        for kind, name, _ in inputs:
            if kind == "unseen":
                base, _, subclass = name.partition(" ")
                self._diff.old.namespace.unseen.add((base, subclass))
        return True

    def _state_of(self, kind: str, name: str) -> str:
        old, new = self._diff.old, self._diff.new
        if kind == "package":
            is_there = [name in api.namespace.modules for api in (old, new)]  # Asking fetches it.
            suppliers = filter(None, (old.supplier(name), new.supplier(name)))
            return digest(is_there, *(package.content_digest for package in suppliers))
        if kind == "attributes":
            return digest(sorted(self._own.read), sorted(self._own.written))
        if kind == "unseen":
            return ""
        path = old.namespace.modules.files(name).paths[0]
        if kind == "exported":
            exported = old.namespace.modules.exported(name)
            return digest(exported is None or sorted(exported), self._own.definitions(path).gathers)
        return self._own.files[self._own.paths[path]].key
