"""A name's life: each deprecation, joined to its promised and its real removal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tracker.evidence import removals
from tracker.evidence.removals import Removal, Subject
from tracker.model import versions
from tracker.model.changes import Change
from tracker.model.deprecations import Deprecation, Status
from tracker.model.releases import Release

# For how many release lines we list what has neither a name to look for nor a promised version.
_RECENT_LINES = 4
_Public = Mapping[str, Sequence[str]]


class _Removals:
    def __init__(self, changes: Iterable[Change]) -> None:
        self._read: dict[str, list[Removal]] = defaultdict(list)
        self._listed: dict[str, list[Removal]] = defaultdict(list)
        # The last version that deprecated something in a module or a class, by the end of its name.
        self._in_use: dict[str, str] = {}
        for change in changes:
            for subject in removals.deprecated(change) if removals.deprecates(change) else ():
                self._in_use |= dict.fromkeys(subject.path[:-1], change.version)
            for removal in removals.removals(change):
                self._read[removal.subject.word].append(removal)
            for removal in removals.listed(change):
                self._listed[removal.subject.word].append(removal)

    def of(self, subject: Subject, since: str) -> Removal | None:
        """The first that stands, of the name itself or of a module or class around it."""
        found = self._standing(subject, self._read, since)
        # A loose reading must not bring back what the wheels have undone.
        if not any(subject.is_also(removal.subject) for removal in self._read[subject.word]):
            found += [r for r in self._standing(subject, self._listed, since) if r.change.version != since]
        if not subject.parameter:
            found += self.around(subject, since)
        return min(found, key=_order, default=None)

    def around(self, subject: Subject, since: str) -> list[Removal]:
        parts = (subject.symbol or "").split(".")
        last = len(parts) if subject.parameter else len(parts) - 1
        holders = (Subject(".".join(parts[:end]), exact=subject.exact) for end in range(2, last + 1))
        found = (removal for one in holders for removal in self._standing(one, self._read, since))
        return [removal for removal in found if not removal.subject.parameter and not self._lives_on(removal)]

    def _lives_on(self, removal: Removal) -> bool:
        """Notes that go on to deprecate a member show that its class was misread as removed."""
        last, change = self._in_use.get(removal.subject.word), removal.change
        return bool(last and "wheel" not in change.evidence and versions.within(last, change.version, None))

    def _standing(self, subject: Subject, among: dict[str, list[Removal]], since: str) -> list[Removal]:
        return [
            removal
            for removal in among[subject.word]
            if subject.is_also(removal.subject)
            and not removal.restored_in
            and versions.sort_key(removal.change.version) >= versions.sort_key(since)
            # The same last part in a private module is another name.
            and (not removal.change.private or removal.subject.symbol == subject.symbol)
            and not removals.is_refuted(removal, self._read[subject.word])
        ]


def _order(removal: Removal) -> tuple[str, bool, int]:
    subject = removal.subject
    is_vague = not subject.exact or "*" in str(subject)
    return versions.sort_key(removal.change.version), is_vague, len(str(subject))


def _subjects(change: Change, public: _Public) -> list[Subject]:
    """One spelling of each. A wheel gives every way to write a name, the usual one first."""
    found = removals.deprecated(change)
    if "wheel" not in change.evidence:
        return found
    spellings: dict[str, list[Subject]] = defaultdict(list)
    for subject in found:
        spellings[subject.word].append(subject)
    seen = {trigger.symbol for trigger in change.triggers if trigger.what}

    def is_doubtful(subject: Subject) -> bool:
        return subject.symbol not in seen and subject.symbol not in public.get(subject.word, ())

    return [min(some, key=is_doubtful) for some in spellings.values()]


def _promise(changes: Iterable[Change]) -> str | None:
    """The last one made, since removals get put off."""
    made = [c.removal_version for c in changes if versions.within(c.removal_version or "", c.version, None)]
    return made[-1] if made else None


def deprecations(
    changes: Iterable[Change], releases: Iterable[Release], public: _Public
) -> Iterator[Deprecation]:
    """Those of one package. `public` gives the public names that end in a word."""
    stable = {release.version: release for release in releases if not release.prerelease}
    ordered = sorted(
        (c for c in changes if c.kind in ("breaking", "deprecation") and c.version in stable),
        key=lambda change: versions.sort_key(change.version),
    )
    out = (v for v, one in stable.items() if one.exists and not (one.listing and one.listing.yanked))
    lines = _Lines(sorted(out, key=versions.sort_key))
    first_wheel = min(filter(None, (c.since for c in ordered)), key=versions.sort_key, default=None)
    removed = _Removals(ordered)
    told: dict[Subject, list[Change]] = {}
    for change in (c for c in ordered if removals.deprecates(c) and not c.private):
        subjects = _subjects(change, public)
        if not subjects and change.is_written and lines.awaits(change):
            yield _row(Subject(None), [change], None, "pending")
        for subject in subjects:
            earlier = (one for one in told if one.word == subject.word and one.is_also(subject))
            told.setdefault(next(earlier, subject), []).append(change)
    for subject, some in told.items():
        removal = removed.of(subject, some[0].version)
        if removal:
            yield _row(_settled(subject, removal.subject), some, removal.change, "removed")
            continue
        # A parameter ends with its function.
        if removed.around(subject, some[0].version):
            continue
        if lines.awaits(some[-1]) or not _may_be_gone(subject, some, lines, public, first_wheel):
            yield _row(subject, some, None, "overdue" if lines.reached(_promise(some)) else "pending")


def _may_be_gone(
    subject: Subject, told: Sequence[Change], lines: "_Lines", public: _Public, first_wheel: str | None
) -> bool:
    """Whether it has probably gone where we could not see it."""
    if any("wheel" in change.evidence for change in told):
        return False
    if not (public and first_wheel):
        return not subject.exact and not _promise(told) and lines.has_left_major(told[-1].version)
    if not versions.within(told[-1].version, first_wheel, None):
        name = (subject.symbol or "").rpartition(".")[2]
        return not subject.exact or name not in public
    # What is no name in any wheel may be a key of `**kwargs`, which goes without a trace.
    return not subject.exact and subject.word not in public and lines.reached(_promise(told))


class _Lines:
    """A package's stable versions, oldest first."""

    def __init__(self, released: Sequence[str]) -> None:
        self._newest = released[-1] if released else None
        self._recent = list(dict.fromkeys(map(versions.line, released)))[-_RECENT_LINES:]

    def reached(self, version: str | None) -> bool:
        return bool(version and self._newest and versions.within(version, None, self._newest))

    def has_left_major(self, version: str) -> bool:
        return version.partition(".")[0] != (self._newest or version).partition(".")[0]

    def awaits(self, change: Change) -> bool:
        """With no name to look for we would miss the removal, and call it pending for ever."""
        if promise := _promise([change]):
            return not self.reached(promise)
        return versions.line(change.version) in self._recent


def _settled(subject: Subject, removed: Subject) -> Subject:
    """The removal may tell whose name it was."""
    knows_better = removed.exact and removed.word == subject.word and "*" not in str(removed)
    return removed if knows_better and not subject.exact else subject


def _row(subject: Subject, told: Sequence[Change], removal: Change | None, status: Status) -> Deprecation:
    return Deprecation(
        id=told[0].part_of or told[0].id,
        package=told[0].package,
        symbol=subject.symbol,
        parameter=subject.parameter,
        deprecated_in=told[0].version,
        due_in=_promise(told),
        removed_in=removal.version if removal else None,
        removed_by=removal.id if removal else None,
        status=status,
    )
