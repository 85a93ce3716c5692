"""Remembers which references an upgrade does not affect, for as long as all that showed it stays the same."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import tracker
from tracker.apidiff.diff import ApiDiff, Impact
from tracker.model.references import Reference
from tracker.usage.modules import ProjectModules
from tracker.usage.readers.base import ScannedFile
from tracker.util import parallel, progress
from tracker.util.cache import Cache, RecentItems, reader_version
from tracker.util.text import digest

# For one file: the positions of the references that have to be compared each time, and the kind, the name
# and the state of each input that cleared the others.
_Record = tuple[list[int], list[tuple[str, str, str]]]
IsRelevant = Callable[[ScannedFile, Reference], bool]

_DOING = "Comparing the code with both versions"
# How many references pay for other processes. Before those start, this one takes every sixteenth file.
_WORTH_SHARING, _SAMPLE_STEP = 5000, 16


class Comparer:
    """Asks the differ only about the files that have changed, or whose inputs have."""

    def __init__(self, diff: ApiDiff, own: ProjectModules, is_relevant: IsRelevant, disk: Cache) -> None:
        """`is_relevant` may depend on no more than the file, `own.layout` and `diff.fingerprint`."""
        self._diff, self._own, self._is_relevant = diff, own, is_relevant
        slot = digest(reader_version(tracker), diff.fingerprint(), own.layout)
        self._records: RecentItems[_Record] = RecentItems(disk, "code", slot)
        self._state = cache(self._state_of)

    def impacts(self, files: Sequence[ScannedFile]) -> Iterator[tuple[ScannedFile, Reference, Impact]]:
        unknown = [file for file in files if file.key and not self._known(file)]
        if sum(len(file.references) for file in unknown) > _WORTH_SHARING and parallel.can_fork():
            self._share_out(unknown)
        for file in progress.counting(_DOING, files):
            positions, _ = self._known(file) or self._keep(file, self._compare(file))
            for position in positions:
                reference = file.references[position]
                for impact in self._diff.affecting(reference):
                    yield file, reference, impact
        if not self._has_unread_files():
            self._records.save()

    def _share_out(self, files: list[ScannedFile]) -> None:
        """A sample comes first, so that the copies of this process inherit what most files need.

        They fetch nothing. A record that lacked a package does not hold here, and is made again.
        """
        for file in progress.counting(_DOING, files[::_SAMPLE_STEP]):
            self._keep(file, self._compare(file))
        rest = [file for number, file in enumerate(files) if number % _SAMPLE_STEP]

        def compare(number: int) -> _Record | None:
            for api in (self._diff.old, self._diff.new):
                api.namespace.modules.stop_fetching()
            record = self._compare(rest[number])
            return None if self._has_unread_files() else record

        if not self._has_unread_files() and parallel.can_fork():
            for file, record in zip(rest, parallel.map_in_copies(compare, len(rest), _DOING), strict=True):
                if record:
                    self._keep(file, record)

    def _has_unread_files(self) -> bool:
        """The report names a package's files that do not parse, and no record says who has met one."""
        versions = self._diff.old, self._diff.new
        return any(package.unread for api in versions for package in api.distributions.values())

    def _known(self, file: ScannedFile) -> _Record | None:
        record = self._records.get(file.key) if file.key else None
        return record if record and self._holds(record) else None

    def _keep(self, file: ScannedFile, record: _Record) -> _Record:
        if file.key:
            self._records.put(file.key, record)
        return record

    def _compare(self, file: ScannedFile) -> _Record:
        positions = []
        with self._diff.log.recording() as inputs:
            for position, reference in enumerate(file.references):
                if not self._is_relevant(file, reference):
                    continue
                # What a command line depends on is not recorded.
                if reference.role == "shell" or reference.setting or self._diff.affecting(reference):
                    positions.append(position)
        return positions, [(*read, self._state(*read)) for read in inputs.all()]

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
