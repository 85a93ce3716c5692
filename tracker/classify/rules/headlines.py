"""What a highlight can announce as good news, although every user gets it without asking."""

from dataclasses import dataclass

from tracker.classify.rules.terms import Cue
from tracker.model.changes import Effect


@dataclass(frozen=True)
class Headline:
    effect: Effect
    reason: str
    example: str
    cue: Cue
    # Whether it counts in any prose, and not only in the opening of a highlight.
    anywhere: bool = False


_STACK = r"(?:(?:py)?torch|cuda|python)"
# "Update to Python 3.12" is mostly about syntax.
_BUILT_ON = r"(?:(?:py)?torch|cuda)"
_VERSION = r"(?:#|v?\d+\b)"
WHOLE_REMOVAL = Cue(r"^(?:this release \w+ the )?(?:complete |full )?removal of (?![§¤`]|(?:\w+ )?deprec)")

RULES = [
    Headline(
        "platform",
        "moves to a new version of what it is built on",
        "Update to PyTorch 3.1",
        Cue(
            rf"^(?:we (?:have )?)?(?:upgrad|updat|bump|mov|switch)\w* "
            rf"(?:to )?{_BUILT_ON} (?:version )?(?:to )?#",
            rf"^{_STACK} # (?:upgrade|update)\b",
            rf"\b(?:now|ships|this release) (?:\w+ )?(?:on|against|to|uses|requires) {_STACK} ?(?:>= ?)?#",
            rf"^now (?:on|with) {_STACK} #|\b{_STACK} # is now required",
        ),
        anywhere=True,
    ),
    Headline(
        "platform",
        "announces another default build or requirement",
        "CUDA 14.0 default for the wheels",
        Cue(
            rf"\b{_STACK} {_VERSION}~\bdefault\b|\bdefault\b~\b(?:to|is|now) {_STACK} {_VERSION}",
            r"\bnow (?:runs|depends) on (?:\w+ )?(?:§|\w+ v?[#\d])",
        ),
    ),
    Headline(
        "error",
        "announces the end of a whole part",
        "Removal of the old engine",
        WHOLE_REMOVAL,
    ),
    Headline(
        "silent",
        "announces a new default",
        "Fused kernels on by default",
        Cue(r"\b(?:by|as|as the|becomes? the|now|now the|new|the new) defaults?\b|^defaults? (?:\S+ ){2}"),
    ),
    Headline(
        "silent",
        "announces a new implementation",
        "The sampler was rewritten",
        Cue(
            r"\b(?:rewritten|re-?implemented)\b",
            r"\b(?:is|are) now (?:built on|backed by|powered by|based on)\b",
            r"\bnew (?:\S+ ){0,3}(?:implementation|engine|backend|scheduler|sampler|runner) replaces\b",
        ),
    ),
]
# A plan, a choice, or news for one kind of machine.
NOT_FOR_ALL = Cue(
    r"\b(?:will|plan\w*|expect\w*|aim\w*|may|might|soon|still|yet|remains?|future|upcoming)\b",
    r"\b(?:opt.in|optional\w*|experimental|preview|prototype|nightly|ci|tests?|docs?|examples?)\b",
    r"\b(?:rocm|amd|xpu|tpu|hpu|gaudi|intel|neuron|cpu|arm|aarch64|s390x|ibm|power)\b",
)
