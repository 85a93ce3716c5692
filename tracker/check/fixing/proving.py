"""Which hits an edit can mend for certain."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tracker.apidiff.api import binding
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.kinds import ApiChange
from tracker.check import advising, successors
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.fixing import shims
from tracker.check.planning.plan import candidates
from tracker.check.successors import homes, keywords
from tracker.check.successors.base import Successor
from tracker.check.version_pair import VersionPair
from tracker.errors import InputError, SourceError
from tracker.model import versions

# Never, whatever it is renamed from: it lets a checkpoint run code.
_BARRED = ("weights_only",)


def proven(context: CheckContext, hits: Sequence[Detection]) -> Iterator[Detection]:
    known: dict[object, Successor | None] = {}
    for hit in filter(_is_certain, hits):
        assert hit.api_change and context.apis
        key = hit.api_change.fact, hit.reference.name
        if key not in known:
            known[key] = _successor(context, context.apis, hit)
        if (successor := known[key]) and not _may_clash(context.apis, hit, successor):
            yield replace(hit, successor=successor)


def _is_certain(hit: Detection) -> bool:
    """Not where the code tests a version, or we are unsure of the object or of who reads a setting."""
    if hit.api_change is None or hit.is_weakened or hit.reference.guard or hit.reference.tried:
        return False
    if hit.api_change.fact.what in successors.OF_A_KEYWORD and not hit.in_settings:
        return hit.confidence != "low"
    # Only a module's name can be followed for certain where the module may supply any.
    is_of_a_module = "." not in hit.api_change.declaration.name and not hit.api_change.fact.parameter
    return hit.confidence == "high" or (hit.confidence == "medium" and is_of_a_module)


def _successor(context: CheckContext, apis: VersionPair, hit: Detection) -> Successor | None:
    successor = hit.successor if hit.successor and hit.successor.proven else _on_the_way(context, apis, hit)
    if successor is None or successor.new in _BARRED:
        return None
    if successor.is_keyword:
        return successor
    # A patch by that name would no longer reach the code that is edited.
    if not hit.in_settings and context.project.mentions(rf"""["']{re.escape(successor.old)}\b"""):
        return None
    if not shims.serves(context, apis, successor):
        return None
    return successor._replace(needs_import=shims.needs_import(apis, successor.new))


def _may_clash(apis: VersionPair, hit: Detection, successor: Successor) -> bool:
    """Whether the call may give the new keyword already, or means something else by it."""
    callee, reference = apis.new.callee_at(advising.route(hit)), hit.reference
    if not successor.is_keyword or callee is None:
        return False
    signatures = callee.function.signatures
    by_position = {name for one in signatures for name in binding.slots(one)[: len(reference.arguments)]}
    if not hit.in_settings and (
        reference.more_keywords or reference.more_positional or successor.new in by_position
    ):
        return True
    # `None` for a keyword on its way out says that it is not given, which the new one may take otherwise.
    defaults = {one.default for signature in signatures for one in signature if one.name == successor.new}
    return reference.keywords.get(successor.old) == "None" and bool(defaults - {"None"})


class _Way(NamedTuple):
    context: CheckContext
    apis: VersionPair
    old: Distribution

    def between(self, first: str, last: str) -> VersionPair:
        name, lookups = self.old.outline.name, self.context.lookups
        moving = {pair: span for pair, span in self.apis.moving.items() if pair[0] is not self.old}
        span = next(span for pair, span in self.apis.moving.items() if pair[0] is self.old)
        pair = lookups.index.distribution(name, first), lookups.index.distribution(name, last)
        return VersionPair(lookups, {pair: span} | moving, self.apis.pins, self.apis.own)


def _on_the_way(context: CheckContext, apis: VersionPair, hit: Detection) -> Successor | None:
    """The last release that still has a name often forwards it, though neither end of the upgrade does."""
    assert hit.api_change
    fact, old = hit.api_change.fact, apis.old.supplier(hit.api_change.declaration.module)
    span = next((span for pair, span in apis.moving.items() if pair[0] is old), None)
    if old is None or span is None or fact.what not in (*successors.OF_A_NAME[:3], *successors.OF_A_KEYWORD):
        return None
    way = _Way(context, apis, old)
    known = candidates(context.lookups.fetch_releases(span.package))
    later = [*(v for v in known if versions.within(v, span.old, span.new) and v != span.new), span.new]
    reference = (
        replace(hit.reference, called=True, keywords={fact.parameter: None})
        if fact.parameter
        else hit.reference
    )

    def api_change(between: VersionPair) -> ApiChange | None:
        found = (change for change, _ in between.affecting(reference) if change.effect)
        return next((one for one in found if one.fact.parameter == fact.parameter), None)

    try:
        first = bisect_left(
            later, True, hi=len(later) - 1, key=lambda v: bool(api_change(way.between(span.old, v)))
        )
        step = way.between([span.old, *later][first], later[first])
    except (SourceError, InputError):
        return None
    there = api_change(step) if len(later) > 1 else None
    successor = advising.search(step, replace(hit, api_change=there))[0] if there else None
    if successor is None or not successor.proven:
        return None
    if successor.is_keyword:
        holds = keywords.Keyword(apis, hit.api_change, advising.route(hit)).is_taken(successor.new)
    else:
        holds = homes.works(apis.new, apis.new.namespace.at(successor.new))
    return (
        successor._replace(evidence=f"{successor.evidence}, up to {[span.old, *later][first]}")
        if holds
        else None
    )
