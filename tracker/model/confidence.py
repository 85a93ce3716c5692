"""The one policy of confidence. Code says what it is unsure of, and this table says how much that weighs."""

from enum import StrEnum, auto
from typing import Literal, NamedTuple

Confidence = Literal["high", "medium", "low"]
CONFIDENCE_RANK: dict[Confidence, int] = {"high": 0, "medium": 1, "low": 2}


class Doubt(StrEnum):
    """Why a reference that meets a change may be unharmed after all. The names are stored."""

    # About the evidence.
    PARTIAL_SOURCES = auto()
    INFERRED = auto()
    MAY_BE_EQUIVALENT = auto()
    SUSPECTED = auto()
    # About the reference.
    PROBABLE_NAME = auto()
    UNKNOWN_ARGUMENTS = auto()
    DEPENDS_ON_DATA = auto()
    MAY_NOT_RUN = auto()
    NAME_ONLY = auto()
    RARELY_MATTERS = auto()
    # About the code's guards.
    MAY_BE_HANDLED = auto()
    HANDLED = auto()


LEVELS: dict[Doubt | None, Confidence] = {
    None: "high",
    # A stub, a decorator, a `__getattr__` or a base that we cannot see stands between us and the truth.
    Doubt.PARTIAL_SOURCES: "medium",
    # An annotation, a warning or a search of the text shows it, and no definition.
    Doubt.INFERRED: "medium",
    # The sources differ, and may still do the same.
    Doubt.MAY_BE_EQUIVALENT: "medium",
    # The change itself is a guess.
    Doubt.SUSPECTED: "low",
    # The object may be of another class, or the name another one.
    Doubt.PROBABLE_NAME: "medium",
    # `*args`, `**kwargs` or a variable hides what is passed.
    Doubt.UNKNOWN_ARGUMENTS: "medium",
    # It takes certain values, a gradient or a device.
    Doubt.DEPENDS_ON_DATA: "medium",
    # The project may never reach the line.
    Doubt.MAY_NOT_RUN: "medium",
    # Nothing but a word connects the reference with the change.
    Doubt.NAME_ONLY: "low",
    # Most such places are unharmed.
    Doubt.RARELY_MATTERS: "low",
    # The code checks a version, or supplies the name, in a way that we cannot follow.
    Doubt.MAY_BE_HANDLED: "medium",
    # The code has a fallback, or the new version never runs this branch.
    Doubt.HANDLED: "low",
}


class Match(NamedTuple):
    """Why a reference meets a change, and the gravest doubt about that."""

    reason: str
    doubt: Doubt | None = None

    @property
    def confidence(self) -> Confidence:
        return LEVELS[self.doubt]

    def weakened_by(self, *caveats: "Match | None") -> "Match":
        """The gravest caveat is added to the reason, if it lowers the confidence."""
        gravest = max([self, *filter(None, caveats)], key=lambda match: CONFIDENCE_RANK[match.confidence])
        if gravest is self:
            return self
        return Match(f"{self.reason}; {gravest.reason}", gravest.doubt)
