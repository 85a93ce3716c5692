"""One function's definition."""

import ast
import re
from collections.abc import Iterator
from typing import Literal

from tracker.apidiff.api.definitions import Definition, Function, Import, Parameter
from tracker.apidiff.api.expressions import annotated, dotted, shown

Node = ast.FunctionDef | ast.AsyncFunctionDef


def read(node: Node, earlier: Definition | None, in_class: bool, branch: bool) -> Function:
    """`earlier` is what its name meant before, and `branch` whether it is defined under a condition."""
    if earlier is not None:
        return _read(node, earlier, in_class, branch)
    # The next version of the file may have the same node.
    known: Function = vars(node).get("read") or _read(node, None, in_class, branch)
    vars(node)["read"] = known
    return known


def _read(node: Node, earlier: Definition | None, in_class: bool, branch: bool) -> Function:
    decorators = [dotted(decorator) for decorator in node.decorator_list]
    own = Function(
        (),
        is_deprecated(decorators),
        _raises(node, decorators),
        returns=annotated(node.returns),
        types=tuple(_types(node.args)),
        receives=_receives(decorators) if in_class else None,
        abstract=any("abstract" in name for name in decorators),
        decorators=tuple(decorators),
    )
    if any(re.search(r"property$|\.(?:setter|getter|deleter)$", name) for name in decorators):
        return earlier if isinstance(earlier, Function) else own
    signature = _parameters(node.args)[bool(own.receives and (node.args.posonlyargs or node.args.args)) :]
    names = {parameter.name for parameter in signature}
    signature += [Parameter(old, "keyword", "Ellipsis") for old in _renamed(node) if old not in names]
    if isinstance(earlier, Function) and (branch or any(name.endswith("overload") for name in decorators)):
        return own._replace(
            signatures=(*earlier.signatures, tuple(signature)),
            deprecated=earlier.deprecated and own.deprecated,
            raises=earlier.raises and own.raises,
            returns=tuple(dict.fromkeys(earlier.returns + own.returns)),
        )
    # One branch of a module often defines a stand-in that raises, for builds that lack a feature.
    raises = None if branch else own.raises
    return own._replace(signatures=(tuple(signature),), raises=raises, forwards=_forwards(node))


def _receives(decorators: list[str]) -> Literal["self", "cls"] | None:
    if "staticmethod" in decorators:
        return None
    return "cls" if any(name.endswith("classmethod") for name in decorators) else "self"


def _parameters(arguments: ast.arguments) -> list[Parameter]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + list(arguments.defaults)
    found = [
        Parameter(
            argument.arg, "positional" if argument in arguments.posonlyargs else "either", shown(default)
        )
        for argument, default in zip(positional, defaults, strict=True)
    ]
    if arguments.vararg:
        found.append(Parameter(arguments.vararg.arg, "*"))
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        found.append(Parameter(argument.arg, "keyword", shown(default)))
    if arguments.kwarg:
        found.append(Parameter(arguments.kwarg.arg, "**"))
    return found


def _types(arguments: ast.arguments) -> Iterator[tuple[str, tuple[str, ...]]]:
    for argument in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs):
        names = annotated(argument.annotation)
        if names and all(name.rpartition(".")[2][:1].isupper() for name in names):
            yield argument.arg, names


def _renamed(node: Node) -> list[str]:
    """A decorator such as `@deprecate_kwarg("old")` keeps a keyword working that the signature lacks."""
    return [
        argument.value
        for decorator in node.decorator_list
        if isinstance(decorator, ast.Call)
        and re.search(r"(?i)(?:deprecat|renam)\w*(?:arg|param)", dotted(decorator))
        for argument in decorator.args[:1]
        if isinstance(argument, ast.Constant) and isinstance(argument.value, str)
    ]


def is_deprecated(decorators: list[str]) -> bool:
    return any(
        re.search(r"(?i)(?:^|[._])deprecated?(?:_?(?:func|function|api|class|method))?$", name)
        for name in decorators
    )


def _forwards(node: Node) -> Import | None:
    match node.body[-2:] if len(node.body) <= 3 else []:
        case [ast.ImportFrom(module, [alias], level), ast.Return(ast.Call(ast.Name(called)))] if (
            called == alias.name
        ):
            return Import("." * level + (module or ""), called)
    return None


def _raises(node: Node, decorators: list[str]) -> str | None:
    idle = (ast.Import, ast.ImportFrom, ast.Delete, ast.Assign)
    body = [
        s
        for s in node.body
        if not isinstance(s, idle) and not isinstance(getattr(s, "value", None), ast.Constant)
    ]
    if len(body) != 1 or not isinstance(body[0], ast.Raise) or any("abstract" in name for name in decorators):
        return None
    return raised(body[0])


def raised(node: ast.Raise) -> str:
    return (node.exc and dotted(node.exc).rpartition(".")[2]) or "an exception"
