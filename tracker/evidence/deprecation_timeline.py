"""Each deprecation, joined to its promised and its real removal.

A name goes with its module or class. A parameter is joined only to its own removal, and has no row if its
function went first. A name that came back, or that a later wheel still has, is not removed.

What we would not see go is listed only until it is due, or for four release lines: a feature, a value or a
way of calling; a name that was deprecated before our first wheel and is in none; what only the notes
deprecate, unless the newest wheel has the whole name; and without wheels, a bare name from an earlier major
version.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from tracker.evidence import removals
from tracker.evidence.removals import RemovedName, Subject
from tracker.model import versions
from tracker.model.changes import Change
from tracker.model.deprecations import Deprecation, Status
from tracker.model.releases import Release
from tracker.util.dotted import holders, last_part
from tracker.util.grouping import group_by
from tracker.util.text import unique

# For how many release lines we list what has neither a name to look for nor a promised version.
_RECENT_LINES = 4
_Public = Mapping[str, Sequence[str]]


def deprecations(
    changes: Iterable[Change], releases: Iterable[Release], public: _Public, current: Container[str] = ()
) -> Iterator[Deprecation]:
    """The deprecations of one package.

    `public` gives the public names of any version that end in a word. `current` has those of the newest.
    """
    stable = {release.version: release for release in releases if not release.prerelease}
    warnings = [change for change in changes if change.warns and change.version in stable]
    warnings.sort(key=lambda change: versions.sort_key(change.version))
    timeline = _Timeline(warnings, stable.values(), public, current)
    by_subject: dict[Subject, list[Change]] = {}
    for change in warnings:
        if change.private or not removals.deprecates(change):
            continue
        subjects = _subjects(change, public)
        if not subjects and change.is_written and timeline.is_awaited([change]):
            yield _row(Subject(""), [change], "pending")
        for subject in subjects:
            earlier = (known for known in by_subject if known.word == subject.word and known.is_also(subject))
            by_subject.setdefault(next(earlier, subject), []).append(change)
    for subject, notices in by_subject.items():
        since = notices[0].version
        if removal := timeline.removal_of(subject, since):
            # The removal may tell whose name it was.
            if not subject.exact and removal.subject.is_certain and removal.subject.word == subject.word:
                subject = removal.subject
            yield _row(subject, notices, "removed", removal.change)
        elif any(timeline.removals_around(subject, since)):
            continue  # A parameter ends with its function.
        elif timeline.is_awaited(notices) or not timeline.may_be_gone(subject, notices):
            yield _row(subject, notices, "overdue" if timeline.has_reached(_promise(notices)) else "pending")


class _Timeline:
    """What one package has released, and what those releases removed."""

    def __init__(
        self, warnings: list[Change], stable: Iterable[Release], public: _Public, current: Container[str]
    ) -> None:
        released = [r.version for r in stable if r.exists and not (r.listing and r.listing.yanked)]
        released.sort(key=versions.sort_key)
        self._newest = released[-1] if released else ""
        self._recent_lines = unique(map(versions.line, released))[-_RECENT_LINES:]
        self._first_wheel = versions.first_after(None, (change.since for change in warnings if change.since))
        self._public = public
        self._current = current
        # Both are by the last word of the name.
        self._removals: dict[str, list[RemovedName]] = defaultdict(list)
        self._listed: dict[str, list[RemovedName]] = defaultdict(list)
        # The last version that deprecated something in a module or a class, by the end of its name.
        self._last_used_in: dict[str, str] = {}
        for change in warnings:
            for subject in removals.deprecated(change):
                self._last_used_in |= dict.fromkeys(subject.path[:-1], change.version)
            for removal in removals.removals(change):
                self._removals[removal.subject.word].append(removal)
            for removal in removals.listed(change):
                self._listed[removal.subject.word].append(removal)

    def removal_of(self, subject: Subject, since: str) -> RemovedName | None:
        """The first removal that stands, of the name itself or of a module or class around it."""
        found = self._standing(subject, self._removals, since)
        # A loose reading must not bring back what the wheels have undone.
        if not any(subject.is_also(removal.subject) for removal in self._removals[subject.word]):
            found += [r for r in self._standing(subject, self._listed, since) if r.change.version != since]
        if not subject.parameter:
            found += self.removals_around(subject, since)
        return min(found, key=_removal_order, default=None)

    def removals_around(self, subject: Subject, since: str) -> Iterator[RemovedName]:
        for holder in holders(
            f"{subject.symbol}.{subject.parameter}" if subject.parameter else subject.symbol
        ):
            for removal in self._standing(Subject(holder, exact=subject.exact), self._removals, since):
                if not removal.subject.parameter and not self._is_still_used(removal):
                    yield removal

    def has_reached(self, version: str | None) -> bool:
        return bool(version and versions.within(version, None, self._newest))

    def is_awaited(self, notices: Sequence[Change]) -> bool:
        """With no name to look for we would miss the removal, and call it pending for ever."""
        last, promise = notices[-1].version, _promise(notices)
        if promise and versions.within(promise, last, None):
            return not self.has_reached(promise)
        return versions.line(last) in self._recent_lines

    def may_be_gone(self, subject: Subject, notices: Sequence[Change]) -> bool:
        """Whether the name has probably gone where we could not see it."""
        if any(_wheel_shows(change, subject) for change in notices):
            return False
        version, promise = notices[-1].version, _promise(notices)
        if not self._public or not self._first_wheel:
            is_older_major = version.partition(".")[0] != (self._newest or version).partition(".")[0]
            return not subject.exact and not promise and is_older_major
        if self._current and self.has_reached(promise):
            # The notes may speak of a value or of a key of `**kwargs`, and those go without a trace.
            return subject.symbol not in self._current or any(change.parameters for change in notices)
        if not versions.within(version, self._first_wheel, None):
            return not subject.exact or last_part(subject.symbol) not in self._public
        # What is no name in any wheel may be a key of `**kwargs`, which goes without a trace.
        return not subject.exact and subject.word not in self._public and self.has_reached(promise)

    def _is_still_used(self, removal: RemovedName) -> bool:
        """Notes that go on to deprecate a member show that its class was misread as removed."""
        last, change = self._last_used_in.get(removal.subject.word), removal.change
        return bool(last and "wheel" not in change.evidence and versions.within(last, change.version, None))

    def _standing(
        self, subject: Subject, among: dict[str, list[RemovedName]], since: str
    ) -> list[RemovedName]:
        found = []
        for removal in among[subject.word]:
            if removal.restored_in or versions.within(since, removal.change.version, None):
                continue
            if removal.change.private and removal.subject.symbol != subject.symbol:
                continue  # The same last part in a private module is another name.
            if subject.is_also(removal.subject) and not removals.is_refuted(
                removal, self._removals[subject.word]
            ):
                found.append(removal)
        return found


def _wheel_shows(change: Change, subject: Subject) -> bool:
    """An entry may name more than the wheel that joins it, such as the function of a deprecated keyword."""
    seen = [(trigger.symbol, trigger.parameter) for trigger in change.triggers if trigger.what]
    return "wheel" in change.evidence and (not seen or (subject.symbol, subject.parameter) in seen)


def _removal_order(removal: RemovedName) -> tuple[str, bool, int]:
    return (
        versions.sort_key(removal.change.version),
        not removal.subject.is_certain,
        len(str(removal.subject)),
    )


def _subjects(change: Change, public: _Public) -> list[Subject]:
    """One spelling of each deprecated name. A wheel gives every way to write it, the usual one first."""
    subjects = removals.deprecated(change)
    if "wheel" not in change.evidence:
        return subjects
    seen = {trigger.symbol for trigger in change.triggers if trigger.what}

    def is_doubtful(subject: Subject) -> bool:
        return subject.symbol not in seen and subject.symbol not in public.get(subject.word, ())

    by_word = group_by(subjects, lambda subject: subject.word)
    return [min(spellings, key=is_doubtful) for spellings in by_word.values()]


def _promise(notices: Sequence[Change]) -> str | None:
    """The version last promised for the removal, since removals get put off."""
    for notice in reversed(notices):
        if notice.removal_version and versions.within(notice.removal_version, notice.version, None):
            return notice.removal_version
    return None


def _row(
    subject: Subject, notices: Sequence[Change], status: Status, removal: Change | None = None
) -> Deprecation:
    first = notices[0]
    return Deprecation(
        id=first.part_of or first.id,
        package=first.package,
        symbol=subject.symbol or None,
        parameter=subject.parameter,
        deprecated_in=first.version,
        due_in=_promise(notices),
        removed_in=removal.version if removal else None,
        removed_by=removal.id if removal else None,
        status=status,
    )
