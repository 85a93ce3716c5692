"""One source file to its definitions."""

import ast
import re
from collections.abc import Callable, Iterable, Sequence

from tracker.apidiff.api import functions, lazy, pieces, skim
from tracker.apidiff.api.definitions import (
    Alias,
    Class,
    Definition,
    Import,
    Loaded,
    Module,
    Parameter,
    Variable,
)
from tracker.apidiff.api.expressions import annotated, dotted, shown
from tracker.util import syntax
from tracker.util.text import decode_python

Names = dict[str, Definition]
_FILLS_ITSELF = re.compile(
    r"globals\(\)(?:\[[^\n]*\] *=[^=]|\.update|\.setdefault)|sys\.modules\[__name__\]|\bexec\(|= *globals\(\)"
)
_GATHERS = re.compile(r"__all__(?: \+= |\.extend\()[\w.]+\.__all__")
_MAKES_MODULES = re.compile(
    r"sys\.modules(?:\[(?!__name__\])[^\n]*\] *=[^=]|\.update|\.setdefault)|__path__|meta_path"
)


def read_versions(versions: Sequence[bytes]) -> list[Module]:
    """Of one file. What they have in common is read once."""
    parse = pieces.Parser() if versions[1:] else syntax.parse
    return [read(data, parse) for data in versions]


def read(data: bytes, parse: Callable[[str], ast.Module] = syntax.parse) -> Module:
    try:
        source = decode_python(data)
    except (SyntaxError, LookupError, UnicodeError) as error:
        return Module({}, open=True, problem=str(error))
    problem = ""
    for text in (skim.without_bodies(source), source):
        try:
            return read_tree(parse(text), text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            problem = getattr(error, "msg", None) or type(error).__name__
    return Module({}, open=True, problem=problem)


def read_tree(tree: ast.Module, text: str) -> Module:
    return _Reader().module(tree, text)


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
            withdrawn = lazy.withdrawn(tree)
            possible |= lazy.mentioned(text) - withdrawn
            for name in self.only_for_typing & withdrawn:
                names.pop(name, None)
        for_typing = [
            (name, one) for name in sorted(self.only_for_typing) if isinstance(one := names.get(name), Import)
        ]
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
            for_typing=() if is_lazy else tuple(for_typing),
            aliased=frozenset((*possible, *names) if _MAKES_MODULES.search(text) else ()),
            loads=tuple(_loads(tree.body, conditional=False)),
            raises=next((functions.raised(node) for node in tree.body if isinstance(node, ast.Raise)), None),
            stand_in=lazy.stand_in(text) if fills else None,
            gathers=bool(self.stars and _GATHERS.search(text)),
            made_up=lazy.made_up(text) if "sys.modules" in text else (),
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
                        names,
                        node.name,
                        functions.read(node, names.get(node.name), not top, branch),
                        node,
                        top,
                    )
                case ast.ClassDef():
                    # The next version of the file may have the same node.
                    known = vars(node)["read"] = vars(node).get("read") or self._class(node)
                    self._bind(names, node.name, known, node, top)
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
        variable = Variable(value is None and not top, annotated(getattr(node, "annotation", None)))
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
                        Alias(dotted(value)) if is_alias and value else variable,
                        node,
                        top,
                    )
                    if top and lazy.is_table(value):
                        self.tables.add(name)

    def _class(self, node: ast.ClassDef) -> Class:
        members: Names = {}
        self._block(node.body, members, top=False)
        methods = [method for method in node.body if isinstance(method, ast.FunctionDef)]
        for part in (part for method in methods for part in _stored(method.body)):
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
            functions.is_deprecated(decorators),
            fields if is_dataclass else None,
            dynamic=forwards,
            annotated=() if is_dataclass else fields or (),
            endings=lazy.endings(lookups),
        )


def _loads(statements: Sequence[ast.stmt], conditional: bool) -> Iterable[Loaded]:
    for node in statements:
        match node:
            case ast.Import(aliases):
                yield from (Loaded(alias.name, None, conditional) for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                yield from (
                    Loaded("." * level + (module or ""), alias.name, conditional) for alias in aliases
                )
            case ast.If(test, body, other):
                words = {syntax.last_name(part) for part in ast.walk(test)}
                never_runs = not words.isdisjoint(("TYPE_CHECKING", "__name__")) and not isinstance(
                    test, ast.UnaryOp
                )
                yield from _loads(other, conditional) if never_runs else _loads(body + other, True)
            case ast.Try(body, _, other):
                yield from _loads(body + other, True)
            case ast.With(_, body):
                yield from _loads(body, conditional)


def _stored(statements: Sequence[ast.stmt]) -> Iterable[ast.AST]:
    """What statements assign to. Their expressions need not be walked."""
    for statement in statements:
        for target in getattr(statement, "targets", None) or [getattr(statement, "target", statement)]:
            yield from getattr(target, "elts", [target])
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _stored(getattr(statement, block, ()))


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
                        shown(value),
                    )
                )
    return tuple(found)
