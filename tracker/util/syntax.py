"""Small helpers for syntax trees."""

import ast
import warnings
from functools import cache

from tracker.util import stack


def parse(text: str) -> ast.Module:
    """Python up to 3.15, however deep, with true line numbers. Newer forms come as their nearest old ones."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return stack.with_room(lambda: ast.parse(text))
        except SyntaxError:
            from tracker.util import newer_syntax

        # Its parser is native code, which would crash where ours runs out of room.
        return stack.on_deep_stack(lambda: newer_syntax.parse(text))


def parse_plain(text: str) -> ast.Module:
    """With this interpreter's parser alone, for text that may well not be Python."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def walk(tree: ast.AST) -> list[ast.AST]:
    """What `ast.walk` gives, but for the markers of loading and storing, and faster."""
    nodes = [tree]
    for node in nodes:
        for field in _child_fields(node._fields):
            value = getattr(node, field, None)
            if type(value) is list:
                nodes += [item for item in value if isinstance(item, ast.AST)]
            elif isinstance(value, ast.AST):
                nodes.append(value)
    return nodes


@cache
def _child_fields(fields: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        field for field in fields if field not in ("ctx", "id", "attr", "arg", "kind", "type_comment")
    )


def last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return node.attr
    return ""
