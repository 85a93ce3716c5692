"""Something that works before an upgrade and not after it."""

from typing import NamedTuple

from tracker.apidiff.api.namespace import Declaration
from tracker.model.changes import Confidence
from tracker.model.comparisons import Fact


class Break(NamedTuple):
    # Its first name is the one that the code writes, where that is a package's.
    fact: Fact
    confidence: Confidence
    reason: str
    # The old definition.
    found: Declaration
    # Whether the sources show a change that the fact alone would leave in doubt.
    vouched: bool = False
