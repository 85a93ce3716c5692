"""Finds the stored change that explains a difference between two runs of a script."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import product
from typing import NamedTuple

from tracker.check.lookups import Lookups
from tracker.config.tracked import Config
from tracker.model import versions
from tracker.model.changes import CONFIDENCE_RANK, Change
from tracker.model.runs import PackageVersions, RunComparison, RunDifference, RunGap
from tracker.model.versions import Window
from tracker.store import changes, search
from tracker.store.database import Database

# What a change has to speak of, to explain a difference of each kind.
_TOPICS = {
    "dtype": r"type|precision|float\d\d",
    "shape": r"shape|dimension|size",
    "random": r"random|seed|RNG",
}


class _VersionRange(NamedTuple):
    package: str
    older: str
    newer: str


def explain(db: Database, comparison: RunComparison, lookups: Lookups) -> RunComparison:
    """Returns the comparison with a stored change on each difference that one explains."""
    if comparison.verdict not in ("differs", "fails"):
        return comparison
    moved = list(_ranges(comparison.packages, lookups.config))
    tracked = {package: newer for package, _, newer in moved if package in lookups.config.packages}
    lookups.history.update(tracked)
    lookups.history.find_notes(_untracked(moved, comparison.differences, lookups))
    ranges = [span for span in moved if lookups.history.reads_notes(span.package)]
    stored = []
    for package, older, newer in ranges:
        stored += changes.between(
            db, package, older, newer, prereleases=True, private=True, warnings_only=False, parts=True
        )
    differences = []
    for difference in comparison.differences:
        cause = None
        if difference.what in ("error", "warning"):
            cause = _cause_of_message(db, difference, ranges, lookups.config)
        differences.append(
            difference.model_copy(update={"change": cause}) if cause else _explained(difference, stored)
        )
    unchecked = comparison.unchecked
    if any(difference.is_explicable and not difference.change for difference in differences):
        unchecked += tuple(_missing_notes([span for span in ranges if span.package in tracked], lookups))
    return comparison.model_copy(update={"differences": tuple(differences), "unchecked": unchecked})


def _ranges(packages: Sequence[PackageVersions], config: Config) -> Iterator[_VersionRange]:
    """Yields a range for each package that moves. A downgrade meets the same changes."""
    tracked_names = {alias: name for name, package in config.packages.items() for alias in package.pinned_as}
    for installed in packages:
        old, new = versions.parse(installed.old or ""), versions.parse(installed.new or "")
        if not old or not new:
            continue
        older, newer = map(versions.normalise, sorted([old, new]))
        if older != newer:
            yield _VersionRange(tracked_names.get(installed.package, installed.package), older, newer)


def _untracked(
    ranges: list[_VersionRange], differences: Sequence[RunDifference], lookups: Lookups
) -> dict[str, Window]:
    """Returns the public packages that sources.yaml does not list, and that a difference names."""
    named = set(re.findall(r"\w+", " ".join(f"{each.calls} {each.traceback}" for each in differences)))
    windows = {}
    for package, older, newer in ranges:
        is_unknown = package not in lookups.config.packages and lookups.config.module(package) in named
        if is_unknown and not lookups.index.why_bypassed(package):
            windows[package] = Window(older, newer)
    return windows


def _missing_notes(ranges: list[_VersionRange], lookups: Lookups) -> Iterator[RunGap]:
    for package, older, newer in ranges:
        listed = lookups.history.changes(package, older, newer)
        if listed.missing:
            missing = versions.as_ranges(listed.missing, listed.releases)
            yield RunGap(kind="notes", message=f"the release notes of {package} {missing}, which are missing")


def _explained(difference: RunDifference, stored: list[Change]) -> RunDifference:
    """Tries the statement itself, then where its difference began, and then what made a lazy object."""
    if difference.what not in ("error", "warning") and (cause := _cause_of_result(difference, stored)):
        return difference.model_copy(update={"change": cause})
    if difference.at_origin:
        return difference.model_copy(update={"change": _explained(difference.at_origin, stored).change})
    for place, calls in difference.makers:
        if cause := _cause_of_result(difference.model_copy(update={"calls": calls}), stored):
            return difference.model_copy(update={"change": cause, "origin": place})
    return difference


def _cause_of_result(difference: RunDifference, stored: list[Change]) -> Change | None:
    if difference.what == "input" or not difference.is_explicable:
        return None
    candidates = [change for change in stored if _can_cause(change, difference)]
    # The operation itself, the call that it ran in, what its backward pass is made of, and the other calls.
    package = difference.operation.partition(".")[0]
    parts = [f"{package}.{part}" for part in difference.parts]
    for names in ([difference.operation], [difference.within or ""], parts, difference.calls):
        spellings = set().union(*map(_spellings, names))
        if found := [change for change in candidates if _concerns(change, spellings)]:
            return min(found, key=lambda change: _rank(change, difference))
    return None


def _spellings(name: str) -> list[str]:
    """A class may be known under its package alone, and a method as a function or without its `_`."""
    name = re.sub(r"(?<=[a-z0-9])_$|\.step$", "", name)
    short = re.sub(r"(?<=\.)(?:[a-z_]\w*\.)+(?=[A-Z])", "", name, count=1)
    return [name, short, f"{name}.__init__", name.replace(".Tensor.", ".")]


def _concerns(change: Change, names: set[str]) -> bool:
    if names.intersection(change.symbols):
        return True
    return any(fnmatchcase(name, trigger.symbol) for name, trigger in product(names, change.triggers))


def _can_cause(change: Change, difference: RunDifference) -> bool:
    if change.effect != "silent" and not change.wrong_results:
        return False
    if change.aspect == "gradient":
        return difference.pass_ == "backward" and difference.what == "values"
    topic = _TOPICS.get(difference.what, "")
    return bool(re.search(topic, f"{change.title} {change.body}", re.IGNORECASE))


def _rank(change: Change, difference: RunDifference) -> tuple[object, ...]:
    """The likeliest cause sorts first."""
    return (
        (change.aspect == "gradient") != (difference.pass_ == "backward"),
        not re.search(_TOPICS.get(difference.what, ""), change.title),
        not any(f"{parameter}=" in difference.old for parameter in change.parameters),
        CONFIDENCE_RANK[change.confidence],
        change.urgency(),
    )


def _cause_of_message(
    db: Database, difference: RunDifference, ranges: list[_VersionRange], config: Config
) -> Change | None:
    """Returns what `search` finds within the upgrade. It offers guesses too, so a name has to be shared."""
    text = difference.traceback or difference.new
    kinds = ("deprecation", "breaking", "regression")
    words = set(re.findall(r"\w+", f"{text} {difference.operation}"))
    message_start = difference.new.split(": ", 1)[-1][:40]
    # The packages that the text names come first.
    for package, older, newer in sorted(ranges, key=lambda span: config.module(span.package) not in words):
        filters = search.Filters([package], kinds, (), older, newer, {package: config.module(package)})
        for change in search.search(db, text, filters, 3):
            short_names = {symbol.rpartition(".")[2] for symbol in (*change.symbols, *change.parameters)}
            if short_names & words or message_start in change.body:
                return change
    return None
