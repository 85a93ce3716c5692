"""Reads one function's definition."""

import ast
import re
from collections.abc import Iterator
from typing import Literal

from tracker.apidiff.api.definitions import Definition, Function, Import, Parameter
from tracker.apidiff.api.expressions import annotated, dotted, shown, value_of
from tracker.util.text import unique

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

_PROPERTY = re.compile(r"property$|\.(?:setter|getter|deleter)$")
_DEPRECATES = re.compile(r"(?i)(?:^|[._])deprecated?(?:_?(?:func|function|api|class|method))?$")
_RENAMES_A_KEYWORD = re.compile(r"(?i)(?:deprecat|renam)\w*(?:arg|param)")
# What a function may do before its `raise`, and still count as one that only raises.
_PREPARATION = (ast.Import, ast.ImportFrom, ast.Delete, ast.Assign)


def read(node: FunctionNode, earlier: Definition | None, in_class: bool, conditional: bool) -> Function:
    """`earlier` is what the name meant before, and `conditional` whether the `def` is in a branch."""
    decorators = list(map(dotted, node.decorator_list))
    is_abstract = any("abstract" in name for name in decorators)
    function = Function(
        signatures=(),
        deprecated=is_deprecated(decorators),
        raises=None if is_abstract else _only_raises(node),
        returns=annotated(node.returns),
        types=tuple(_parameter_types(node.args)),
        receives=_receives(decorators) if in_class else None,
        abstract=is_abstract,
        decorators=tuple(decorators),
    )
    if any(map(_PROPERTY.search, decorators)):
        if isinstance(earlier, Function):
            return earlier
        return function
    signature = _signature(node, is_bound=function.receives is not None)
    is_overload = any(name.endswith("overload") for name in decorators)
    if isinstance(earlier, Function) and (conditional or is_overload):
        return function._replace(
            signatures=(*earlier.signatures, signature),
            deprecated=earlier.deprecated and function.deprecated,
            raises=earlier.raises and function.raises,
            returns=unique(earlier.returns + function.returns),
        )
    if conditional:
        # One branch of a module often defines a stand-in that raises, for builds that lack a feature.
        function = function._replace(raises=None)
    return function._replace(signatures=(signature,), forwards=_forwards(node))


def is_deprecated(decorators: list[str]) -> bool:
    return any(map(_DEPRECATES.search, decorators))


def raised(node: ast.Raise) -> str:
    """The name of the exception's class."""
    name = node.exc and dotted(node.exc).rpartition(".")[2]
    return name or "an exception"


def _receives(decorators: list[str]) -> Literal["self", "cls"] | None:
    if "staticmethod" in decorators:
        return None
    if any(name.endswith("classmethod") for name in decorators):
        return "cls"
    return "self"


def _signature(node: FunctionNode, is_bound: bool) -> tuple[Parameter, ...]:
    parameters = list(_parameters(node.args))
    if is_bound and (node.args.posonlyargs or node.args.args):
        del parameters[0]
    names = {parameter.name for parameter in parameters}
    # A decorator such as `@deprecate_kwarg("old")` keeps a keyword working that the signature lacks.
    for decorator in node.decorator_list:
        match decorator:
            case ast.Call(function, [ast.Constant(str(old)), *_]):
                if old not in names and _RENAMES_A_KEYWORD.search(dotted(function)):
                    parameters.append(Parameter(old, "keyword", "Ellipsis"))
    return tuple(parameters)


def _parameters(arguments: ast.arguments) -> Iterator[Parameter]:
    positional = arguments.posonlyargs + arguments.args
    defaults = dict(zip(reversed(positional), reversed(arguments.defaults), strict=False))
    for argument in arguments.posonlyargs:
        yield Parameter(argument.arg, "positional", shown(defaults.get(argument)))
    for argument in arguments.args:
        yield Parameter(argument.arg, "either", shown(defaults.get(argument)))
    if arguments.vararg:
        yield Parameter(arguments.vararg.arg, "*")
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield Parameter(argument.arg, "keyword", shown(default))
    if arguments.kwarg:
        yield Parameter(arguments.kwarg.arg, "**")


def _parameter_types(arguments: ast.arguments) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The parameters whose annotations look like classes, each with those classes."""
    for argument in arguments.posonlyargs + arguments.args + arguments.kwonlyargs:
        names = annotated(argument.annotation)
        if names and all(name.rpartition(".")[2][:1].isupper() for name in names):
            yield argument.arg, names


def _forwards(node: FunctionNode) -> Import | None:
    """The function that this one imports and calls, where it does no more than that after a docstring."""
    match node.body:
        case [*before, ast.ImportFrom(module, [alias], level), ast.Return(ast.Call(ast.Name(called)))]:
            if len(before) <= 1 and called == alias.name:
                return Import("." * level + (module or ""), called)
    return None


def _only_raises(node: FunctionNode) -> str | None:
    effective = []
    for statement in node.body:
        if not isinstance(statement, _PREPARATION) and not isinstance(value_of(statement), ast.Constant):
            effective.append(statement)
    match effective:
        case [ast.Raise() as statement]:
            return raised(statement)
    return None
