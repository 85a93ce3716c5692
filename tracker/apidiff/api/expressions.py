"""What the text of an expression says."""

import ast

from tracker.util import syntax

_LONGEST = 60
_WRAPPERS = ("Optional", "Union", "Annotated", "Final", "ClassVar")


def dotted(node: ast.expr) -> str:
    """Empty for what is not a plain name. Calls and subscripts are seen through."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(value, attribute):
            return f"{dotted(value) or '?'}.{attribute}"
        case ast.Call(inner) | ast.Subscript(inner):
            return dotted(inner)
    return ""


def shown(node: ast.expr | None) -> str | None:
    """A default, as a reader would be told it."""
    if node is None:
        return None
    text = repr(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def annotated(node: ast.expr | None) -> tuple[str, ...]:
    """The names of the types that an annotation allows, but for None. One that is no name is "?"."""
    match node:
        case None | ast.Constant(None):
            return ()
        case ast.Constant(str(text)):
            try:
                (statement,) = syntax.parse_plain(text.strip()).body
            except (SyntaxError, ValueError):
                return ("?",)
            return annotated(getattr(statement, "value", None))
        case ast.BinOp(left, ast.BitOr(), right):
            return annotated(left) + annotated(right)
        case ast.Subscript(wrapper, inner) if syntax.last_name(wrapper) in _WRAPPERS:
            parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            allowed = parts if syntax.last_name(wrapper) == "Union" else parts[:1]
            return tuple(name for part in allowed for name in annotated(part))
    return (dotted(node) or "?",)
