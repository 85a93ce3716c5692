"""Which names and parameters a change deprecates or removes, and whether two spellings are one name."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from tracker.model import versions
from tracker.model.changes import Change, Trigger

_GONE = ("name-removed", "module-removed", "only-raises", "operator-removed", "parameter-removed")
# Notes list finished removals under "Deprecations" too.
_IS_DONE = re.compile(
    r"(?i)^(?:\[[^\]]*\]|\W)*(?:we |deprecated? (?:&|and) )?(?:removed?|deleted?|drop|dropped)\b"
    r"|\b(?:been|is|are|was|were)(?: now)? removed\b|`: removed|\bno longer (?:supported|allowed)"
)
# The project only stops using what another has deprecated.
_FOLLOWS_SUIT = re.compile(r"(?i)^\W*(?:replac|appl|updat|fix|avoid|migrat)\w* (?:the )?deprecated\b")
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

    symbol: str | None
    parameter: str | None = None
    exact: bool = True

    @property
    def path(self) -> tuple[str, ...]:
        """Notes do not always tell a class's parameter from its attribute, so both end a path."""
        parts = [*(self.symbol or "").split(".")[1:], self.parameter]
        return tuple(part for part in parts if part and part != "__init__")

    @property
    def word(self) -> str:
        return "".join(self.path[-1:])

    def __str__(self) -> str:
        return f"{self.symbol or ''}({self.parameter}=)" if self.parameter else self.symbol or ""

    def is_also(self, other: "Subject") -> bool:
        if self.exact and other.exact:
            mine, theirs = self.symbol or "", other.symbol or ""
            is_same = fnmatchcase(mine, theirs) or fnmatchcase(theirs, mine)
            return self.parameter == other.parameter and is_same
        pairs = ((self, other), (other, self))
        return any(not end.exact and end._ends(whole) for end, whole in pairs)

    def _ends(self, whole: "Subject") -> bool:
        path = self.path
        # A plain word, such as `mode`, may be anyone's.
        is_plain = len(path) == 1 and path[0].isalpha() and path[0].islower()
        # A keyword without an owner is not that of some helper deep in the package.
        is_far = len(path) == 1 and bool(whole.parameter) and len(whole.path) > 3
        return whole.path == path or (not is_plain and not is_far and whole.path[-len(path) :] == path)


class Removal(NamedTuple):
    subject: Subject
    change: Change
    only_raises: bool = False
    restored_in: str | None = None


def spells(asked: str, symbol: str | None, parameter: str | None = None) -> bool:
    """Whether a name is the one that a user asks for: `pkg.f`, `f`, or for a parameter `f.x` or `x`."""
    whole = ".".join(filter(None, (symbol, parameter))).replace(".__init__.", ".")
    return f".{whole}".endswith(f".{asked}")


def names(change: Change, asked: str) -> bool:
    owners = change.symbols or ("",)
    return any(spells(asked, symbol, one) for symbol in owners for one in (None, *change.parameters))


def holders(symbol: str) -> list[str]:
    """The modules and classes around a name, outermost first, without the package itself."""
    parts = symbol.split(".")
    return [".".join(parts[:end]) for end in range(2, len(parts))]


def concerns_whole(change: Change, holder: str) -> bool:
    """Whether it deprecates or removes a module or a class, and so all that is in it."""
    subjects = [removal.subject for removal in removals(change)]
    subjects += deprecated(change) if deprecates(change) else []
    return any(subject.symbol == holder and not subject.parameter for subject in subjects)


def deprecates(change: Change) -> bool:
    is_one = change.kind == "deprecation" and change.confidence != "low"
    return is_one and not _is_done(change) and not _FOLLOWS_SUIT.match(change.title)


def _is_done(change: Change) -> bool:
    is_listed_so = change.kind == "deprecation" and "wheel" not in change.evidence
    return is_listed_so and not change.removal_version and bool(_IS_DONE.search(change.title))


def _subject(trigger: Trigger) -> Subject:
    return Subject(trigger.symbol, trigger.parameter, trigger.exact)


