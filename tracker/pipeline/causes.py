"""The stored change that explains a difference between two runs of a script."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from tracker.check.lookups import Lookups
from tracker.model import versions
from tracker.model.changes import CONFIDENCE_RANK, Change
from tracker.model.runs import Difference, Installed, Trial, Unseen
from tracker.store import changes, search
from tracker.store.database import Database

Span = tuple[str, str, str]
_TOPICS = {
    "dtype": r"dtype|precision|float\d\d",
    "shape": r"shape|dimension|size",
    "random": r"random|seed|RNG",
}


def explain(db: Database, trial: Trial, known: Lookups) -> Trial:
    spans = list(_spans(trial.packages, known))
    if trial.verdict not in ("differs", "fails") or not spans:
        return trial
    known.history.update({name: new for name, _, new in spans})
    stored = [c for span in spans for c in changes.between(db, *span, True, True, False, parts=True)]
    found = [_cause(db, one, spans, stored, known) for one in trial.differences]
    told = [one.model_copy(update={"change": c}) for one, c in zip(trial.differences, found, strict=True)]
    gaps = [] if all(found) else list(_missing(spans, known))
    return trial.model_copy(update={"differences": tuple(told), "unchecked": (*trial.unchecked, *gaps)})


def _spans(packages: Sequence[Installed], known: Lookups) -> Iterator[Span]:
    """Going back meets the same changes."""
    spellings = {
        o: name for name, package in known.config.packages.items() for o in (name, *package.pinned_as)
    }
    for one in (one for one in packages if one.package in spellings):
        ends = sorted(filter(None, (versions.parse(end or "") for end in (one.old, one.new))))
        if len({*map(versions.normalise, ends)}) == 2:
            yield spellings[one.package], versions.normalise(ends[0]), versions.normalise(ends[1])


def _missing(spans: list[Span], known: Lookups) -> Iterator[Unseen]:
    for span in spans:
        if missing := known.history.changes(*span).missing:
            yield Unseen(kind="notes", message=f"notes of {span[0]} {', '.join(missing)}, which are missing")


def _cause(
    db: Database, difference: Difference, spans: list[Span], stored: list[Change], known: Lookups
) -> Change | None:
    if difference.what in ("error", "warning"):
        return _searched(db, difference, spans, known)
    if difference.what == "input":
        return None
    # The operation itself, then the call that it ran in, then what its backward pass is made of.
    package = difference.operation.partition(".")[0]
    parts = [f"{package}.{part}" for part in difference.parts]
    for names in ([difference.operation], [difference.within or ""], parts):
        spellings = {spelling for name in names for spelling in _spellings(name)}
        if found := [c for c in stored if _can_cause(c, difference) and _names(c, spellings)]:
            return min(found, key=lambda change: _rank(change, difference))
    return None


def _spellings(name: str) -> list[str]:
    """A class may be known under its package alone, and a method as a function or without its `_`."""
    name = re.sub(r"(?<=[a-z0-9])_$|\.step$", "", name)
    short = re.sub(r"(?<=\.)(?:[a-z_]\w*\.)+(?=[A-Z])", "", name, count=1)
    return [name, short, f"{name}.__init__", name.replace(".Tensor.", ".")]


def _names(change: Change, spellings: set[str]) -> bool:
    patterns = [trigger.symbol for trigger in change.triggers if "*" in trigger.symbol]
    named = {*change.symbols, *(trigger.symbol for trigger in change.triggers)}
    return bool(named & spellings) or any(fnmatchcase(n, pattern) for n in spellings for pattern in patterns)


def _can_cause(change: Change, difference: Difference) -> bool:
    if change.effect != "silent" and not change.wrong_results:
        return False
    if change.aspect == "gradient":
        return difference.pass_ == "backward" and difference.what == "values"
    topic = _TOPICS.get(difference.what)
    return not topic or re.search(topic, f"{change.title} {change.body}", re.IGNORECASE) is not None


def _rank(change: Change, difference: Difference) -> tuple[object, ...]:
    topic = _TOPICS.get(difference.what)
    return (
        (change.aspect == "gradient") != (difference.pass_ == "backward"),
        not (topic and re.search(topic, change.title)),
        not any(f"{parameter}=" in difference.old for parameter in change.parameters),
        CONFIDENCE_RANK[change.confidence],
        change.urgency(),
    )


def _searched(db: Database, difference: Difference, spans: list[Span], known: Lookups) -> Change | None:
    """What `search` finds within the upgrade. It offers guesses too, so a name has to be shared."""
    text = difference.traceback or difference.new
    kinds = ("deprecation", "breaking", "regression")
    words = set(re.findall(r"\w+", f"{text} {difference.operation}"))
    for name, old, new in sorted(spans, key=lambda span: known.config.module(span[0]) not in words):
        filters = search.Filters([name], kinds, (), old, new, {name: known.config.module(name)})
        for change in search.search(db, text, filters, 3):
            ends = {symbol.rpartition(".")[2] for symbol in (*change.symbols, *change.parameters)}
            if ends & words or difference.new.partition(": ")[2][:40] in change.body:
                return change
    return None
