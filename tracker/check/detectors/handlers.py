"""Holds each `except` against the exceptions that have lost a base class."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from tracker.apidiff.api import modules, routes
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.diff import Impact
from tracker.apidiff.kinds.base_removed import BaseRemoved
from tracker.check.detectors import resolved
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.version_pair import VersionPair
from tracker.model.confidence import CONFIDENCE_RANK, Doubt, Match

# The lines that decide what a module's exceptions derive from.
_HEADERS = re.compile(rb"\n(?:class \w+\([^)]*\)|from \S+ import [^\n]*)")
_OF_AN_ERROR = re.compile(rb"Error|Exception")
_CATCH_ALL = {"Exception", "BaseException"}
_INDIRECT = Match("the project's own function makes that call", Doubt.MAY_NOT_RUN)


def detect(context: CheckContext) -> Iterator[Detection]:
    apis = context.apis
    if apis is None:
        return
    changes_in = cache(partial(_lost_bases, apis))
    for file in context.files:
        by_handler: dict[object, list[Detection]] = defaultdict(list)
        for reference in file.references:
            if reference.role != "catch" or _CATCH_ALL.issuperset(reference.handlers[reference.handler]):
                continue
            for route in _calls(apis, reference.route):
                root = routes.steps(route)[0]
                if root not in apis.spans or resolved.is_shadowed(apis, file, root):
                    continue
                for change in changes_in(root):
                    match = change.affects(replace(reference, route=route))
                    if match and route != reference.route:
                        match = match.weakened_by(_INDIRECT)
                    if match:
                        by_handler[reference.span].append(
                            resolved.detection(context, file, reference, Impact(change, match))
                        )
        # A whole family of exceptions may have changed, and one edit mends the handler.
        for hits in by_handler.values():
            yield min(hits, key=lambda hit: CONFIDENCE_RANK[hit.confidence])


def _calls(apis: VersionPair, route: str) -> list[str]:
    """A call, and those that the project's own functions make because of it."""
    calls = [route]
    for called in calls:
        steps = routes.steps(called)
        callee = apis.new.callee_at(steps) if steps[0] in apis.local else None
        if callee is None or callee.declaration.module.partition(".")[0] not in apis.local:
            continue
        _, paths = apis.new.namespace.modules.files(callee.declaration.module)
        function = callee.declaration.name.partition(".")[0]
        for reference in apis.own.files[apis.own.paths[paths[0]]].references:
            if reference.called and reference.deferred == function and reference.route not in calls:
                calls.append(reference.route)
    return calls


def _lost_bases(apis: VersionPair, root: str) -> list[BaseRemoved]:
    """Those of the exceptions of the package with that top-level module."""
    old, new = apis.old.supplier(root), apis.new.supplier(root)
    if old is None or new is None:
        return []
    paths = [path for path in old.paths if _may_differ(old, new, path)]
    changes: list[BaseRemoved] = []
    for path in paths:
        module = modules.name_of(path)
        for name, definition in apis.old.namespace.modules[module].names.items():
            if not isinstance(definition, Class) or not definition.bases:
                continue
            home, _, _ = apis.old.public_name(Declaration(module, name, definition)).rpartition(".")
            if lost := list(BaseRemoved.find(apis.symbol((home, name)))):
                changes += lost
                paths += sorted(set(old.search(name, r"^class \w+\(.*\b{}\b")).difference(paths))
    return changes


def _may_differ(old: Distribution, new: Distribution, path: str) -> bool:
    """A quick test, which spares most modules the parser."""
    headers = _headers(old, path)
    if not any(line.startswith(b"\nclass") for line in headers):
        return False
    return path not in new.paths or headers != _headers(new, path)


def _headers(package: Distribution, path: str) -> list[bytes]:
    return [line for line in _HEADERS.findall(b"\n" + package.content(path)) if _OF_AN_ERROR.search(line)]
