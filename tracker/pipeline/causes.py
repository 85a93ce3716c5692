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
from tracker.store import changes, search
from tracker.store.database import Database

# What a change has to speak of, to explain a difference of each kind.
_TOPICS = {
    "dtype": r"dtype|precision|float\d\d",
    "shape": r"shape|dimension|size",
    "random": r"random|seed|RNG",
}


class _VersionRange(NamedTuple):
    package: str
    older: str
    newer: str


def explain(db: Database, comparison: RunComparison, lookups: Lookups) -> RunComparison:
    """Returns the comparison with a stored change on each difference that one explains."""
    ranges = list(_ranges(comparison.packages, lookups.config))
    if comparison.verdict not in ("differs", "fails") or not ranges:
        return comparison
    lookups.history.update({package: newer for package, _, newer in ranges})
    stored = []
    for package, older, newer in ranges:
        stored += changes.between(
            db, package, older, newer, prereleases=True, private=True, warnings_only=False, parts=True
        )
    differences = []
    for difference in comparison.differences:
        if difference.what in ("error", "warning"):
            cause = _cause_of_message(db, difference, ranges, lookups.config)
        else:
            cause = _cause_of_result(difference, stored)
        differences.append(difference.model_copy(update={"change": cause}))
    unchecked = comparison.unchecked
    if not all(difference.change for difference in differences):
        unchecked += tuple(_missing_notes(ranges, lookups))
    return comparison.model_copy(update={"differences": tuple(differences), "unchecked": unchecked})


def _ranges(packages: Sequence[PackageVersions], config: Config) -> Iterator[_VersionRange]:
    """Yields a range for each tracked package that moves. A downgrade meets the same changes."""
    for installed in packages:
        old, new = versions.parse(installed.old or ""), versions.parse(installed.new or "")
        if not old or not new:
            continue
        older, newer = map(versions.normalise, sorted([old, new]))
        for name, package in config.packages.items():
            if older != newer and installed.package in (name, *package.pinned_as):
                yield _VersionRange(name, older, newer)


def _missing_notes(ranges: list[_VersionRange], lookups: Lookups) -> Iterator[RunGap]:
    for package, older, newer in ranges:
        if missing := lookups.history.changes(package, older, newer).missing:
            yield RunGap(kind="notes", message=f"notes of {package} {', '.join(missing)}, which are missing")


def _cause_of_result(difference: RunDifference, stored: list[Change]) -> Change | None:
    if difference.what == "input":
        return None
    candidates = [change for change in stored if _can_cause(change, difference)]
    # The operation itself, then the call that it ran in, then what its backward pass is made of.
    package = difference.operation.partition(".")[0]
    parts = [f"{package}.{part}" for part in difference.parts]
    for names in ([difference.operation], [difference.within or ""], parts):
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
