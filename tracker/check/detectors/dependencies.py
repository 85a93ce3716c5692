"""What breaks inside the pinned packages that stay behind, as far as the project reaches into them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tracker.apidiff.api import routes
from tracker.apidiff.api.distribution import Distribution
from tracker.check.detectors import reach, resolved
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.detectors.reach import Reach
from tracker.check.planning.plan import candidates
from tracker.check.version_pair import VersionPair
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.model.report import Unchecked
from tracker.usage import readers
from tracker.usage.project import imports
from tracker.usage.readers.base import ScannedFile

# How many later versions are searched for one that works: that takes up to seven of them fetched.
_MOST_VERSIONS = 64


def detect(context: CheckContext) -> Iterator[Detection | Unchecked]:
    # With --deps, the installed packages themselves are among the scene's files.
    if context.apis is None or context.project.options.dependencies:
        return
    for name, why in context.apis.outlines.items():
        if isinstance(why, str) and not context.project.imports.isdisjoint(imports.guesses(name)):
            message = (
                f"whether {name} {context.apis.pins[name].version} still works after the upgrade ({why})"
            )
            yield Unchecked(kind="dependencies", package=name, message=message)
    for distribution, hits in _hits(context, context.apis).items():
        advice = _advice(context, context.apis, distribution, hits)
        pin = context.apis.pins.get(distribution.outline.name)
        yield from (replace(hit, advice=advice, pin=pin) for hit in hits)


def _hits(
    context: CheckContext, apis: VersionPair, only: str | None = None
) -> dict[Distribution, list[Detection]]:
    reached = reach.of(apis, (reference for file in context.files for reference in file.references))
    modules: dict[Distribution, dict[Path, str]] = defaultdict(dict)
    for module in reached.modules:
        owner, paths = apis.new.namespace.modules.files(module)
        if isinstance(owner, Distribution) and only in (None, owner.outline.name):
            sources = [path for path in paths if path.endswith(".py")]
            if any(root.encode() in owner.content(path) for path in sources for root in apis.spans):
                modules[owner][owner.root / sources[0]] = module
    found: dict[Distribution, list[Detection]] = {}
    for owner, some in modules.items():
        context.lookups.progress(f"Reading {owner}")
        routed = frozenset((*apis.spans, *apis.dependents))
        scan_filter = replace(context.scan_filter, words=frozenset(), routed=routed, home=(owner.root, ""))
        found[owner] = []
        for file in readers.scan(list(some), scan_filter):
            path = file.path.relative_to(owner.root)
            if file.problems:
                owner.unread.add(path.as_posix())
            shown = context.project.tree.root / f"{owner.outline.name}-{owner.outline.version}" / path
            found[owner] += (
                replace(hit, path=shown) for hit in _in_file(context, apis, file, some[file.path], reached)
            )
    return found


def _in_file(
    context: CheckContext, apis: VersionPair, file: ScannedFile, module: str, reached: Reach
) -> Iterator[Detection]:
    for reference in file.references:
        owner = _owner(reference)
        if owner and module not in reached.used:
            continue
        for impact in apis.affecting(reference):
            hit = resolved.hit(context, file, reference, impact)
            # In code that may never run, a doubt more is one too many.
            if hit.change.effect == "error" and (hit.confidence == "high" or not owner):
                reason, doubt = hit.match.weakened_by(_doubt(reference, reached.modules[module]))
                when = f"in `{owner}`" if owner else "as the module is imported"
                yield replace(hit, match=Match(f"{when}, {reason}", doubt))


def _owner(reference: Reference) -> str | None:
    """The function or class that has to run for a reference to matter. None where importing is enough."""
    if reference.role in ("class", "method", "field"):
        return routes.steps(reference.name)[-1 if reference.role == "class" else -2]
    return reference.deferred


def _doubt(reference: Reference, surely_loaded: bool) -> Match | None:
    if _owner(reference):
        return Match("the project may never run that line", Doubt.MAY_NOT_RUN)
    if reference.conditional or not surely_loaded:
        return Match("that import depends on a condition", Doubt.MAY_NOT_RUN)
    return None


def _shown(hits: list[Detection]) -> set[str]:
    return {hit.change.id for hit in hits if hit.confidence != "low"}


def _advice(
    context: CheckContext, apis: VersionPair, dependency: Distribution, hits: list[Detection]
) -> str | None:
    """Halves the later versions, on the assumption that what one mends stays mended."""
    name, broken = dependency.outline.name, _shown(hits)
    if not broken:
        return None
    context.lookups.history.update({name: None})
    known = candidates(context.lookups.fetch_releases(name))
    later = [v for v in known if versions.within(v, dependency.outline.version, None)][:_MOST_VERSIONS]

    def works(version: str) -> bool:
        context.lookups.index.distribution(name, version)
        pins = {**apis.pins, name: replace(apis.pins[name], specifier=f"=={version}")}
        found = _hits(context, VersionPair(context.lookups, apis.moving, pins, apis.own), only=name)
        return all(broken.isdisjoint(_shown(some)) for some in found.values())

    try:
        first = bisect_left(later, True, key=works)
    except (SourceError, InputError):
        first = len(later)
    if first == len(later):
        return f"This is in {dependency}. We found no later version of it that mends this."
    return f"This is in {dependency}. Its first version without this fault is {later[first]}."
