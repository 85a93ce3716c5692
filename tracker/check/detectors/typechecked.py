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

from tracker.check import readers
from tracker.check.detectors import resolved
from tracker.check.detectors.base import Hit, Scene
from tracker.check.readers.base import Scanned
from tracker.check.report import Unchecked
from tracker.check.resolving import calls, ty
from tracker.check.resolving.sides import Sides
from tracker.check.resolving.ty import Diagnostic
from tracker.surface import modules, routes
from tracker.surface.definitions import Class
from tracker.surface.namespace import Found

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


def detect(scene: Scene) -> Iterator[Hit | Unchecked]:
    """It starts ty at once, so that ty runs while the other detectors do."""
    sides = scene.sides
    if sides is None or scene.project.imports.isdisjoint({*sides.spans, *sides.dependents}):
        return iter(())
    _fetch_bases(sides, scene.files)
    stack = ExitStack()
    checker = stack.enter_context(ty.checker(sides.own))
    checker.start(sides.new, (file.path for file in scene.files))
    return _finish(scene, _Leads(sides), checker, stack)


def _fetch_bases(sides: Sides, files: Sequence[Scanned]) -> None:
    """ty says nothing about a class whose base it cannot see."""
    imported = {use.name for file in files for use in file.references if use.role in ("import", "class")}
    for route in (route for route in map(routes.steps, sorted(imported)) if sides.concerns(route[0])):
        for thing in sides.new.reach(route):
            if isinstance(thing.found.definition, Class):
                sides.new.namespace.lineage(thing.found)


def _finish(
    scene: Scene, leads: "_Leads", checker: ty.Checker, stack: ExitStack
) -> Iterator[Hit | Unchecked]:
    scene.knowledge.progress("Following types")
    try:
        with stack:
            after = [one for one in checker.wait() if leads.of(one)]
            # The old side is asked only about the files in which the wheels bear the new one out.
            checker.start(leads.sides.old, {one.path for one in after})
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
        yield from _confirmed(scene, leads, path, diagnostics)


def _confirmed(scene: Scene, leads: "_Leads", path: Path, diagnostics: list[Diagnostic]) -> Iterator[Hit]:
    """Reads the file again with ty's types, so that the code's guards count as they do elsewhere."""
    hints: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for one in diagnostics:
        for lead in leads.of(one):
            hints[lead.name].append((one.line, lead.owner))
    file = readers.scan_file(path, replace(scene.interest, hints={path: hints}))
    for one in diagnostics:
        here = [use for use in file.references if use.span[0] <= one.line <= use.span[1]]
        here = [use for use in here if not resolved.is_shadowed(leads.sides, file, routes.steps(use.name)[0])]
        for lead in leads.of(one):
            for use in (use for use in here if lead.name in routes.steps(use.name)):
                found = resolved.breaks(leads.sides, use, confirmed=lead.name)
                yield from (resolved.hit(scene, file, use, broken) for broken in found)


class _Leads:
    """ty names a class without its module, so each class of that name is a candidate."""

    def __init__(self, sides: Sides) -> None:
        self.sides = sides
        self._of, self._classes = cache(self._find), cache(self._search)

    def of(self, diagnostic: Diagnostic) -> list[_Lead]:
        return self._of(diagnostic.message)

    def _find(self, message: str) -> list[_Lead]:
        said = next(filter(None, (pattern.match(message) for pattern in _ABOUT_A_MEMBER)), None)
        if said is None or said["name"] == "__init__":
            return []
        name, owner, old = said["name"], said["owner"], self.sides.old
        if said.groupdict().get("module"):
            owners = [owner] if self.sides.concerns(owner.partition(".")[0]) else []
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
        new = self.sides.new
        if not all(new.has(thing, name) for thing in new.values(owner)):
            return True
        before, after = (calls.callee(side, (*owner, name)) for side in (self.sides.old, new))
        return bool(before and after and before.function.signatures != after.function.signatures)

    def _search(self, name: str) -> list[Found]:
        old = self.sides.old
        moved = [
            one for key, one in old.distributions.items() if one is not self.sides.new.distributions[key]
        ]
        homes = [modules.name_of(path) for one in moved for path in one.classes.get(name, ())]
        homes += self.sides.own.classes.get(name, [])
        found = (
            old.namespace.lookup(home, name)
            for home in sorted(set(homes), key=lambda home: (len(home), home))
        )
        return [one for one in found if one and isinstance(one.definition, Class)]


def _class_names(shown: str) -> list[str]:
    """From `A[int] | pkg.B | None` or `Self@method`, without what stands in brackets."""
    return re.findall(r"(\w+)(?![\w.])", re.sub(r"\[.*?\]|@\w+", "", shown))
