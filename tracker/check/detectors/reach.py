"""Which modules of the pinned dependencies are loaded by what a project uses."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.namespace import Declaration
from tracker.check.version_pair import VersionPair
from tracker.model.references import Reference


@dataclass
class Reach:
    # Each module, with whether it is surely loaded, and not only under a condition.
    modules: dict[str, bool] = field(default_factory=dict)
    # The modules of the functions and classes that the project itself uses, and of those classes' bases.
    used: set[str] = field(default_factory=set)


def of(apis: VersionPair, references: Iterable[Reference]) -> Reach:
    reach, namespace = Reach(), apis.new.namespace
    pending: deque[tuple[str, bool]] = deque()
    for reference in references:
        route = routes.steps(reference.name)
        if route[0] not in apis.dependents or reference.guard in ("typing", "other-version"):
            continue
        for end in range(1, len(route) + 1):
            for found in (thing.found for thing in apis.new.reach(route[:end])):
                pending.append((found.module, not (reference.tried or reference.guard)))
                reach.used.update(one.module for one in _with_bases(apis, found) if one.name)
    while pending:
        module, sure = pending.popleft()
        if module.partition(".")[0] not in apis.dependents or module not in namespace.modules:
            continue
        if reach.modules.get(module) not in (True, sure):
            reach.modules[module] = sure
            pending += ((other, sure and certain) for other, certain in _loaded_by(apis, module))
    return reach


def _with_bases(apis: VersionPair, found: Declaration) -> list[Declaration]:
    return apis.new.namespace.lineage(found)[0] if isinstance(found.definition, Class) else [found]


def _loaded_by(apis: VersionPair, module: str) -> Iterator[tuple[str, bool]]:
    namespace = apis.new.namespace
    yield module.rpartition(".")[0], True
    for load in namespace.modules[module].loads:
        target = namespace.absolute(module, load.module)
        if target.partition(".")[0] in apis.dependents and target in namespace.modules:
            yield target, not load.conditional
            # A lazy module loads the one that defines a name when that name is asked for.
            if found := load.name and namespace.lookup(target, load.name):
                yield found.module, not load.conditional
