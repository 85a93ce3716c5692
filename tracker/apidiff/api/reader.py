"""Reads the definitions of one source file."""

import ast
import re
from collections.abc import Iterator, Sequence

from tracker.apidiff.api import classes, functions, lazy, skim
from tracker.apidiff.api.definitions import Alias, Definition, Import, ParsedModule, RuntimeImport, Variable
from tracker.apidiff.api.expressions import annotated, dotted, items, string_values, variable_name
from tracker.util import syntax
from tracker.util.text import decode_python

Names = dict[str, Definition]

_GATHERS = re.compile(r"__all__(?: \+= |\.extend\()[\w.]+\.__all__")


def read(data: bytes) -> ParsedModule:
    """A file that cannot be read gives a module that has a `problem`, and may supply any name."""
    try:
        source = decode_python(data)
    except (SyntaxError, LookupError, UnicodeError) as error:
        return ParsedModule({}, open=True, problem=str(error))
    for text in (skim.without_bodies(source), source):
        try:
            return read_tree(syntax.parse(text), text)
        except SyntaxError as error:
            problem = error.msg or type(error).__name__
        except (ValueError, RecursionError, MemoryError) as error:
            problem = type(error).__name__
    return ParsedModule({}, open=True, problem=problem)


def read_tree(tree: ast.Module, text: str) -> ParsedModule:
    reader = _Reader()
    names = reader.globals
    reader.block(tree.body, names)
    fills_itself = lazy.fills_itself(text)
    is_lazy = fills_itself or "__getattr__" in names
    possible = lazy.declared_global(text)
    if is_lazy or "sys.modules" in text:
        withdrawn = lazy.withdrawn(tree)
        possible |= lazy.mentioned(text) - withdrawn
        for name in reader.only_for_typing & withdrawn:
            names.pop(name, None)

    # What is imported only for type checkers is not there, unless it mirrors what is loaded lazily.
    for_typing = []
    if not is_lazy:
        possible |= reader.only_for_typing
        for name in sorted(reader.only_for_typing):
            definition = names.pop(name, None)
            if isinstance(definition, Import):
                for_typing.append((name, definition))

    is_open = fills_itself and not reader.is_mirrored
    if "__getattr__" in names and not lazy.answers_only_listed_names(reader.getattr_hook, reader.tables):
        is_open = True
    raises = (functions.raised(node) for node in tree.body if isinstance(node, ast.Raise))
    return ParsedModule(
        names=names,
        stars=tuple(reader.stars),
        exported=reader.exported,
        possible=frozenset(possible.union(reader.exported or ())),
        open=is_open,
        for_typing=tuple(for_typing),
        aliased=frozenset(possible.union(names) if lazy.makes_modules(text) else ()),
        loads=tuple(_loads(tree.body, conditional=False)),
        raises=next(raises, None),
        stand_in=lazy.stand_in(text),
        gathers=bool(reader.stars and _GATHERS.search(text)),
        made_up=lazy.made_up(text),
    )


