"""Evaluates expressions as far as their text allows, and notes each use of a tracked name."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from tracker.check.code import tensors
from tracker.check.code.context import Context, Interest
from tracker.check.code.values import FOREIGN, UNKNOWN, Sureness, Use, Value, either, flows

_LOOKING_BUILTINS = frozenset({"callable", "getattr", "hasattr", "help", "isinstance", "print"})
_PLAIN_BUILTINS = frozenset({"int", "float", "bool", "len", "range", "str"})


class Evaluator:
    def __init__(self, interest: Interest) -> None:
        self.interest = interest
        self.at = Context(({},))
        self.uses: list[Use] = []
        self.imported: set[str] = set()
        self.starred: list[str] = []

    @contextmanager
    def under(self, **changes: Any) -> Iterator[None]:
        before, self.at = self.at, self.at._replace(**changes)
        yield
        self.at = before

    def note(self, value: Value, line: int, **details: Any) -> None:
        for name in value.names:
            parts = name.split(".")
            if (parts[0] in self.interest.modules or not parts[0]) and not self.interest.words.isdisjoint(
                parts
            ):
                sureness: Sureness = "name" if not parts[0] else "resolved" if value.sure else "likely"
                at = self.at
                self.uses.append(
                    Use(
                        name,
                        line,
                        sureness,
                        tried=value.tried,
                        of_instance=value.of_instance,
                        guard=at.guard,
                        within=at.within,
                        span=at.span,
                        **details,
                    )
                )

    def value(self, node: ast.AST) -> Value:
        """The value of an expression that is used as it stands."""
        if isinstance(node, ast.Name | ast.Attribute):
            found = self.named(node)
            if found.kind == "name" and found.own is None:
                self.note(found, node.end_lineno or node.lineno)
                return self._as_attribute(found, node)
            return found
        if isinstance(node, ast.Call):
            return self._call(node)
        if isinstance(node, ast.Constant):
            return FOREIGN
        return self._compound(node)

    def _as_attribute(self, found: Value, node: ast.expr) -> Value:
        """`x.T` is still a tensor, and `x.shape` is not."""
        if not isinstance(node, ast.Attribute) or not found.names:
            return found
        owner = found.names[0].rpartition(".")[0]
        if owner and owner not in self.interest.tensor_classes.values():
            return found
        if node.attr in tensors.LEAVES:
            return FOREIGN
        grad = False if node.attr in ("data", "grad") else found.grad
        return Value("tensor", (owner,), grad) if owner else Value("unknown", grad=grad)

    def named(self, node: ast.expr) -> Value:
        """The value of an expression that something more is about to be done with."""
        if isinstance(node, ast.Name):
            return self._variable(node.id)
        if not isinstance(node, ast.Attribute):
            return self.value(node)
        if node.attr in tensors.STOPS or node.attr in tensors.LEAVES or node.attr == "data":
            with self.under(no_grad=True):
                owner = self.named(node.value)
        else:
            owner = self.named(node.value)
        if owner.keys is not None and node.attr in ("update", "setdefault", "pop"):
            self._rebind(node.value, UNKNOWN)
        if owner.kind == "name" and isinstance(node.value, ast.Attribute):
            inner = self._as_attribute(owner, node.value)
            if inner is not owner:
                self.note(owner, node.value.end_lineno or node.lineno)
                owner = inner
        return self.member(owner, node.attr)

    def member(self, owner: Value, name: str) -> Value:
        if owner.own is not None and name in owner.own:
            return owner.own[name]
        if owner.kind == "foreign":
            return FOREIGN
        if owner.names:
            grad = None if owner.kind == "instance" else owner.grad
            return Value(
                "name",
                tuple(f"{n}.{name}" for n in owner.names),
                grad,
                owner.sure,
                owner.tried,
                of_instance=owner.kind == "instance" or owner.of_instance,
            )
        return Value("name", (f".{name}",), owner.grad, False)

    def _variable(self, name: str) -> Value:
        for scope in reversed(self.at.scopes):
            if name in scope:
                return scope[name]
        if name in self.interest.customary:
            return Value("name", (self.interest.customary[name],), False, sure=name in self.interest.modules)
        if name in _PLAIN_BUILTINS:
            return FOREIGN
        return (
            Value("name", tuple(f"{module}.{name}" for module in self.starred), None, False)
            if self.starred
            else UNKNOWN
        )

    def guard_of(self, test: ast.expr) -> Literal["exists", "version"] | None:
        """Whether a condition asks if one of the package's names exists, or which version is installed."""
        for node in ast.walk(test):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "hasattr" and node.args:
                asked = (
                    self.named(node.args[0])
                    if isinstance(node.args[0], ast.Name | ast.Attribute)
                    else UNKNOWN
                )
                if asked.kind == "name" and any(
                    n.partition(".")[0] in self.interest.modules for n in asked.names
                ):
                    return "exists"
            word = (
                node.id
                if isinstance(node, ast.Name)
                else node.attr
                if isinstance(node, ast.Attribute)
                else ""
            )
            if "version" in word.lower() and word != "version_info":
                return "version"
        return None

    def _compound(self, node: ast.AST) -> Value:
        match node:
            case ast.BinOp(left, _, right):
                return _combined([self.value(left), self.value(right)])
            case ast.UnaryOp(_, operand):
                return _combined([self.value(operand)])
            case ast.Subscript(whole, index):
                found = self.value(whole)
                with self.under(no_grad=True):
                    self.value(index)
                return (
                    found
                    if found.kind in ("tensor", "foreign")
                    else Value("unknown", grad=found.grad if found.kind == "unknown" else None)
                )
            case ast.Compare():
                with self.under(no_grad=True):
                    return _combined(
                        [self.value(child) for child in (node.left, *node.comparators)]
                    )._replace(grad=False)
            case ast.IfExp(test, body, other):
                self.value(test)
                with self.under(guard=self.guard_of(test) or self.at.guard):
                    return either(self.value(body), self.value(other))
            case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
                grad = flows(self._all(values)) or None
                return Value("unknown", grad=grad, keys=tuple(str(getattr(key, "value", "")) for key in keys))
            case ast.NamedExpr(target, inner):
                self.bind(target, found := self.value(inner))
                return found
            case ast.Lambda(arguments, body):
                with self.under(
                    scopes=(*self.at.scopes, dict.fromkeys((a.arg for a in parameters(arguments)), UNKNOWN))
                ):
                    self.value(body)
                return UNKNOWN
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                with self.under(scopes=(*self.at.scopes, {})):
                    for loop in node.generators:
                        self.value(loop.iter)
                        self.bind(loop.target, UNKNOWN)
                        self._all(loop.ifs)
                    self._all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
                return UNKNOWN
        parts = self._all([child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)])
        return Value("unknown", grad=flows(parts) if parts else None)

    def _all(self, nodes: list[ast.expr]) -> list[Value]:
        return [self.handed_on(node) for node in nodes]

    def handed_on(self, node: ast.expr) -> Value:
        """The value of an argument or an element. If it is a function, other code will call it."""
        known, found = len(self.uses), self.value(node)
        if isinstance(node, ast.Name | ast.Attribute):
            for use in self.uses[known:]:
                use.handed_on = use.name in found.names
        return found

    def bind(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.at.scopes[-1][target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            part = value if value.kind in ("tensor", "foreign") else UNKNOWN
            for inner in target.elts:
                self.bind(inner, part)
        elif isinstance(target, ast.Starred):
            self.bind(target.value, UNKNOWN)
        elif isinstance(target, ast.Attribute | ast.Subscript):
            owner = self.named(target.value)
            if isinstance(target, ast.Attribute) and owner.own is not None:
                before = owner.own.get(target.attr)
                value = value._replace(keys=None)  # Any method may add to it.
                owner.own[target.attr] = (
                    either(value, before) if before else value if value != FOREIGN else UNKNOWN
                )
                return
            self.value(target)
            if owner.keys is not None:
                self._rebind(target.value, UNKNOWN)
            # Writing into a tensor, or switching its gradient on, may let one flow.
            written = isinstance(target, ast.Subscript) and value.grad is not False
            if (
                owner.grad is False
                and owner.kind != "name"
                and (written or getattr(target, "attr", "") == "requires_grad")
            ):
                self._let_flow(target.value, owner, None)

    def _rebind(self, node: ast.expr, value: Value) -> None:
        if isinstance(node, ast.Name):
            self.at.scopes[-1][node.id] = value

    def _let_flow(self, node: ast.expr, value: Value, grad: bool | None) -> None:
        if value.kind != "foreign":
            self._rebind(node, value._replace(grad=grad))

    def _callee(self, call: ast.Call) -> tuple[Value, list[ast.expr]]:
        """What is called, seen through `super()` and `__init__`, and its positional arguments."""
        function = call.func
        if isinstance(function, ast.Attribute):
            inner = function.value
            if isinstance(inner, ast.Call) and isinstance(inner.func, ast.Name) and inner.func.id == "super":
                base = Value("name", self.at.instance.names) if self.at.instance.names else UNKNOWN
                return base if function.attr == "__init__" else self.member(base, function.attr), call.args
            if function.attr == "__init__":
                return self.named(inner), call.args[1:]
            if function.attr in ("to", "type") and tensors.casts_to_integer(call):
                with self.under(no_grad=True):
                    return self.named(function)._replace(grad=False), call.args
        return self.named(function), call.args

    def _call(self, call: ast.Call) -> Value:
        callee, arguments = self._callee(call)
        name = callee.names[0] if callee.names else ""
        if (indirect := self._indirect(call, name)) is not None:
            return indirect
        partial = name == "functools.partial" and bool(arguments)
        if partial:
            callee, arguments = self.named(arguments[0]), arguments[1:]
        stops = callee is FOREIGN or name.rpartition(".")[2] in tensors.STOPS
        index = 2 if name.count(".") == 1 and name[0] != "." else 1
        index = index if name.rpartition(".")[2] in tensors.INDEXING else -1
        only_looks = name.startswith("inspect.") or getattr(call.func, "id", "") in _LOOKING_BUILTINS
        given = []
        for place, argument in enumerate([*arguments, *(keyword.value for keyword in call.keywords)]):
            with self.under(no_grad=self.at.no_grad or stops or place == index):
                given.append(self.value(argument) if only_looks else self.handed_on(argument))
        is_method = name.rpartition(".")[0] in ("", *self.interest.tensor_classes.values())
        operands = [callee, *given] if is_method else given
        grad = False if self.at.no_grad else flows(operands)
        only_bounds = "only a bound could carry one" if operands and operands[0].grad is False else None
        inherits = callee.own is None or "__init__" not in callee.own
        if (
            callee.kind == "name"
            and inherits
            and not self.interest.words.isdisjoint(p for n in callee.names for p in n.split("."))
        ):
            unpacked = [
                v.keys for k, v in zip(call.keywords, given[len(arguments) :], strict=True) if k.arg is None
            ]
            self.note(
                callee,
                call.func.end_lineno or call.lineno,
                called=True,
                keywords={key: None for keys in unpacked for key in keys or ()}
                | {keyword.arg: _literal(keyword.value) for keyword in call.keywords if keyword.arg},
                arguments=tuple(
                    _literal(argument) for argument in arguments if not isinstance(argument, ast.Starred)
                ),
                more_keywords=partial or None in unpacked,
                more_positional=partial or any(isinstance(argument, ast.Starred) for argument in arguments),
                grad=grad,
                harmless=tensors.harmless(call, is_method)
                or self.at.harmless
                or (None if grad else only_bounds),
            )
        if (
            getattr(call.func, "id", "") == "dict"
            and not arguments
            and all(keyword.arg for keyword in call.keywords)
        ):
            return Value("unknown", keys=tuple(keyword.arg or "" for keyword in call.keywords))
        return UNKNOWN if partial else self._result(call, callee, name, grad)

    def _indirect(self, call: ast.Call, name: str) -> Value | None:
        """`getattr(torch, "qr")`, `import_module("torch._six")` and `register_buffer("mask", ...)`."""
        texts = [
            a.value if isinstance(a, ast.Constant) and isinstance(a.value, str) else None for a in call.args
        ]
        found = None
        if isinstance(call.func, ast.Name) and call.func.id == "getattr" and texts[1:] and texts[1]:
            found = self.member(self.named(call.args[0]), texts[1])
            self._all(call.args[2:])
        elif name == "importlib.import_module" and texts and texts[0]:
            found = Value("name", (texts[0],), False, tried=texts[0] if self.at.tries_imports else None)
        elif name.endswith(".register_buffer") and texts and texts[0] and self.at.instance.own is not None:
            self.at.instance.own[texts[0]] = self.tensor("torch", False)
        if found is None or found.kind != "name":
            return found
        with self.under(guard="exists" if call.args[2:] else self.at.guard):
            self.note(found, call.lineno)
        return found if found.names[0][0] != "." and not call.args[2:] else UNKNOWN

    def tensor(self, module: str, grad: bool | None) -> Value:
        known = self.interest.tensor_classes.get(module)
        return Value("tensor", (known,), grad) if known else Value("unknown", grad=grad)

    def _result(self, call: ast.Call, callee: Value, name: str, grad: bool | None) -> Value:
        (home, _, last), root = name.rpartition("."), name.partition(".")[0]
        if callee.kind == "foreign" or root in tensors.FOREIGN_ROOTS:
            return FOREIGN
        if callee.kind != "name":
            is_layer = callee.kind == "instance" and name.startswith(tensors.LAYERS)
            trains = grad or (is_layer and callee.own is None) or None
            flowing = False if self.at.no_grad else trains
            return self.tensor(root, flowing) if is_layer else Value("unknown", grad=flowing)
        if callee.own is not None:
            return callee._replace(kind="instance", grad=None)
        on_tensor = home in self.interest.tensor_classes.values()
        is_operator = on_tensor or (
            home in tensors.OPERATOR_HOMES
            and last not in tensors.NOT_OPERATORS
            and (last.islower() or last in tensors.FRESH)
        )
        if name in tensors.PARAMETERS or is_operator or not root:
            asked = next((k.value for k in call.keywords if k.arg == "requires_grad"), None)
            if last == "requires_grad_" or name in tensors.PARAMETERS:
                asked = asked or next(iter(call.args[name in tensors.PARAMETERS :]), ast.Constant(True))
            if asked is not None:
                grad = bool(asked.value) if isinstance(asked, ast.Constant) else None
            elif last in tensors.LEAVES:
                return FOREIGN
            elif last in tensors.FRESH or last in tensors.STOPS:
                grad = False
            elif not root and grad is False and callee.grad is None and not self.at.no_grad:
                grad = None
            if (
                last.endswith("_")
                and isinstance(call.func, ast.Attribute)
                and isinstance(call.func.value, ast.Name)
                and grad is not False
            ):
                self._let_flow(call.func.value, self._variable(call.func.value.id), grad)
            return self.tensor(root, grad)
        if root in self.interest.modules and (
            last[:1].isupper() or last.startswith("from_") or last in self.interest.words
        ):
            return Value("instance", (home,) if last.startswith("from_") else callee.names, sure=callee.sure)
        return Value("unknown", grad=False if self.at.no_grad else grad or None)


def _literal(node: ast.expr) -> str | None:
    return repr(node.value)[:80] if isinstance(node, ast.Constant) else None


def _combined(operands: list[Value]) -> Value:
    tensor = next((value for value in operands if value.kind == "tensor"), None)
    if tensor:
        return tensor._replace(grad=flows(operands))
    plain = all(
        v.kind == "foreign" or any(name.partition(".")[0] in tensors.FOREIGN_ROOTS for name in v.names)
        for v in operands
    )
    return FOREIGN if plain else Value("unknown", grad=flows(operands))


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    rest = [argument for argument in (arguments.vararg, arguments.kwarg) if argument]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *rest]
