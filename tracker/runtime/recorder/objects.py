"""Looks into the user's objects without changing them, using them up, or running the user's code.

It goes by the protocols of an object's class, and never asks an instance for an attribute by chance.
"""

from __future__ import annotations

import datetime
import decimal
import enum
import fractions
import io
import pathlib
import sys
import uuid
from collections import UserDict, deque
from collections.abc import Iterator, Mapping
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from .origins import USER, FileOrigins

# How an object is read.
SCALAR, ARRAY, TABLE, SEQUENCE, MAPPING = "scalar", "array", "table", "sequence", "mapping"
RECORD, CODE, OTHER = "record", "code", "other"

MOST_ITEMS = 100_000
_DEEPEST, _MOST_PARTS, _MOST_LISTED, _MOST_CLASSES = 2, 64, 8, 5000
_DEEPEST_INSIDE, _MOST_INNER_OBJECTS = 6, 40
_SCALARS = (type(None), bool, int, float, complex, str, bytes, range, decimal.Decimal, fractions.Fraction)
_SCALARS += (datetime.date, datetime.time, datetime.timedelta, pathlib.PurePath, uuid.UUID)  # type: ignore[assignment]
_SEQUENCES = (list, tuple, deque, set, frozenset)
_CODE = (type, ModuleType, FunctionType, BuiltinFunctionType, MethodType)
_FILES = {io.BufferedReader, io.BufferedRandom, io.BytesIO, io.FileIO}
MISSING = object()


class Outline(NamedTuple):
    """Stands for a container whose items are recorded one by one."""

    class_name: str
    keys: list[str]
    shape: tuple[int, ...] = ()


class Inspector:
    def __init__(self, origins: FileOrigins) -> None:
        self._origins = origins
        # By the address of a class, since a metaclass may define `__hash__`. Holding the class keeps that.
        self._categories: dict[int, tuple[type, str]] = {}

    def category(self, value: Any) -> str:
        kind = type(value)
        key = object.__hash__(kind)
        if key not in self._categories:
            if len(self._categories) > _MOST_CLASSES:  # Every mock has a class of its own.
                self._categories.clear()
            self._categories[key] = kind, self._categorise(kind)
        return self._categories[key][1]

    def _categorise(self, kind: type) -> str:
        members = set().union(*map(vars, kind.__mro__))
        module = sys.modules.get(str(kind.__module__))
        is_users = self._origins[str(attributes(module).get("__file__"))] == USER
        if issubclass(kind, _CODE):
            return CODE
        if issubclass(kind, enum.Enum):
            return SCALAR
        if issubclass(kind, (dict, UserDict)):
            return MAPPING
        if issubclass(kind, _SEQUENCES):
            return SEQUENCE
        if is_users or "__dataclass_fields__" in members or issubclass(kind, SimpleNamespace):
            return RECORD
        if "__next__" not in members:
            if members & {"__array__", "__dataframe__"} and members & {"column_names", "columns"}:
                return TABLE
            if members & {"__array__", "__array_interface__"}:
                return ARRAY
        return SCALAR if issubclass(kind, _SCALARS) else OTHER

    def items(self, container: Any) -> list[tuple[str, Any]]:
        """Returns the items of a sequence, a mapping or a record, each with what leads to it in code."""
        category = self.category(container)
        if category == SEQUENCE:
            return [(f"[{index}]", item) for index, item in enumerate(self.sequence(container))]
        if category == RECORD:
            # A library's base class keeps its own affairs in the private ones.
            return [(f".{name}", item) for name, item in attributes(container).items() if name[:1] != "_"]
        if not issubclass(type(container), dict):
            container = attributes(container)["data"]
        pairs = islice(dict.items(container), MOST_ITEMS)
        return sorted(((f"[{self._key(key)}]", item) for key, item in pairs), key=lambda pair: pair[0])

    def sequence(self, container: Any) -> list[Any]:
        base: Any = next(base for base in _SEQUENCES if issubclass(type(container), base))
        items = list(islice(base.__iter__(container), MOST_ITEMS))
        if base in (set, frozenset):
            items.sort(key=self._key)
        return items

    def _key(self, key: Any) -> str:
        category = self.category(key)
        if issubclass(type(key), str):
            return str.__repr__(key)
        if category == SEQUENCE:
            return ", ".join(map(self._key, self.sequence(key)))
        return scalar_text(key) if category in (SCALAR, ARRAY) else "?"

    def parts(self, label: str, value: Any, depth: int = _DEEPEST) -> Iterator[tuple[str, Any]]:
        """Splits a value by key, column and field, so that a time or an id in one part hides no other."""
        category = self.category(value)
        if category == CODE:
            return
        if category in (ARRAY, TABLE) and is_lazy(value):
            yield label, value
        elif category == TABLE and depth:
            yield from _table_parts(label, value)
        elif category in (SEQUENCE, MAPPING, RECORD) and depth and self._is_worth_splitting(value):
            items = self.items(value)
            # A field that a record gains changes nothing for the code that reads the others.
            keys = [key for key, _ in items if category != RECORD]
            yield label, Outline(type(value).__name__, keys, (len(items),) if category == SEQUENCE else ())
            for key, item in items:
                yield from self.parts(label + key, item, depth - 1)
        elif category == ARRAY:
            yield label, value
            yield from _index(label, value)
        else:
            yield label, value
            if category == OTHER and depth:
                yield from self._public_numbers(label, value)

    def _is_worth_splitting(self, container: Any) -> bool:
        if self.category(container) != SEQUENCE:
            return len(self.items(container)) <= _MOST_PARTS
        items = self.sequence(container)
        if issubclass(type(container), tuple) and len(set(map(type, items))) > 1:
            return len(items) <= _MOST_LISTED
        is_plain = all(
            self.category(item) == SCALAR or _is_array_scalar(item) for item in items[:_MOST_LISTED]
        )
        return len(items) <= _MOST_LISTED and not is_plain

    def _public_numbers(self, label: str, value: Any) -> Iterator[tuple[str, Any]]:
        """Yields what a library's object has learnt, such as the coefficients of each step of a pipeline."""
        pending = deque([(label, value, 0)])
        for _ in range(_MOST_INNER_OBJECTS):
            if not pending:
                return
            path, holder, depth = pending.popleft()
            for key, item in self._public_items(holder):
                category = self.category(item)
                # Deep inside, a single float is a setting of the library's own.
                if category in (ARRAY, TABLE) or (type(item) is float and not depth):
                    yield path + key, item
                elif category not in (SCALAR, CODE) and depth < _DEEPEST_INSIDE:
                    pending.append((path + key, item, depth + 1))

    def _public_items(self, holder: Any) -> list[tuple[str, Any]]:
        if self.category(holder) in (SEQUENCE, MAPPING):
            is_small = type(holder) in (list, tuple, dict) and len(holder) <= _MOST_LISTED
            return self.items(holder) if is_small else []
        named = islice(attributes(holder).items(), _MOST_PARTS)
        return [(f".{name}", item) for name, item in named if name[:1] != "_"]


