"""Lets the wheels decide what an entry's words leave open: whether it breaks code, and where."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from tracker.classify.rules import context
from tracker.classify.wording import shape
from tracker.evidence.removals import REMOVING_KINDS
from tracker.model import versions
from tracker.model.changes import Change, Trigger
from tracker.model.comparisons import Comparison, Fact
from tracker.notes import markup
from tracker.util.dotted import last_part, parent, without_package
from tracker.util.text import unique

_MOST_OWNERS = 5
_IDENTIFIER = re.compile(r"\b(?:[A-Za-z]\w*_\w+|[A-Z]+[a-z\d]*[A-Z]\w*[a-z]\w*)")
_TAKES_AWAY = re.compile(
    r"\b(?:remov|delet|drop|renam|deprecat|retir|kill|replac|mov(?:e|ing)|(?:good)?bye|clean|rid of|no more"
    r"|no longer|sunset|prun)|->|→|` to `",
    re.I,
)
_SETS_DEFAULT = re.compile(r"\bdefault", re.I)
# What follows these words is what stays.
_SUCCESSOR = re.compile(r" (?:in favou?r of|with|by|to|into|use|using|->|→) .*", re.I)
_RENAMING = re.compile(
    r"^(?:(?:renam|updat|chang)\w+ )?(?:\w+ )?`(\w+_\w+)`(?: \w+)? (?:to|->|→) `(\w+)`", re.I
)


def names_in(title: str) -> set[str]:
    """The words of a title that can only be code."""
    quoted = re.findall(r"[A-Za-z_]\w+", " ".join(markup.code_spans(title)))
    return {*quoted, *_IDENTIFIER.findall(title)}


def subject_of(fact: Fact) -> str:
    """The word by which an entry would name the fact. Empty where a name alone cannot tie the two."""
    if fact.private or not fact.names or fact.what not in (*REMOVING_KINDS, "default-changed"):
        return ""
    return fact.parameter or last_part(fact.names[0])


def score(entry: Change, fact: Fact) -> int:
    """Above 0 where an entry that names the fact's subject is about that fact."""
    if not _may_be_breaking(entry):
        return 0
    subject, title = subject_of(fact), entry.title
    owners = set(".".join(map(without_package, fact.names)).split(".")) - {subject}
    other_names = names_in(title) - {subject}
    names_owner = bool(owners & other_names)
    lacks_owner = not names_owner and (fact.parameter or last_part(parent(fact.names[0]))[:1].isupper())
    if lacks_owner and (not _IDENTIFIER.fullmatch(subject) or _has_another_owner(entry, owners)):
        return 0
    if fact.what == "default-changed":
        names_value = (fact.new or "").strip("'") in re.findall(r"[\w.-]+", title)
        agrees = entry.effect != "error" and bool(names_value or _SETS_DEFAULT.search(title))
    elif verb := _TAKES_AWAY.search(title):
        # In "Remove `x` from `Owner`" and "Replace `x` with `y`", only `x` goes.
        goes = title[: verb.start()] + _SUCCESSOR.sub("", title[verb.start() :])
        is_place = re.search(rf"\b(?:in|from|of|for|on) (?:the )?`?(?:\w+\.)*{re.escape(subject)}\b", goes)
        agrees = subject in names_in(goes + "`") and not is_place
    else:
        return int(entry.kind == "other" and other_names <= owners and not lacks_owner)
    if not agrees:
        return 0
    if names_owner:
        return 3
    return 2


def _may_be_breaking(entry: Change) -> bool:
    """Whether its words leave room for a break."""
    if entry.group in ("platform", "security", "regression", "wrong-results"):
        return False
    # A bare "Deprecate `x`" often titles the removal. A deprecation that is explained is one.
    if entry.kind == "deprecation" and (entry.declared or len(entry.title.split()) > 5):
        return False
    return not context.ELSEWHERE(shape(entry.title))


def _has_another_owner(entry: Change, owners: set[str]) -> bool:
    if entry.notable and any(trigger.exact and trigger.parameter for trigger in entry.triggers):
        return True
    owner = re.search(r"\b(?:in|from|of) (?:the )?`([A-Z]\w+)", entry.title)
    return owner is not None and owner[1] not in owners


def as_breaking(entry: Change, witness: Change) -> Change:
    """The entry, once the wheels have shown what it does."""
    if entry.kind == "breaking" and entry.notable:
        return entry
    states_change = _TAKES_AWAY.search(entry.title) or _SETS_DEFAULT.search(entry.title)
    taken = witness.model_dump(include={"kind", "effect", "aspect", "confidence"})
    return entry.model_copy(
        update={
            **taken,
            "title": entry.title if states_change else witness.title,
            "declared": False,
            "triggers": (),
            "symbols": (),
            "reason": f"names what changed; {witness.reason}",
        }
    )


def with_symbols(rule: Change, public: Iterable[str]) -> Change:
    """A rule that has only patterns, such as `pkg.*Arguments`, concerns the few names that they stand for."""
    if rule.symbols or not rule.triggers:
        return rule
    top_level = [name for name in public if name.count(".") == 1]
    found: set[str] = set()
    for trigger in rule.triggers:
        found.update(name for name in top_level if fnmatchcase(name, trigger.symbol))
    if len(found) > _MOST_OWNERS:
        return rule
    return rule.model_copy(update={"symbols": tuple(sorted(sorted(found), key=len))})


class Renamings:
    """Settles a doubtful "`old` to `new`", where `old` is a parameter that users could pass."""

    def __init__(self, comparisons: Sequence[Comparison]) -> None:
        self._compared = [(c.since, c.version) for c in comparisons if c.witness == "wheel"]
        self._owners = defaultdict(list)
        # The version that took away each name, or a parameter of it.
        self._gone_in: dict[tuple[str, str | None], str] = {}
        for comparison in comparisons:
            for fact in comparison.facts:
                if fact.parameter and fact.names and not fact.private and fact.names[0].count(".") == 1:
                    self._owners[fact.parameter].append(fact.names[0])
                if fact.what in REMOVING_KINDS and fact.names:
                    self._gone_in[fact.names[0], fact.parameter] = comparison.version

    def _had(self, owner: str, parameter: str, version: str) -> bool:
        ends = filter(None, (self._gone_in.get((owner, None)), self._gone_in.get((owner, parameter))))
        return not any(versions.within(version, end, None) for end in ends)

    def settled(self, entry: Change) -> Change:
        if entry.kind != "breaking" or entry.confidence != "low" or entry.evidence != ("notes",):
            return entry
        renaming = _RENAMING.match(entry.title)
        if not renaming or renaming[1] not in self._owners:
            return entry
        old = renaming[1]
        standing = [name for name in self._owners[old] if self._had(name, old, entry.version)]
        owners = unique([name for name in standing if without_package(name) in entry.body] or standing)
        if not owners:
            return entry
        update: dict[str, object] = {
            "confidence": "medium",
            "reason": "renames a public parameter",
            "aspect": "parameter",
            "symbols": owners,
            "parameters": (old,),
            "replacements": (renaming[2],),
            "triggers": tuple(Trigger(symbol=o, when="passed", parameter=old, exact=False) for o in owners),
        }
        if any(versions.within(entry.version, *pair) for pair in self._compared):
            reason = "renames a public parameter, and the wheels do not show the old name as gone"
            update.update(kind="deprecation", effect=None, reason=reason)
        return entry.model_copy(update=update)
