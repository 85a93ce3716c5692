"""What breaks inside the packages that stay behind or stop short, as far as the project reaches into them.

A break is `high` where it happens as a module is imported. It is `medium` where that import is conditional,
or it lies in a function of a module whose classes or functions the project uses. A package with no wheel is
read from its source archive.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from tracker.apidiff.api import routes
from tracker.apidiff.api.distribution import Distribution
from tracker.check.detectors import reach, resolved
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.detectors.reach import Reach
from tracker.check.planning.plan import available, candidates, is_newer, requirements
from tracker.check.version_pair import VersionPair
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.model.report import Unchecked
from tracker.usage import readers
from tracker.usage.project import imports
from tracker.usage.readers.base import ScannedFile
from tracker.util import progress

# How many later versions are searched for one that works: that takes up to seven of them fetched.
_MOST_VERSIONS = 64


def detect(context: CheckContext) -> Iterator[Detection | Unchecked]:
    apis = context.apis
    # With --deps, the installed packages themselves are among the context's files.
    if apis is None or context.project.options.dependencies:
        return
    for name, problem in apis.unavailable.items():
        if not context.project.imports.isdisjoint(imports.guesses(name)):
            message = f"whether {name} {apis.pins[name].version} still works after the upgrade ({problem})"
            yield Unchecked(kind="dependencies", package=name, message=message)
    yield from _detections(context, apis, apis.pinned)
    for name, stopped in _stopping_short(context, apis):
        yield from _detections(context, stopped, [name])


def _stopping_short(context: CheckContext, apis: VersionPair) -> Iterator[tuple[str, VersionPair]]:
    """Yields each package whose target is not its newest version, as if it were pinned at that target."""
    moving = {span.package for span in apis.moving.values()}
    for (_, new), span in apis.moving.items():
        name = new.outline.name
        needed = {other for other, _ in requirements(new.outline.requires, optional=True)} - {span.package}
        pin = apis.pins.get(span.package)
        if pin and needed & moving and available(context.lookups, span.package, span.new):
            others = {pair: other for pair, other in apis.moving.items() if other != span}
            pins = {key: each for key, each in apis.pins.items() if each is not pin}
            pins[name] = replace(pin, specifier=f"=={span.new}")
            yield name, VersionPair(context.lookups, others, pins, apis.own)


def _detections(context: CheckContext, apis: VersionPair, names: Container[str]) -> Iterator[Detection]:
    reached = reach.of(apis, context.files)
    for dependency, modules in _modules_to_read(apis, reached).items():
        name = dependency.outline.name
        if name in apis.pinned and name not in names:
            continue
        detections = list(_in_dependency(context, apis, reached, dependency, modules))
        advice = mended_by = None
        faults, goal = _shown(detections), context.project.given.goals.get(name)
        if faults and goal and is_newer(goal, dependency.outline.version):
            advice, mended_by = (
                f"This is in {dependency}, which is being upgraded to {goal}.",
                f"{name}=={goal}",
            )
        elif faults:
            advice = f"This is in {dependency}. We found no later version of it that fixes this."
            if version := _first_without(context, apis, dependency, faults):
                advice = f"This is in {dependency}. Its first version without this problem is {version}."
                mended_by = f"{name}=={version}"
        for detection in detections:
            yield replace(detection, advice=advice, pin=apis.pins.get(name), mended_by=mended_by)


def _modules_to_read(apis: VersionPair, reached: Reach) -> dict[Distribution, dict[str, str]]:
    """Returns each dependency's loaded modules that name a package that moves, by their files."""
    modules: dict[Distribution, dict[str, str]] = defaultdict(dict)
    for module in reached.modules:
        dependency, paths = apis.new.namespace.modules.files(module)
        if isinstance(dependency, Distribution) and paths and paths[0].endswith(".py"):
            content = dependency.content(paths[0])
            if any(root.encode() in content for root in apis.spans):
                modules[dependency][paths[0]] = module
    return modules


def _in_dependency(
    context: CheckContext,
    apis: VersionPair,
    reached: Reach,
    dependency: Distribution,
    modules: dict[str, str],
) -> Iterator[Detection]:
    folder = context.project.tree.root / f"{dependency.outline.name}-{dependency.outline.version}"
    sources = {folder / path: dependency.content(path) for path in modules}
    routed = frozenset((*apis.spans, *apis.dependents))
    scan_filter = replace(
        context.scan_filter, words=frozenset(), routed=routed, home=(folder, ""), drafts=sources
    )
    with progress.stage(f"Checking {dependency}"):
        files = readers.scan(list(sources), scan_filter, context.lookups.cache)
    for path, file in zip(modules, files, strict=True):
        if file.problems:
            dependency.unread.add(path)
        yield from _in_file(context, apis, reached, file, modules[path])


def _in_file(
    context: CheckContext, apis: VersionPair, reached: Reach, file: ScannedFile, module: str
) -> Iterator[Detection]:
    for reference in file.references:
        when, caveat = "when this module is imported", None
        if owner := _owner(reference):
            if module not in reached.used:
                continue
            when, caveat = f"in `{owner}`", Match("the project may never run that line", Doubt.MAY_NOT_RUN)
        elif reference.conditional or not reached.modules[module]:
            caveat = Match("that import depends on a condition", Doubt.MAY_NOT_RUN)
        for impact in apis.affecting(reference):
            detection = resolved.detection(context, file, reference, impact)
            # In code that may never run, a doubt more is one too many.
            may_not_run = owner or reference.conditional
            if detection.change.effect == "error" and not (may_not_run and detection.match.doubt):
                reason, doubt = detection.match.weakened_by(caveat)
                yield replace(detection, match=Match(f"{when}, {reason}", doubt))


def _owner(reference: Reference) -> str | None:
    """Returns the function or class that has to run for a reference to matter. None where importing does."""
    if reference.role == "class":
        return routes.steps(reference.route)[-1]
    if reference.role in ("method", "field"):
        return routes.steps(reference.route)[-2]
    return reference.deferred


def _shown(detections: Iterable[Detection]) -> set[str]:
    return {detection.change.id for detection in detections if detection.confidence != "low"}


def _first_without(
    context: CheckContext, apis: VersionPair, dependency: Distribution, faults: set[str]
) -> str | None:
    """Bisects the later versions, on the assumption that what one mends stays mended."""
    name, lookups = dependency.outline.name, context.lookups
    lookups.history.update({name: None})
    known = candidates(lookups.fetch_releases(name))
    later = [version for version in known if versions.within(version, dependency.outline.version, None)]
    later = later[:_MOST_VERSIONS]

    def works(version: str) -> bool:
        lookups.index.distribution(name, version)  # Raises if it cannot be had.
        pins = {**apis.pins, name: replace(apis.pins[name], specifier=f"=={version}")}
        trial = VersionPair(lookups, apis.moving, pins, apis.own)
        reached = reach.of(trial, context.files)
        for package, modules in _modules_to_read(trial, reached).items():
            if package.outline.name == name:
                return faults.isdisjoint(_shown(_in_dependency(context, trial, reached, package, modules)))
        return True

    with suppress(SourceError, InputError):
        first = bisect_left(later, True, key=works)
        if first < len(later):
            return later[first]
    return None
