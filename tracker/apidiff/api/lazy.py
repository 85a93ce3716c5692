"""Which names a module may supply in ways that reading its definitions does not show."""

import ast
import re
from collections.abc import Iterable, Iterator

# The `.b` of `"a.b": [...]` or `table["a.b"] = [...]`, which lists the names of the submodule `a.b`.
_INNER_MODULE = re.compile(r"""(?<=\w)\.[\w.]{1,200}(?=["'](?:: \[|\] \+?= \[|\]\.(?:extend|append)\())""")


def mentioned(text: str) -> set[str]:
    """The names in its strings. Of the path to a submodule, only the first part is its own."""
    text = _INNER_MODULE.sub("", text)
    return {part for found in re.findall(r"""["'}]([\w.]{1,200})["']""", text) for part in found.split(".")}


def withdrawn(tree: ast.Module) -> set[object]:
    """The names that a table maps to "(why it went, None)", or that its `__getattr__` refuses."""
    tables = [value for node in tree.body if isinstance(value := getattr(node, "value", None), ast.Dict)]
    gone = {
        getattr(key, "value", None)
        for table in tables
        for key, value in zip(table.keys, table.values, strict=True)
        if isinstance(value, ast.Tuple) and value.elts and getattr(value.elts[-1], "value", 0) is None
    }
    return gone | set(_refused(tree))


def _refused(tree: ast.Module) -> Iterator[object]:
    """The names that its `__getattr__` picks out only to raise."""
    tables = {
        getattr(target, "id", None): node.value
        for node in tree.body
        if isinstance(node, ast.Assign)
        for target in node.targets
    }
    hooks = (node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == "__getattr__")
    for branch in (part for hook in hooks for part in ast.walk(hook)):
        match branch:
            case ast.If(ast.Compare(_, [ast.Eq() | ast.In()], [right]), [*before, ast.Raise()]):
                if not any(isinstance(part, ast.Return) for step in before for part in ast.walk(step)):
                    listed = tables.get(getattr(right, "id", ""), right)
                    keys = getattr(listed, "keys", None) or getattr(listed, "elts", [listed])
                    yield from (key.value for key in keys if isinstance(key, ast.Constant))


def stand_in(text: str) -> str | None:
    found = re.search(r"sys\.modules\[__name__\] = ([\w.]+)\(", text)
    return found[1] if found else None


def made_up(text: str) -> tuple[str, ...]:
    """The `_old` of `sys.modules[f"{__name__}.{name}_old"]`."""
    return tuple(re.findall(r"""sys\.modules\[f["'][^"'\n]{0,200}\}(\w+)["']\]""", text))


def endings(statements: Iterable[str]) -> tuple[str, ...]:
    """The `Old` of `name.endswith("Old")`."""
    found = (ending for text in statements for ending in re.findall(r"\.endswith\('(\w+)'\)", text))
    return tuple(dict.fromkeys(found))


def is_table(node: ast.expr | None) -> bool:
    """Whether it is a collection whose keys are all written out."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("frozenset", "set") and node.args:
        node = node.args[0]
    keys = node.keys if isinstance(node, ast.Dict) else getattr(node, "elts", [None])
    return all(isinstance(key, ast.Constant) for key in keys)


def answers_only_listed_names(function: ast.FunctionDef | ast.AsyncFunctionDef, tables: set[str]) -> bool:
    """Whether a module's `__getattr__` answers only names that stand in its own module."""
    asked = [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)][:1]

    def listed(node: ast.expr) -> bool:
        return isinstance(node, ast.Constant) or is_table(node) or getattr(node, "id", None) in tables

    def is_asked(node: ast.expr) -> bool:
        return getattr(node, "id", None) in asked

    looked_up = {
        getattr(node.targets[0], "id", None)
        for node in ast.walk(function)
        if isinstance(node, ast.Assign)
        and isinstance(node.value, ast.Call)
        and isinstance(node.value.func, ast.Attribute)
        and node.value.func.attr == "get"
        and listed(node.value.func.value)
    }

    def selects(test: ast.expr) -> bool:
        match test:
            case ast.Compare(left, [ast.Eq() | ast.In()], [right]):
                return is_asked(left) and listed(right)
            case ast.Compare(ast.Name(name), [ast.IsNot()], _) | ast.Name(name):
                return name in looked_up
            case ast.BoolOp(operator, parts):
                return (all if isinstance(operator, ast.Or) else any)(map(selects, parts))
        return False

    def unguarded(statements: list[ast.stmt]) -> Iterator[ast.AST]:
        for statement in statements:
            if isinstance(statement, ast.If) and selects(statement.test):
                yield from unguarded(statement.orelse)
            else:
                yield from ast.walk(statement)

    return not any(isinstance(node, ast.Return) for node in unguarded(function.body))
