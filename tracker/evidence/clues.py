"""The name that an error blames, and how well a change explains that."""

import builtins
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tracker.evidence import removals
from tracker.evidence.tracebacks import Message
from tracker.model.changes import Change

_QUOTE = "[\"'‘’`]{0,2}"
_OWNER = rf"(?<![\w.]){_QUOTE}(?P<owner>\w[\w.]*){_QUOTE}"
_NAME = rf"(?<![\w.]){_QUOTE}(?P<name>[A-Za-z_][\w.]*){_QUOTE}"
_CALLEE = r"(?:(?<![\w.])(?P<owner>[\w.]+)\(\) )?"
_ENDS = (
    r"(?:is|are|was|were|has been|have been|will be) (?:now )?(?:deprecated|removed|renamed|moved|no longer)"
)
# In Python's own words, and in those that libraries use. The first that fits counts.
_FORMS = [
    ("name", rf"{_OWNER}(?: object)? has no attribute {_NAME}"),
    ("library", rf"No module named {_QUOTE}(?P<name>\w+)(?![\w.])"),
    ("name", rf"(?:has no attribute|No module named) {_NAME}"),
    ("name", rf"cannot import name {_NAME}(?: from (?:partially initialized module )?{_OWNER})?"),
    ("name", rf"Could not (?:import module|find) {_NAME}(?:\.| in| neither)"),
    ("name", rf"property {_NAME} of {_OWNER} object has no setter"),
    ("name", rf"can't set attribute {_NAME}"),
    ("name", rf"abstract class {_OWNER} with(?:out an implementation for)? abstract methods? {_NAME}"),
    ("keyword", rf"{_CALLEE}got (?:an unexpected keyword|multiple values for(?: keyword)?) argument {_NAME}"),
    ("required", rf"{_CALLEE}missing \d+ required [\w-]+ arguments?: {_NAME}"),
    ("keyword", rf"(?i:unexpected keyword argument|required [\w-]+ arguments?:) {_NAME}"),
    (
        "keyword",
        r"(?i:(?:unrecogni[sz]ed|unknown|no such) (?:arg|opt|key|flag)|not used by)[^:]{0,60}"
        r": \W{0,4}(?P<name>[A-Za-z][\w-]*)",
    ),
    ("call", r"(?<![\w.])(?P<name>[\w.]+)\(\) takes (?:from )?(?:\d+|no)\b"),
    ("keyword", rf"{_NAME} (?:keyword )?(?:argument|parameter|option) (?:(?:of|to|in) {_OWNER}\S* )?{_ENDS}"),
    ("name", rf"{_NAME}(?:\([^()]{{0,80}}\))?{_QUOTE} (?:\w+ )?{_ENDS}"),
]
PLAIN_OBJECTS = {*dir(builtins), "NoneType", "function", "method"}
# How surely a change is the cause, before what it does is weighed.
_ITSELF, _ITS_HOLDER, _TOLD_WITH_OWNER, _NAMESAKE, _TOLD = 100, 85, 70, 45, 35


class Clue(NamedTuple):
    """`word` is a missing name or library, a keyword, or a function that was called wrongly."""

    form: str
    word: str
    owner: str = ""
    # Whether the owner is a module's whole path, so that it tells the package.
    is_path: bool = False
    warns: bool = False

    @property
    def symbol(self) -> str:
        return f"{self.owner}.{self.word}".lstrip(".")


