"""An `except` that no longer catches a package's exception, since that has lost a base class."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from tracker.check.detectors import resolved
from tracker.check.detectors.base import Hit, Scene
from tracker.check.readers.python.values import Use
from tracker.check.resolving import calls, names
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.sides import Side, Sides
from tracker.model.changes import CONFIDENCE_RANK, Confidence
from tracker.model.comparisons import Fact
from tracker.surface import bodies, exceptions, modules, routes
from tracker.surface.definitions import Class
from tracker.surface.distribution import Distribution
from tracker.surface.functions import raised
from tracker.surface.namespace import Found

# The lines that decide what a module's exceptions derive from.
_HEADERS = re.compile(rb"\n(?:class \w+\([^)]*\)|from \S+ import [^\n]*)")
_OF_AN_ERROR = re.compile(rb"Error|Exception")
_CATCH_ALL = {"Exception", "BaseException"}


class _Changed(NamedTuple):
    """An exception in both versions, and the bases that it has lost."""

    old: Found
    new: Found
    lost: list[str]


def detect(scene: Scene) -> Iterator[Hit]:
    sides = scene.sides
    if sides is None:
        return
    changed_in = cache(partial(_changed, sides))
    for file in scene.files:
        by_handler: dict[tuple[object, ...], list[tuple[Use, Break]]] = defaultdict(list)
        for use in file.references:
            if use.role != "catch" or _CATCH_ALL.issuperset(use.handlers[use.handler]):
                continue
            for route in _calls(sides, use.name):
                root = routes.steps(route)[0]
                if root not in sides.spans or resolved.is_shadowed(sides, file, root):
                    continue
                breaks = (_break(sides, use, route, changed) for changed in changed_in(root))
                by_handler[use.span] += [(use, broken) for broken in breaks if broken]
        # A whole family of exceptions may have changed, and one edit mends the handler.
        for found in filter(None, by_handler.values()):
            use, broken = min(found, key=lambda pair: CONFIDENCE_RANK[pair[1].confidence])
            yield resolved.hit(scene, file, use, broken)


def _calls(sides: Sides, route: str) -> list[str]:
    """A call, and those that the project's own functions make because of it."""
    found = [route]
    for called in found:
        if routes.steps(called)[0] not in sides.local or not (callee := _callee(sides.new, called)):
            continue
        if callee.module.partition(".")[0] in sides.local:
            _, paths = sides.new.namespace.modules.files(callee.module)
            uses = sides.own.files[sides.own.paths[paths[0]]].references
            inside = {
                use.name for use in uses if use.called and use.deferred == callee.name.partition(".")[0]
            }
            found += sorted(inside.difference(found))
    return found


def _callee(side: Side, route: str) -> Found | None:
    callee = calls.callee(side, routes.steps(route))
    return callee.found if callee else None


def _changed(sides: Sides, root: str) -> list[_Changed]:
    """The exceptions of the package with that top-level module that have lost a base."""
    old, new = sides.old.supplier(root), sides.new.supplier(root)
    if old is None or new is None:
        return []
    paths, changed = [path for path in old.paths if _may_differ(old, new, path)], []
    for path in paths:
        for exception in _changed_in(sides, modules.name_of(path)):
            changed.append(exception)
            subclassing = old.search(exception.old.name, r"^class \w+\(.*\b{}\b")
            paths += [other for other in subclassing if other not in paths]
    return changed


def _changed_in(sides: Sides, module: str) -> Iterator[_Changed]:
    for name, held in sides.old.namespace.modules[module].names.items():
        if not isinstance(held, Class) or not held.bases:
            continue
        before = Found(module, name, held)
        after = sides.new.namespace.at(names.shortest(sides.old, before))
        if after is None or not isinstance(after.definition, Class):
            continue
        if lost := exceptions.lost_bases(sides.old.namespace, before, sides.new.namespace, after):
            yield _Changed(before, after, lost)


def _may_differ(old: Distribution, new: Distribution, path: str) -> bool:
    """A quick test, which spares most modules the parser."""
    headers = _headers(old, path)
    if not any(line.startswith(b"\nclass") for line in headers):
        return False
    return path not in new.paths or headers != _headers(new, path)


def _headers(package: Distribution, path: str) -> list[bytes]:
    return [line for line in _HEADERS.findall(b"\n" + package.content(path)) if _OF_AN_ERROR.search(line)]


def _break(sides: Sides, use: Use, route: str, changed: _Changed) -> Break | None:
    before = _catching(sides.old, use, changed.old)
    after = _catching(sides.new, use, changed.new)
    if next(iter(before), None) != use.handler or use.handler in after:
        return None
    # Code that also names the exception itself was written for both versions.
    if before[use.handler] not in changed.lost or exceptions.full_name(changed.new) in after.values():
        return None
    spelled = names.shortest(sides.old, changed.old), exceptions.full_name(changed.old)
    confidence = _likelihood(sides.new, route, changed.new)
    if confidence == "high" and (after or route != use.name):
        confidence = "medium"
    raises = "raises" if confidence == "high" else "may raise"
    reason = f"`{routes.written(routes.steps(route))}` {raises} it, and this `except` no longer catches it"
    fact = Fact(what="base-removed", names=spelled, old=before[use.handler])
    return Break(fact, confidence, reason, changed.old)


def _catching(side: Side, use: Use, exception: Found) -> dict[int, str]:
    """The handlers that match an exception, in order, each with the class by which it does."""
    ancestors = exceptions.ancestors(side.namespace, exception)
    matching = {}
    for number, caught in enumerate(use.handlers):
        named = {_class_name(side, route) for route in caught}
        if match := next((name for name in ancestors if name in named), None):
            matching[number] = match
    return matching


def _class_name(side: Side, route: str) -> str:
    if builtin := exceptions.builtin(route):
        return builtin[0]
    found = side.namespace.at(route)
    return exceptions.full_name(found) if found and isinstance(found.definition, Class) else route


def _likelihood(side: Side, route: str, exception: Found) -> Confidence:
    """By how near to the function the exception is raised."""
    namespace, callee, package = side.namespace, _callee(side, route), side.supplier(exception.module)
    if callee is None or package is None:
        return "low"
    node = bodies.node(namespace, callee)
    for statement in bodies.flat(node.body) if node else ():
        if isinstance(statement, ast.Raise) and raised(statement) == exception.name:
            return "high"
    raising = set(map(modules.name_of, package.search(exception.name, r"\braise .*\b{}\b")))
    near = {callee.module}
    for load in namespace.modules[callee.module].loads:
        imported = namespace.absolute(callee.module, load.module)
        near |= {imported, f"{imported}.{load.name}"}
    is_at_the_top = names.shortest(side, exception).count(".") == 1
    return "medium" if raising & near or (raising and is_at_the_top) else "low"
