"""How much a change matters: its harm, times how many it reaches, whatever its evidence."""

import math
import re
import weakref

from tracker.brief import cues
from tracker.classify import serious_fixes, titles
from tracker.classify.rules import fixes, headlines
from tracker.evidence import reach
from tracker.model.changes import Change
from tracker.util.dotted import last_part, parent

HARM = {
    "silent": 10.0,
    "error": 8.0,
    "platform": 8.5,
    "security": 8.0,
    "wrong-results": 6.5,
    "regression": 6.5,
    "deprecation": 5.0,
    "fix": 2.0,
    "other": 1.5,
    "feature": 1.0,
}
_CONFIDENCE = {"high": 1.0, "medium": 0.8, "low": 0.25}
# What a change counts for when nobody in the sample uses its names. The sample is small and up to date, and
# an entry of the notes shows that someone thought of users.
_UNUSED_IN_NOTES, _UNUSED = 1.0, 0.2
# And when all do: if every use meets it, or only some that we cannot count.
_ALL, _SOME = 2.2, 1.3
# The share of a function's callers that we expect to pass one of its keywords.
_OF_CALLERS = 0.25
# What a sign that it concerns few, or nobody, leaves of its weight.
_FEW, _NOBODY = 0.5, 0.2
# The length of a body that explains, the size of a whole module, and the depth of an internal name.
_EXPLAINED, _MANY_NAMES, _DEEP = 400, 15, 3
# The weight from which a change is a major one.
_MAJOR = 15.0
# By identity, since hashing a change takes about as long as weighing it.
_known: dict[int, tuple[float, object]] = {}


def of(change: Change) -> float:
    """The weight of a change. It is cached, since a page, its scripts and several feeds all ask."""
    if id(change) not in _known:
        remember(change, _weigh(change))
    return _known[id(change)][0]


def applies_to_all_code(change: Change) -> bool:
    """Whether it is a silent change that names nothing to look for, and that its notes make much of."""
    if change.effect != "silent" or change.triggers or not change.notable:
        return False
    if "rule" in change.evidence:
        return True
    if cues.MINOR_AREA((change.area or "").lower()):
        return False
    # A new feature's section may speak of other results too, but its title then says only what it is.
    if not change.declared and not cues.CHANGE(change.title.lower()):
        return False
    stands_out = cues.STANDS_OUT(change.reason) or cues.HIGHLIGHTED(change.reason)
    return stands_out and "`" not in change.title and of(change) >= _MAJOR


def remember(change: Change, weight: float) -> None:
    key = id(change)
    _known[key] = weight, weakref.ref(change, lambda _: _known.pop(key, None))


def _weigh(change: Change) -> float:
    text = " ".join(serious_fixes.words(_sentence(change)).split())
    is_doubtful_break = change.kind == "breaking" and change.confidence == "low" and change.is_written
    if is_doubtful_break and not cues.HURTS(text):
        # Only a later sentence hints at a break, and a line would not show that.
        change = change.model_copy(update={"kind": "other", "effect": None})
    weight = HARM[change.group] * _audience(change)
    if _concerns_few(change, text):
        weight *= _FEW
    if "notes" in change.evidence or change.effect == "platform":
        weight *= _by_its_words(change, text)
    # Shifted numbers are the hardest to notice.
    if change.effect == "silent" and change.aspect in ("gradient", "result"):
        weight *= 1.2
    if change.private:
        weight *= _CONFIDENCE["low"]
    if change.group in ("fix", "other", "feature"):
        is_listing = len(change.refs) > 2 and ";" in change.title
        if is_listing:
            return weight
        return weight * _as_a_lesser_entry(text)
    return weight * _CONFIDENCE[change.confidence]


def _sentence(change: Change) -> str:
    if change.notable or change.title.endswith("…"):
        return titles.in_full(change)
    return change.title


def _audience(change: Change) -> float:
    """Reach is taken among the package's own users, or nothing in a small package would ever matter."""
    is_told = change.is_written or change.effect == "platform" or cues.ANNOUNCED(change.reason)
    least = _UNUSED_IN_NOTES if is_told else _UNUSED
    users = reach.of_package(change.package)
    if change.reach is None or not users:
        return max(least, 2 * _UNUSED)
    if change.aspect == "name" and any(symbol.count(".") == 1 for symbol in change.symbols):
        least = max(least, 2 * _UNUSED)  # What a package exports at its top was meant for its users.
    most = least * _SOME
    if _meets_every_use(change):
        most = _ALL
    elif change.aspect == "gradient":
        most = _ALL * 0.8
    share = change.reach
    if change.is_written and change.aspect == "parameter":
        # The sample is too small to show most keywords, but it does show which functions matter.
        share = max(share, _OF_CALLERS * reach.of_owners(change))
    return least + (most - least) * math.sqrt(min(share / users, 1))


def _meets_every_use(change: Change) -> bool:
    """An operator's overload is known by the function that it serves, which goes on working."""
    is_overload = any(trigger.what == "operator-removed" for trigger in change.triggers[:1])
    return change.warns and change.aspect in ("name", "parameter", "default") and not is_overload


