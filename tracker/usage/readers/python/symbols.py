"""Derives from a route, without any wheel, the dotted names by which stored changes know it.

`torch.optim.SGD().step` is `torch.optim.SGD.step`, `torch.ones().clamp` is `torch.Tensor.clamp`, and
`json.load().clamp` is `?.clamp`. It goes by convention: a call of a capitalised name makes an instance.
"""

from typing import Literal, NamedTuple

from tracker.frameworks.torch import flow
from tracker.model.references import UNKNOWN_HEAD, has_unknown_head
from tracker.usage.readers.python.context import ScanFilter

# The head of a constant, or of anything else that is no tensor and has no route of its own.
PLAIN_HEAD = f"{UNKNOWN_HEAD}plain"
_MOST_NAMES = 4


class RouteMeaning(NamedTuple):
    # "name" is a module or anything in it. "member" is an attribute of a tensor or of an unknown object.
    # "class" is one of the project's. "plain" is surely no tensor, as a number or a data frame is not.
    kind: Literal["name", "member", "class", "instance", "tensor", "plain", "unknown"]
    # A name's spellings, an object's classes, or a class's tracked bases. Branches may leave several.
    names: tuple[str, ...] = ()
    # Whether the names are a guess, as they are after `import *`.
    probable: bool = False
    of_instance: bool = False

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    @property
    def module(self) -> str:
        return self.name.partition(".")[0]

    def merged(self, other: "RouteMeaning") -> "RouteMeaning":
        """Returns the symbol of a variable that holds this one or the other."""
        if self.kind == other.kind:
            return self._replace(names=tuple(dict.fromkeys(self.names + other.names))[:_MOST_NAMES])
        if self.names:
            return self
        if other.names:
            return other
        return UNKNOWN_SYMBOL


UNKNOWN_SYMBOL = RouteMeaning("unknown")
_PLAIN = RouteMeaning("plain")


class Symbols:
    """The symbols of one file's routes."""

    def __init__(self, scan_filter: ScanFilter) -> None:
        self._filter = scan_filter
        self._declared = {UNKNOWN_HEAD: UNKNOWN_SYMBOL, PLAIN_HEAD: _PLAIN}
        self._heads = {UNKNOWN_SYMBOL: UNKNOWN_HEAD, _PLAIN: PLAIN_HEAD}
        self._derived: dict[str, RouteMeaning] = {}

    def named_by(self, route: str) -> RouteMeaning:
        if route not in self._derived:
            self._derived[route] = self._declared.get(route) or self._derive(route)
        return self._derived[route]

    def value_of(self, route: str) -> RouteMeaning:
        """Like `named_by`, but gives what a member holds: `x.T` is still a tensor, and `x.shape` is not."""
        symbol = self.named_by(route)
        if symbol.kind != "member":
            return symbol
        if symbol.name.rpartition(".")[2] in flow.LEAVES:
            return _PLAIN
        return self.tensor(symbol.module)

    def declare(self, route: str, symbol: RouteMeaning) -> None:
        """Records what the file tells of a route that its spelling does not, such as a class's bases."""
        self._declared[route] = symbol
        if self._derived.get(route, symbol) != symbol:
            self._derived.clear()

    def head_for(self, symbol: RouteMeaning) -> str:
        """Returns an unknown head, such as `?3`, for something that no wheel can be asked about."""
        head = self._heads.setdefault(symbol, f"{UNKNOWN_HEAD}{len(self._heads)}")
        self._declared[head] = symbol
        return head

    def shortened(self, route: str) -> str:
        """The steps from an unknown head are of no use once they are taken."""
        if has_unknown_head(route):
            return self.head_for(self.value_of(route))
        return route

    def tensor(self, module: str) -> RouteMeaning:
        if tensor_class := self._filter.tensor_classes.get(module):
            return RouteMeaning("tensor", (tensor_class,))
        return UNKNOWN_SYMBOL

    def tracked_names(self, route: str) -> tuple[str, ...]:
        """Returns the dotted names that a route spells in the packages that are upgraded."""
        symbol = self.named_by(route)
        if symbol.kind not in ("name", "member", "class"):
            return ()
        return tuple(name for name in symbol.names if name.partition(".")[0] in self._filter.modules)

    def searched_names(self, route: str) -> tuple[str, ...]:
        """Returns the dotted names of a route that a stored change may be about."""
        names = self.named_by(route).names
        if names and not has_unknown_head(names[0]):
            names = self.tracked_names(route)
        return tuple(name for name in names if not self._filter.words.isdisjoint(name.split(".")))

    def _derive(self, route: str) -> RouteMeaning:
        start = max(map(route.rfind, ".(^["))
        if start < 0:
            return RouteMeaning("name", (self._filter.spellings.get(route, route),))
        before, step = route[:start], route[start:]
        if step == "()":
            return self._result(self.named_by(before))
        owner = self.value_of(before)
        if owner.kind == "plain" or route.endswith("^.__init__"):
            return owner
        if step == "^" and owner.names:
            return RouteMeaning("name", owner.names)
        if step.startswith("[") and owner.kind == "tensor":
            return owner
        if not step.startswith("."):
            return UNKNOWN_SYMBOL
        if not owner.names:
            return RouteMeaning("member", (UNKNOWN_HEAD + step,))
        return RouteMeaning(
            "member" if owner.name in self._filter.tensor_classes.values() else "name",
            tuple(name + step for name in owner.names),
            owner.probable,
            owner.of_instance or owner.kind == "instance",
        )

    def _result(self, callee: RouteMeaning) -> RouteMeaning:
        home, _, function = callee.name.rpartition(".")
        if callee.kind == "plain" or callee.module in flow.FOREIGN_ROOTS:
            return _PLAIN
        if callee.kind == "class":
            return callee._replace(kind="instance")
        if is_operator(callee) and function in flow.LEAVES:
            return _PLAIN
        if is_operator(callee) or is_layer(callee) or callee.name in self._filter.tensor_classes.values():
            return self.tensor(callee.module)
        if callee.kind != "name" or callee.module not in self._filter.modules:
            return UNKNOWN_SYMBOL
        if function.startswith("from_"):
            return RouteMeaning("instance", (home,), callee.probable)
        if function[:1].isupper() or function in self._filter.words:
            return RouteMeaning("instance", callee.names, callee.probable)
        return UNKNOWN_SYMBOL


def is_operator(callee: RouteMeaning) -> bool:
    """Whether it is a function of tensors, or a method that may be a tensor's."""
    return callee.kind == "member" or (callee.kind == "name" and flow.makes_a_tensor(callee.name))


def is_layer(callee: RouteMeaning) -> bool:
    return callee.kind == "instance" and callee.name.startswith(flow.LAYERS)
