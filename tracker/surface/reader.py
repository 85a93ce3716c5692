"""One source file to its definitions."""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence

from tracker.surface import lazy, skim
from tracker.surface.definitions import (
    Alias,
    Class,
    Definition,
    Function,
    Import,
    Module,
    Parameter,
    Variable,
)
from tracker.util.text import decode_python

Names = dict[str, Definition]
_FILLS_ITSELF = re.compile(
    r"globals\(\)(?:\[[^\n]*\] *=[^=]|\.update|\.setdefault)|sys\.modules\[__name__\]|\bexec\(|= *globals\(\)"
)
_LONGEST_DEFAULT = 60


def read(data: bytes) -> Module:
    try:
        source = decode_python(data)
    except (SyntaxError, LookupError, UnicodeError) as error:
        return Module({}, open=True, problem=str(error))
    problem = ""
    for text in (skim.without_bodies(source), source):
        try:
            with warnings.catch_warnings(action="ignore"):
                return _Reader().module(ast.parse(text), text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            problem = getattr(error, "msg", None) or type(error).__name__
    return Module({}, open=True, problem=problem)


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


class _Reader:
    def __init__(self) -> None:
        self.stars: list[tuple[str, frozenset[str]]] = []
        self.exported: set[str] | None = None
        self.tables: set[str] = set()
        self.only_for_typing: set[str] = set()
        self.mirrored = False
        self.getattr: ast.stmt | None = None

    def module(self, tree: ast.Module, text: str) -> Module:
        names: Names = {}
        self._block(tree.body, names, top=True)
        fills = any(sign in text for sign in ("globals()", "sys.modules", "exec(")) and bool(
            _FILLS_ITSELF.search(text)
        )
        is_lazy = fills or "__getattr__" in names
        possible = {
            name for found in re.findall(r"global ([\w, ]+)", text) for name in re.findall(r"\w+", found)
        }
        if is_lazy or "sys.modules" in text:
            possible |= lazy.mentioned(tree, text)
        if not is_lazy:
            # What is imported only for type checkers is not there, unless it mirrors what is loaded lazily.
            possible |= self.only_for_typing
            names = {name: value for name, value in names.items() if name not in self.only_for_typing}
        return Module(
            names,
            tuple(self.stars),
            None if self.exported is None else frozenset(self.exported),
            frozenset(possible | (self.exported or set())),
            open=(fills and not self.mirrored) or ("__getattr__" in names and not self._getattr_is_closed()),
        )

    def _getattr_is_closed(self) -> bool:
        if isinstance(self.getattr, ast.FunctionDef):
            return lazy.answers_only_listed_names(self.getattr, self.tables)
        call = getattr(self.getattr, "value", None)
        return isinstance(call, ast.Call) and any(
            getattr(argument, "id", None) in self.tables for argument in call.args
        )

    def _block(self, statements: Sequence[ast.stmt], names: Names, top: bool, branch: bool = False) -> None:
        for node in statements:
            match node:
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    self._bind(
                        names, node.name, _function(node, names.get(node.name), not top, branch), node, top
                    )
                case ast.ClassDef():
                    self._bind(names, node.name, self._class(node), node, top)
                case ast.Import():
                    for alias in node.names:
                        module = alias.name if alias.asname else alias.name.partition(".")[0]
                        self._bind(names, alias.asname or module, Import(module, None), node, top)
                case ast.ImportFrom():
                    module = "." * node.level + (node.module or "")
                    for alias in node.names:
                        if alias.name == "*":
                            self.stars.append((module, frozenset(names)))
                        else:
                            found = Import(module, alias.name, alias.asname == alias.name)
                            self._bind(names, alias.asname or alias.name, found, node, top)
                case ast.Assign() | ast.AnnAssign() | ast.AugAssign():
                    self._assign(node, names, top, branch)
                case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), _), arguments)):
                    self._export(arguments)
                case ast.Delete(targets) if not branch:
                    for target in targets:
                        names.pop(getattr(target, "id", ""), None)
                case ast.If():
                    self._if(node, names, top)
                case ast.Try() | ast.TryStar():
                    # The handlers hold fallbacks, so what the body binds is what counts.
                    for block in (
                        *(handler.body for handler in node.handlers),
                        node.body,
                        node.orelse,
                        node.finalbody,
                    ):
                        self._block(block, names, top, branch=True)
                case ast.With() | ast.For() | ast.While():
                    self._block(node.body, names, top, branch=True)

    def _bind(self, names: Names, name: str, definition: Definition, node: ast.stmt, top: bool) -> None:
        names[name] = definition
        if top:
            self.only_for_typing.discard(name)
            self.getattr = node if name == "__getattr__" else self.getattr

    def _if(self, node: ast.If, names: Names, top: bool) -> None:
        words = {getattr(part, "id", None) or getattr(part, "attr", None) for part in ast.walk(node.test)}
        if "__name__" in words:
            return
        self._block(node.orelse, names, top, branch=True)
        before, stars = set(names), len(self.stars)
        self._block(node.body, names, top, branch=True)
        if top and "TYPE_CHECKING" in words and not isinstance(node.test, ast.UnaryOp):
            self.only_for_typing |= names.keys() - before
            self.mirrored |= len(self.stars) > stars or bool(node.orelse)

    def _export(self, values: Sequence[ast.expr]) -> None:
        texts = (node.value for value in values for node in ast.walk(value) if isinstance(node, ast.Constant))
        self.exported = (self.exported or set()) | {text for text in texts if isinstance(text, str)}

    def _assign(
        self, node: ast.Assign | ast.AnnAssign | ast.AugAssign, names: Names, top: bool, branch: bool
    ) -> None:
        value = node.value
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            for inner in target.elts if isinstance(target, ast.Tuple | ast.List) else [target]:
                name = getattr(inner, "id", None)
                if name == "__all__" and value:
                    # A list that is computed tells nothing of what is left out of it.
                    if self.exported is not None or isinstance(value, ast.List | ast.Tuple):
                        self._export([value])
                elif name and not (
                    name in names
                    and (branch or isinstance(value, ast.Call) or value is None)
                    and not isinstance(names[name], Variable)
                ):
                    is_alias = (
                        inner is target
                        and isinstance(value, ast.Name | ast.Attribute)
                        and dotted(value) != name
                    )
                    self._bind(
                        names,
                        name,
                        Alias(dotted(value)) if is_alias and value else Variable(value is None and not top),
                        node,
                        top,
                    )
                    if top and lazy.is_table(value):
                        self.tables.add(name)

    def _class(self, node: ast.ClassDef) -> Class:
        members: Names = {}
        self._block(node.body, members, top=False)
        methods = [method for method in node.body if isinstance(method, ast.FunctionDef)]
        for part in (part for method in methods for statement in method.body for part in _stored(statement)):
            if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store):
                members.setdefault(part.attr, Variable(on_instance=True))
        lookups = [
            ast.unparse(statement)
            for method in methods
            if method.name == "__getattr__"
            for statement in method.body
        ]
        forwards = any(re.search(r"getattr(?:ibute)?_*\(|return self[.\[]", text) for text in lookups)
        decorators = [dotted(decorator) for decorator in node.decorator_list]
        is_dataclass = any(name.endswith("dataclass") for name in decorators)
        fields = None if "__init__" in members else _fields(node)
        return Class(
            tuple(dotted(base) or "?" for base in node.bases),
            members,
            _is_deprecated(decorators),
            fields if is_dataclass else None,
            dynamic=forwards,
            annotated=() if is_dataclass else fields or (),
        )


