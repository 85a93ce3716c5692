"""A change, and the conditions under which code meets it."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from tracker.model.advisories import Advisory
from tracker.model.comparisons import What
from tracker.model.comparisons import When as When
from tracker.model.confidence import CONFIDENCE_RANK as CONFIDENCE_RANK
from tracker.model.confidence import Confidence as Confidence
from tracker.model.record import Record
from tracker.util.text import plural

Kind = Literal["breaking", "deprecation", "security", "regression", "fix", "feature", "other"]
Effect = Literal["silent", "error", "platform"]
Evidence = Literal["notes", "wheel", "run", "rule"]
# What changed about the symbols.
Aspect = Literal["name", "parameter", "default", "required", "order", "gradient", "result", "behaviour"]

# The order in which a reader should meet changes, with the heading of each group.
GROUPS = {
    "silent": "Silent changes",
    "error": "Errors",
    "platform": "Platform changes",
    "deprecation": "Deprecations",
    "wrong-results": "Fixes of wrong results",
    "security": "Security",
    "regression": "Known regressions",
    "fix": "Fixes",
    "feature": "Features",
    "other": "Other",
}
# What stands before a single change.
LABELS = {
    "silent": "Silent",
    "error": "Error",
    "platform": "Platform",
    "deprecation": "Deprecation",
    "wrong-results": "Wrong results",
    "security": "Security",
    "regression": "Known issue",
    "fix": "Fix",
    "feature": "New",
    "other": "Change",
}
NOUNS = {
    "silent": ("silent change", "silent changes"),
    "error": ("error", "errors"),
    "platform": ("platform change", "platform changes"),
    "deprecation": ("deprecation", "deprecations"),
    "wrong-results": ("fix of wrong results", "fixes of wrong results"),
    "security": ("security change", "security changes"),
    "regression": ("known regression", "known regressions"),
}
_GROUP_RANK = {name: rank for rank, name in enumerate(GROUPS)}
_ARRAY, _ITEM = re.compile(r"\[[^\[\]]*\]"), re.compile(r"[^\[\], …]+")
_ASPECT_RANK: dict[Aspect | None, int] = {"gradient": 0, "result": 1, "default": 2}


class Trigger(Record):
    """A condition under which code meets a change. docs/reference/check.md describes each `when`."""

    symbol: str
    when: When
    parameter: str | None = None
    value: str | None = None
    position: int | None = None
    # False where the notes gave only the end of the name, and its module is our guess.
    exact: bool = True
    unless_within: str | None = None
    unless_passed: str | None = None
    # The rest are stored, but are no part of the JSON.
    # What became of the symbol, where that is known.
    what: What | None = Field(default=None, exclude=True)
    # Whether a gradient changes only where the input lies exactly on a bound, or ties with it.
    bounds: bool = Field(default=False, exclude=True)
    # What else has to be so for it to matter, which no code shows.
    only_if: str | None = Field(default=None, exclude=True)
    # The later version from which it no longer holds.
    restored_in: str | None = Field(default=None, exclude=True)


class Measurement(Record):
    """One call that was run on two versions."""

    snippet: str
    old: str
    new: str

    def difference(self) -> tuple[str, str]:
        """The two results, cut down to the first few values that differ."""
        olds, news = self.old.split(" and "), self.new.split(" and ")
        if "[" not in self.old or len(olds) != len(news):
            return self.old, self.new
        for old, new in zip(olds, news, strict=True):
            before, after = _ITEM.findall(old), _ITEM.findall(new)
            if not (_ARRAY.fullmatch(old) and _ARRAY.fullmatch(new)) or len(before) != len(after):
                continue
            pairs = [(a, b) for a, b in zip(before, after, strict=True) if a != b]
            if pairs:
                before_values, after_values = zip(*pairs[:3], strict=True)
                return ", ".join(before_values), ", ".join(after_values)
        return self.old, self.new


class Change(Record):
    """One thing that a release changes. docs/reference/database.md describes the fields."""

    id: str
    package: str
    version: str
    kind: Kind
    effect: Effect | None = None
    declared: bool = False
    title: str
    body: str = ""
    area: str | None = None
    url: str | None = None
    symbols: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()
    refs: tuple[int, ...] = ()
    evidence: tuple[Evidence, ...] = ("notes",)
    confidence: Confidence = "high"
    reason: str = ""
    aspect: Aspect | None = None
    triggers: tuple[Trigger, ...] = ()
    old_default: str | None = None
    new_default: str | None = None
    replacements: tuple[str, ...] = ()
    removal_version: str | None = None
    wrong_results: bool = False
    advice: str | None = None
    measurements: tuple[Measurement, ...] = ()
    # The version that `version` was compared with, for a change that no notes entry describes.
    since: str | None = None
    restored_in: str | None = None
    private: bool = False
    undocumented: bool = False
    # The share of the sampled packages that use its symbols.
    reach: float | None = None
    # The id of the change that tells it, where one change shows in many names.
    part_of: str | None = None
    # The later version in which another change on the same subject takes its place.
    replaced_in: str | None = None

    @property
    def group(self) -> str:
        if self.effect:
            return self.effect
        return "wrong-results" if self.wrong_results else self.kind

    @property
    def warns(self) -> bool:
        """Whether it tells users that their code breaks, now or later."""
        return self.kind in ("breaking", "deprecation")

    @property
    def is_written(self) -> bool:
        """Whether someone put it into words, as opposed to a comparison finding it."""
        return "notes" in self.evidence or "rule" in self.evidence

    @property
    def notable(self) -> bool:
        """Whether a reader may have to act on it, and we are sure enough to say so."""
        if self.private or self.part_of:
            return False
        return self.group not in ("fix", "feature", "other") and self.confidence != "low"

    def is_about_other_symbols(self, other: "Change") -> bool:
        """Whether both have symbols, and share none."""
        return bool(self.symbols and other.symbols) and set(self.symbols).isdisjoint(other.symbols)

    def urgency(self) -> tuple[int, ...]:
        """A sort key. Within a group, shifted numbers lead, since they are the hardest to notice."""
        return (
            self.confidence == "low" or self.private,
            _GROUP_RANK[self.group],
            CONFIDENCE_RANK[self.confidence],
            self.evidence == ("wheel",),
            _ASPECT_RANK.get(self.aspect, 3) if self.effect == "silent" else 0,
            -len(self.evidence),
        )


def tally(changes: Iterable[Change]) -> str:
    """Such as "1 silent change, 2 errors"."""
    counts = Counter(change.group for change in changes)
    return ", ".join(plural(counts[group], *nouns) for group, nouns in NOUNS.items() if counts[group])


class RequirementChange(Record):
    """What a package asks of Python or of another package, at both ends of a range.

    Each is a specifier such as `>=2.0`, which may be empty, or None where it is not required at all.
    """

    name: str
    old: str | None
    new: str | None

    def __str__(self) -> str:
        if self.new is None:
            return f"no longer {self.name}"
        was = "new" if self.old is None else f"was {self.old or 'any version'}"
        return f"{self.name}{self.new} ({was})"


class ChangeList(Record):
    """What changes across a range of versions, and where we cannot say."""

    changes: tuple[Change, ...]
    missing: tuple[str, ...] = ()
    possibly_cut: tuple[str, ...] = ()
    # The date of the shipped baseline, where the package has one.
    baseline: str | None = None
    requirements: tuple[RequirementChange, ...] = ()
    # Those that affect the first version, and not the last.
    advisories: tuple[Advisory, ...] = ()
    # Every version in the range, oldest first, so that those above can be worded as ranges.
    releases: tuple[str, ...] = Field(default=(), exclude=True)
