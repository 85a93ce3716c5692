"""Lets ty follow the types that our reader cannot, and the wheels confirm what it newly objects to."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tracker.apidiff.api import modules, routes
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.namespace import Declaration
from tracker.check.detectors import resolved
from tracker.check.detectors.base import CheckContext, Hit
from tracker.check.resolving import calls, ty
from tracker.check.resolving.ty import Diagnostic
from tracker.check.resolving.version_pair import VersionPair
from tracker.model.report import Unchecked
from tracker.usage import readers
from tracker.usage.readers.base import ScannedFile

# Each names an owner, or several in a union, and a member of it.
_ABOUT_A_MEMBER = [
    re.compile(pattern)
    for pattern in (
        r"(?P<module>Module) `(?P<owner>[\w.]+)` has no member `(?P<name>\w+)`",
        r"(?:Object of type|Class) `(?P<owner>.+)` has no attribute `(?P<name>\w+)`",
        r"Attribute `(?P<name>\w+)` is not defined on (?P<owner>.+) in union",
        r".* (?:of|to) (?:bound method |function )?`(?P<owner>\w+)\.(?P<name>\w+)`",
    )
]


class _Lead(NamedTuple):
    """A member of an owner, which ty has found fault with."""

    name: str
    owner: str


def detect(context: CheckContext) -> Iterator[Hit | Unchecked]:
    """It starts ty at once, so that ty runs while the other detectors do."""
    apis = context.apis
    if apis is None or context.project.imports.isdisjoint({*apis.spans, *apis.dependents}):
        return iter(())
    _fetch_bases(apis, context.files)
    stack = ExitStack()
    checker = stack.enter_context(ty.checker(apis.own))
    checker.start(apis.new, (file.path for file in context.files))
    return _finish(context, _Leads(apis), checker, stack)


def _fetch_bases(apis: VersionPair, files: Sequence[ScannedFile]) -> None:
    """ty says nothing about a class whose base it cannot see."""
    imported = {
        reference.name
        for file in files
        for reference in file.references
        if reference.role in ("import", "class")
    }
    for route in (route for route in map(routes.steps, sorted(imported)) if apis.concerns(route[0])):
        for thing in apis.new.reach(route):
            if isinstance(thing.found.definition, Class):
                apis.new.namespace.lineage(thing.found)


def _finish(
    context: CheckContext, leads: "_Leads", checker: ty.Checker, stack: ExitStack
) -> Iterator[Hit | Unchecked]:
    context.lookups.progress("Following types")
    try:
        with stack:
            after = [one for one in checker.wait() if leads.of(one)]
            # The old side is asked only about the files in which the wheels bear the new one out.
            checker.start(leads.apis.old, {one.path for one in after})
            before = set(checker.wait())
    except ty.CheckerError as error:
        message = f"types across the code, since the type checker failed ({error})"
        yield Unchecked(kind="file", message=message)
        return
    fresh: dict[Path, list[Diagnostic]] = defaultdict(list)
    for one in after:
        if one not in before:
            fresh[one.path].append(one)
    for path, diagnostics in fresh.items():
        yield from _confirmed(context, leads, path, diagnostics)


def _confirmed(
    context: CheckContext, leads: "_Leads", path: Path, diagnostics: list[Diagnostic]
) -> Iterator[Hit]:
    """Reads the file again with ty's types, so that the code's guards count as they do elsewhere."""
    hints: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for one in diagnostics:
        for lead in leads.of(one):
            hints[lead.name].append((one.line, lead.owner))
    file = readers.scan_file(path, replace(context.scan_filter, hints={path: hints}))
    for one in diagnostics:
        here = [
            reference for reference in file.references if reference.span[0] <= one.line <= reference.span[1]
        ]
        here = [
            reference
            for reference in here
            if not resolved.is_shadowed(leads.apis, file, routes.steps(reference.name)[0])
        ]
        for lead in leads.of(one):
            for reference in (reference for reference in here if lead.name in routes.steps(reference.name)):
                found = resolved.breaks(leads.apis, reference, confirmed=lead.name)
                yield from (resolved.hit(context, file, reference, broken) for broken in found)


class _Leads:
    """ty names a class without its module, so each class of that name is a candidate."""

    def __init__(self, apis: VersionPair) -> None:
        self.apis = apis
        self._of, self._classes = cache(self._find), cache(self._search)

    def of(self, diagnostic: Diagnostic) -> list[_Lead]:
        return self._of(diagnostic.message)

    def _find(self, message: str) -> list[_Lead]:
        said = next(filter(None, (pattern.match(message) for pattern in _ABOUT_A_MEMBER)), None)
        if said is None or said["name"] == "__init__":
            return []
        name, owner, old = said["name"], said["owner"], self.apis.old
        if said.groupdict().get("module"):
            owners = [owner] if self.apis.concerns(owner.partition(".")[0]) else []
        else:
            owners = [
                f"{found.module}.{found.name}()"
                for word in _class_names(owner)
                for found in self._classes(word)
            ]
        having = (
            one for one in owners if any(old.has(thing, name) for thing in old.values(routes.steps(one)))
        )
        return [_Lead(name, one) for one in islice(having, 1) if self._differs(routes.steps(one), name)]

    def _differs(self, owner: routes.Steps, name: str) -> bool:
        new = self.apis.new
        if not all(new.has(thing, name) for thing in new.values(owner)):
            return True
        before, after = (calls.callee(api, (*owner, name)) for api in (self.apis.old, new))
        return bool(before and after and before.function.signatures != after.function.signatures)

    def _search(self, name: str) -> list[Declaration]:
        old = self.apis.old
        moved = [one for key, one in old.distributions.items() if one is not self.apis.new.distributions[key]]
        homes = [modules.name_of(path) for one in moved for path in one.classes.get(name, ())]
        homes += self.apis.own.classes.get(name, [])
        found = (
            old.namespace.lookup(home, name)
            for home in sorted(set(homes), key=lambda home: (len(home), home))
        )
        return [one for one in found if one and isinstance(one.definition, Class)]


def _class_names(shown: str) -> list[str]:
    """From `A[int] | pkg.B | None` or `Self@method`, without what stands in brackets."""
    return re.findall(r"(\w+)(?![\w.])", re.sub(r"\[.*?\]|@\w+", "", shown))