def _concerns_few(change: Change, text: str) -> bool:
    if change.is_written and cues.OTHER_LANGUAGE(f"{change.area} {change.reason} {change.title}"):
        return not cues.EVERYONE(text)
    if change.effect == "platform":
        title = serious_fixes.words(change.title)
        return cues.FEW(title) and not re.search(r"\b(?:cuda|python) \d+\.\d+\b(?!.*\b3\.\d+t\b)", title)
    if change.warns and change.symbols and all(_is_internal(change, name) for name in change.symbols):
        return True
    if "notes" not in change.evidence or "rule" in change.evidence:
        return False
    explained = change.body[:_EXPLAINED].lower()
    return cues.FEW(text) or (change.warns and (cues.EDGE_CASE(text) or cues.FEW_EXPLAINED(explained)))


def _is_internal(change: Change, symbol: str) -> bool:
    """A name that lies deep is internal too, unless the sample shows that it has users."""
    if change.is_written and symbol not in change.body and _is_member(symbol):
        return False  # The notes use a public spelling, and this one is our own.
    modules = sum(not part[:1].isupper() for part in symbol.split(".")[:-1])
    return cues.INTERNAL_MODULE(f"{parent(symbol)}.") or (modules >= _DEEP and change.reach == 0)


def _is_member(symbol: str) -> bool:
    return last_part(parent(symbol))[:1].isupper()


def _by_its_words(change: Change, text: str) -> float:
    prose = re.sub(r"`[^`]*`", "", change.title).lower()
    factor = 1.0
    if cues.EVERYONE(text) or (cues.DEFAULT(text) and change.kind != "deprecation"):
        factor *= 1.3
    if (cues.NOBODY(prose) and not (change.declared and change.warns)) or _is_harmless(change, text):
        return factor * _NOBODY
    if change.kind == "deprecation" and cues.WILL_SHIFT(change.body[: 2 * _EXPLAINED].lower()):
        factor *= 1.3
    if change.effect == "error" and cues.TAKES_AWAY(prose):
        factor *= 1.1
    if change.warns:
        factor *= _by_its_names(change, prose)
    if not _title_fits_kind(change) or cues.SUMS_UP(text) or _is_vague(change, text):
        factor *= _FEW
    # Maintainers explain what they expect to be asked about, and we write a rule for what has hurt.
    if len(change.body) > _EXPLAINED or "rule" in change.evidence:
        factor *= 1.15
    if cues.STANDS_OUT(change.reason):
        factor *= 1.35
    if cues.HIGHLIGHTED(change.reason):
        factor *= 1.7
    if cues.LEFTOVERS(change.reason):
        factor *= 0.8
    if headlines.WHOLE_REMOVAL(text) and not change.symbols:
        factor *= _ALL
    return factor


def _is_harmless(change: Change, text: str) -> bool:
    """Whether its own words tell of nothing to act on, whatever its heading or a later sentence says."""
    if cues.HARMLESS(text) or titles.says_nothing(change.title):
        return True
    if change.effect == "platform" and cues.UNNAMED_VERSIONS(text):
        return True
    if change.kind == "deprecation":
        return not (cues.WARNS(text) or cues.HURTS(text) or change.symbols)
    # Maintainers mark additions and fixes as breaking too, just in case.
    return change.kind == "breaking" and cues.GIVES(text) and not cues.HURTS(text)


def _is_vague(change: Change, text: str) -> bool:
    """Whether it leaves open what is meant, or whether that was ever public."""
    if change.confidence == "low":
        return cues.FRAGMENT(change.title.lower()) and "_" not in change.title
    if change.effect == "platform" or not change.notable:
        return False
    is_inferred = not change.declared and change.evidence == ("notes",)
    if change.effect == "silent" and is_inferred and not change.symbols and not cues.HURTS(text):
        return not cues.HIGHLIGHTED(change.reason) and not cues.EVERYONE(text)
    if change.effect == "error" and is_inferred:
        return not change.symbols and len(change.body) < _EXPLAINED / 2 and bool(change.refs)
    return "wheel" not in change.evidence and cues.UNNAMED(text) and "`" not in _sentence(change)


def _by_its_names(change: Change, prose: str) -> float:
    """Those who used a public name have left it by now, so the sample cannot speak for them."""
    if not change.symbols or change.aspect not in ("name", "parameter"):
        return 1.0
    is_whole_module = re.search(r"\bmodules?\b", prose) or len(change.symbols) > _MANY_NAMES
    if is_whole_module:
        return 1.4
    return 1.15


def _title_fits_kind(change: Change) -> bool:
    """False for a summary of many fixes, whose opening words are about some other."""
    if change.kind != "security":
        return (
            not change.wrong_results
            or change.declared
            or serious_fixes.corrects_results(change.title, is_fix=True)
        )
    if serious_fixes.closes_a_flaw(change.title):
        return True
    if change.declared:
        return not cues.HARDENING(change.title.lower())
    return len(change.body) < _EXPLAINED / 2


def _as_a_lesser_entry(text: str) -> float:
    if cues.FRAGMENT(text) or cues.COSMETIC(text):
        return 0.5
    if cues.NEW_DEFAULT(text) or (fixes.COMPUTES(text) and not fixes.LOUD(text)):
        return 2.0
    if cues.ALARM(text):
        return 1.5
    return 1.0
