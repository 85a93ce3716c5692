"""The fields of a class that holds settings, and the values that a field or a parameter admits."""

import ast
import re
from typing import NamedTuple

from tracker.apidiff.api import bodies, docstrings
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.expressions import dotted, items, string_values
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import Callee
from tracker.apidiff.api.version import Api
from tracker.util import syntax
from tracker.util.syntax import last_name


class Choices(NamedTuple):
    # Empty where the declaration lists none.
    values: frozenset[str] = frozenset()
    # Whether any other value is sure to be refused.
    is_closed: bool = False


def declared(owner: Declaration) -> list[str]:
    """Returns the public fields of the class itself."""
    if not isinstance(owner.definition, Class):
        return []
    own = owner.definition.fields or owner.definition.annotated
    return [field.name for field in own if not field.name.startswith("_")]


def of(api: Api, owner: Declaration) -> dict[str, Declaration]:
    """Returns all fields, each with the class that declares it."""
    homes: dict[str, Declaration] = {}
    for ancestor in reversed(api.ancestry(owner)):
        homes |= dict.fromkeys(declared(ancestor), ancestor)
    return homes


def choices(api: Api, owner: Declaration, field: str) -> Choices:
    # Looking at the bases may fetch another package.
    home = owner if field in declared(owner) else of(api, owner).get(field)
    body = home and bodies.node(api.namespace, home)
    if not home or not body:
        return Choices()
    for statement in body.body:
        if isinstance(statement, ast.AnnAssign) and dotted(statement.target) == field:
            return _in_metadata(statement) or _in_annotation(api, home.module, statement.annotation, body)
    return Choices()


def listed(api: Api, callee: Callee, parameter: str) -> frozenset[str]:
    """The strings in a parameter's annotation, in a table that it is looked up in, and in its docstring."""
    if callee.declaration.is_class:
        return choices(api, callee.declaration, parameter).values
    entry = docstrings.of_call(api, callee).entries.get(parameter, "")
    values = set(re.findall(r"""['"]([^'"]+)['"]""", "".join(re.findall(r"^[^.]*\{([^{}]*)\}", entry))))
    module, body = callee.declaration.module, bodies.node(api.namespace, callee.declaration)
    for node in syntax.walk(body) if body else ():
        match node:
            case ast.arg(name, ast.expr() as annotation) if name == parameter:
                values |= _in_annotation(api, module, annotation, node).values
            case ast.Compare(ast.Name(name), [ast.NotIn()], [table]) | ast.Subscript(table, ast.Name(name)):
                if name == parameter:
                    values.update(string_values(items(_value(api, module, table))))
    return frozenset(values)


def _value(api: Api, module: str, node: ast.expr) -> ast.expr:
    """What a module's variable holds. Any other expression stands for itself."""
    variable = api.namespace.resolve(module, dotted(node))
    return (variable and bodies.assigned_value(api.namespace, variable)) or node


def literals(node: ast.expr | None) -> frozenset[str] | None:
    """Returns the strings of a collection, or None unless it is one of constants alone."""
    if isinstance(node, ast.List | ast.Tuple | ast.Set) and all(
        isinstance(e, ast.Constant) for e in node.elts
    ):
        return frozenset(bodies.strings(node))
    return None


def _in_metadata(statement: ast.AnnAssign) -> Choices | None:
    for node in syntax.walk(statement):
        if isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values, strict=True):
                if isinstance(key, ast.Constant) and key.value == "choices" and (values := literals(value)):
                    return Choices(values, is_closed=True)
    return None


def _in_annotation(api: Api, module: str, annotation: ast.expr, body: ast.AST) -> Choices:
    """Those of its `Literal`s and enums. Beside `str`, they bind only if the class converts the value."""
    values, types = set[str](), set()
    for node in syntax.walk(annotation):
        types.add(last_name(node))
        if isinstance(node, ast.Subscript) and last_name(node.value) == "Literal":
            values |= bodies.strings(node)
        elif isinstance(node, ast.Name):
            values |= _enum_values(api, api.namespace.resolve(module, node.id))
            alias = _value(api, module, node)
            if isinstance(alias, ast.Subscript) and last_name(alias.value) == "Literal":
                values |= bodies.strings(alias)
    if not values or "str" not in types:
        return Choices(frozenset(values), is_closed=True)
    called = {last_name(node.func) for node in syntax.walk(body) if isinstance(node, ast.Call)}
    return Choices(frozenset(values), is_closed=bool(called & types - {"", "str", "list"}))


def _enum_values(api: Api, found: Declaration | None) -> set[str]:
    match found:
        case Declaration(definition=Class(bases)) if any(base.endswith("Enum") for base in bases):
            if enum := bodies.node(api.namespace, found):
                members = [member for member in enum.body if isinstance(member, ast.Assign)]
                return set().union(*map(bodies.strings, members))
    return set()
