"""What reading a wheel claimed and running it disproved. `scripts/try_baseline.py` finds these.

A package's `refuted.txt` in the baseline has a line for each: version, kind, name and any parameter.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from tracker.evidence import baseline
from tracker.model import versions
from tracker.model.comparisons import Comparison, Fact

_FILE = "refuted.txt"


class Claim(NamedTuple):
    """What a fact says about one spelling of its subject."""

    version: str
    what: str
    name: str
    parameter: str = ""


def claims(version: str, fact: Fact) -> list[Claim]:
    return [Claim(version, fact.what, name, fact.parameter or "") for name in fact.names]


@cache
def read(package: str) -> frozenset[Claim]:
    file = baseline.ROOT / package / _FILE
    if not file.exists():
        return frozenset()
    return frozenset(Claim(*line.split()) for line in file.read_text("utf-8").splitlines())


def write(package: str, refuted: Iterable[Claim]) -> None:
    read.cache_clear()
    file = baseline.ROOT / package / _FILE
    ordered = sorted(refuted, key=lambda claim: (versions.sort_key(claim.version), claim))
    if not ordered:
        file.unlink(missing_ok=True)
        return
    file.write_text("".join(" ".join(claim).rstrip() + "\n" for claim in ordered), "utf-8", newline="\n")


def left_out(comparison: Comparison) -> Comparison:
    """The comparison without its refuted spellings, and without the facts that have no other."""
    refuted = read(comparison.package)
    kept = []
    for fact in comparison.facts:
        names = tuple(claim.name for claim in claims(comparison.version, fact) if claim not in refuted)
        if names == fact.names:
            kept.append(fact)
        elif names:
            # Subscribers have seen the id that was made from the first name.
            first = fact.first_as or fact.names[0]
            first_as = None if first == names[0] else first
            kept.append(fact.model_copy(update={"names": names, "first_as": first_as}))
    return comparison.model_copy(update={"facts": tuple(kept)})