def attributes(value: Any) -> dict[str, Any]:
    try:
        found = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return found if type(found) is dict else {}


def look_up(name: str, local: Mapping[str, Any], outer: Mapping[str, Any]) -> tuple[str, Any]:
    """Follows a dotted name through plain attributes. Returns how far that leads, and what is there."""
    found, *rest = name.split(".")
    value = local[found] if found in local else outer.get(found, MISSING)
    for attribute in rest:
        if attribute not in attributes(value):
            break
        found, value = f"{found}.{attribute}", attributes(value)[attribute]
    return found, value


def scalar_text(value: Any) -> str:
    if issubclass(type(value), enum.Enum):
        return str(attributes(value).get("_name_"))
    return str(value)


def _is_array_scalar(value: Any) -> bool:
    return "numpy" in sys.modules and issubclass(type(value), sys.modules["numpy"].generic)


def is_lazy(value: Any) -> bool:
    """Whether reading it would compute a graph, or read on in an open file."""
    if hasattr(type(value), "__dask_graph__") and value.__dask_graph__() is not None:
        return True
    return not _FILES.isdisjoint(map(type, attributes(value).values()))


def _table_parts(label: str, table: Any) -> Iterator[tuple[str, Any]]:
    names = list(table.column_names if hasattr(type(table), "column_names") else table.columns)
    keys = [f"[{name!r}]" if type(name) is str else f"[{name}]" for name in names]
    yield label, Outline(type(table).__name__, keys)
    if len(names) > _MOST_PARTS:
        yield f"{label}[:]", table
    else:
        # A table may remember the columns that it hands out, and then act otherwise. A view of it takes that.
        view = table[:]
        for key, name in zip(keys, names):
            yield label + key, view[name]
    yield from _index(label, table)


def _index(label: str, value: Any) -> Iterator[tuple[str, Any]]:
    if hasattr(type(value), "index") and not callable(type(value).index):
        yield f"{label}.index", value.index
