"""Which names and parameters a change deprecates or removes, and whether two spellings are one name."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import product
from typing import NamedTuple

from tracker.model import versions
from tracker.model.changes import Change, Trigger
from tracker.util.dotted import holders, last_part

NAME_REMOVING_KINDS = ("name-removed", "module-removed", "only-raises", "operator-removed")
REMOVING_KINDS = (*NAME_REMOVING_KINDS, "parameter-removed")
# Notes list finished removals under "Deprecations" too.
_IS_DONE = re.compile(
    r"(?i)^(?:\[[^\]]*\]|\W)*(?:we |deprecated? (?:&|and) )?(?:removed?|deleted?|drop|dropped)\b"
    r"|\b(?:been|is|are|was|were)(?: now)? removed\b|`: removed|\bno longer (?:supported|allowed)"
)
_REMOVES = re.compile(r"(?i)\b(?:remov|delet|dropp|expir)")
_CLAUSE_END = re.compile(r"\n\s*[-*+] |\n\n|[.;]\s")
_SUCCESSOR = re.compile(r"(?is)(?:\b(?:in favou?r of|use|using|replaced|instead|to|see)\b|->|→).*")
_QUOTED = re.compile(
    r"(?i)(\b(?:from|in|of|on|for)\s+(?:the\s+)?(?:\{\w+\})?)?`~?([a-z_][\w.]*)(\([^`]*\))?`"
)
_PASSING = re.compile(r"(?i)(?:deprecated? )?passing (?:an? |`[A-Z])")
_NAMES = r"(?:`[\w.]+(?:\(\))?`(?:,| and| etc\.)*\s*)+"
# The names themselves are the subject or the object of "deprecate", and no way of using them.
_WHOLLY = re.compile(
    rf"(?i)^(?:the )?(?:\w+ )?{_NAMES}(?:\w+ )?(?:is|are|has|have|still)\b[\w ]{{0,30}}deprecated"
    rf"|^deprecated? (?:the )?{_NAMES}(?:$|in favou?r)"
)
# How a title shows that a name stays: it is the successor or the place, or only its members or values go.
_STAYS = (
    r"(?:\b(?:in favou?r of|use|under|inside|introduced|renamed the \w+|values (?:in|of) \S+|value of)"
    r" `?[\w.]*{0}\b"
    r"|\b{0}`? (?:properties|functions|methods)\b(?! of)|`{0}=(?:None|True|False)`)"
)


class Subject(NamedTuple):
    """A name, or one of its parameters. Where it is not `exact`, its module is our guess."""

    symbol: str  # Empty where the notes give a parameter no owner.
    parameter: str | None = None
    exact: bool = True

    @property
    def path(self) -> tuple[str, ...]:
        """Notes do not always tell a class's parameter from its attribute, so both end a path."""
        parts = [*self.symbol.split(".")[1:], self.parameter]
        return tuple(part for part in parts if part and part != "__init__")

    @property
    def word(self) -> str:
        return "".join(self.path[-1:])

    @property
    def is_certain(self) -> bool:
        """False for a guess, and for a rule's pattern."""
        return self.exact and "*" not in str(self)

    def __str__(self) -> str:
        if self.parameter:
            return f"{self.symbol}({self.parameter}=)"
        return self.symbol

    def is_also(self, other: "Subject") -> bool:
        if self.exact and other.exact:
            is_same = fnmatchcase(self.symbol, other.symbol) or fnmatchcase(other.symbol, self.symbol)
            return self.parameter == other.parameter and is_same
        return self._is_short_for(other) or other._is_short_for(self)

    def _is_short_for(self, whole: "Subject") -> bool:
        if self.exact:
            return False
        path = self.path
        # A plain word, such as `mode`, may be anyone's.
        is_plain = len(path) == 1 and path[0].isalpha() and path[0].islower()
        # A keyword without an owner is not that of some helper deep in the package.
        is_far = len(path) == 1 and bool(whole.parameter) and len(whole.path) > 3
        return whole.path == path or (not is_plain and not is_far and whole.path[-len(path) :] == path)


class RemovedName(NamedTuple):
    subject: Subject
    change: Change
    only_raises: bool = False
    restored_in: str | None = None


def spells(asked: str, symbol: str | None, parameter: str | None = None) -> bool:
    """Whether a name is the one that a user asks for: `pkg.f`, `f`, or for a parameter `f.x` or `x`."""
    whole = ".".join(filter(None, (symbol, parameter))).replace(".__init__.", ".")
    return f".{whole}".endswith(f".{asked}")


def names(change: Change, asked: str) -> bool:
    pairs = product(change.symbols or [None], [None, *change.parameters])
    return any(spells(asked, symbol, parameter) for symbol, parameter in pairs)


def concerns_whole(change: Change, holder: str) -> bool:
    """Whether the change deprecates or removes a module or a class, and so all that is in it."""
    subjects = [removal.subject for removal in removals(change)] + deprecated(change)
    return any(subject.symbol == holder and not subject.parameter for subject in subjects)


