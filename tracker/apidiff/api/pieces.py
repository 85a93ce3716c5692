"""Parses a file's next version, and takes over the definitions whose text is as it was."""

import ast
import re
from bisect import bisect_right
from itertools import accumulate, groupby

from tracker.util import syntax

_START = re.compile(r"\n(?=def |class |async def |@)")


class Parser:
    """Line numbers are lost."""

    def __init__(self) -> None:
        self._earlier: tuple[str, ast.Module] | None = None

    def __call__(self, text: str) -> ast.Module:
        if self._earlier is None:
            self._earlier = text, syntax.parse(text)
            return self._earlier[1]
        known, body = _by_piece(*self._earlier), list[ast.stmt]()
        try:
            for is_known, some in groupby(_pieces(text), key=known.__contains__):
                if is_known:
                    body += (statement for piece in some for statement in known[piece])
                else:
                    body += syntax.parse_plain("\n".join(some)).body
        except (SyntaxError, RecursionError):  # A piece ended inside a string, or in newer syntax.
            return syntax.parse(text)
        return ast.Module(body, [])


def _pieces(text: str) -> list[str]:
    """Each from one top-level definition, with its decorators, to the next."""
    found: list[str] = []
    is_open = False
    for piece in _START.split(text):
        found.append(f"{found.pop()}\n{piece}" if is_open else piece)
        is_open = piece.startswith("@")
    return found


def _by_piece(text: str, tree: ast.Module) -> dict[str, list[ast.stmt]]:
    """Those that hold whole statements."""
    pieces = _pieces(text)
    starts = list(accumulate((piece.count("\n") + 1 for piece in pieces), initial=1))
    held: dict[int, list[ast.stmt]] = {place: [] for place in range(len(pieces))}
    for node in tree.body:
        first, last = (bisect_right(starts, line or 0) - 1 for line in (node.lineno, node.end_lineno))
        held.get(first, []).append(node)
        for place in range(first, last + 1) if first != last else ():
            held.pop(place, None)
    return {pieces[place]: nodes for place, nodes in held.items()}
