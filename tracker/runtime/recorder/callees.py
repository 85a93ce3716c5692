"""Names the library functions that the user's code calls, as users know them."""

from __future__ import annotations

import sys
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType
from typing import Any

from .objects import MISSING, attributes, look_up


def of_frame(frame: FrameType) -> tuple[str, str, Any]:
    """Returns the public name of a running function, its own name alone, and its object if it has one."""
    code, variables = frame.f_code, frame.f_locals
    first = variables.get(code.co_varnames[0]) if code.co_varnames else None
    if not code.co_argcount and type(first) is tuple:
        first = next(iter(first), None)
    # A decorator's wrapper holds the function that it stands for.
    method, module = code.co_name, str(frame.f_globals.get("__name__"))
    for wrapped in map(variables.get, code.co_freevars):
        if type(wrapped) is FunctionType:
            method, module = wrapped.__name__, str(wrapped.__module__)
            break
    owner: Any = first if issubclass(type(first), type) else type(first)
    if any(getattr(vars(base).get("__call__"), "__code__", None) is code for base in owner.__mro__):
        method = "__call__"
    bases = (base for base in owner.__mro__ if str(base.__module__).split(".")[0] == module.split(".")[0])
    if method != "__call__" and not any(method in vars(base) for base in bases):
        return _public(module, method), method, None
    name = _public(str(owner.__module__), owner.__name__)
    return name if method in ("__init__", "__call__") else f"{name}.{method}", method, first


def of_name(dotted: str, frame: FrameType) -> str:
    """Returns the public name of what a statement calls as `dotted`. Compiled functions have no frame."""
    head, _, rest = dotted.partition(".")
    value = look_up(head, frame.f_locals, frame.f_globals)[1]
    kind = type(value)
    if issubclass(kind, ModuleType):
        return f"{attributes(value).get('__name__')}.{rest}"
    if kind is BuiltinFunctionType:
        return _public(str(value.__module__), value.__name__)
    if value is not MISSING and rest and any(rest in vars(base) for base in kind.__mro__):
        return f"{_public(str(kind.__module__), kind.__name__)}.{rest}"
    return ""


def _public(module: str, name: str) -> str:
    """Returns the name under the outermost package that offers it."""
    parts = [part for part in module.split(".") if part != "_src"]
    meant = vars(sys.modules.get(module, sys)).get(name)
    for length in range(1, len(parts) + 1):
        home = ".".join(parts[:length])
        offered = vars(sys.modules.get(home, sys))
        if (meant is not None and offered.get(name) is meant) or name in offered.get("__all__", ()):
            return f"{home}.{name}"
    return name if module == "__main__" else f"{module}.{name}"
