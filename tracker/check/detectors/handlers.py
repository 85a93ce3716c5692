"""An `except` that no longer catches a package's exception, since that has lost a base class."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from tracker.apidiff.api import bodies, exceptions, modules, routes
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.functions import raised
from tracker.apidiff.api.namespace import Declaration
from tracker.check.detectors import resolved
from tracker.check.detectors.base import CheckContext, Hit
from tracker.check.resolving import calls, names
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.version_pair import Api, VersionPair
from tracker.model.changes import CONFIDENCE_RANK, Confidence
from tracker.model.comparisons import Fact
from tracker.model.references import Reference

# The lines that decide what a module's exceptions derive from.
_HEADERS = re.compile(rb"\n(?:class \w+\([^)]*\)|from \S+ import [^\n]*)")
_OF_AN_ERROR = re.compile(rb"Error|Exception")
_CATCH_ALL = {"Exception", "BaseException"}


class _Changed(NamedTuple):
    """An exception in both versions, and the bases that it has lost."""

    old: Declaration
    new: Declaration
    lost: list[str]


def detect(context: CheckContext) -> Iterator[Hit]:
    apis = context.apis
    if apis is None:
        return
    changed_in = cache(partial(_changed, apis))
    for file in context.files:
        by_handler: dict[tuple[object, ...], list[tuple[Reference, Break]]] = defaultdict(list)
        for reference in file.references:
            if reference.role != "catch" or _CATCH_ALL.issuperset(reference.handlers[reference.handler]):
                continue
            for route in _calls(apis, reference.name):
                root = routes.steps(route)[0]
                if root not in apis.spans or resolved.is_shadowed(apis, file, root):
                    continue
                breaks = (_break(apis, reference, route, changed) for changed in changed_in(root))
                by_handler[reference.span] += [(reference, broken) for broken in breaks if broken]
        # A whole family of exceptions may have changed, and one edit mends the handler.
        for found in filter(None, by_handler.values()):
            reference, broken = min(found, key=lambda pair: CONFIDENCE_RANK[pair[1].confidence])
            yield resolved.hit(context, file, reference, broken)


def _calls(apis: VersionPair, route: str) -> list[str]:
    """A call, and those that the project's own functions make because of it."""
    found = [route]
    for called in found:
        if routes.steps(called)[0] not in apis.local or not (callee := _callee(apis.new, called)):
            continue
        if callee.module.partition(".")[0] in apis.local:
            _, paths = apis.new.namespace.modules.files(callee.module)
            uses = apis.own.files[apis.own.paths[paths[0]]].references
            inside = {
                reference.name
                for reference in uses
                if reference.called and reference.deferred == callee.name.partition(".")[0]
            }
            found += sorted(inside.difference(found))
    return found


def _callee(api: Api, route: str) -> Declaration | None:
    callee = calls.callee(api, routes.steps(route))
    return callee.found if callee else None


def _changed(apis: VersionPair, root: str) -> list[_Changed]:
    """The exceptions of the package with that top-level module that have lost a base."""
    old, new = apis.old.supplier(root), apis.new.supplier(root)
    if old is None or new is None:
        return []
    paths, changed = [path for path in old.paths if _may_differ(old, new, path)], []
    for path in paths:
        for exception in _changed_in(apis, modules.name_of(path)):
            changed.append(exception)
            subclassing = old.search(exception.old.name, r"^class \w+\(.*\b{}\b")
            paths += [other for other in subclassing if other not in paths]
    return changed


def _changed_in(apis: VersionPair, module: str) -> Iterator[_Changed]:
    for name, held in apis.old.namespace.modules[module].names.items():
        if not isinstance(held, Class) or not held.bases:
            continue
        before = Declaration(module, name, held)
        after = apis.new.namespace.at(names.shortest(apis.old, before))
        if after is None or not isinstance(after.definition, Class):
            continue
        if lost := exceptions.lost_bases(apis.old.namespace, before, apis.new.namespace, after):
            yield _Changed(before, after, lost)


def _may_differ(old: Distribution, new: Distribution, path: str) -> bool:
    """A quick test, which spares most modules the parser."""
    headers = _headers(old, path)
    if not any(line.startswith(b"\nclass") for line in headers):
        return False
    return path not in new.paths or headers != _headers(new, path)


def _headers(package: Distribution, path: str) -> list[bytes]:
    return [line for line in _HEADERS.findall(b"\n" + package.content(path)) if _OF_AN_ERROR.search(line)]


def _break(apis: VersionPair, reference: Reference, route: str, changed: _Changed) -> Break | None:
    before = _catching(apis.old, reference, changed.old)
    after = _catching(apis.new, reference, changed.new)
    if next(iter(before), None) != reference.handler or reference.handler in after:
        return None
    # Code that also names the exception itself was written for both versions.
    if before[reference.handler] not in changed.lost or exceptions.full_name(changed.new) in after.values():
        return None
    spelled = names.shortest(apis.old, changed.old), exceptions.full_name(changed.old)
    confidence = _likelihood(apis.new, route, changed.new)
    if confidence == "high" and (after or route != reference.name):
        confidence = "medium"
    raises = "raises" if confidence == "high" else "may raise"
    reason = f"`{routes.written(routes.steps(route))}` {raises} it, and this `except` no longer catches it"
    fact = Fact(what="base-removed", names=spelled, old=before[reference.handler])
    return Break(fact, confidence, reason, changed.old)


def _catching(api: Api, reference: Reference, exception: Declaration) -> dict[int, str]:
    """The handlers that match an exception, in order, each with the class by which it does."""
    ancestors = exceptions.ancestors(api.namespace, exception)
    matching = {}
    for number, caught in enumerate(reference.handlers):
        named = {_class_name(api, route) for route in caught}
        if match := next((name for name in ancestors if name in named), None):
            matching[number] = match
    return matching


def _class_name(api: Api, route: str) -> str:
    if builtin := exceptions.builtin(route):
        return builtin[0]
    found = api.namespace.at(route)
    return exceptions.full_name(found) if found and isinstance(found.definition, Class) else route


def _likelihood(api: Api, route: str, exception: Declaration) -> Confidence:
    """By how near to the function the exception is raised."""
    namespace, callee, package = api.namespace, _callee(api, route), api.supplier(exception.module)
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
    is_at_the_top = names.shortest(api, exception).count(".") == 1
    return "medium" if raising & near or (raising and is_at_the_top) else "low"
