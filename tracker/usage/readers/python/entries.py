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


def literal(node: ast.expr | None) -> str | None:
    return repr(node.value)[:80] if isinstance(node, ast.Constant) else None


def single(key: ast.expr, value: ast.expr | None = None) -> Entries:
    if isinstance(key, ast.Constant):
        return Entries({str(key.value): literal(value)})
    return ANY


def joined(parts: Iterable[Entries | None]) -> Entries:
    """Returns what a dict holds after it was updated with each part in turn. None may hold anything."""
    known: dict[str, str | None] = {}
    is_open = False
    for part in parts:
        if part is None or part.open:
            # It may overwrite any value.
            known, is_open = dict.fromkeys(known), True
        if part is not None:
            known.update(part.known)
    return Entries(known, is_open)


def either(first: Entries | None, second: Entries | None) -> Entries | None:
    """Returns what a dict surely holds after two branches."""
    if first is None or second is None:
        return None
    known = {}
    for key, value in first.known.items():
        if key in second.known:
            known[key] = value if second.known[key] == value else None
    return Entries(known, first.open or second.open or first.known.keys() != second.known.keys())
