"""What breaks inside the pinned packages that stay behind, as far as the project reaches into them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tracker.check import readers
from tracker.check.detectors import judgement, resolved
from tracker.check.detectors.base import Hit, Scene
from tracker.check.detectors.judgement import Judgement
from tracker.check.project import imports
from tracker.check.project.plan import candidates
from tracker.check.readers.base import Scanned
from tracker.check.readers.python.values import Use
from tracker.check.report import Unchecked
from tracker.check.resolving import reach
from tracker.check.resolving.reach import Reach
from tracker.check.resolving.sides import Sides
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.surface import routes
from tracker.surface.distribution import Distribution

# How many later versions are searched for one that works: that takes up to seven of them fetched.
_MOST_VERSIONS = 64


def detect(scene: Scene) -> Iterator[Hit | Unchecked]:
    # With --deps, the installed packages themselves are among the scene's files.
    if scene.sides is None or scene.project.options.dependencies:
        return
    for name, why in scene.sides.outlines.items():
        if isinstance(why, str) and not scene.project.imports.isdisjoint(imports.guesses(name)):
            message = f"whether {name} {scene.sides.pins[name].version} still works after the upgrade ({why})"
            yield Unchecked(kind="dependencies", package=name, message=message)
    for distribution, hits in _hits(scene, scene.sides).items():
        advice = _advice(scene, scene.sides, distribution, hits)
        pin = scene.sides.pins.get(distribution.outline.name)
        yield from (replace(hit, advice=advice, pin=pin) for hit in hits)


def _hits(scene: Scene, sides: Sides, only: str | None = None) -> dict[Distribution, list[Hit]]:
    reached = reach.of(sides, (use for file in scene.files for use in file.references))
    modules: dict[Distribution, dict[Path, str]] = defaultdict(dict)
    for module in reached.modules:
        owner, paths = sides.new.namespace.modules.files(module)
        if isinstance(owner, Distribution) and only in (None, owner.outline.name):
            sources = [path for path in paths if path.endswith(".py")]
            if any(root.encode() in owner.content(path) for path in sources for root in sides.spans):
                modules[owner][owner.root / sources[0]] = module
    found: dict[Distribution, list[Hit]] = {}
    for owner, some in modules.items():
        scene.knowledge.progress(f"Reading {owner}")
        routed = frozenset((*sides.spans, *sides.dependents))
        interest = replace(scene.interest, words=frozenset(), routed=routed, home=(owner.root, ""))
        found[owner] = []
        for file in readers.scan(list(some), interest):
            path = file.path.relative_to(owner.root)
            if file.problems:
                owner.unread.add(path.as_posix())
            shown = scene.project.tree.root / f"{owner.outline.name}-{owner.outline.version}" / path
            found[owner] += (
                replace(hit, path=shown) for hit in _in_file(scene, sides, file, some[file.path], reached)
            )
    return found


def _in_file(scene: Scene, sides: Sides, file: Scanned, module: str, reached: Reach) -> Iterator[Hit]:
    for use in file.references:
        owner = _owner(use)
        if owner and module not in reached.used:
            continue
        for broken in resolved.breaks(sides, use):
            hit = resolved.hit(scene, file, use, broken)
            # In code that may never run, a doubt more is one too many.
            if hit.change.effect == "error" and (hit.confidence == "high" or not owner):
                judged = judgement.weakest(
                    Judgement(hit.confidence, hit.reason), _doubt(use, reached.modules[module])
                )
                when = f"in `{owner}`" if owner else "as the module is imported"
                yield replace(hit, confidence=judged.confidence, reason=f"{when}, {judged.reason}")


def _owner(use: Use) -> str | None:
    """The function or class that has to run for a reference to matter. None where importing is enough."""
    if use.role in ("class", "method", "field"):
        return routes.steps(use.name)[-1 if use.role == "class" else -2]
    return use.deferred


def _doubt(use: Use, surely_loaded: bool) -> Judgement | None:
    if _owner(use):
        return Judgement("medium", "the project may never run that line")
    if use.conditional or not surely_loaded:
        return Judgement("medium", "that import depends on a condition")
    return None


def _shown(hits: list[Hit]) -> set[str]:
    return {hit.change.id for hit in hits if hit.confidence != "low"}


def _advice(scene: Scene, sides: Sides, dependency: Distribution, hits: list[Hit]) -> str | None:
    """Halves the later versions, on the assumption that what one mends stays mended."""
    name, broken = dependency.outline.name, _shown(hits)
    if not broken:
        return None
    known = candidates(scene.knowledge.releases(name))
    later = [v for v in known if versions.within(v, dependency.outline.version, None)][:_MOST_VERSIONS]

    def works(version: str) -> bool:
        scene.knowledge.distribution(name, version)
        pins = {**sides.pins, name: replace(sides.pins[name], specifier=f"=={version}")}
        found = _hits(scene, Sides(scene.knowledge, sides.moving, pins, sides.own), only=name)
        return all(broken.isdisjoint(_shown(some)) for some in found.values())

    try:
        first = bisect_left(later, True, key=works)
    except (SourceError, InputError):
        first = len(later)
    if first == len(later):
        return f"This is in {dependency}. We found no later version of it that mends this."
    return f"This is in {dependency}. Its first version without this fault is {later[first]}."
