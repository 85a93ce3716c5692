"""What a version requires by its wheel's metadata, and how that differs between two."""

from collections.abc import Container, Iterable, Mapping
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement

from tracker.config.tracked import canonical
from tracker.model.changes import RequirementChange
from tracker.model.machines import Machine
from tracker.model.releases import Release

PYTHON = "Python"
# From each name to its specifier.
Needs = dict[str, str]


def specifiers(lines: Iterable[str]) -> Needs:
    """For Linux. Where markers give a package several, it has that of the newest Python, which comes last."""
    found = {}
    for line in lines:
        with suppress(InvalidRequirement):
            parsed = Requirement(line)
            if Machine().meets(str(parsed.marker or "")):
                found[canonical(parsed.name)] = ",".join(sorted(map(str, parsed.specifier), reverse=True))
    return found


def python_of(release: Release | None) -> str | None:
    """The oldest Python that it runs on, as a specifier."""
    listing = release and release.listing
    if listing and listing.pythons:
        return f">={listing.pythons[0]}"
    return listing.requires_python if listing else None


def changes(
    old: Release | None, new: Release | None, stored: Mapping[str, list[str]], foremost: Container[str]
) -> list[RequirementChange]:
    """Python, the `foremost` packages, the dropped ones, and the rest, where both ends are known."""
    found = []
    if old and new and old.version in stored and new.version in stored:
        before, after = specifiers(stored[old.version]), specifiers(stored[new.version])
        for name in sorted(before | after):
            if before.get(name) != after.get(name):
                found.append(RequirementChange(name=name, old=before.get(name), new=after.get(name)))
    found.sort(key=lambda change: (change.name not in foremost, change.new is not None))
    was, now = python_of(old), python_of(new)
    if was and now and was != now:
        found.insert(0, RequirementChange(name=PYTHON, old=was, new=now))
    return found
