"""Follows each reference through the sources of both versions."""

from collections.abc import Iterator

from tracker.check.detectors import judgement
from tracker.check.detectors.advice import advice
from tracker.check.detectors.base import Hit, Scene
from tracker.check.detectors.judgement import Judgement
from tracker.check.readers.base import Scanned
from tracker.check.readers.python.values import Use
from tracker.check.resolving import calls, heirs, names
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.sides import Sides
from tracker.surface import routes


def detect(scene: Scene) -> Iterator[Hit]:
    if scene.sides is None:
        return
    judged: dict[object, list[Break]] = {}
    for file in scene.files:
        roots = {routes.steps(use.name)[0] for use in file.references}
        roots = {
            root for root in roots if scene.sides.concerns(root) and not is_shadowed(scene.sides, file, root)
        }
        for use in (use for use in file.references if routes.steps(use.name)[0] in roots):
            key = use.name, use.role, use.modules, use.called, use.arguments, *use.keywords.items()
            key += use.objects, use.taken_apart, use.more_keywords, use.more_positional
            if key not in judged:
                judged[key] = breaks(scene.sides, use)
            yield from (hit(scene, file, use, broken) for broken in judged[key])


def is_shadowed(sides: Sides, file: Scanned, root: str) -> bool:
    return root not in sides.local and sides.own.shadows(file.path, root)


def breaks(sides: Sides, use: Use, confirmed: str | None = None) -> list[Break]:
    if use.role == "catch":
        return []
    if use.role in ("class", "method", "field"):
        return list(heirs.breaks(sides, use))
    found = list(names.breaks(sides, use, confirmed))
    if use.called and all(broken.fact.what == "deprecated" for broken in found):
        found += calls.breaks(sides, use)
    return found


def hit(scene: Scene, file: Scanned, use: Use, broken: Break) -> Hit:
    change, trigger = scene.explainer.explain(broken)
    doubts = (
        judgement.guarded(use, change, trigger),
        _provided_for(scene, file, use, broken),
        judgement.doubted(change),
        judgement.left_open(change, trigger),
    )
    judged = judgement.weakest(Judgement(broken.confidence, broken.reason), *doubts)
    others = [other for some in scene.changes.values() for other in some] if change.replacements else []
    spot = scene.explainer.spot(broken).id
    told = advice(change, others)
    return Hit(file.path, use, change, trigger, *judged, told, direct=True, spot=spot, broken=broken)


def _provided_for(scene: Scene, file: Scanned, use: Use, broken: Break) -> Judgement | None:
    fact = broken.fact
    if fact.what == "only-raises":
        return None
    name = fact.parameter or fact.names[0].rpartition(".")[2]
    if use.tried and fact.what in ("name-removed", "module-removed") and name in use.tried.split("."):
        return Judgement("low", "the code has a fallback for when it is missing")
    if name in file.attributes.probed and use.role != "import":
        return Judgement("low", "the code asks whether it is there")
    if fact.what == "name-removed" and use.role == "read" and scene.sides and name in scene.sides.own.written:
        return Judgement("medium", "the project also sets an attribute of that name")
    if scene.sides and use.deferred in scene.sides.own.guarded:
        return Judgement("medium", "its callers check a version first")
    return None
