"""Which hits an edit can mend for certain."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tracker.check import advising, successors
from tracker.check.detectors import resolved
from tracker.check.detectors.base import Hit, Scene
from tracker.check.fixing import shims
from tracker.check.project.plan import candidates
from tracker.check.resolving import calls
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.sides import Sides
from tracker.check.successors import homes, keywords
from tracker.check.successors.base import Successor
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.surface import binding
from tracker.surface.distribution import Distribution

# Never, whatever it is renamed from: it lets a checkpoint run code.
_BARRED = ("weights_only",)


def proven(scene: Scene, hits: Sequence[Hit]) -> Iterator[Hit]:
    known: dict[object, Successor | None] = {}
    for hit in filter(_is_certain, hits):
        assert hit.broken and scene.sides
        key = hit.broken.fact, hit.use.name
        if key not in known:
            known[key] = _successor(scene, scene.sides, hit)
        if (successor := known[key]) and not _may_clash(scene.sides, hit, successor):
            yield replace(hit, successor=successor)


def _is_certain(hit: Hit) -> bool:
    """Not where the code tests a version, or we are unsure of the object or of who reads a setting."""
    if hit.broken is None or hit.confidence != hit.broken.confidence or hit.use.guard or hit.use.tried:
        return False
    if hit.broken.fact.what in successors.OF_A_KEYWORD and not hit.in_settings:
        return hit.confidence != "low"
    # Only a module's name can be followed for certain where the module may supply any.
    is_of_a_module = "." not in hit.broken.found.name and not hit.broken.fact.parameter
    return hit.confidence == "high" or (hit.confidence == "medium" and is_of_a_module)


def _successor(scene: Scene, sides: Sides, hit: Hit) -> Successor | None:
    successor = hit.successor if hit.successor and hit.successor.proven else _on_the_way(scene, sides, hit)
    if successor is None or successor.new in _BARRED:
        return None
    if successor.is_keyword:
        return successor
    # A patch by that name would no longer reach the code that is edited.
    if not hit.in_settings and scene.project.mentions(rf"""["']{re.escape(successor.old)}\b"""):
        return None
    if not shims.serves(scene, sides, successor):
        return None
    return successor._replace(needs_import=shims.needs_import(sides, successor.new))


def _may_clash(sides: Sides, hit: Hit, successor: Successor) -> bool:
    """Whether the call may give the new keyword already, or means something else by it."""
    callee, use = calls.callee(sides.new, advising.route(hit)), hit.use
    if not successor.is_keyword or callee is None:
        return False
    signatures = callee.function.signatures
    by_position = {name for one in signatures for name in binding.slots(one)[: len(use.arguments)]}
    if not hit.in_settings and (use.more_keywords or use.more_positional or successor.new in by_position):
        return True
    # `None` for a keyword on its way out says that it is not given, which the new one may take otherwise.
    defaults = {one.default for signature in signatures for one in signature if one.name == successor.new}
    return use.keywords.get(successor.old) == "None" and bool(defaults - {"None"})


class _Way(NamedTuple):
    scene: Scene
    sides: Sides
    old: Distribution

    def between(self, first: str, last: str) -> Sides:
        name, knowledge = self.old.outline.name, self.scene.knowledge
        moving = {pair: span for pair, span in self.sides.moving.items() if pair[0] is not self.old}
        span = next(span for pair, span in self.sides.moving.items() if pair[0] is self.old)
        pair = knowledge.distribution(name, first), knowledge.distribution(name, last)
        return Sides(knowledge, {pair: span} | moving, self.sides.pins, self.sides.own)


def _on_the_way(scene: Scene, sides: Sides, hit: Hit) -> Successor | None:
    """The last release that still has a name often forwards it, though neither end of the upgrade does."""
    assert hit.broken
    fact, old = hit.broken.fact, sides.old.supplier(hit.broken.found.module)
    span = next((span for pair, span in sides.moving.items() if pair[0] is old), None)
    if old is None or span is None or fact.what not in (*successors.OF_A_NAME[:3], *successors.OF_A_KEYWORD):
        return None
    way = _Way(scene, sides, old)
    known = candidates(scene.knowledge.releases(span.package))
    later = [*(v for v in known if versions.within(v, span.old, span.new) and v != span.new), span.new]
    use = replace(hit.use, called=True, keywords={fact.parameter: None}) if fact.parameter else hit.use

    def broken(between: Sides) -> Break | None:
        found = (one for one in resolved.breaks(between, use) if one.fact.what != "deprecated")
        return next((one for one in found if one.fact.parameter == fact.parameter), None)

    try:
        first = bisect_left(
            later, True, hi=len(later) - 1, key=lambda v: bool(broken(way.between(span.old, v)))
        )
        step = way.between([span.old, *later][first], later[first])
    except (SourceError, InputError):
        return None
    there = broken(step) if len(later) > 1 else None
    successor = advising.search(step, replace(hit, broken=there))[0] if there else None
    if successor is None or not successor.proven:
        return None
    if successor.is_keyword:
        holds = keywords.Keyword(sides, hit.broken, advising.route(hit)).is_taken(successor.new)
    else:
        holds = homes.works(sides.new, sides.new.namespace.at(successor.new))
    return (
        successor._replace(evidence=f"{successor.evidence}, up to {[span.old, *later][first]}")
        if holds
        else None
    )