def is_code(word: str) -> bool:
    """Whether it cannot be a word of prose."""
    return bool(re.search(r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]|\w\w\.[A-Za-z]\w", word))


def of(message: Message) -> Iterator[Clue]:
    for form, pattern in _FORMS:
        matches = list(re.finditer(pattern, message.text))
        for found in matches[:3]:
            named = found.groupdict().get("owner") or ""
            whole = f"{named}.{found['name']}".replace("-", "_").replace(".__init__", "").strip(".")
            owner, _, word = whole.removeprefix("__init__.").rpartition(".")
            is_prose = _ENDS in pattern and form == "name" and not is_code(whole) and "`" not in found[0]
            if not is_prose:
                is_path = form == "name" and owner[:1].islower() and " object " not in found[0]
                yield Clue(form, word, owner, is_path, message.warns or "deprecated" in found[0])
        if matches:
            return


def is_only_a_name(message: Message) -> bool:
    """Python's own words around a name are the same for every name."""
    return any(re.search(pattern, message.text) for _, pattern in _FORMS if _ENDS not in pattern)


def is_anyones(clue: Clue) -> bool:
    """`None` has no `shape` in any version."""
    return clue.owner in PLAIN_OBJECTS and not is_code(clue.word)


def fit(clue: Clue, change: Change, called: Sequence[str], is_in_frames: bool) -> float:
    """Above 0 where the change may be the cause. `called` are the functions of the frames."""
    if clue.form == "library":
        return _by_need(clue, change) * (1 + is_in_frames)
    if clue.owner in PLAIN_OBJECTS and not change.is_written:
        return 0  # A `dict` lacks it because it came in place of something else, and no name went.
    warns = change.kind in ("breaking", "deprecation")
    base = _by_names(clue, change, called) if warns else 0
    base = max(base, _by_words(clue, change) * (1 if warns else 0.55))
    if not base or (base < _ITS_HOLDER and _is_chance(clue, change, base, is_in_frames)):
        return 0
    expected = change.kind == "deprecation" if clue.warns else change.effect == "error"
    return (
        base
        + 14 * expected
        + 12 * is_in_frames
        + 3 * change.is_written
        + change.declared
        - 20 * (change.aspect == "required" and clue.form == "keyword")
        - 8 * change.private
        - 6 * (change.confidence == "low")
        - 6 * bool(change.restored_in)
    )


def _by_need(clue: Clue, change: Change) -> float:
    """A package may have begun to need a library, or ceased to bring it."""
    if change.kind != "breaking" or not change.is_written or clue.word == change.package:
        return 0
    is_quoted = re.search(rf"`{clue.word}[`<>=]", f"{change.title} {change.advice or ''}")
    is_dropped = re.search(
        rf"(?i)(?:remov|drop).*\b{clue.word}\b|\b{clue.word}\b.*(?:remov|drop)", change.title
    )
    return _TOLD * bool(is_quoted or is_dropped)


def _is_chance(clue: Clue, change: Change, base: float, is_in_frames: bool) -> bool:
    """Where only the last word agrees, that says little of a plain word, or of another package's name."""
    if is_code(clue.word):
        return clue.is_path and not is_in_frames and not change.is_written
    if clue.symbol == change.package or (clue.is_path and not is_in_frames):
        return True
    if base >= _TOLD_WITH_OWNER:
        return False
    if change.private or change.kind not in ("breaking", "deprecation"):
        return True
    return not is_in_frames and (clue.form == "name" or base < _TOLD)


def _is_named(symbol: str, name: str) -> bool:
    """An error gives a class's own module, where the notes give the one that users import from."""
    ending = re.sub(r"^(?:[a-z_]\w*\.)+(?=[A-Z]\w*\.)", "", name)
    return f".{symbol}".endswith(f".{ending}") or (
        "*" in symbol and fnmatchcase(ending, symbol.partition(".")[2])
    )


def _by_names(clue: Clue, change: Change, called: Sequence[str]) -> float:
    symbols = {*change.symbols, *(trigger.symbol for trigger in change.triggers)}
    if clue.form in ("keyword", "required"):
        if clue.word not in change.parameters:
            return _NAMESAKE * any(symbol.endswith(f".{clue.word}") for symbol in symbols)
        if clue.owner and any(_is_named(symbol, clue.owner) for symbol in symbols):
            return _ITSELF
        # A subclass passes its keywords on, and `__init__` alone names no class.
        near = {*called, clue.owner.rpartition(".")[2]}
        return _TOLD_WITH_OWNER if any(s.rpartition(".")[2] in near for s in symbols) else _NAMESAKE + 5
    gone = {trigger.symbol for trigger in change.triggers if trigger.when == "used"}
    if clue.form == "call":
        gone = symbols if change.aspect in ("order", "required", "parameter", "behaviour") else set()
    if any(_is_named(symbol, clue.symbol) for symbol in gone):
        return _ITSELF
    if clue.form == "name" and not gone.isdisjoint(removals.holders(clue.symbol)):
        return _ITS_HOLDER
    namesakes = [symbol for symbol in gone if symbol.endswith(f".{clue.word}")]
    if not namesakes:
        return (_TOLD - 5) * (clue.word in change.parameters and is_code(clue.word))
    return _NAMESAKE + max(_kinship(clue.owner, symbol.rpartition(".")[0]) for symbol in namesakes)


def _kinship(owner: str, other: str) -> float:
    """Up to 20, by the words that they share, as `BertTokenizer` does with `PreTrainedTokenizer`."""
    mine, theirs = (set(re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", name)) for name in (owner, other))
    return 20 * len(mine & theirs) / max(len(mine | theirs), 1)


def _by_words(clue: Clue, change: Change) -> float:
    """Notes name much that we could draw no symbol from."""
    if not change.is_written:
        return 0
    word = re.escape(clue.word).replace("_", "[_-]")
    if clue.word.startswith("__"):  # A protocol goes by its name in prose.
        word = f"(?i:{word}|{clue.word.strip('_')})"
    bare = rf"(?<!\w)(?<!\w-){word}(?![\w-])" if is_code(clue.word) else rf"(?:[`.]|--){word}[`(= ]"
    in_title = re.search(bare, f"{change.title} ")
    if clue.form == "keyword" and change.kind == "breaking":
        in_title = in_title or re.search(rf"(?i)remov.*\b{word}\b", change.title)
    if not in_title and not re.search(bare, f"{change.body} {change.advice or ''}"):
        return 0
    owner = clue.owner.rpartition(".")[2]
    has_owner = ("." in clue.owner or owner[:1].isupper()) and re.search(rf"\b{owner}\b", change.body)
    return (_TOLD_WITH_OWNER if has_owner else _TOLD) + 8 * bool(in_title)
