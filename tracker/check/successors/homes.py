"""Where the new version offers a definition, and where it has put a module."""

from collections.abc import Iterator

from tracker.apidiff.api import modules
from tracker.apidiff.api.definitions import Class, Function, Import, Variable
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.version import Api
from tracker.check.successors import likeness
from tracker.check.version_pair import VersionPair

_DEFINITION = r"^ {0,4}(?:(?:class|def|async def) {}\b|{} *[:=](?!=))"
_MOST_FILES = 40


def works(api: Api, found: Declaration | None) -> bool:
    """Whether it is there, and neither warns nor only raises."""
    if found is None or found is OPAQUE:
        return False
    definition = api.namespace.in_effect(found)
    return not (getattr(definition, "raises", None) or getattr(definition, "deprecated", False))


def definitions(api: Api, package: str, name: str) -> Iterator[Declaration]:
    supplier = api.supplier(package)
    for path in list(supplier.search(name, _DEFINITION))[:_MOST_FILES] if supplier else ():
        module = modules.name_of(path)
        held = api.namespace.modules[module].names.get(name)
        is_own = isinstance(held, Class | Function | Variable) and path.endswith(".py")
        if is_own and "dummy" not in module and works(api, found := api.namespace.lookup(module, name)):
            assert found
            yield found


def spelling(api: Api, found: Declaration, near: str, recommended: tuple[str, ...] = ()) -> str:
    """Its best name: one that is recommended, the one in the module `near`, or the shortest public one."""
    namespace, name = api.namespace, found.name
    for written in (*recommended, f"{near}.{name}"):
        if (offered := namespace.at(written)) and offered[:2] == found[:2]:
            return written
    parts = found.module.split(".")
    homes = [".".join(parts[:length]) for length in range(1, len(parts))]
    supplier = api.supplier(found.module)
    if supplier and namespace.is_hidden(found.module):
        mentioning = map(modules.name_of, supplier.search(name))
        homes += [home for home in mentioning if not namespace.is_hidden(home) and offers(api, home, name)]
    homes = [home for home in homes if (one := namespace.lookup(home, name)) and one[:2] == found[:2]]
    best = min([*homes, found.module], key=lambda home: (namespace.is_hidden(home), home.count("."), home))
    return f"{best}.{name}"


def offers(api: Api, module: str, name: str) -> bool:
    held = api.namespace.modules[module].names.get(name)
    is_listed = name in (api.namespace.modules.exported(module) or ())
    return module in api.namespace.packages or is_listed or (isinstance(held, Import) and held.explicit)


def of_a_module(apis: VersionPair, module: str) -> str | None:
    """One of the same name in another place with most of what the old one defined, or a copy beside it."""
    before, after = apis.old.namespace, apis.new.namespace
    own = {name for name, one in before.modules[module].names.items() if not isinstance(one, Import)}
    own = {name for name in own if not name.startswith("__")} or set(before.visible(module))
    root, last = module.partition(".")[0], likeness.spelling(module.rpartition(".")[2])
    supplier = apis.new.supplier(root)
    everything = dict.fromkeys(map(modules.name_of, supplier.paths if supplier else ()))
    alike = [one for one in everything if one != module and likeness.spelling(one.rpartition(".")[2]) == last]
    parent = module.rpartition(".")[0]
    beside = [one for one in everything if one.rpartition(".")[0] == parent and one not in before.modules]
    alike += [one for one in beside[:_MOST_FILES] if _is_a_copy(apis, module, one, own)]
    # One that was there before counts only where the old module took its names from it.
    sources = {before.absolute(module, one.module) for one in before.modules[module].loads}
    shares = {
        one: len(own & after.visible(one).keys()) / len(own)
        for one in alike[:_MOST_FILES]
        if own and (one not in before.modules or one in sources)
    }
    best = [one for one in shares if shares[one] == max(shares.values()) > 0.5]
    return best[0] if len(best) == 1 else None


def _is_a_copy(apis: VersionPair, old: str, new: str, names: set[str]) -> bool:
    if not names or not names <= apis.new.namespace.modules[new].names.keys():
        return False
    return likeness.is_same(_code(apis.old, old, names), _code(apis.new, new, names))


def _code(api: Api, module: str, names: set[str]) -> list[str]:
    found = filter(None, (api.namespace.lookup(module, name) for name in sorted(names)))
    return [word for one in found for word in likeness.words(likeness.statement(api, one), "")]
