"""What differs between two versions."""

from typing import Any, Literal

from pydantic import Field

from tracker.model.confidence import Doubt
from tracker.model.record import Record

# Raise it when `apidiff` finds other facts, and rebuild the baseline.
DIFFER_VERSION = 3

# The `kind` of a class in `apidiff/kinds`, or `run-same` for what was run and did not differ.
What = str
When = Literal["used", "called", "passed", "omitted", "positional", "gradient"]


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
    # Which calls it concerns, where its kind leaves that open. With "passed", `old` is the value, if any.
    when: When | None = None
    # The maintainers' own words for it, from a docstring or a warning. The baseline has none.
    quote: str | None = None
    # True where a run differed only on NaN or infinite input.
    edge: bool = False
    private: bool = False
    # About the change itself, whatever code meets it.
    doubt: Doubt | None = None
    # The name that came first when it was first stored, where that is another. Its id is made from that.
    first_as: str | None = None
    # The notes entry that describes it, where the baseline knows one: its id, its release and its reference.
    entry: str | None = None
    entry_version: str | None = None
    entry_ref: int | None = None


class Comparison(Record):
    """What one witness found between two versions."""

    package: str
    witness: Literal["index", "wheel", "run"]
    since: str
    version: str
    facts: tuple[Fact, ...] = ()
    # The earlier facts that no longer hold after it: what a downgrade would change. An added name is one.
    undoes: tuple[Fact, ...] = ()
    # What was compared and what was skipped: file names, hashes, counts.
    details: dict[str, Any] = Field(default_factory=dict)
    from_baseline: bool = False

    @property
    def stale(self) -> bool:
        """Whether an older reader of wheels made it here. The baseline is renewed with the tracker."""
        return (
            self.witness == "wheel"
            and not self.from_baseline
            and self.details.get("reader", 0) < DIFFER_VERSION
        )