def _without_homes(triggers: list[Trigger]) -> list[Trigger]:
    """In "these names of `pkg.module` go", the module stays."""
    homes = {t.symbol[: dot.start()] for t in triggers for dot in re.finditer(r"\.", t.symbol)}
    return [t for t in triggers if t.parameter or t.what == "module-removed" or t.symbol not in homes]


def deprecated(change: Change) -> list[Subject]:
    """Empty where it deprecates a feature, a value or a way of calling, and no name."""
    ways = ("used", "passed", "called") if _WHOLLY.search(change.title) else ("used", "passed")
    found = [t for t in change.triggers if t.when in ways and not t.value and "*" not in t.symbol]
    if change.evidence == ("wheel",):
        return [_subject(t) for t in found if not t.restored_in]
    if not change.triggers and change.aspect == "parameter":
        named = (name for name in change.parameters if name.islower() and not _PASSING.match(change.title))
        subjects = [Subject(None, name, exact=False) for name in named]
    else:
        subjects = list(map(_subject, _without_homes(found)))
    return [subject for subject in subjects if not _stays(subject.word, change.title)]


def _stays(word: str, title: str) -> bool:
    """A name and its successor may end alike, so every mention must say so."""
    if word not in title:
        return False
    word = re.escape(word)
    rest, mentions = re.subn(_STAYS.format(word), "", title)
    return bool(mentions) and not re.search(rf"\b{word}\b", rest)


def removals(change: Change) -> list[Removal]:
    is_done = _is_done(change)
    if change.confidence == "low" or not (change.kind == "breaking" or is_done):
        return []
    # Neither a rule nor a deprecation says what became of a name.
    implied = is_done or ("rule" in change.evidence and change.effect == "error")
    found = [
        t
        for t in change.triggers
        if t.what in _GONE or (implied and not t.what and t.when in ("used", "passed") and not t.value)
    ]
    found = found if "wheel" in change.evidence else _without_homes(found)
    return [
        Removal(Subject(symbol, t.parameter, t.exact), change, t.what == "only-raises", t.restored_in)
        for t in found
        for symbol in _spelled_out(t.symbol, change)
    ]


def _spelled_out(symbol: str, change: Change) -> list[str]:
    """A rule's pattern, after the names that it is known to stand for."""
    if "*" not in symbol:
        return [symbol]
    return [*(name for name in change.symbols if fnmatchcase(name, symbol)), symbol]


def listed(change: Change) -> Iterator[Removal]:
    """The names that an entry on removals quotes, as in "from `pkg.module`: `a` and `b`".

    That is too loose to report by itself, but enough for a name that was deprecated before.
    """
    tells = change.kind == "breaking" and change.confidence != "low" and _REMOVES.search(change.title)
    if "notes" not in change.evidence or change.restored_in or not (tells or _is_done(change)):
        return
    # Where a name's module was only guessed, the list may tell it.
    known = {t.parameter or t.symbol.rpartition(".")[2] for t in change.triggers if t.exact or t.parameter}
    for clause in _CLAUSE_END.split(re.sub(r"(?s)```.*?```", "", change.body)):
        quoted = _QUOTED.findall(_SUCCESSOR.sub("", clause))
        homes = [name for place, name, _ in quoted if place]
        for name in (name for place, name, call in quoted if not place and len(call) < 3):
            if change.parameters and not homes and name.rpartition(".")[2] not in change.parameters:
                continue  # It is the function that loses them.
            if name.rpartition(".")[2] not in known or change.aspect == "behaviour":
                yield from (Removal(_guessed(home, name), change) for home in homes or [""])


def _guessed(home: str, name: str) -> Subject:
    parts = name.split(".") if "." in name or not home else [*home.split("."), name]
    # A path that starts in lower case starts with the package, or with a short name for it.
    start = int(len(parts) > 1 and parts[0].islower())
    return Subject(".".join(["", *parts[start:]]), exact=False)


def is_refuted(removal: Removal, others: Iterable[Removal]) -> bool:
    """A name that a later wheel loses was still there, whatever the notes had said."""
    return not removal.only_raises and any(
        "wheel" in other.change.evidence
        and other.subject.exact
        and not other.change.private
        and versions.within(other.change.version, removal.change.version, None)
        and other.subject.is_also(removal.subject)
        and removal.change.is_written
        for other in others
    )
