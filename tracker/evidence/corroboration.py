"""Lets the wheels decide what an entry's words leave open: whether it breaks code, and where."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from tracker.classify.rules import setting
from tracker.classify.wording import shape
from tracker.model import versions
from tracker.model.changes import Change, Trigger
from tracker.model.comparisons import Comparison, Fact
from tracker.notes import markup

_MOST_OWNERS = 5
_GONE = ("name-removed", "module-removed", "only-raises", "parameter-removed")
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
    r"^(?:(?:renam|updat|chang)\w+ )?(?:\w+ )?`(\w+_\w+)`(?: \w+)? (?:to|->|→) `\w+`", re.I
)


def names_in(title: str) -> set[str]:
    """The words of a title that can only be code."""
    quoted = (word for span in markup.code_spans(title) for word in re.findall(r"[A-Za-z_]\w+", span))
    return {*quoted, *_IDENTIFIER.findall(title)}


def subject_of(fact: Fact) -> str | None:
    """The word by which an entry would name it."""
    if fact.private or not fact.names or fact.what not in (*_GONE, "default-changed"):
        return None
    return fact.parameter or fact.names[0].rpartition(".")[2]


def support(entry: Change, fact: Fact) -> int:
    """Above 0 where an entry that names the fact's subject is about that fact."""
    subject, title = subject_of(fact) or "", entry.title
    if not _is_open(entry):
        return 0
    homes = {part for name in fact.names for part in name.split(".")[1:]} - {subject}
    others = names_in(title) - {subject}
    has_owner = bool(homes & others)
    is_member = bool(fact.parameter) or fact.names[0].split(".")[-2:][0][:1].isupper()
    if (
        is_member
        and not has_owner
        and (not _IDENTIFIER.fullmatch(subject) or _has_another_owner(entry, homes))
    ):
        return 0
    if fact.what == "default-changed":
        says = _SETS_DEFAULT.search(title) or (fact.new or "").strip("'") in re.findall(r"[\w.-]+", title)
        return (2 + has_owner) * bool(says and entry.effect != "error")
    if cue := _TAKES_AWAY.search(title):
        # In "Remove `x` from `Owner`" and "Replace `x` with `y`", only `x` goes.
        goes = title[: cue.start()] + _SUCCESSOR.sub("", title[cue.start() :])
        is_place = re.search(rf"\b(?:in|from|of|for|on) (?:the )?`?(?:\w+\.)*{re.escape(subject)}\b", goes)
        return (2 + has_owner) * (subject in names_in(goes + "`") and not is_place)
    return int(entry.kind == "other" and not others - homes and (has_owner or not is_member))


def _is_open(entry: Change) -> bool:
    """Whether its words leave room for a break."""
    if entry.group in ("platform", "security", "regression", "wrong-results"):
        return False
    # A bare "Deprecate `x`" often titles the removal. A deprecation that is explained is one.
    if entry.kind == "deprecation" and (entry.declared or len(entry.title.split()) > 5):
        return False
    return not setting.ELSEWHERE(shape(entry.title))


def _has_another_owner(entry: Change, homes: set[str]) -> bool:
    if entry.notable and any(trigger.exact and trigger.parameter for trigger in entry.triggers):
        return True
    owner = re.search(r"\b(?:in|from|of) (?:the )?`([A-Z]\w+)", entry.title)
    return owner is not None and owner[1] not in homes


def as_breaking(entry: Change, witness: Change) -> Change:
    """The entry, once the wheels have shown what it does."""
    if entry.kind == "breaking" and entry.notable:
        return entry
    tells = _TAKES_AWAY.search(entry.title) or _SETS_DEFAULT.search(entry.title)
    taken = witness.model_dump(include={"kind", "effect", "aspect", "confidence"})
    return entry.model_copy(
        update={
            **taken,
            "title": entry.title if tells else witness.title,
            "declared": False,
            "triggers": (),
            "symbols": (),
            "reason": f"names what changed; {witness.reason}",
        }
    )


def with_symbols(rule: Change, public: Iterable[str]) -> Change:
    """A rule that has only patterns, such as `pkg.*Arguments`, concerns the few names that they stand for."""
    patterns = [trigger.symbol for trigger in rule.triggers]
    if rule.symbols or not patterns:
        return rule
    top = (name for name in public if name.count(".") == 1)
    found = sorted(
        (name for name in top if any(fnmatchcase(name, p) for p in patterns)), key=lambda n: (len(n), n)
    )
    return rule.model_copy(update={"symbols": tuple(found)}) if len(found) <= _MOST_OWNERS else rule


class Renamings:
    """Settles a doubtful "`old` to `new`", where `old` is a parameter that users could pass."""

    def __init__(self, comparisons: Sequence[Comparison]) -> None:
        self._compared = [(c.since, c.version) for c in comparisons if c.witness == "wheel"]
        self._owners: dict[str, dict[str, None]] = defaultdict(dict)
        for fact in (fact for comparison in comparisons for fact in comparison.facts):
            if fact.parameter and fact.names and not fact.private and fact.names[0].count(".") == 1:
                self._owners[fact.parameter][fact.names[0]] = None

    def settled(self, entries: Iterable[Change]) -> Iterable[Change]:
        for entry in entries:
            doubtful = entry.kind == "breaking" and entry.confidence == "low" and entry.evidence == ("notes",)
            if doubtful and (found := _RENAMING.match(entry.title)) and found[1] in self._owners:
                yield self._settled(entry, found[1])

    def _settled(self, entry: Change, old: str) -> Change:
        owners = [name for name in self._owners[old] if name.partition(".")[2] in entry.body]
        owners = owners or list(self._owners[old])
        update: dict[str, object] = {
            "confidence": "medium",
            "reason": "renames a public parameter",
            "aspect": "parameter",
            "symbols": tuple(owners),
            "parameters": (old,),
            "triggers": tuple(Trigger(symbol=o, when="passed", parameter=old, exact=False) for o in owners),
        }
        if any(versions.within(entry.version, *pair) for pair in self._compared):
            reason = "renames a public parameter, and the wheels do not show the old name as gone"
            update |= {"kind": "deprecation", "effect": None, "reason": reason}
        return entry.model_copy(update=update)
