"""Where the new version offers a definition, and where it has put a module."""

from collections.abc import Iterator, Sequence

from tracker.apidiff.api import modules
from tracker.apidiff.api.definitions import Class, Function, Import, Variable
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.version import Api
from tracker.check.successors import likeness

_DEFINITION = r"^ {0,4}(?:(?:class|def|async def) {}\b|{} *[:=](?!=))"
_MOST_FILES = 40


def works(api: Api, declaration: Declaration | None) -> bool:
    """Whether a definition is there, and neither warns nor only raises."""
    if declaration is None or declaration is OPAQUE:
        return False
    definition = api.namespace.in_effect(declaration)
    if isinstance(definition, Function) and definition.raises:
        return False
    return not (isinstance(definition, Function | Class) and definition.deprecated)


def definitions(api: Api, package: str, name: str) -> Iterator[Declaration]:
    """Yields the working definitions of a name, anywhere in a package."""
    supplier = api.supplier(package)
    if supplier is None:
        return
    for path in list(supplier.search(name, _DEFINITION))[:_MOST_FILES]:
        module = modules.name_of(path)
        if not path.endswith(".py") or "dummy" in module:
            continue
        if isinstance(api.namespace.modules[module].names.get(name), Class | Function | Variable):
            declaration = api.namespace.lookup(module, name)
            if declaration and works(api, declaration):
                yield declaration


def best_name(api: Api, declaration: Declaration, preferred: Sequence[str]) -> str:
    """Returns the first preferred name that leads to a declaration, or else its shortest public one."""
    namespace, name = api.namespace, declaration.name

    def leads_to_it(path: str) -> bool:
        found = namespace.at(path)
        return found is not None and found.place == declaration.place

    for path in preferred:
        if leads_to_it(path):
            return path
    homes = [api.public_name(declaration).removesuffix(f".{name}")]
    supplier = api.supplier(declaration.module)
    if supplier and namespace.is_hidden(declaration.module):
        for home in map(modules.name_of, supplier.search(name)):
            if not namespace.is_hidden(home) and exports(api, home, name) and leads_to_it(f"{home}.{name}"):
                homes.append(home)
    best = min(homes, key=lambda home: (namespace.is_hidden(home), home.count("."), home))
    return f"{best}.{name}"


def exports(api: Api, module: str, name: str) -> bool:
    """Whether a module that has a name means to offer it."""
    definition = api.namespace.modules[module].names.get(name)
    if module in api.namespace.packages or (isinstance(definition, Import) and definition.explicit):
        return True
    return name in (api.namespace.modules.exported(module) or ())


def moved_module(old: Api, new: Api, module: str) -> str | None:
    """Returns a module of the same name elsewhere that has most of its names, or a copy beside it."""
    before, supplier = old.namespace.modules[module], new.supplier(module)
    defined = {name for name, definition in before.names.items() if not isinstance(definition, Import)}
    names = {name for name in defined if not name.startswith("__")} or set(old.namespace.visible(module))
    if supplier is None or not names:
        return None
    parent, _, last_part = module.rpartition(".")
    imported = {old.namespace.absolute(module, load.module) for load in before.loads}
    namesakes, siblings = [], []
    for other in dict.fromkeys(map(modules.name_of, supplier.paths)):
        other_parent, _, other_last_part = other.rpartition(".")
        is_new = other not in old.namespace.modules
        # One that was there before counts only where the old module took its names from it.
        if (
            other != module
            and likeness.is_respelling(last_part, other_last_part)
            and (is_new or other in imported)
        ):
            namesakes.append(other)
        elif is_new and other_parent == parent:
            siblings.append(other)
    copies = [other for other in siblings[:_MOST_FILES] if _is_copy(old, new, module, other, names)]
    kept = {
        other: len(names & new.namespace.visible(other).keys()) for other in namesakes[:_MOST_FILES] + copies
    }
    best = [other for other, count in kept.items() if count == max(kept.values())]
    if len(best) == 1 and kept[best[0]] > len(names) / 2:
        return best[0]
    return None


def _is_copy(old: Api, new: Api, old_module: str, new_module: str, names: set[str]) -> bool:
    if not names <= new.namespace.modules[new_module].names.keys():
        return False
    return likeness.is_copy(_tokens(old, old_module, names), _tokens(new, new_module, names))


def _tokens(api: Api, module: str, names: set[str]) -> list[str]:
    tokens = []
    for name in sorted(names):
        if declaration := api.namespace.lookup(module, name):
            tokens += likeness.tokens(api, declaration)
    return tokens
