"""Lower-case words that tell how many a change concerns, and whether its line would say anything."""

from tracker.classify.rules.terms import Cue

# Who is affected, where there is no name to count.
EVERYONE = Cue(
    r"\b(?:all|every) (?:\w+ )?(?:models?|users?|trainers?|pipelines?)",
    r"\b(?:python|cuda|torch|pytorch|numpy|transformers)(?: version(?: is)?(?: now| to)?)? ?[<>=v ]*\d",
    r"\b(?:glibc|manylinux|(?:ana)?conda)\b|\b(?:built|compiled) against\b",
    r"\b(?:critical|important|major|severe|big bug)\b",
    r"\bcheckpoints?\b~\b(?:cannot|incompatible|no longer)\b|\bincompatible\b~\bcheckpoints?\b",
)
DEFAULT = Cue(r"\bdefaults?\b")
CHANGE = Cue(r"\b(?:now|no longer|chang\w+|defaults?|instead|always|never)\b")
NEW_DEFAULT = Cue(r"\bnew defaults?\b|\b(?:enabled|on|disabled|off) by default\b")
FEW = Cue(
    r"\b(?:rocm|amd|xpu|mps|tpu|npu|hpu|mtia|intel|neuron|gaudi|s390x|power|ppc\w*|risc-?v|windows|android)\b",
    r"\b(?:cygwin|mingw|gcc|clang|msvc|pypy|f2py|cython)\b",
    r"\btyping\b|\btype.(?:check|hint|annotation|stub|parameter)",
    r"\bon (?:arm|aarch64|macos)\b|\bc\+\+ (?!\d)|\w::\w",
    r"\b(?:internal(?:ly)?|private|experimental|prototype|unused|undocumented|obsolete|debug\w*|redundant)\b",
    r"\b(?:from source|source builds?|cmake|bazel|submodule|headers?\b(?<!http header)|libtorch)\b",
    r"\bsetup(?:\.py|tools)|\b3\.\d+t\b|\bduring (?:the )?build|\bscripts?\b(?! (?:apis?|mod))(?<!\.script)",
)
# Areas of the notes, and names as they are written, that are not for those who write Python.
OTHER_LANGUAGE = Cue(r"\bC[ -]API\b|\bJVM\b|\bR [Pp]ackage\b|\b(?:Py[A-Z]\w+|NPY)_\w|\w\.h\b")
# An area of the notes that its maintainers play down.
MINOR_AREA = Cue(r"\b(?:lesser|minor|smaller|misc\w*)\b")
# These read a change's reason: where the notes put it, and whether they told of it beforehand.
STANDS_OUT = Cue("; has a section of its own")
HIGHLIGHTED = Cue("; among the highlights")
ANNOUNCED = Cue("; announced in ")
LEFTOVERS = Cue(r'^under the heading "(?:Other|Misc)')
# The same, as the sentences after a title put it.
FEW_EXPLAINED = Cue(r"\w::\w|\b(?:undocumented|no known usage|did nothing|had no effect|accidentally)\b")
# One kind of input, or one mode.
EDGE_CASE = Cue(r"^under \w+,|^complex\b|\bfor (?:empty|complex|zero.\w+|0.?d|negative|scalar)\b")
NOBODY = Cue(
    r"\b(?:tests?|testing|ci(?!/cd)|docs?|docstrings?|documentation|readme|typos?|lint\w*|chore|notebooks?"
    r"|type hints?|changelog|codeowners|dev version|workflows?|descriptions?|bots?)\b",
    r"^\W*(?:bump|release|prepare|version|patch release|merge|refactor|v?\d+\.\d)\b",
    r"\b(?:commits?|contributors?|thanks|pip install)\b|\bfollowing\b[^:]*$",
)
# Modules for those who extend a framework, or for its own use.
INTERNAL_MODULE = Cue(r"\.(?:core|interpreters|utils?|experimental|tools|_\w+)\.")

TAKES_AWAY = Cue(r"\b(?:remov|drop|delet|renam)")
GIVES = Cue(r"^(?:add(?:s|ed)?|fix(?:e[sd])?|support|improve[sd]?|introduce[sd]?)\b")
HURTS = Cue(r"\b(?:remov|drop|renam|default|must|requir|rais|no longer|instead|now|check|strict|error|chang)")
WARNS = Cue(r"deprecat|\b(?:future|will|favou?r|legacy|support|use)\b")
# A deprecation that ends in other results, and in no error.
WILL_SHIFT = Cue(
    r"\bin (?:a|the) future\b~\bwill (?!be removed|raise)|\bwill (?:default|change) (?:to|from)\b"
)
ALARM = Cue(r"\b(?:broke|broken|regressions?|bugs?|crash\w*|fail\w*|hangs?|block\w+|issues?)\b")
HARMLESS = Cue(
    r"\bno (?:\w+ )?(?:action|changes?) (?:is |are )?(?:needed|required)\b",
    r"\bdead code\b|\bno longer (?:an? )?required\b",
)
HARDENING = Cue(r"\b(?:support|validation|handling)\b")
COSMETIC = Cue(r"\b(?:logging|print\w*|verbose|messages?|validation)\b")

# The opening words of some notes, which the entries below them say better.
SUMS_UP = Cue(r"^this (?:is an? )?(?:\w+ )?(?:patch|release)\b|^\w+ (?:a few|several|some) (?:issues|bugs)\b")
FRAGMENT = Cue(r"^\S+(?: \S+)?$|\b(?:by|in|of|for|from)$")
# With no name beside them, these leave the reader to find out what is meant.
UNNAMED = Cue(r"\b(?:functions|arguments|variables|vars|apis|symbols|imports|set of \w+ changes|fixes)\b")
UNNAMED_VERSIONS = Cue(r"^\D*\b(?:minimum versions|documentation)\b\D*$")
