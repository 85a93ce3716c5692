"""What a dict is known to hold, which is what `**` makes of it."""

import ast
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Entries(NamedTuple):
    # The keys that it surely has, each with its value where that is a literal.
    known: Mapping[str, str | None]
    # Whether it may have others.
    open: bool = False


ANY = Entries({}, True)


def literal(node: ast.expr) -> str | None:
    return repr(node.value)[:80] if isinstance(node, ast.Constant) else None


def single(key: ast.expr, value: ast.expr | None = None) -> Entries:
    if isinstance(key, ast.Constant):
        return Entries({str(key.value): literal(value) if value else None})
    return ANY


def joined(parts: Iterable[Entries | None]) -> Entries:
    """A dict after it was updated with each part in turn."""
    known: dict[str, str | None] = {}
    is_open = False
    for part in (part or ANY for part in parts):
        known = (dict.fromkeys(known) if part.open else known) | dict(part.known)
        is_open |= part.open
    return Entries(known, is_open)


def either(a: Entries | None, b: Entries | None) -> Entries | None:
    if a is None or b is None:
        return None
    known = {
        key: value if b.known[key] == value else None for key, value in a.known.items() if key in b.known
    }
    return Entries(known, a.open or b.open or a.known.keys() != b.known.keys())
