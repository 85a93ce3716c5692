"""The values that a field admits, where its declaration lists them."""

import ast
import re

from tracker.apidiff.api import bodies
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.check.configuration.parsers import literals
from tracker.util.syntax import last_name

# A type that may be an enum or a `Literal`, or the word `choices` soon after.
_LISTS = r".*\b(?!None|Optional|Union|Any)[A-Z]|(?:.*\n){1,9}.*choices"


def of(api: Api, home: Declaration, field: str) -> tuple[frozenset[str], bool]:
    """With whether any other is sure to be refused. `home` is the class that declares it."""
    node = bodies.node(api.namespace, home)
    for statement in node.body if node else ():
        if node and isinstance(statement, ast.AnnAssign) and dotted(statement.target) == field:
            if listed := _in_metadata(statement):
                return listed, True
            parts = {last_name(part) for part in ast.walk(statement.annotation)} - {""}
            called = {last_name(part.func) for part in ast.walk(node) if isinstance(part, ast.Call)}
            values = _in_annotation(api, home.module, statement.annotation)
            return frozenset(values), "str" not in parts or not called.isdisjoint(parts - {"str", "list"})
    return frozenset(), False


def may_be_listed(api: Api, home: Declaration, field: str) -> bool:
    """From the text alone, since parsing each class that has a field of some common name is slow."""
    declaration = re.compile(f"    {field}: (?:{_LISTS})".encode())
    return any(
        declaration.search(owner.content(path)) for owner, path in bodies.files(api.namespace, home.module)
    )


def _in_metadata(statement: ast.AnnAssign) -> frozenset[str] | None:
    for part in ast.walk(statement):
        for key, value in zip(part.keys, part.values, strict=True) if isinstance(part, ast.Dict) else ():
            if getattr(key, "value", None) == "choices":
                return literals(value)
    return None


def _in_annotation(api: Api, module: str, annotation: ast.expr) -> set[str]:
    """Those of its `Literal`s and of its enums."""
    values = set()
    for part in ast.walk(annotation):
        if isinstance(part, ast.Subscript) and last_name(part.value) == "Literal":
            values |= bodies.strings(part)
        found = api.namespace.resolve(module, part.id) if isinstance(part, ast.Name) else None
        if found and any(base.endswith("Enum") for base in getattr(found.definition, "bases", ())):
            members = getattr(bodies.node(api.namespace, found), "body", ())
            values |= {text for one in members if isinstance(one, ast.Assign) for text in bodies.strings(one)}
    return values
