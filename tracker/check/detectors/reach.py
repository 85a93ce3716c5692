"""Which modules of the pinned dependencies are loaded by what a project uses."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tracker.apidiff.api import routes
from tracker.apidiff.api.namespace import Declaration
from tracker.check.version_pair import VersionPair
from tracker.model.references import Reference
from tracker.usage.readers.base import ScannedFile


@dataclass
class Reach:
    # Each module, with whether it is surely loaded, and not only under a condition.
    modules: dict[str, bool] = field(default_factory=dict)
    # The modules of the functions and classes that the project itself uses, and of those classes' bases.
    used: set[str] = field(default_factory=set)


def of(apis: VersionPair, files: Iterable[ScannedFile]) -> Reach:
    reach = Reach()
    pending: deque[tuple[str, bool]] = deque()
    for file in files:
        for reference in file.references:
            for declaration in _on_the_route(apis, reference):
                pending.append((declaration.module, not (reference.tried or reference.guard)))
                definitions = apis.new.ancestry(declaration) or [declaration]
                reach.used.update(definition.module for definition in definitions if definition.name)
    while pending:
        module, is_sure = pending.popleft()
        if _is_in_a_dependent(apis, module) and reach.modules.get(module) not in (True, is_sure):
            reach.modules[module] = is_sure
            for loaded, always in _loaded_by(apis, module):
                pending.append((loaded, is_sure and always))
    return reach


def _on_the_route(apis: VersionPair, reference: Reference) -> Iterator[Declaration]:
    """Yields what each step of a reference into a dependency leads to."""
    route = routes.steps(reference.route)
    if route[0] in apis.dependents and reference.guard not in ("typing", "other-version"):
        for end in range(1, len(route) + 1):
            yield from (step.declaration for step in apis.new.reach(route[:end]))


def _is_in_a_dependent(apis: VersionPair, module: str) -> bool:
    return module.partition(".")[0] in apis.dependents and module in apis.new.namespace.modules


def _loaded_by(apis: VersionPair, module: str) -> Iterator[tuple[str, bool]]:
    """Yields the modules that importing one loads, each with whether it always does."""
    namespace = apis.new.namespace
    yield module.rpartition(".")[0], True
    for load in namespace.modules[module].loads:
        target = namespace.absolute(module, load.module)
        if _is_in_a_dependent(apis, target):
            yield target, not load.conditional
            # A lazy module loads the one that defines a name when that name is asked for.
            if found := load.name and namespace.lookup(target, load.name):
                yield found.module, not load.conditional
