"""Follows a module's statements, keeping track of what each name stands for."""

import ast
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import reduce

from tracker.apidiff.api import bodies
from tracker.frameworks.torch import bounds, flow
from tracker.model.references import Role
from tracker.usage.readers.python import conditions, entries
from tracker.usage.readers.python.calls import CallEvaluator
from tracker.usage.readers.python.context import Context, ScanFilter
from tracker.usage.readers.python.scope import Before, Scope
from tracker.usage.readers.python.values import (
    FOREIGN,
    FORWARDING,
    UNKNOWN,
    Value,
    class_of,
    either,
    parameters,
    with_route,
)
from tracker.usage.readers.python.writes import Writes
from tracker.util.syntax import last_name

Function = ast.FunctionDef | ast.AsyncFunctionDef
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


class Reader(CallEvaluator):
    def __init__(self, scan_filter: ScanFilter, module: str) -> None:
        """`module` is the file's dotted name, with `__init__` for a package."""
        super().__init__(scan_filter)
        self._module = module
        self._annotations_run = True
        self._later: list[tuple[Function, Context]] = []
        self._bases: list[str] = []
        self.methods: set[str] = set()

    def read(self, module: ast.Module) -> None:
        self.writes = Writes(module)
        self._block(module.body)
        # A function runs after the code around it has bound its names, and a method after `__init__`.
        for function, context in self._later:
            self.at = context
            self._body(function)
        if self.bounded:
            doubts = bounds.doubts(module, [site for _, site in self.bounded], self._bases)
            for (reference, _), doubt in zip(self.bounded, doubts, strict=True):
                reference.doubt = doubt

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        guard = self.at.guard
        for statement in statements:
            inner = getattr(statement, "body", None)
            last = (
                max(inner[0].lineno - 1, statement.lineno)
                if inner
                else statement.end_lineno or statement.lineno
            )
            self.at = self.at._replace(span=(statement.lineno, last))
            self._statement(statement)
            if isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return | ast.Raise):
                self._after_leaving(statement)
            elif isinstance(statement, ast.Assert) and self._guard_of(statement.test) == "exists":
                self.at = self.at._replace(guard=self.at.guard or "exists")
        if self.at.guard != guard:
            self.at = self.at._replace(guard=guard)

    def _after_leaving(self, node: ast.If) -> None:
        """What follows a branch that leaves runs only if that branch did not."""
        truth = self.truth(node.test)
        self.at.scopes[-1].bind(self.narrowed(node.test, False))
        if truth or (truth is None and isinstance(node.body[-1], ast.Return)):
            with self.branch(node.test, False, truth):
                guard = self.at.guard
            self.at = self.at._replace(guard=guard)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, value):
                found = self.value(value)
                if parts := getattr(targets[0], "elts", None):
                    self.takes_apart(
                        value, -1 if any(isinstance(p, ast.Starred) for p in parts) else len(parts)
                    )
                if found.keys and isinstance(value, ast.Name):
                    # Two names for one dict: a write through either changes both.
                    self._update(value, entries.ANY)
                    found = self._variable(value.id)
                found = self.guarded(found)
                if (truth := self.truth(value)) is not None:
                    found = Value("unknown", grad=False, truth=truth)
                for target in targets:
                    self.bind(target, found, value)
            case ast.Assert(test):
                self._parts(node)
                self.at.scopes[-1].bind(self.narrowed(test, True))
            case ast.Delete(targets):
                self._parts(node)
                for whole in (target.value for target in targets if isinstance(target, ast.Subscript)):
                    if isinstance(whole, ast.Name) and self._variable(whole.id).keys:
                        self._rebind(whole, UNKNOWN)
            case ast.Expr(value):
                self.at = self.at._replace(statement=value)
                self.value(value)
            case ast.AnnAssign(target, annotation, value):
                stated, found = self._annotation(annotation), self.value(value) if value else UNKNOWN
                held = stated if found.kind in ("unknown", "foreign") and stated.names else found
                self.bind(target, with_route(held, found.route or stated.route))
            case ast.AugAssign(target, operator, value):
                self.bind(target, self.value(ast.BinOp(target, operator, value)))
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(node)
            case ast.ClassDef():
                self._class(node)
            case ast.If():
                self._if(node)
            case ast.For() | ast.AsyncFor():
                self.bind_item(node.target, node.iter)
                self._branches(node.body, node.orelse)
            case ast.With() | ast.AsyncWith():
                self._with(node)
            case ast.Try() | ast.TryStar():
                self._try(node)
            case ast.While():
                with self.perhaps():
                    self._parts(node)
            case _:
                self._parts(node)

    def _parts(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child)
            elif isinstance(child, ast.stmt):
                self._block([child])
            else:
                with self.perhaps():
                    self._parts(child)

    def _if(self, node: ast.If) -> None:
        self.value(node.test)
        truth = self.truth(node.test)
        sides = [
            (node.body, self.branch(node.test, True, truth)),
            (node.orelse, self.branch(node.test, False, truth)),
        ]
        if truth is None:
            if not self.at.guard and conditions.asks_for_newer(
                node.test, node.body, self.scan_filter.modules
            ):
                sides[1] = node.orelse, self.under(guard="older", conditional=True)
            self._either(sides)
            return
        (live, inside), (dead, outside) = sides if truth else sides[::-1]
        # What the other versions' code binds counts only where ours binds nothing.
        scope = self.at.scopes[-1]
        with scope.watched() as before, outside:
            self._block(dead)
        scope.bind(before)
        with inside:
            self._block(live)

    def _branches(self, *blocks: Sequence[ast.stmt]) -> None:
        self._either([(block, nullcontext()) for block in blocks])

    def _either(self, sides: Sequence[tuple[Sequence[ast.stmt], AbstractContextManager[None]]]) -> None:
        scope = self.at.scopes[-1]
        start, ends = Before(), list[dict[str, Value]]()
        for block, context in sides:
            scope.bind(start)
            with scope.watched() as before, context:
                self._block(block)
            start = before | start
            ends.append({name: scope[name] for name in start})
        for name, first in start.items():
            values = (value for end in ends if (value := end.get(name, first)) is not None)
            scope[name] = reduce(either, values)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom) and node.level:
                full = ""
            else:
                full = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            root, dot, rest = full.partition(".")
            top = self.scan_filter.spellings.get(root, root)
            full, local = top + dot + rest, alias.asname or alias.name.partition(".")[0]
            tracked = top.partition(".")[0] in self.scan_filter.modules
            self.imported.add(top.partition(".")[0])
            value = Value("name", (full.removesuffix(".*"),), False, route=self._route_of(node, alias))
            value = value._replace(tried=(full or value.route) if self.at.tries_imports else None)
            self.note(value, alias.lineno)
            self._refer_to_import(node, alias, value)
            value = self.guarded(value)
            if alias.name == "*":
                self.starred += value.names * tracked
            elif (
                not tracked and alias.name in self.scan_filter.customary and isinstance(node, ast.ImportFrom)
            ):
                # `from .compat import torch` hands on the real thing.
                self.at.scopes[-1][local] = Value(
                    "name", (self.scan_filter.customary[alias.name],), False, sure=False
                )
            elif isinstance(node, ast.Import) and not alias.asname:
                self.at.scopes[-1][local] = value._replace(names=(top,), route=self.route_into(root))
            else:
                self.at.scopes[-1][local] = (
                    value._replace(grad=False if tracked else None)
                    if full
                    else with_route(UNKNOWN, value.route)
                )

    def _route_of(self, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> str | None:
        if isinstance(node, ast.Import):
            return self.route_into(alias.name)
        if node.module == "__future__" and alias.name == "annotations":
            self._annotations_run = False
        package = self._module.split(".")[: -node.level] if node.level else []
        return self.route_into(".".join(filter(None, (*package, node.module, alias.name))).removesuffix(".*"))

    def _refer_to_import(self, node: ast.Import | ast.ImportFrom, alias: ast.alias, value: Value) -> None:
        takes_a_name = isinstance(node, ast.ImportFrom) and alias.name != "*"
        self.refer(
            value, alias.lineno, role="import", modules=(value.route or "").count(".") + (not takes_a_name)
        )

    def _own_route(self, name: str) -> str | None:
        """For what the file defines at its top."""
        is_top = len(self.at.scopes) == 1
        return self.route_into(f"{self._module.removesuffix('.__init__')}.{name}") if is_top else None

    def _grad_mode(self, node: ast.expr, no_grad: bool) -> tuple[bool, tuple[str, ...]]:
        """Whether gradients are off under a context manager or a decorator, and its names."""
        target = node.func if isinstance(node, ast.Call) else node
        names = self.named(target).names if isinstance(target, ast.Name | ast.Attribute) else ()
        return flow.is_off_under(node, names, no_grad), names

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        no_grad, within = self.at.no_grad, self.at.within
        for item in node.items:
            found = self.value(item.context_expr)
            no_grad, names = self._grad_mode(item.context_expr, no_grad)
            within += names
            if item.optional_vars:
                self.bind(item.optional_vars, found if found.kind == "instance" else UNKNOWN)
        with self.under(no_grad=no_grad, within=within):
            self._block(node.body)

    def _try(self, node: ast.Try | ast.TryStar) -> None:
        caught = {
            name.id
            for handler in node.handlers
            if not isinstance(handler.body[-1], ast.Raise)
            for name in ast.walk(handler.type or ast.Name("BaseException"))
            if isinstance(name, ast.Name)
        }
        falls_back = self.at.tries_imports or not caught.isdisjoint(_IMPORT_ERRORS)
        guard = "exists" if "AttributeError" in caught else self.at.guard
        start = len(self.references)
        with self.under(tries_imports=falls_back, guard=guard), self.perhaps():
            self._block(node.body)
        self._note_handlers(
            node, [reference.name for reference in self.references[start:] if reference.called]
        )
        # An import in a handler is for the versions on which the first one fails.
        with self.under(tries_imports=falls_back):
            handlers = [(handler.body, self._as_fallback(node, handler)) for handler in node.handlers]
            self._either([(node.orelse, self.under(guard=guard)), *handlers])
        self._block(node.finalbody)

    def _note_handlers(self, node: ast.Try | ast.TryStar, calls: list[str]) -> None:
        caught = tuple(self._caught(handler.type) for handler in node.handlers)
        for number, handler in enumerate(node.handlers):
            with self.under(span=(handler.lineno, handler.lineno)):
                for route in dict.fromkeys(calls):
                    call = Value("name", route=route)
                    self.refer(call, handler.lineno, role="catch", handlers=caught, handler=number)

    def _caught(self, node: ast.expr | None) -> tuple[str, ...]:
        """The routes of the classes that an `except` names. A builtin has only its name."""
        if node is None:
            return ("BaseException",)
        if isinstance(node, ast.Tuple):
            return tuple(name for part in node.elts for name in self._caught(part))
        if isinstance(node, ast.Name | ast.Attribute):
            return (self.named(node).route or ast.unparse(node),)
        return ()

    def _as_fallback(
        self, node: ast.Try | ast.TryStar, handler: ast.ExceptHandler
    ) -> AbstractContextManager[None]:
        """A handler that makes the same call another way is for versions that refuse the first."""
        caught = last_name(handler.type or node)
        if caught == "AttributeError":
            return self.under(guard=self.at.guard or "exists")
        if caught != "TypeError":
            return nullcontext()
        tried, again = (conditions.called_in(block) for block in (node.body, handler.body))
        return self.under(guard="other-version" if tried & again else self.at.guard or "fallback")

    def _function(self, node: Function, instance: Value | None = None) -> None:
        no_grad = instance is not None and flow.CUSTOM_FUNCTION in instance.names
        for decorator in node.decorator_list:
            self.value(decorator)
            no_grad = self._grad_mode(decorator, no_grad)[0]
        self._type_parameters(node)
        for default in (*node.args.defaults, *node.args.kw_defaults):
            if default:
                self.handed_on(default)
        self.at.scopes[-1][node.name] = with_route(UNKNOWN, self._own_route(node.name))
        static = any(isinstance(d, ast.Name) and d.id == "staticmethod" for d in node.decorator_list)
        own = Scope()
        if instance is not None and not static and (first := parameters(node.args)[:1]):
            own[first[0].arg] = class_of(instance) if first[0].arg == "cls" else instance
        scopes = (*self.at.scopes[: None if instance is None else -1], own)
        context = Context(scopes, instance or self.at.instance, no_grad, self.at.guard)
        self._later.append(
            (node, context._replace(deferred=self.at.deferred, conditional=self.at.conditional))
        )

    def _type_parameters(self, node: Function | ast.ClassDef) -> None:
        """Python 3.11's trees have none."""
        for parameter in getattr(node, "type_params", ()):
            self._parts(parameter)

    def _body(self, node: Function) -> None:
        in_layer = flow.takes_tensors(node.name, self.at.instance.names)
        plain = self.tensor(flow.MODULE, None) if in_layer else UNKNOWN
        self.at = self.at._replace(span=(node.lineno, node.body[0].lineno - 1))
        # An override is given what the base's method declares.
        route = self.at.instance.route if self.at.instance.names and not in_layer else None
        stated = {
            p.arg: self._annotation(p.annotation)
            if p.annotation
            else with_route(plain, route and f"{route}^.{node.name}[{p.arg}]")
            for p in parameters(node.args)
        }
        self.at.scopes[-1].bind({**stated, **self.at.scopes[-1]})
        if node.returns:
            self._annotation(node.returns)
        owner = (self.at.instance.route or "").removesuffix("()").rpartition(".")[2]
        self.at = self.at._replace(deferred=self.at.deferred or owner or node.name)
        self._block(node.body)

    def _annotation(self, node: ast.expr) -> Value:
        with self.under(guard=self.at.guard if self._annotations_run else "typing"):
            return self._annotated(node)

    def _annotated(self, node: ast.expr) -> Value:
        """An instance of the type that an annotation names."""
        if isinstance(node, ast.BinOp):
            return either(self._annotated(node.left), self._annotated(node.right))
        if isinstance(node, ast.Subscript):
            optional = self.named(node.value).names == ("typing.Optional",)
            if optional:
                return self._annotated(node.slice)
            self.value(node)
            return UNKNOWN
        if isinstance(node, ast.Constant) and node.value is not None:
            return UNKNOWN
        found = self.value(node)
        return with_route(self._instance_of(found), found.route and f"{found.route}()")

    def _instance_of(self, found: Value) -> Value:
        if found.kind != "name":
            return FOREIGN if found.kind == "foreign" else UNKNOWN
        root = found.names[0].partition(".")[0] if found.names else ""
        if found.names and found.names[0] in (*self.scan_filter.tensor_classes.values(), *flow.PARAMETERS):
            return self.tensor(root, None)
        if root in flow.FOREIGN_ROOTS:
            return FOREIGN
        return found._replace(kind="instance", grad=None) if root in self.scan_filter.modules else UNKNOWN

    def _is_own(self, method: Function) -> bool:
        """Whether a method that we look for by name does more than pass the call on."""
        return method.name in self.scan_filter.words and not any(
            isinstance(part, ast.Attribute) and part.attr == method.name for part in ast.walk(method)
        )

    def _class(self, node: ast.ClassDef) -> None:
        self._type_parameters(node)
        bases = [self.value(base) for base in node.bases]
        for extra in (*node.decorator_list, *(keyword.value for keyword in node.keywords)):
            self.value(extra)
        names = tuple(
            n
            for base in bases
            if base.kind == "name"
            for n in base.names
            if n.partition(".")[0] in self.scan_filter.modules
        )
        own = {name: value for base in bases for name, value in (base.own or {}).items()}
        self._bases += names
        route = self._class_route(node, bases)
        methods = [s for s in node.body if isinstance(s, Function)]
        self.methods.update(method.name for method in methods if not names and self._is_own(method))
        own |= {method.name: FORWARDING if method.args.kwarg else UNKNOWN for method in methods}
        with self.under(scopes=(*self.at.scopes, Scope())):
            self._block([s for s in node.body if not isinstance(s, Function)])
            own |= {name: with_route(UNKNOWN, held.route) for name, held in self.at.scopes[-1].items()}
            for method in sorted(methods, key=_turn):
                self.at = self.at._replace(span=(method.lineno, method.lineno))
                self._function(method, Value("instance", names, own=own, route=route and f"{route}()"))
        self.at.scopes[-1][node.name] = Value("name", names, own=own, route=self._own_route(node.name))

    def _class_route(self, node: ast.ClassDef, bases: list[Value]) -> str | None:
        """Notes what the class defines, too. A class with no base has nothing of any package's."""
        route = self._own_route(node.name) if any(base.route for base in bases) else None
        if route is None:
            return None
        self.refer(Value("name", route=route), node.lineno, role="class")
        for statement in node.body:
            role: Role = "method" if isinstance(statement, Function) else "field"
            targets = getattr(statement, "targets", None) or [getattr(statement, "target", statement)]
            name = statement.name if isinstance(statement, Function) else last_name(targets[0])
            if name:
                with self.under(span=(statement.lineno, statement.lineno)):
                    self.refer(Value("name", route=f"{route}.{name}"), statement.lineno, role=role)
        return route


def _turn(method: Function) -> tuple[bool, bool]:
    """What sets an object's attributes is read before what uses them."""
    sets = any(
        isinstance(target, ast.Attribute)
        for one in bodies.flat(method.body)
        for target in getattr(one, "targets", ())
    )
    return method.name != "__init__", not sets
