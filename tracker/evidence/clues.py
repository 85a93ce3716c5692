"""The name that an error blames, and how well a change explains that."""

import builtins
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tracker.evidence.tracebacks import ErrorMessage
from tracker.model.changes import Change
from tracker.util.dotted import holders, last_part, parent, without_package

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
    ("keyword", rf"^(?:Unknown|Unsupported) (?:task|type|backend|method|mode|name):? {_NAME}"),
    ("call", r"(?<![\w.])(?P<name>[\w.]+)\(\) takes (?:from )?(?:\d+|no)\b"),
    ("keyword", rf"{_NAME} (?:keyword )?(?:argument|parameter|option) (?:(?:of|to|in) {_OWNER}\S* )?{_ENDS}"),
    ("name", rf"{_NAME}(?:\([^()]{{0,80}}\))?{_QUOTE} (?:\w+ )?{_ENDS}"),
]
_WORD = re.compile(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])")
PLAIN_OBJECTS = {*dir(builtins), "NoneType", "function", "method"}
# How surely a change is the cause, before what it does is weighed.
_SAME_NAME = 100
_ITS_HOLDER = 85
_MENTIONED_WITH_OWNER = 70
_NAMESAKE = 45
_MENTIONED = 35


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


def of(message: ErrorMessage) -> Iterator[Clue]:
    if bare := re.fullmatch(r"`?(?:--(\w[\w-]*)|([A-Za-z_][\w.]*\.[A-Za-z_]\w*)(?:\(\))?)`?", message.text):
        # A name that stands alone may end in a member or in a parameter.
        owner, _, word = (bare[1] or bare[2]).replace("-", "_").rpartition(".")
        yield from (Clue(form, word, owner) for form in ("name", "keyword"))
        return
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


def is_only_a_name(message: ErrorMessage) -> bool:
    """Python's own words around a name are the same for every name."""
    return any(re.search(pattern, message.text) for _, pattern in _FORMS if _ENDS not in pattern)


def is_anyones(clue: Clue) -> bool:
    """`None` has no `shape` in any version."""
    return clue.owner in PLAIN_OBJECTS and not is_code(clue.word)


def fit(clue: Clue, change: Change, called: Sequence[str], is_in_frames: bool) -> float:
    """A score above 0 where the change may be the cause. `called` are the functions of the frames."""
    if clue.form == "library":
        if not _changes_dependency(change, clue.word):
            return 0
        if is_in_frames:
            return 2 * _MENTIONED
        return _MENTIONED
    if clue.owner in PLAIN_OBJECTS and not change.is_written:
        return 0  # A `dict` lacks it because it came in place of something else, and no name went.
    if change.warns:
        score = max(_score_by_symbols(clue, change, called), _score_by_text(clue, change))
    else:
        score = 0.55 * _score_by_text(clue, change)
    if not score or (score < _ITS_HOLDER and _is_coincidence(clue, change, score, is_in_frames)):
        return 0
    has_expected_effect = change.kind == "deprecation" if clue.warns else change.effect == "error"
    adjustments = (
        (14, has_expected_effect),
        (12, is_in_frames),
        (3, change.is_written),
        (1, change.declared),
        (-20, change.aspect == "required" and clue.form == "keyword"),
        (-8, change.private),
        (-6, change.confidence == "low"),
        (-6, change.restored_in),
    )
    return score + sum(points for points, applies in adjustments if applies)


def _changes_dependency(change: Change, library: str) -> bool:
    """Whether the package may have begun to need a library, or ceased to bring it."""
    if change.kind != "breaking" or not change.is_written or library == change.package:
        return False
    is_quoted = re.search(rf"`{library}[`<>=]", f"{change.title} {change.advice or ''}")
    is_dropped = re.search(rf"(?i)(?:remov|drop).*\b{library}\b|\b{library}\b.*(?:remov|drop)", change.title)
    return bool(is_quoted or is_dropped)