def remedy(change: Change) -> str | None:
    """A rule's advice, or else the successors that the notes name."""
    if change.advice or not change.replacements:
        return change.advice
    return f"The notes recommend `{'`, `'.join(change.replacements[:3])}`."


def deprecates(change: Change) -> bool:
    if change.kind != "deprecation" or change.confidence == "low":
        return False
    return not _is_finished_deprecation(change)


def _is_finished_deprecation(change: Change) -> bool:
    if change.kind != "deprecation" or "wheel" in change.evidence or change.removal_version:
        return False
    return bool(_IS_DONE.search(change.title))


def _without_holders(triggers: list[Trigger]) -> list[Trigger]:
    """In "these names of `pkg.module` go", the module stays."""
    around = set()
    for trigger in triggers:
        around.update(holders(trigger.symbol))
    return [t for t in triggers if t.parameter or t.what == "module-removed" or t.symbol not in around]


def deprecated(change: Change) -> list[Subject]:
    """The names that the change deprecates. Empty for a feature, a value or a way of calling."""
    if not deprecates(change):
        return []
    ways = ["used", "passed"]
    if _WHOLLY.search(change.title):
        ways.append("called")
    triggers = [t for t in change.triggers if t.when in ways and not t.value and "*" not in t.symbol]
    if change.evidence == ("wheel",):
        return [Subject(t.symbol, t.parameter) for t in triggers if not t.restored_in]
    subjects = [Subject(t.symbol, t.parameter, t.exact) for t in _without_holders(triggers)]
    if not change.triggers and change.aspect == "parameter" and not _PASSING.match(change.title):
        subjects = [Subject("", name, exact=False) for name in change.parameters if name.islower()]
    return [subject for subject in subjects if not _stays(subject.word, change.title)]


def _stays(word: str, title: str) -> bool:
    """A name and its successor may end alike, so every mention must say so."""
    if word not in title:
        return False
    word = re.escape(word)
    rest, mentions = re.subn(_STAYS.format(word), "", title)
    return bool(mentions) and not re.search(rf"\b{word}\b", rest)


def removals(change: Change) -> Iterator[RemovedName]:
    is_finished = _is_finished_deprecation(change)
    if change.confidence == "low" or not (change.kind == "breaking" or is_finished):
        return
    # Neither a rule nor a deprecation says what became of a name.
    is_implied = is_finished or ("rule" in change.evidence and change.effect == "error")
    triggers = []
    for trigger in change.triggers:
        is_any_use = not trigger.what and trigger.when in ("used", "passed") and not trigger.value
        if trigger.what in REMOVING_KINDS or (is_implied and is_any_use):
            triggers.append(trigger)
    if "wheel" not in change.evidence:
        triggers = _without_holders(triggers)
    for trigger in triggers:
        symbols = [trigger.symbol]
        if "*" in trigger.symbol:  # A rule's pattern comes after the names that it is known to stand for.
            symbols[:0] = [name for name in change.symbols if fnmatchcase(name, trigger.symbol)]
        for symbol in symbols:
            subject = Subject(symbol, trigger.parameter, trigger.exact)
            yield RemovedName(subject, change, trigger.what == "only-raises", trigger.restored_in)


def listed(change: Change) -> Iterator[RemovedName]:
    """The names that an entry on removals quotes, as in "from `pkg.module`: `a` and `b`".

    That is too loose to report by itself, but enough for a name that was deprecated before.
    """
    removes = change.kind == "breaking" and change.confidence != "low" and _REMOVES.search(change.title)
    if "notes" not in change.evidence or change.restored_in:
        return
    if not removes and not _is_finished_deprecation(change):
        return
    # Where a name's module was only guessed, the list may tell it.
    known = {t.parameter or last_part(t.symbol) for t in change.triggers if t.exact or t.parameter}
    for clause in _CLAUSE_END.split(re.sub(r"(?s)```.*?```", "", change.body)):
        homes, quoted = [], []
        for preposition, name, arguments in _QUOTED.findall(_SUCCESSOR.sub("", clause)):
            if preposition:
                homes.append(name)
            elif arguments in ("", "()"):
                quoted.append(name)
        for name, home in product(quoted, homes or [""]):
            if change.parameters and not home and last_part(name) not in change.parameters:
                continue  # It is the function that loses them.
            if last_part(name) not in known or change.aspect == "behaviour":
                yield RemovedName(_guessed(home, name), change)


def _guessed(home: str, name: str) -> Subject:
    if home and "." not in name:
        name = f"{home}.{name}"
    # A path that starts in lower case starts with the package, or with a short name for it.
    first, dot, rest = name.partition(".")
    return Subject(f".{rest}" if dot and first.islower() else f".{name}", exact=False)


def is_refuted(removal: RemovedName, others: Iterable[RemovedName]) -> bool:
    """A name that a later wheel loses was still there, whatever the notes had said."""
    if removal.only_raises or not removal.change.is_written:
        return False
    for subject, change, *_ in others:
        is_seen = "wheel" in change.evidence and subject.exact and not change.private
        is_later = versions.within(change.version, removal.change.version, None)
        if is_seen and is_later and subject.is_also(removal.subject):
            return True
    return False
