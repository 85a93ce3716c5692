"""Lets ty follow the types that our reader cannot, and the wheels confirm what it newly objects to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tracker.check import readers
from tracker.check.detectors import resolved
from tracker.check.detectors.base import Hit, Scene
from tracker.check.report import Unchecked
from tracker.check.resolving import ty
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
    sides = scene.sides
    if sides is None or scene.project.imports.isdisjoint({*sides.spans, *sides.dependents}):
        return
    scene.knowledge.progress("Following types")
    leads = _Leads(sides)
    try:
        with ty.checker(sides.own) as checker:
            after = checker.run(sides.new, (file.path for file in scene.files))
            after = [one for one in after if leads.of(one)]
            # The old side is asked only about the files in which the wheels bear the new one out.
            before = set(checker.run(sides.old, {one.path for one in after}))
    except ty.CheckerError as error:
        yield Unchecked(
            kind="file", message=f"types across the code, since the type checker failed ({error})"
        )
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
            known = self.sides.concerns(owner.partition(".")[0]) and owner in old.namespace.modules
            return [_Lead(name, owner)] if known and old.namespace.has(owner, name) else []
        owners = (found for word in _class_names(owner) for found in self._classes(word))
        having = [found for found in owners if old.has(routes.Thing(found), name)]
        return [_Lead(name, f"{found.module}.{found.name}()") for found in having[:1]]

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
