"""Reads one class's definition."""

import ast
import re
from collections.abc import Iterator, Sequence

from tracker.apidiff.api import functions
from tracker.apidiff.api.definitions import Class, Definition, Parameter, Variable
from tracker.apidiff.api.expressions import dotted, items, shown
from tracker.util.text import unique

_FORWARDS = re.compile(r"getattr(?:ibute)?_*\(|return self[.\[]")
_ENDING = re.compile(r"\.endswith\('(\w+)'\)")


def read(node: ast.ClassDef, members: dict[str, Definition]) -> Class:
    """`members` is what the class's body binds. The attributes that its methods set are added to it."""
    fallback = ""
    for method in node.body:
        if isinstance(method, ast.FunctionDef):
            for attribute in _attributes_set(method.body):
                members.setdefault(attribute, Variable(on_instance=True))
            if method.name == "__getattr__":
                fallback += "\n".join(map(ast.unparse, method.body)) + "\n"
    decorators = list(map(dotted, node.decorator_list))
    definition = Class(
        bases=tuple(dotted(base) or "?" for base in node.bases),
        members=members,
        deprecated=functions.is_deprecated(decorators),
        dynamic=_FORWARDS.search(fallback) is not None,
        metaclass=next((dotted(named.value) for named in node.keywords if named.arg == "metaclass"), None),
        endings=unique(_ENDING.findall(fallback)),
    )
    if "__init__" in members:
        return definition
    if any(name.endswith("dataclass") for name in decorators):
        return definition._replace(fields=tuple(_fields(node)))
    return definition._replace(annotated=tuple(_fields(node)))


def _attributes_set(statements: Sequence[ast.AST]) -> Iterator[str]:
    """The attributes, of any object, that statements assign to. Their expressions need not be walked."""
    for statement in statements:
        targets: Sequence[ast.expr] = ()
        if isinstance(statement, ast.Assign):
            targets = statement.targets
        elif isinstance(statement, ast.AnnAssign | ast.AugAssign | ast.For | ast.AsyncFor):
            targets = [statement.target]
        for target in targets:
            yield from (part.attr for part in items(target) if isinstance(part, ast.Attribute))
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _attributes_set(getattr(statement, block, ()))


def _fields(node: ast.ClassDef) -> Iterator[Parameter]:
    """The parameters that `@dataclass` would make of a class's annotations."""
    keyword_only = any("kw_only" in _keywords(decorator) for decorator in node.decorator_list)
    for field in node.body:
        if not (isinstance(field, ast.AnnAssign) and isinstance(field.target, ast.Name)):
            continue
        default, options = field.value, {}
        if isinstance(default, ast.Call) and dotted(default).endswith("field"):
            options = _keywords(default)
            default = options.get("default") or options.get("default_factory")
        annotation = dotted(field.annotation)
        if annotation.endswith("KW_ONLY"):
            keyword_only = True
        elif "init" not in options and not annotation.endswith("ClassVar"):
            is_keyword = keyword_only or "kw_only" in options
            yield Parameter(field.target.id, "keyword" if is_keyword else "either", shown(default))


def _keywords(node: ast.expr) -> dict[str | None, ast.expr]:
    if not isinstance(node, ast.Call):
        return {}
    return {keyword.arg: keyword.value for keyword in node.keywords}