class _Reader:
    """Collects what the statements of a module, and of its classes, bind."""

    def __init__(self) -> None:
        self.globals: Names = {}
        self.stars: list[tuple[str, frozenset[str]]] = []
        self.exported: frozenset[str] | None = None
        # The variables that hold a collection of constants.
        self.tables: set[str] = set()
        self.only_for_typing: set[str] = set()
        # Whether an `if TYPE_CHECKING` seems to list all that the module loads lazily.
        self.is_mirrored = False
        # The statement that binds the module's `__getattr__`.
        self.getattr_hook: ast.stmt | None = None

    def block(self, statements: Sequence[ast.stmt], scope: Names, conditional: bool = False) -> None:
        for node in statements:
            for name, definition in self._statement(node, scope, conditional):
                scope[name] = definition
                if scope is self.globals:
                    self.only_for_typing.discard(name)
                    if name == "__getattr__":
                        self.getattr_hook = node

    def _statement(self, node: ast.stmt, scope: Names, conditional: bool) -> Iterator[tuple[str, Definition]]:
        """Yields what the statement itself binds, and reads the blocks within it."""
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                yield name, functions.read(node, scope.get(name), scope is not self.globals, conditional)
            case ast.ClassDef(name):
                members: Names = {}
                self.block(node.body, members)
                yield name, classes.read(node, members)
            case ast.Import(aliases):
                for alias in aliases:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    yield alias.asname or module, Import(module, None)
            case ast.ImportFrom(_, [ast.alias("*")]):
                self.stars.append((_source(node), frozenset(scope)))
            case ast.ImportFrom(_, aliases):
                for alias in aliases:
                    is_explicit = alias.asname == alias.name
                    yield alias.asname or alias.name, Import(_source(node), alias.name, is_explicit)
            case ast.Assign(targets, value):
                for target in targets:
                    yield from self._assign(target, value, None, scope, conditional)
            case ast.AnnAssign(target, annotation, value):
                yield from self._assign(target, value, annotation, scope, conditional)
            case ast.AugAssign(target, _, value):
                yield from self._assign(target, value, None, scope, conditional)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__")), arguments)):
                self._export(ast.List(arguments))
            case ast.Delete(targets) if not conditional:
                for target in targets:
                    scope.pop(variable_name(target), None)
            case ast.If():
                self._if(node, scope)
            case ast.Try() | ast.TryStar():
                # The handlers hold fallbacks, so the body is read after them.
                for handler in node.handlers:
                    self.block(handler.body, scope, conditional=True)
                self.block(node.body + node.orelse + node.finalbody, scope, conditional=True)
            case ast.With() | ast.For() | ast.While():
                self.block(node.body, scope, conditional=True)

    def _if(self, node: ast.If, scope: Names) -> None:
        if _mentions(node.test, "__name__"):
            return
        self.block(node.orelse, scope, conditional=True)
        names_before, stars_before = set(scope), len(self.stars)
        self.block(node.body, scope, conditional=True)
        if scope is self.globals and _holds_only_if(node.test, "TYPE_CHECKING"):
            self.only_for_typing |= scope.keys() - names_before
            if node.orelse or len(self.stars) > stars_before:
                self.is_mirrored = True

    def _export(self, value: ast.expr) -> None:
        self.exported = frozenset(string_values(ast.walk(value))).union(self.exported or ())

    def _assign(
        self,
        target: ast.expr,
        value: ast.expr | None,
        annotation: ast.expr | None,
        scope: Names,
        conditional: bool,
    ) -> Iterator[tuple[str, Definition]]:
        is_global = scope is self.globals
        for part in items(target):
            if not isinstance(part, ast.Name):
                continue
            name = part.id
            if name == "__all__" and value:
                # A list that is computed tells nothing of what is left out of it.
                if self.exported is not None or isinstance(value, ast.List | ast.Tuple):
                    self._export(value)
                continue
            # A fallback, a wrapper or a bare annotation says less than the definition before it.
            is_defined = name in scope and not isinstance(scope[name], Variable)
            if is_defined and (conditional or value is None or isinstance(value, ast.Call)):
                continue
            if is_global and lazy.is_table(value):
                self.tables.add(name)
            if part is target and isinstance(value, ast.Name | ast.Attribute) and dotted(value) != name:
                yield name, Alias(dotted(value))
            else:
                yield name, Variable(on_instance=value is None and not is_global, types=annotated(annotation))


def _loads(statements: Sequence[ast.stmt], conditional: bool) -> Iterator[RuntimeImport]:
    """The imports that run when the module is imported."""
    for node in statements:
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    yield RuntimeImport(alias.name, None, conditional)
            case ast.ImportFrom(_, aliases):
                for alias in aliases:
                    yield RuntimeImport(_source(node), alias.name, conditional)
            case ast.If(test, _, orelse) if _holds_only_if(test, "TYPE_CHECKING", "__name__"):
                yield from _loads(orelse, conditional)
            case ast.If() | ast.Try():
                yield from _loads(node.body + node.orelse, conditional=True)
            case ast.With():
                yield from _loads(node.body, conditional)


def _source(node: ast.ImportFrom) -> str:
    return "." * node.level + (node.module or "")


def _mentions(test: ast.expr, *names: str) -> bool:
    return any(syntax.last_name(part) in names for part in ast.walk(test))


def _holds_only_if(test: ast.expr, *names: str) -> bool:
    """Whether a condition depends on one of these names, and is not negated."""
    return _mentions(test, *names) and not isinstance(test, ast.UnaryOp)
