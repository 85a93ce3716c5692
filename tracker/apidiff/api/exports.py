"""The names that a module means to offer, and which of them are public."""

from collections.abc import Iterator
from typing import NamedTuple

from tracker.apidiff.api.definitions import Import, Variable
from tracker.apidiff.api.namespace import OPAQUE, Declaration, Namespace


class Export(NamedTuple):
    name: str
    declaration: Declaration
    is_public: bool


def of(namespace: Namespace, module: str) -> Iterator[Export]:
    """Submodules are left out, and so is what the module imports for its own use."""
    definitions, exported = namespace.modules[module].names, namespace.modules[module].exported
    is_hidden, is_package = namespace.is_hidden(module), module in namespace.packages
    for name, star_source in namespace.visible(module).items():
        definition = definitions.get(name)
        is_listed = exported is not None and name in exported
        is_declared, is_imported = is_listed, star_source is not None
        if isinstance(definition, Import):
            is_declared, is_imported = is_listed or definition.explicit, True
            if not is_listed and module.startswith(f"{namespace.absolute(module, definition.module)}."):
                continue  # A package that imports from one above it is only using that.
        if name.startswith("__") or (is_imported and not is_declared and not is_package):
            continue
        declaration = namespace.lookup(module, name)
        if declaration is None or declaration.is_module or (declaration is OPAQUE and not is_declared):
            continue

        if is_hidden or name[0] == "_":
            is_public = False
        elif is_listed:
            is_public = True
        elif exported is not None and not (is_imported and is_package):
            is_public = False
        elif star_source in namespace.stubs:
            # A stub may declare more than the compiled module has, and a star import does not vouch for it.
            is_public = namespace.modules[star_source].exported is not None
        elif isinstance(declaration.definition, Variable) and not is_imported:
            is_public = name.isupper() and len(name) > 3
        else:
            is_public = True
        yield Export(name, declaration, is_public)
