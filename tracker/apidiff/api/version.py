"""The API of everything that is installed together, before an upgrade or after it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from tracker.apidiff.api.definitions import Function
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.keywords import Keywords
from tracker.apidiff.api.modules import Modules
from tracker.apidiff.api.namespace import Declaration, Namespace
from tracker.apidiff.api.resolver import RouteResolver
from tracker.apidiff.api.tracking import InputLog, Table

# Patterns for `Distribution.search`, in which `{}` stands for a name.
READS = r"""\.{}\b|["']{}["']"""
_DEFINES = r"""\b(?:def|class|as) {}\b|\b{}\s*[:=,)](?!=)|["']{}["']|import .*\b{}\b"""


T = TypeVar("T")


class Api(RouteResolver):
    def __init__(self, modules: Modules, main: str = "") -> None:
        """`main` is the top-level module that users import, where there is only one package."""
        super().__init__(Namespace(modules, main))
        self.keywords = Keywords(self)
        self.distributions: dict[str, Distribution] = {}
        self.worked_out: Table[Any] = Table(modules.log)
        self._suppliers: dict[str, Distribution] = {}

    @classmethod
    def of(cls, distribution: Distribution, log: InputLog | None = None) -> "Api":
        """One package alone. Base classes from other packages stay unknown."""
        api = cls(Modules(log=log), distribution.outline.name.replace("-", "_"))
        api.add(distribution)
        return api

    def add(self, distribution: Distribution) -> None:
        self.distributions[distribution.outline.name] = distribution
        for root in distribution.outline.modules:
            self._suppliers.setdefault(root, distribution)
        self.namespace.modules.add(distribution, distribution.paths, distribution.outline.compiled)

    def supplier(self, module: str) -> Distribution | None:
        """The package that a module is in. None for the project's own modules."""
        return self._suppliers.get(module.partition(".")[0])

    def public_name(self, declaration: Declaration) -> str:
        """The shortest path under which a package above its module offers a declaration."""
        outermost = declaration.name.partition(".")[0]
        parts = declaration.module.split(".")
        if outermost:
            for length in range(1, len(parts)):
                package = ".".join(parts[:length])
                offered = self.namespace.lookup(package, outermost)
                if offered and offered.place == (declaration.module, outermost):
                    return f"{package}.{declaration.name}"
        return declaration.path

    def still_defines(self, module: str, name: str) -> bool:
        """Whether the package of that module has any definition, key or import of that name."""
        supplier = self.supplier(module)
        # A wheel may also hold examples, which go on passing what is gone.
        return supplier is None or supplier.mentions(name, _DEFINES, within=module.partition(".")[0])

    def works(self, path: str) -> bool:
        """Whether a name may be there, and do more than raise."""
        declaration = self.namespace.at(path)
        if declaration is None:
            return False
        definition = self.namespace.in_effect(declaration)
        return not (isinstance(definition, Function) and definition.raises)

    def ancestry(self, declaration: Declaration) -> list[Declaration]:
        """A class and its ancestors in the order of lookup. Empty for anything but a class."""
        return self.namespace.lineage(declaration).classes

    def is_stub(self, declaration: Declaration) -> bool:
        """Whether only a stub describes it. Between two versions, often only that description is mended."""
        if isinstance(declaration.definition, Function) and declaration.definition.stub:
            return True
        return declaration.module in self.namespace.stubs


def once_per_definition(function: Callable[[Api, Declaration], T]) -> Callable[[Api, Declaration], T]:
    """Keeps a function's result with the version, since thousands of calls may enter one definition."""

    @wraps(function)
    def cached(api: Api, declaration: Declaration) -> T:
        return cast(T, api.worked_out.get((function, declaration.place), function, api, declaration))

    return cached