def _is_coincidence(clue: Clue, change: Change, score: float, is_in_frames: bool) -> bool:
    """Where only the last word agrees, that says little of a plain word, or of another package's name."""
    is_foreign = clue.is_path and not is_in_frames
    if is_code(clue.word):
        return is_foreign and not change.is_written
    if clue.symbol == change.package or is_foreign:
        return True
    if score >= _MENTIONED_WITH_OWNER or re.search(rf"(?i)remov.*`{re.escape(clue.word)}`", change.title):
        return False
    if change.private or not change.warns:
        return True
    return not is_in_frames and (clue.form == "name" or score < _MENTIONED)


def _is_among(name: str, symbols: set[str]) -> bool:
    """An error gives a class's own module, where the notes give the one that users import from."""
    ending = re.sub(r"^(?:[a-z_]\w*\.)+(?=[A-Z]\w*\.)", "", name)
    for symbol in symbols:
        if f".{symbol}".endswith(f".{ending}"):
            return True
        if "*" in symbol and fnmatchcase(ending, without_package(symbol)):
            return True
    return False


def _score_by_symbols(clue: Clue, change: Change, called: Sequence[str]) -> float:
    symbols = {*change.symbols, *(trigger.symbol for trigger in change.triggers)}
    if clue.form in ("keyword", "required"):
        return _score_by_parameters(clue, change, symbols, called)
    if clue.form == "name":
        symbols = {trigger.symbol for trigger in change.triggers if trigger.when == "used"}
    elif change.aspect not in ("order", "required", "parameter", "behaviour"):
        symbols = set()
    if _is_among(clue.symbol, symbols):
        return _SAME_NAME
    lost_its_class = clue.owner[:1].isupper() and _is_among(clue.owner, symbols)
    if clue.form == "name" and (lost_its_class or symbols.intersection(holders(clue.symbol))):
        return _ITS_HOLDER
    namesakes = [symbol for symbol in symbols if symbol.endswith(f".{clue.word}")]
    if namesakes:
        return _NAMESAKE + max(_similarity(clue.owner, parent(symbol)) for symbol in namesakes)
    if clue.word in change.parameters and is_code(clue.word):
        return _MENTIONED - 5
    return 0


def _score_by_parameters(clue: Clue, change: Change, symbols: set[str], called: Sequence[str]) -> float:
    last_parts = set(map(last_part, symbols))
    if clue.word not in change.parameters:
        if clue.word in last_parts:
            return _NAMESAKE
        return 0
    if clue.owner and _is_among(clue.owner, symbols):
        return _SAME_NAME
    # A subclass passes its keywords on, and `__init__` alone names no class.
    if last_parts & {*called, last_part(clue.owner)}:
        return _MENTIONED_WITH_OWNER
    return _NAMESAKE + 5


def _similarity(owner: str, other: str) -> float:
    """Up to 20, by the words that they share, as `BertTokenizer` does with `PreTrainedTokenizer`."""
    first, second = set(_WORD.findall(owner)), set(_WORD.findall(other))
    return 20 * len(first & second) / max(len(first | second), 1)


def _score_by_text(clue: Clue, change: Change) -> float:
    """Notes name much that we could draw no symbol from."""
    if not change.is_written:
        return 0
    word = re.escape(clue.word).replace("_", "[_-]")
    if clue.word.startswith("__"):  # A protocol goes by its name in prose.
        word = f"(?i:{word}|{clue.word.strip('_')})"
    pattern = rf"(?<!\w)(?<!\w-){word}(?![\w-])" if is_code(clue.word) else rf"(?:[`.]|--){word}[`(= ]"
    in_title = re.search(pattern, f"{change.title} ")
    if clue.form == "keyword" and change.kind == "breaking":
        in_title = in_title or re.search(rf"(?i)remov.*\b{word}\b", change.title)
    if not in_title and not re.search(pattern, f"{change.body} {change.advice or ''}"):
        return 0
    owner = last_part(clue.owner)
    has_owner = ("." in clue.owner or owner[:1].isupper()) and re.search(rf"\b{owner}\b", change.body)
    score = _MENTIONED_WITH_OWNER if has_owner else _MENTIONED
    if in_title:
        return score + 8
    return score
