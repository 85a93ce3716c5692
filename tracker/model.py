"""The records that the parts hand to each other."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, Literal
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field

from tracker.text import plural

Kind = Literal["breaking", "deprecation", "security", "regression", "fix", "feature", "other"]
Effect = Literal["silent", "error", "platform"]
Evidence = Literal["notes", "wheel", "run", "rule"]
Confidence = Literal["high", "medium", "low"]
# What changed about the symbols.
Aspect = Literal["name", "parameter", "default", "required", "order", "gradient", "result", "behaviour"]

Severity = Literal["critical", "high", "medium", "low", "unknown"]
What = Literal[
    "module-removed",
    "name-removed",
    "only-raises",
    "deprecated",
    "parameter-removed",
    "parameter-required",
    "parameter-moved",
    "parameter-by-position",
    "default-changed",
    "operator-removed",
    "formula-changed",
    "python-dropped",
    "platform-dropped",
    "run-value",
    "run-gradient",
    "run-dtype",
    "run-error",
    "run-same",
]

CONFIDENCE_RANK: dict[Confidence, int] = {"high": 0, "medium": 1, "low": 2}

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
_NOUNS = {
    "silent": ("silent", "silent"),
    "error": ("error", "errors"),
    "platform": ("platform", "platform"),
    "deprecation": ("deprecation", "deprecations"),
    "wrong-results": ("fix of wrong results", "fixes of wrong results"),
    "security": ("security", "security"),
    "regression": ("known regression", "known regressions"),
}
_GROUP_RANK = {name: rank for rank, name in enumerate(GROUPS)}
_ASPECT_RANK: dict[Aspect | None, int] = {"gradient": 0, "result": 1, "default": 2}


class Record(BaseModel):
    # A command pays only for the validators of the records that it uses.
    model_config = ConfigDict(frozen=True, defer_build=True)


class Trigger(Record):
    """A condition under which code meets a change. docs/check.md describes each `when`."""

    symbol: str
    when: Literal["used", "called", "passed", "omitted", "positional", "gradient"]
    parameter: str | None = None
    value: str | None = None
    position: int | None = None
    # False where the notes gave only the end of the name, and its module is our guess.
    exact: bool = True
    unless_within: str | None = None
    unless_passed: str | None = None


class Measurement(Record):
    """One call that was run on two versions."""

    snippet: str
    old: str
    new: str


class Change(Record):
    """One thing that a release changes. docs/database.md describes the fields."""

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

    @property
    def group(self) -> str:
        return self.effect or ("wrong-results" if self.wrong_results else self.kind)

    @property
    def notable(self) -> bool:
        """Whether a reader may have to act on it, and we are sure enough to say so."""
        return self.group not in ("fix", "feature", "other") and self.confidence != "low" and not self.private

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
    """Such as "1 silent, 2 errors"."""
    counts = Counter(change.group for change in changes)
    return ", ".join(plural(counts[group], *nouns) for group, nouns in _NOUNS.items() if counts[group])


class Notes(Record):
    """One release's notes, as one source gave them."""

    version: str
    body: str
    tag: str | None = None
    url: str | None = None
    published_at: datetime | None = None
    prerelease: bool = False
    # True where `version` is a tag that names no version, so that it is ordered by date.
    label: bool = False


class Wheel(Record):
    filename: str
    url: str | None = None
    size: int | None = None
    has_metadata: bool = False


class Listing(Record):
    """What the package index says of one version."""

    version: str
    uploaded_at: datetime | None = None
    yanked: bool = False
    yanked_reason: str | None = None
    requires_python: str | None = None
    # Such as "3.12" and "3.13t". Empty where a wheel serves any Python that `requires_python` admits.
    pythons: tuple[str, ...] = ()
    # One wheel for each platform, such as "linux-x86_64" or "any".
    wheels: dict[str, Wheel] = Field(default_factory=dict)
    from_baseline: bool = False


