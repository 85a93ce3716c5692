"""The names that a module may supply in ways that its definitions do not show."""

import ast
import re
from collections.abc import Iterator

from tracker.apidiff.api.expressions import Collection, is_none, items, string_values, value_of, variable_name

# The `.b` of `"a.b": [...]` or `table["a.b"] = [...]`, which lists the names of the submodule `a.b`.
_INNER_MODULE = re.compile(r"""(?<=\w)\.[\w.]{1,200}(?=["'](?:: \[|\] \+?= \[|\]\.(?:extend|append)\())""")
_FILLS_ITSELF = re.compile(
    r"globals\(\)(?:\[[^\n]*\] *=[^=]|\.update|\.setdefault)|sys\.modules\[__name__\]|\bexec\(|= *globals\(\)"
)
_MAKES_MODULES = re.compile(
    r"sys\.modules(?:\[(?!__name__\])[^\n]*\] *=[^=]|\.update|\.setdefault)|__path__|meta_path"
)


def fills_itself(text: str) -> bool:
    """Whether a module writes to its own globals, or replaces itself."""
    is_possible = "globals()" in text or "sys.modules" in text or "exec(" in text  # Far quicker.
    return is_possible and _FILLS_ITSELF.search(text) is not None


def makes_modules(text: str) -> bool:
    return _MAKES_MODULES.search(text) is not None


def declared_global(text: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(re.findall(r"global ([\w, ]+)", text))))


def mentioned(text: str) -> set[str]:
    """The names in a module's strings. Of the path to a submodule, only the first part is the module's."""
    names = set()
    for path in re.findall(r"""["'}]([\w.]{1,200})["']""", _INNER_MODULE.sub("", text)):
        names.update(path.split("."))
    return names


def stand_in(text: str) -> str | None:
    """The `Lazy` of `sys.modules[__name__] = Lazy(...)`."""
    match = re.search(r"sys\.modules\[__name__\] = ([\w.]+)\(", text)
    return match[1] if match else None


def made_up(text: str) -> tuple[str, ...]:
    """The `_old` of `sys.modules[f"{__name__}.{name}_old"]`."""
    return tuple(re.findall(r"""sys\.modules\[f["'][^"'\n]{0,200}\}(\w+)["']\]""", text))


def withdrawn(tree: ast.Module) -> set[str]:
    """The names that a table maps to "(why it went, None)", or that the module's `__getattr__` refuses."""
    names = set()
    for table in map(value_of, tree.body):
        if not isinstance(table, ast.Dict):
            continue
        for key, value in zip(table.keys, table.values, strict=True):
            if isinstance(value, ast.Tuple) and value.elts and is_none(value.elts[-1]):
                names.update(string_values([key]))
    return names.union(_refused(tree))


def _refused(tree: ast.Module) -> Iterator[str]:
    """The names that the module's `__getattr__` picks out only to raise."""
    tables: dict[str, ast.expr] = {}
    nodes: list[ast.AST] = []
    for statement in tree.body:
        match statement:
            case ast.Assign(targets, value):
                tables |= dict.fromkeys(map(variable_name, targets), value)
            case ast.FunctionDef("__getattr__"):
                nodes += ast.walk(statement)
    for node in nodes:
        match node:
            case ast.If(ast.Compare(_, [ast.Eq() | ast.In()], [names]), [*before, ast.Raise()]):
                if isinstance(names, ast.Name):
                    names = tables.get(names.id, names)
                if not any(map(_may_return, before)):
                    yield from string_values(items(names))


def is_table(node: ast.expr | None) -> bool:
    """Whether an expression is a collection whose keys are all written out."""
    match node:
        case ast.Call(ast.Name("frozenset" | "set"), [collection, *_]):
            node = collection
    return isinstance(node, Collection) and all(isinstance(key, ast.Constant) for key in items(node))


def answers_only_listed_names(hook: ast.stmt | None, tables: set[str]) -> bool:
    """Whether a module's `__getattr__` answers only names that are written in the module.

    `hook` is the statement that defines or assigns it, and `tables` names the variables that are tables.
    """
    if isinstance(hook, ast.FunctionDef):
        return not _Guards(hook, tables).may_return_unguarded(hook.body)
    factory = value_of(hook)
    return isinstance(factory, ast.Call) and not tables.isdisjoint(map(variable_name, factory.args))


class _Guards:
    """The tests by which a `__getattr__` picks out listed names."""

    def __init__(self, hook: ast.FunctionDef, tables: set[str]) -> None:
        self._tables = tables
        self._parameter = [argument.arg for argument in hook.args.posonlyargs + hook.args.args][:1]
        # The variables that hold the result of `table.get(...)`.
        self._entries = set()
        for node in ast.walk(hook):
            match node:
                case ast.Assign([ast.Name(name), *_], ast.Call(ast.Attribute(table, "get"))):
                    if self._is_listed(table):
                        self._entries.add(name)

    def may_return_unguarded(self, statements: list[ast.stmt]) -> bool:
        for statement in statements:
            if isinstance(statement, ast.If) and self._is_guard(statement.test):
                if self.may_return_unguarded(statement.orelse):
                    return True
            elif _may_return(statement):
                return True
        return False

    def _is_guard(self, test: ast.expr) -> bool:
        match test:
            case ast.Compare(ast.Name(name), [ast.Eq() | ast.In()], [names]):
                return name in self._parameter and self._is_listed(names)
            case ast.Compare(ast.Name(name), [ast.IsNot()]) | ast.Name(name):
                return name in self._entries
            case ast.BoolOp(ast.Or(), parts):
                return all(map(self._is_guard, parts))
            case ast.BoolOp(ast.And(), parts):
                return any(map(self._is_guard, parts))
        return False

    def _is_listed(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Constant) or is_table(node) or variable_name(node) in self._tables


def _may_return(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Return) for node in ast.walk(statement))
