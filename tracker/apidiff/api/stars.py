"""The names that `from module import *` brings into a module."""

from tracker.apidiff.api.definitions import Import, ParsedModule
from tracker.apidiff.api.modules import Modules

_OF_ANOTHER_PACKAGE = ParsedModule({}, open=True)


class StarImports:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._visible: dict[str, dict[str, str | None]] = {}
        self._suppliers: dict[str, list[ParsedModule]] = {}

    def visible(self, name: str) -> dict[str, str | None]:
        """Each name of a module, with the module that a star import takes it from, if any does."""
        if name in self._visible:
            return self._visible[name]
        module = self._modules[name]
        visible = self._visible[name] = dict.fromkeys(module.names)  # Stored first, in case of a cycle.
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
        if name in self._suppliers:
            return self._suppliers[name]
        module = self._modules[name]
        suppliers = self._suppliers[name] = [module]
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
