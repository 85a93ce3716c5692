"""The words that rules share."""

import re
from functools import cached_property


class Cue:
    """Any of several patterns. Calling it tells whether one of them matches."""

    def __init__(self, *patterns: str) -> None:
        self.source = "|".join(patterns).replace("~", "[^;]{0,70}?")

    @cached_property
    def regex(self) -> re.Pattern[str]:
        """Compiled on first use, since most commands need few of the cues."""
        return re.compile(self.source)

    def __call__(self, shape: str) -> bool:
        return self.regex.search(shape) is not None


EMOJI = (
    r"(?<![\w:]):[a-z_]{3,20}:(?!:)"
    r"|[\u200d\u20e3\u2139\u21a9\u21aa\u2300-\u23ff\u25a0-\u27bf\u2934\u2935\u2b00-\u2bff\ufe0f"
    r"\U0001f000-\U0001faff]"
)
PLATFORM = (
    r"\b(?:c?python ?#|py#|cp3\d+|python versions?|cuda ?#|cuda 1\d|cu1\d\d|rocm ?#|cudnn ?(?:#|\d)"
    r"|macos|mac os|osx"
    r"|windows (?:support|builds?|wheels?|#|\d)|glibc|manylinux|ubuntu|centos|gcc|clang|msvc|c\+\+ ?\d\d"
    r"|cxx11"
    r"|sm_?\d\d|gfx\d+|compute capability|maxwell|pascal|volta|kepler|x86|arm64|aarch64|ppc64\w*|32.bit"
    r"|wheels?|binaries|binary builds?|(?:ana)?conda|docker images?|bazel|cmake|toolchain|build system)"
)
REQUIREMENT = (
    r"\bmin(?:imum|imal)?\.? (?:\S+ ){0,4}(?:versions?|requirements?)\b"
    r"|\b(?:minimum|min) (?:required|supported)\b"
    r"|\b(?:requires?|required|needs?) (?:\S+ ){0,3}(?:>= ?)?#|[<>]=? ?#|# or (?:newer|later|higher|above)"
    r"|\bminimum \S+ (?:to|is)(?: now)? #|\boldest supported\b"
)
API = (
    r"(?:§|\b(?:arg(?:ument)?s?|param(?:eter)?s?|kwargs?|keywords?|options?|flags?|methods?|functions?"
    r"|class(?:es)?"
    r"|modules?|propert(?:y|ies)|attributes?|apis?|hooks?|endpoints?|alias(?:es)?|commands?|settings?|fields?"
    r"|operators?|support|ability|env(?:ironment)? var\w*)\b)"
)
GONE = r"(?:removed|deleted|dropped|retired|discontinued|sunset)"
REMOVE = (
    r"(?:remov(?:e|es|ed|ing|al of)|delet(?:e|es|ed|ing)|drop(?:s|ped|ping)?|retired?"
    r"|prun(?:e|ed)(?= deprecated)|get rid of)"
)
LATER = (
    r"(?:(?:in|from|with|after|as of|starting (?:in|with|from)) (?:[a-z§]+ ){0,2}(?:#|v?\d+\b(?! \w))"
    r"|in (?:the|a|an) (?:future|(?:next|upcoming|later) (?:\w+ )?(?:release|version))|in future\b)"
)
WILL_BREAK = (
    r"will (?:soon |eventually )?(?:no longer|change|default|raise|error|require|become|switch|replace"
    r"|stop|move"
    r"|be (?:renamed|moved|replaced|changed|blocked|required|disallowed|rejected|enforced|an error))\b"
)
BEEN = r"(?:(?:has|have|had) (?:\w+ )?been|was|were|is|are|got)(?: (?:now|also|all|\w+ly))*"
RESULTS = (
    r"(?:results?|outputs?|values|numerics?|gradients?|subgradients?|samples|numbers|precision|accuracy)"
)