class Support(Record):
    """One row of a compatibility matrix, for a release line such as 2.14."""

    line: str
    pythons: tuple[str, ...] = ()
    cuda: tuple[str, ...] = ()
    rocm: tuple[str, ...] = ()


class Span(Record):
    """Versions from `first`, to just before `fixed` or up to `last`."""

    first: str | None = None
    fixed: str | None = None
    last: str | None = None


class Advisory(Record):
    """One flaw, under all of its ids."""

    id: str
    package: str
    aliases: tuple[str, ...] = ()
    summary: str
    details: str = ""
    severity: Severity = "unknown"
    published: datetime | None = None
    spans: tuple[Span, ...] = ()
    versions: tuple[str, ...] = ()
    withdrawn: bool = False

    @property
    def url(self) -> str:
        return f"https://osv.dev/vulnerability/{quote(self.id, safe='')}"


class Fact(Record):
    """One difference between two versions. `names` are the ways to write its subject, the usual one first."""

    what: What
    names: tuple[str, ...] = ()
    # Names that it concerns, though code that uses them may well go on working.
    related: tuple[str, ...] = ()
    parameter: str | None = None
    position: int | None = None
    old: str | None = None
    new: str | None = None
    snippet: str | None = None
    # True where a run differed only on NaN or infinite input.
    edge: bool = False
    private: bool = False
    restored_in: str | None = None
    # The id of the notes entry that describes it, where the baseline knows one.
    entry: str | None = None


class Comparison(Record):
    """What one witness found between two versions."""

    package: str
    witness: Literal["index", "wheel", "run"]
    since: str
    version: str
    facts: tuple[Fact, ...] = ()
    # What was compared and what was skipped: file names, hashes, counts.
    details: dict[str, Any] = Field(default_factory=dict)
    from_baseline: bool = False


class Release(Record):
    """All that is known of one version."""

    package: str
    version: str
    date: datetime | None = None
    url: str | None = None
    prerelease: bool = False
    has_notes: bool = False
    possibly_cut: bool = False
    # False where the notes' own table of contents lists sections that they lack.
    whole: bool = True
    listing: Listing | None = None

    @property
    def exists(self) -> bool:
        """False for a version that only a rule or the baseline speaks of."""
        return bool(self.has_notes or self.url or self.listing)


class RepoStats(Record):
    stars: int
    forks: int
    watchers: int | None = None
    open_issues: int
    license: str | None = None
    pushed_at: datetime | None = None


class Update(Record):
    """What a source hands over. It is stored whole or not at all, and `state` with it."""

    state: dict[str, Any]
    notes: tuple[Notes, ...] = ()
    stats: RepoStats | None = None
    listings: tuple[Listing, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    support: tuple[Support, ...] = ()
    # Every OSV record of the package; None where the source is not about advisories.
    records: tuple[dict[str, Any], ...] | None = None
    # True for history that an earlier run did not get to, which is not news.
    backfill: bool = False
    note: str | None = None


class SourceStatus(Record):
    package: str
    source: str
    last_attempt: datetime | None = None
    last_success: datetime | None = None
    failing_since: datetime | None = None
    error: str | None = None
    note: str | None = None

    @property
    def trusted_until(self) -> datetime | None:
        """Its last whole success; for one that never had any, its first failure."""
        return min(filter(None, (self.failing_since, self.last_success)), default=None)

    def stale(self, now: datetime, after: timedelta) -> bool:
        return self.trusted_until is None or now - self.trusted_until > after


class Edit(Record):
    version: str
    seen_at: datetime
    diff: tuple[str, ...]


class ChangeList(Record):
    """What changes across a range of versions, and where we cannot say."""

    changes: tuple[Change, ...]
    missing: tuple[str, ...] = ()
    possibly_cut: tuple[str, ...] = ()
    # The date of the shipped baseline, where the package has one.
    baseline: str | None = None