def _stored(statement: ast.stmt) -> Iterable[ast.AST]:
    """Most bodies are cut down to one assignment, which need not be walked."""
    return (
        statement.targets
        if isinstance(statement, ast.Assign)
        else ()
        if isinstance(statement, ast.Expr)
        else ast.walk(statement)
    )


def _is_deprecated(decorators: list[str]) -> bool:
    return any(
        re.search(r"(?i)(?:^|[._])deprecated?(?:_?(?:func|function|api|class|method))?$", name)
        for name in decorators
    )


def _default(node: ast.expr | None) -> str | None:
    if node is None:
        return None
    text = repr(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
    return text if len(text) <= _LONGEST_DEFAULT else f"{text[:_LONGEST_DEFAULT]}…"


def _fields(node: ast.ClassDef) -> tuple[Parameter, ...]:
    keyword_only = any(
        k.arg == "kw_only" for d in node.decorator_list if isinstance(d, ast.Call) for k in d.keywords
    )
    found = []
    for field in node.body:
        if isinstance(field, ast.AnnAssign) and isinstance(field.target, ast.Name):
            value, options = field.value, {}
            if isinstance(value, ast.Call) and dotted(value).endswith("field"):
                options = {keyword.arg: keyword.value for keyword in value.keywords}
                value = options.get("default") or options.get("default_factory")
            if dotted(field.annotation).endswith("KW_ONLY"):
                keyword_only = True
            elif "init" not in options and not dotted(field.annotation).endswith("ClassVar"):
                found.append(
                    Parameter(
                        field.target.id,
                        "keyword" if keyword_only or "kw_only" in options else "either",
                        _default(value),
                    )
                )
    return tuple(found)


def _function(
    node: ast.FunctionDef | ast.AsyncFunctionDef, earlier: Definition | None, in_class: bool, branch: bool
) -> Function:
    decorators = [dotted(decorator) for decorator in node.decorator_list]
    if any(re.search(r"property$|\.(?:setter|getter|deleter)$", name) for name in decorators):
        return (
            earlier
            if isinstance(earlier, Function)
            else Function((), _is_deprecated(decorators), _raises(node, decorators))
        )
    arguments = node.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + list(arguments.defaults)
    parameters = [
        Parameter(
            argument.arg, "positional" if argument in arguments.posonlyargs else "either", _default(default)
        )
        for argument, default in zip(positional, defaults, strict=True)
    ][in_class and "staticmethod" not in decorators :]
    parameters += [Parameter(arguments.vararg.arg, "*")] if arguments.vararg else []
    parameters += [
        Parameter(a.arg, "keyword", _default(d))
        for a, d in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    ]
    parameters += [Parameter(arguments.kwarg.arg, "**")] if arguments.kwarg else []
    # A decorator such as `@deprecate_kwarg("old")` keeps a keyword working that the signature lacks.
    for decorator, name in zip(node.decorator_list, decorators, strict=True):
        if isinstance(decorator, ast.Call) and re.search(r"(?i)(?:deprecat|renam)\w*(?:arg|param)", name):
            kept = [
                a.value
                for a in decorator.args[:1]
                if isinstance(a, ast.Constant) and isinstance(a.value, str)
            ]
            parameters += [
                Parameter(old, "keyword", "Ellipsis")
                for old in kept
                if all(p.name != old for p in parameters)
            ]
    is_overload = any(name.endswith("overload") for name in decorators)
    if isinstance(earlier, Function) and (is_overload or branch):
        deprecated = earlier.deprecated and _is_deprecated(decorators)
        return Function(
            (*earlier.signatures, tuple(parameters)), deprecated, earlier.raises and _raises(node, decorators)
        )
    # One branch of a module often defines a stand-in that raises, for builds that lack a feature.
    return Function(
        (tuple(parameters),),
        _is_deprecated(decorators),
        None if branch else _raises(node, decorators),
        _forwards(node),
    )


def _forwards(node: ast.FunctionDef | ast.AsyncFunctionDef) -> Import | None:
    match node.body[-2:] if len(node.body) <= 3 else []:
        case [ast.ImportFrom(module, [alias], level), ast.Return(ast.Call(ast.Name(called)))] if (
            called == alias.name
        ):
            return Import("." * level + (module or ""), called)
    return None


def _raises(node: ast.FunctionDef | ast.AsyncFunctionDef, decorators: list[str]) -> str | None:
    idle = (ast.Import, ast.ImportFrom, ast.Delete, ast.Assign)
    body = [
        s
        for s in node.body
        if not isinstance(s, idle) and not isinstance(getattr(s, "value", None), ast.Constant)
    ]
    if len(body) != 1 or not isinstance(body[0], ast.Raise) or any("abstract" in name for name in decorators):
        return None
    return (body[0].exc and dotted(body[0].exc).rpartition(".")[2]) or "an exception"
