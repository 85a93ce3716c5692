"""The names that `from module import *` brings into a module."""

from tracker.apidiff.api.definitions import Import, ParsedModule
from tracker.apidiff.api.modules import Modules
from tracker.apidiff.api.tracking import Table

_OF_ANOTHER_PACKAGE = ParsedModule({}, open=True)


class StarImports:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._visible: Table[dict[str, str | None]] = Table(modules.log)
        self._suppliers: Table[list[ParsedModule]] = Table(modules.log)

    def visible(self, name: str) -> dict[str, str | None]:
        """Each name of a module, with the module that a star import takes it from, if any does."""
        so_far: dict[str, str | None] = {}
        return self._visible.get(name, self._find_visible, name, so_far, in_a_cycle=so_far)

    def _find_visible(self, name: str, visible: dict[str, str | None]) -> dict[str, str | None]:
        module = self._modules[name]
        visible |= dict.fromkeys(module.names)
        for star, bound_before in module.stars:
            source = self._source(name, star)
            if source not in self._modules or source == name:
                continue
            for imported in self._starred(source):
                if imported in bound_before or imported not in module.names:
                    visible[imported] = source
        return visible

    def suppliers(self, name: str) -> list[ParsedModule]:
        """A module, and those without an `__all__` from which its star imports take all names."""
        so_far: list[ParsedModule] = []
        return self._suppliers.get(name, self._find_suppliers, name, so_far, in_a_cycle=so_far)

    def _find_suppliers(self, name: str, suppliers: list[ParsedModule]) -> list[ParsedModule]:
        module = self._modules[name]
        suppliers.append(module)
        for star, _ in module.stars:
            source = self._source(name, star)
            if source.partition(".")[0] not in self._modules:
                suppliers.append(_OF_ANOTHER_PACKAGE)
            elif source in self._modules and source != name and self._modules.exported(source) is None:
                suppliers += self.suppliers(source)
        return suppliers

    def _source(self, name: str, star: str) -> str:
        """A lazy module's star imports never run, so one can lack its dot and still mean a submodule."""
        submodule = f"{name}.{star}"
        if self._modules[name].stand_in and submodule in self._modules:
            return submodule
        return self._modules.absolute(name, star)

    def _starred(self, source: str) -> list[str]:
        """The names that a star import takes from a module."""
        exported = self._modules.exported(source)
        if exported is not None:
            if self._modules.gathers(source):
                exported |= {name for name, origin in self.visible(source).items() if origin}
            return sorted(exported)  # A set's order differs from run to run, and would show in reports.
        public = [name for name in self.visible(source) if name[0] != "_"]
        if source not in self._modules.stubs:
            return public
        # What a stub imports for its annotations is not in the compiled module.
        definitions = self._modules[source].names
        return [name for name in public if not _is_plain_import(definitions.get(name))]


def _is_plain_import(definition: object) -> bool:
    return isinstance(definition, Import) and not definition.explicit
