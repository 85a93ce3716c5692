"""Records what libraries return to the user's code.

However a library works inside, that has to stay the same.
"""

from __future__ import annotations

import sys
import weakref
from collections import UserDict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from types import FrameType, FunctionType, ModuleType
from typing import Any

from .origins import LIBRARY, USER
from .writer import Recorded, TraceWriter

_DEEPEST, _MOST_ITEMS, _MOST_VALUES = 3, 64, 2000
# They return what is there already, or what is not filled yet.
_IDLE = ("__getattr__", "__getattribute__", "__setattr__", "__new__", "__len__", "__enter__", "__exit__")


class CallRecorder:
    def __init__(self, writer: TraceWriter) -> None:
        self.writer = writer
        self._known: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    def start(self) -> None:
        origins, opaque = self.writer.origins, self.writer.opaque

        def on_call(frame: FrameType, event: str, _: Any) -> Any:
            code, caller = frame.f_code, frame.f_back
            if code.co_name in opaque and code.co_filename == opaque[code.co_name][0]:
                self.writer.gap(*opaque[code.co_name][1:])
            is_from_user = caller and origins[caller.f_code.co_filename] == USER
            if is_from_user and origins[code.co_filename] == LIBRARY and code.co_name not in _IDLE:
                # Whatever a library's objects do when they are looked at, the script must not see it.
                with suppress(Exception):
                    return self._enter(frame)
            return None

        sys.settrace(on_call)

    def _enter(self, frame: FrameType) -> Any:
        writer, at = self.writer, self.writer.origins.user_line(frame)
        operation, method, receiver, arguments = _callee(frame)
        # NumPy's compiled code calls Python functions of its own, as if from the user's line.
        if operation.startswith("numpy.") and frame.f_back and method not in frame.f_back.f_code.co_names:
            return None
        fields = {"at": at, "operation": operation, "method": method, "at_boundary": True}
        if method == "__call__" and (given := self._values(arguments)):
            writer.write_event("given", writer.event_name("given", at, method), given, {}, **fields)
        writer.open_calls.append(operation)

        def on_return(frame: FrameType, event: str, result: Any) -> Any:
            if event != "return" or not writer.is_on:
                return on_return
            writer.open_calls.pop()
            with suppress(Exception):
                if made := self._values(receiver if method == "__init__" else _fields(result, writer)):
                    writer.write_event("return", writer.event_name("return", at, method), {}, made, **fields)
            return None

        frame.f_trace_lines = False
        return on_return

    def _values(self, value: Any) -> dict[str, Recorded]:
        return self.writer.record_values(islice(self._arrays(value, "", _DEEPEST), _MOST_VALUES))

    def _arrays(self, value: Any, label: str, depth: int) -> Iterator[tuple[str, Any]]:
        """It calls nothing that a container defines, since that may load data or use up an iterator."""
        kind = type(value)
        if self.writer.reader_for(value):
            yield label, value
        elif issubclass(kind, UserDict):
            yield from self._arrays(vars(value).get("data"), label, depth)
        elif issubclass(kind, dict) and depth:
            for key, item in islice(dict.items(value), _MOST_VALUES):
                if type(key) in (str, int):
                    yield from self._arrays(item, f"{label}[{key!r}]", depth - 1)
        elif issubclass(kind, (list, tuple)) and depth:
            items = list.__iter__(value) if issubclass(kind, list) else tuple.__iter__(value)
            for place, item in enumerate(islice(items, _MOST_ITEMS)):
                yield from self._arrays(item, f"{label}[{place}]", depth - 1)
        elif id(value) not in self._known:
            for read_model in self.writer.model_readers:
                for name, item in (read_model(value) or {}).items():
                    self._known[id(value)] = value
                    yield f"{label}.{name}", item


def _fields(result: Any, writer: TraceWriter) -> Any:
    """A dataclass stands for its fields, and another object for its public arrays."""
    kind = type(result)
    if (
        issubclass(kind, (dict, UserDict, tuple, type, ModuleType))
        or not kind.__dictoffset__
        or writer.reader_for(result)
    ):
        return result
    is_dataclass = hasattr(kind, "__dataclass_fields__")
    fields = {}
    for name, item in object.__getattribute__(result, "__dict__").items():
        is_public_array = not name.startswith("_") and writer.reader_for(item)
        if is_public_array and (is_dataclass or type(item) not in (float, list)):
            fields[name] = item
    return fields or result


def _callee(frame: FrameType) -> tuple[str, str, Any, dict[str, Any]]:
    """Its name as users know it, the name of the function alone, the object, and the other arguments."""
    code, variables = frame.f_code, frame.f_locals
    count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & 4) + bool(code.co_flags & 8)
    given = {name: variables[name] for name in code.co_varnames[:count] if name in variables}
    first = next(iter(given.values()), None)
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
        return _public(module, method), method, None, given
    given.pop("self", None)
    name = _public(str(owner.__module__), owner.__name__)
    return name if method in ("__init__", "__call__") else f"{name}.{method}", method, first, given


def _public(module: str, name: str) -> str:
    """Under the outermost package that offers it."""
    parts = [part for part in module.split(".") if part != "_src"]
    meant = vars(sys.modules.get(module, sys)).get(name)
    for length in range(1, len(parts) + 1):
        home = ".".join(parts[:length])
        offered = vars(sys.modules.get(home, sys))
        if (meant is not None and offered.get(name) is meant) or name in offered.get("__all__", ()):
            return f"{home}.{name}"
    return name if module == "__main__" else f"{module}.{name}"
