"""What libraries return to the user's code. However a library works inside, that has to stay the same."""

from __future__ import annotations

import sys
import weakref
from collections import UserDict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from types import FrameType, FunctionType, ModuleType
from typing import Any

from .places import LIBRARY, USER
from .tape import Seen, Tape

_DEEPEST, _MOST_ITEMS, _MOST_VALUES = 3, 64, 2000
# They return what is there already, or what is not filled yet.
_IDLE = ("__getattr__", "__getattribute__", "__setattr__", "__new__", "__len__", "__enter__", "__exit__")


class Calls:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self._known: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    def start(self) -> None:
        owners, blind = self.tape.owners, self.tape.blind

        def on_call(frame: FrameType, event: str, _: Any) -> Any:
            code, caller = frame.f_code, frame.f_back
            if code.co_name in blind and code.co_filename == blind[code.co_name][0]:
                self.tape.gap(*blind[code.co_name][1:])
            if caller and owners[caller.f_code.co_filename] == USER and owners[code.co_filename] == LIBRARY:
                # Whatever a library's objects do when they are looked at, the script must not see it.
                with suppress(Exception):
                    return None if code.co_name in _IDLE else self._enter(frame)
            return None

        sys.settrace(on_call)

    def _enter(self, frame: FrameType) -> Any:
        tape, at = self.tape, self.tape.owners.of(frame)
        operation, method, receiver, arguments = _callee(frame)
        # NumPy's compiled code calls Python functions of its own, as if from the user's line.
        if operation.startswith("numpy.") and frame.f_back and method not in frame.f_back.f_code.co_names:
            return None
        facts = {"at": at, "operation": operation, "method": method, "own": True}
        if method == "__call__" and (given := self._values(arguments)):
            tape.event("given", tape.name("given", at, method), given, {}, **facts)
        tape.calls.append(operation)

        def on_return(frame: FrameType, event: str, result: Any) -> Any:
            if event != "return" or not tape.is_on:
                return on_return
            tape.calls.pop()
            with suppress(Exception):
                if made := self._values(receiver if method == "__init__" else _fields(result, tape)):
                    tape.event("return", tape.name("return", at, method), {}, made, **facts)
            return None

        frame.f_trace_lines = False
        return on_return

    def _values(self, thing: Any) -> dict[str, Seen]:
        found = islice(self._arrays(thing, "", _DEEPEST), _MOST_VALUES)
        return {label: seen for label, one in found if (seen := self.tape.see(one))}

    def _arrays(self, thing: Any, label: str, depth: int) -> Iterator[tuple[str, Any]]:
        """It calls nothing that a container defines, since that may load data or use up an iterator."""
        kind = type(thing)
        if self.tape.reader(thing):
            yield label, thing
        elif issubclass(kind, UserDict):
            yield from self._arrays(vars(thing).get("data"), label, depth)
        elif issubclass(kind, dict) and depth:
            for key, item in islice(dict.items(thing), _MOST_VALUES):
                if type(key) in (str, int):
                    yield from self._arrays(item, f"{label}[{key!r}]", depth - 1)
        elif issubclass(kind, (list, tuple)) and depth:
            items = list.__iter__(thing) if issubclass(kind, list) else tuple.__iter__(thing)
            for place, item in enumerate(islice(items, _MOST_ITEMS)):
                yield from self._arrays(item, f"{label}[{place}]", depth - 1)
        elif id(thing) not in self._known:
            for named in filter(None, (of(thing) for of in self.tape.models)):
                self._known[id(thing)] = thing
                yield from ((f"{label}.{name}", one) for name, one in named.items())


def _fields(result: Any, tape: Tape) -> Any:
    """A dataclass stands for its fields, and another object for its public arrays."""
    kind = type(result)
    if (
        issubclass(kind, (dict, UserDict, tuple, type, ModuleType))
        or not kind.__dictoffset__
        or tape.reader(result)
    ):
        return result
    held = object.__getattribute__(result, "__dict__").items()
    is_record = hasattr(kind, "__dataclass_fields__")
    public = {name: one for name, one in held if not name.startswith("_") and tape.reader(one)}
    return {
        name: one for name, one in public.items() if is_record or type(one) not in (float, list)
    } or result


def _callee(frame: FrameType) -> tuple[str, str, Any, dict[str, Any]]:
    """Its name as users know it, the name of the function alone, the object, and the other arguments."""
    code, variables = frame.f_code, frame.f_locals
    count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & 4) + bool(code.co_flags & 8)
    given = {name: variables[name] for name in code.co_varnames[:count] if name in variables}
    first = next(iter(given.values()), None)
    if not code.co_argcount and type(first) is tuple:
        first = first[0] if first else None
    # A decorator's wrapper holds the function that it stands for.
    held = (variables.get(name) for name in code.co_freevars)
    inner = next((one for one in held if type(one) is FunctionType), None)
    method = inner.__name__ if inner else code.co_name
    module = str(inner.__module__ if inner else frame.f_globals.get("__name__"))
    owner: Any = first if issubclass(type(first), type) else type(first)
    if any(getattr(vars(base).get("__call__"), "__code__", None) is code for base in owner.__mro__):
        method = "__call__"
    bases = (base for base in owner.__mro__ if str(base.__module__).split(".")[0] == module.split(".")[0])
    if method != "__call__" and not any(method in vars(base) for base in bases):
        return _public(module, method), method, None, given
    given.pop("self", None)
    name = _public(str(owner.__module__), owner.__name__)
    return name if method in ("__init__", "__call__") else f"{name}.{method}", method, first, given


def _public(module: str, name: str) -> str:
    """Under the outermost package that offers it."""
    parts = [part for part in module.split(".") if part != "_src"]
    meant = vars(sys.modules.get(module, sys)).get(name)
    for home in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
        offered = vars(sys.modules.get(home, sys))
        if (meant is not None and offered.get(name) is meant) or name in offered.get("__all__", ()):
            return f"{home}.{name}"
    return name if module == "__main__" else f"{module}.{name}"
