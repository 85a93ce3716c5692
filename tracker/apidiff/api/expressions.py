"""What the text of an expression says: its dotted name, its constants, the types that it names."""

import ast
from collections.abc import Iterable, Sequence

from tracker.util import syntax

Collection = ast.Dict | ast.List | ast.Tuple | ast.Set

# The class of what each kind of expression makes.
DISPLAYS: dict[type, str] = {
    ast.List: "list",
    ast.ListComp: "list",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.Tuple: "tuple",
    ast.GeneratorExp: "generator",
}
HOLE = "…"
_LONGEST_DEFAULT = 60
_WRAPPERS = ("Optional", "Union", "Annotated", "Final", "ClassVar")


def dotted(node: ast.expr) -> str:
    """The dotted name, with calls and subscripts left out. Empty for any other expression."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(value, attribute):
            return f"{dotted(value) or '?'}.{attribute}"
        case ast.Call(inner) | ast.Subscript(inner):
            return dotted(inner)
    return ""


def variable_name(node: ast.AST | None) -> str:
    """Empty for anything but a bare name."""
    return node.id if isinstance(node, ast.Name) else ""


def value_of(statement: ast.AST | None) -> ast.expr | None:
    """The expression that a statement assigns, returns or consists of."""
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr | ast.Return):
        return statement.value
    return None


def items(node: ast.AST) -> Sequence[ast.AST | None]:
    """The keys of a dict, the items of another collection, or else the node alone."""
    if isinstance(node, ast.Dict):
        return node.keys
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return node.elts
    return [node]


def string_values(nodes: Iterable[ast.AST | None]) -> list[str]:
    """The values of those nodes that are strings."""
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def shown(node: ast.expr | None) -> str | None:
    """The text of a default, shortened for a report."""
    if node is None:
        return None
    text = repr(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
    if len(text) > _LONGEST_DEFAULT:
        return f"{text[:_LONGEST_DEFAULT]}…"
    return text


def annotated(node: ast.expr | None) -> tuple[str, ...]:
    """The names of the types that an annotation allows, except None. A type that has no name is "?"."""
    match node:
        case None | ast.Constant(None):
            return ()
        case ast.Constant(str(text)):
            try:
                (statement,) = syntax.parse_plain(text.strip()).body
            except (SyntaxError, ValueError):
                return ("?",)
            return annotated(value_of(statement))
        case ast.BinOp(left, ast.BitOr(), right):
            return annotated(left) + annotated(right)
        case ast.Subscript(wrapper, ast.Tuple(members)) if syntax.last_name(wrapper) == "Union":
            return sum(map(annotated, members), ())
        case ast.Subscript(wrapper, ast.Tuple([inner, *_]) | inner) if syntax.last_name(wrapper) in _WRAPPERS:
            return annotated(inner)
    return (dotted(node) or "?",)


def whole_string(node: ast.AST | None) -> str | None:
    """The text of a string, also one that is formatted or joined. `HOLE` stands for what is filled in."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "".join(whole_string(part) or HOLE for part in parts)
        case ast.BinOp(left, ast.Add(), right):
            first, second = whole_string(left), whole_string(right)
            if first or second:
                return (first or HOLE) + (second or HOLE)
        case ast.BinOp(template, ast.Mod()) | ast.Call(ast.Attribute(template, "format")):
            return whole_string(template)
    return None
