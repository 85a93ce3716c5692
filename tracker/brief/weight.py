"""How much a change matters: its harm, times how many it reaches, whatever its evidence."""

import math
import re

from tracker.classify import mending, titles
from tracker.classify.rules import mends
from tracker.classify.rules.terms import Cue
from tracker.evidence import reach
from tracker.model.changes import Change

_HARM = {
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
_SURENESS = {"high": 1.0, "medium": 0.8, "low": 0.25}
# What a change counts for when nobody in the sample uses its names. The sample is small and up to date, and
# an entry of the notes shows that someone thought of users.
_UNUSED_IN_NOTES, _UNUSED = 1.0, 0.2
# And when all do: if every use meets it, or only some that we cannot count.
_ALL, _SOME = 2.2, 1.15

# Words for who is affected, where there is no name to count.
_EVERYONE = Cue(
    r"\b(?:all|every) (?:\w+ )?(?:models?|users?|trainers?|pipelines?)",
    r"\b(?:python|cuda|torch|pytorch|numpy|transformers) ?[<>=v ]*\d",
    r"\b(?:glibc|manylinux|(?:ana)?conda)\b",
    r"\b(?:critical|important|major|severe|big bug)\b",
)
_DEFAULT = Cue(r"\bdefaults?\b")
_NEW_DEFAULT = Cue(r"\bnew defaults?\b|\b(?:enabled|on|disabled|off) by default\b")
_FEW = Cue(
    r"\b(?:rocm|amd|xpu|mps|tpu|npu|hpu|mtia|intel|neuron|gaudi|s390x|power|ppc\w*|risc-?v|windows|android)\b",
    r"\bon (?:arm|aarch64|macos)\b|\bc\+\+ (?!\d)|\w::\w",
    r"\b(?:internal(?:ly)?|private|experimental|prototype|unused|undocumented|obsolete|debug\w*)\b",
    r"\b(?:from source|source builds?|cmake|bazel|submodule|headers?\b(?<!http header)|libtorch)\b",
    r"\bsetup(?:\.py|tools)|\b3\.\d+t\b",
)
_NOBODY = Cue(
    r"\b(?:tests?|testing|ci(?!/cd)|docs?|docstrings?|documentation|readme|typos?|lint\w*|chore|notebooks?"
    r"|type hints?|changelog|codeowners|dev version|workflows?|descriptions?|dead code|bots?)\b",
    r"^\W*(?:bump|release|prepare|version|patch release|merge|v?\d+\.\d)\b",
    r"\b(?:commits?|contributors?|thanks|pip install)\b|\bfollowing\b[^:]*$",
)
_TAKES_AWAY = Cue(r"\b(?:remov|drop|delet|renam)")
_GIVES = Cue(r"^(?:add(?:s|ed)?|fix(?:e[sd])?|support|improve[sd]?|introduce[sd]?)\b")
_HURTS = Cue(
    r"\b(?:remov|drop|renam|default|must|requir|rais|no longer|instead|now|check|strict|error|chang)"
)
_REASSURES = Cue(r"\bno (?:\w+ )?(?:action|changes?) (?:is |are )?(?:needed|required)\b")
# The opening words of some notes, which the entries below them say better.
_SUMS_UP = Cue(r"^this (?:is an? )?(?:\w+ )?(?:patch|release)\b")
_FRAGMENT = Cue(r"^\S+(?: \S+)?$|\b(?:by|in|of|for|from)$")
_WARNS = Cue(r"deprecat|\b(?:future|will|favou?r|legacy|support|use)\b")
_ABOUT_POLICY = Cue(r"\bsecurity(?:\.md| polic| guide| doc)")
_ALARM = Cue(r"\b(?:broke|broken|regressions?|bugs?|crash\w*|fail\w*|hangs?|block\w+|issues?)\b")
_EXPLAINED, _MANY_NAMES = 400, 15


def of(change: Change) -> float:
    said = " ".join(
        mending.words(titles.in_full(change) if change.title.endswith("…") else change.title).split()
    )
    if change.kind == "breaking" and change.confidence == "low" and change.is_written and not _HURTS(said):
        # Only a later sentence hints at a break, and a line would not show that.
        change = change.model_copy(update={"kind": "other", "effect": None})
    weight = _HARM[change.group] * _audience(change)
    if "notes" in change.evidence or change.effect == "platform":
        weight *= _by_its_words(change, said)
    # Shifted numbers are the hardest to notice.
    if change.effect == "silent" and change.aspect in ("gradient", "result"):
        weight *= 1.2
    if change.private:
        weight *= _SURENESS["low"]
    if change.group in ("fix", "other", "feature"):
        is_listing = len(change.refs) > 2 and ";" in change.title
        return weight if is_listing else weight * _as_a_lesser_entry(said)
    return weight * _SURENESS[change.confidence]


def _audience(change: Change) -> float:
    """Reach is taken among the package's own users, or nothing in a small package would ever matter."""
    least = _UNUSED_IN_NOTES if change.is_written or change.effect == "platform" else _UNUSED
    users = reach.of_package(change.package)
    if change.reach is None or not users:
        return max(least, 2 * _UNUSED)
    most = least * _SOME
    if _meets_every_use(change):
        most = _ALL
    elif change.aspect == "gradient":
        most = _ALL * 0.8
    return least + (most - least) * math.sqrt(min(change.reach / users, 1))


def _meets_every_use(change: Change) -> bool:
    """An operator's overload is known by the function that it serves, which goes on working."""
    is_overload = any(trigger.what == "operator-removed" for trigger in change.triggers[:1])
    warns = change.kind in ("breaking", "deprecation")
    return warns and change.aspect in ("name", "parameter", "default") and not is_overload


def _by_its_words(change: Change, said: str) -> float:
    prose = re.sub(r"`[^`]*`", "", change.title).lower()
    factor = 1.0
    if _EVERYONE(said) or (_DEFAULT(said) and change.kind != "deprecation"):
        factor *= 1.3
    if _FEW(said) and not re.search(r"\b(?:cuda|python) \d+\.\d+\b", said):
        factor *= 0.55
    if _NOBODY(prose) and not (change.declared and change.kind in ("breaking", "deprecation")):
        factor *= 0.2
    if change.effect == "error" and _TAKES_AWAY(prose):
        factor *= 1.1
    if change.kind in ("breaking", "deprecation"):
        factor *= _by_its_names(change, prose)
    if titles.says_nothing(change.title) or _is_harmless(change, said):
        factor *= 0.35
    if not _title_tells(change) or _SUMS_UP(said):
        factor *= 0.6
    # Maintainers explain what they expect to be asked about, and we write a rule for what has hurt.
    if len(change.body) > _EXPLAINED or "rule" in change.evidence:
        factor *= 1.15
    return factor


def _is_harmless(change: Change, said: str) -> bool:
    """Whether its own words tell of nothing to act on, whatever its heading or a later sentence says."""
    if change.kind == "security":
        return _ABOUT_POLICY(said)
    if change.kind == "deprecation":
        return not (_WARNS(said) or _HURTS(said) or change.symbols)
    if change.kind != "breaking":
        return False
    # Maintainers mark additions and fixes as breaking too, just in case.
    return _REASSURES(said) or (_GIVES(said) and not _HURTS(said))


def _by_its_names(change: Change, prose: str) -> float:
    """Those who used a public name have left it by now, so the sample cannot speak for them."""
    if not change.symbols or change.aspect not in ("name", "parameter"):
        return 1.0
    is_whole_module = re.search(r"\bmodules?\b", prose) or len(change.symbols) > _MANY_NAMES
    return 1.4 if is_whole_module else 1.15


def _title_tells(change: Change) -> bool:
    """False for a summary of many fixes, whose opening words are about some other."""
    if change.kind == "security" and not change.declared:
        return mending.closes_a_flaw(change.title) or len(change.body) < _EXPLAINED / 2
    return not change.wrong_results or change.declared or mending.corrects_results(change.title, is_fix=True)


def _as_a_lesser_entry(said: str) -> float:
    if _FRAGMENT(said):
        return 0.5
    if _NEW_DEFAULT(said) or (mends.COMPUTES(said) and not mends.LOUD(said)):
        return 2.0
    return 1.5 if _ALARM(said) else 1.0
