"""Evaluates calls: what is called, with which arguments, and what comes back."""

import ast
from typing import Any

from tracker.frameworks.torch import bounds, flow
from tracker.model.references import Reference
from tracker.usage.readers.python import entries
from tracker.usage.readers.python.context import ScanFilter
from tracker.usage.readers.python.expressions import Evaluator
from tracker.usage.readers.python.values import FOREIGN, UNKNOWN, Value, flows, with_route
from tracker.util.syntax import last_name

_LOOKING_BUILTINS = frozenset({"callable", "getattr", "hasattr", "help", "isinstance", "print"})
_PATCHES = frozenset({"delattr", "object", "patch", "setattr"})
_KEEP_ITEMS = frozenset({"ModuleList", "enumerate", "list", "reversed", "sorted", "tuple"})


class CallEvaluator(Evaluator):
    def __init__(self, scan_filter: ScanFilter) -> None:
        super().__init__(scan_filter)
        self.bounded: list[tuple[Reference, bounds.Site]] = []

    def _callee(self, call: ast.Call) -> tuple[Value, list[ast.expr]]:
        """What is called, seen through `super()` and `__init__`, and its positional arguments."""
        function = call.func
        if isinstance(function, ast.Attribute):
            inner = function.value
            if isinstance(inner, ast.Call) and isinstance(inner.func, ast.Name) and inner.func.id == "super":
                base = Value("name", self.at.instance.names) if self.at.instance.names else UNKNOWN
                route = self.at.instance.route and f"{self.at.instance.route}^.{function.attr}"
                found = base if function.attr == "__init__" else self.member(base, function.attr)
                return with_route(found, route), call.args
            if function.attr == "__init__":
                return self.named(inner), call.args[1:]
            if function.attr in flow.CASTS and flow.casts_to_integer(call):
                with self.under(no_grad=True):
                    return self.named(function)._replace(grad=False), call.args
        return self.named(function), call.args

    def _call(self, call: ast.Call) -> Value:
        callee, arguments = self._callee(call)
        name = callee.names[0] if callee.names else ""
        if isinstance(call.func, ast.Name):
            self.attributes.calls.add((call.func.id, self.at.guard is not None))
        if (indirect := self._indirect(call, name)) is not None:
            return indirect
        partial = name == "functools.partial" and bool(arguments)
        if partial:
            callee, arguments = self.named(arguments[0]), arguments[1:]
        given = self._arguments(call, arguments, callee, name)
        if last_name(call.func) in _PATCHES:
            self._note_patch(call, given)
        is_method = name.rpartition(".")[0] in ("", *self.scan_filter.tensor_classes.values())
        operands = [callee, *given] if is_method else given
        grad = False if self.at.no_grad else flows(operands)
        first = operands[0] if operands else UNKNOWN
        for reference in self._note_call(call, callee, arguments, given):
            reference.grad = grad
            reference.more_keywords |= partial
            reference.more_positional |= partial
            if not self.scan_filter.bounded.isdisjoint(reference.name.split(".")):
                self.bounded.append(
                    (reference, bounds.Site(call, is_method, grad, first.grad, first.computed))
                )
        if (mapping := self._mapping(call, given)) is not None:
            return mapping
        if partial:
            return UNKNOWN._replace(computed=True)
        result = with_route(self._result(call, callee, name, grad), callee.route and f"{callee.route}()")
        if given and given[0].item and last_name(call.func) in _KEEP_ITEMS:
            result = result._replace(item=given[0].item)
        if result.kind not in ("tensor", "unknown"):
            return result
        return result._replace(computed=first.computed or not flow.keeps_values(name))

    def _arguments(self, call: ast.Call, arguments: list[ast.expr], callee: Value, name: str) -> list[Value]:
        """The values of the positional arguments, and then of the keywords."""
        stops = callee.kind == "foreign" or name.rpartition(".")[2] in flow.STOPS
        index = flow.index_position(name)
        only_looks = name.startswith("inspect.") or getattr(call.func, "id", "") in _LOOKING_BUILTINS
        given, unpacked = [], [keyword.value for keyword in call.keywords if keyword.arg is None]
        for place, argument in enumerate([*arguments, *(keyword.value for keyword in call.keywords)]):
            evaluate = self.value if only_looks or argument in unpacked else self.handed_on
            if isinstance(argument, ast.Constant):
                given.append(FOREIGN)
            elif (stops or place == index) and not self.at.no_grad:
                with self.under(no_grad=True):
                    given.append(evaluate(argument))
            else:
                given.append(evaluate(argument))
        return given

    def _note_call(
        self, call: ast.Call, callee: Value, arguments: list[ast.expr], given: list[Value]
    ) -> list[Reference]:
        has_own_constructor = callee.own is not None and "__init__" in callee.own
        parts = (part for name in callee.names for part in name.split("."))
        noted = (
            callee.kind == "name" and not has_own_constructor and not self.scan_filter.words.isdisjoint(parts)
        )
        if not noted and callee.route is None:
            return []
        keywords = _keywords(call, given[len(arguments) :])
        plain = [argument for argument in arguments if not isinstance(argument, ast.Starred)]
        places: list[str | int] = [*range(len(arguments)), *(k.arg or "**" for k in call.keywords)]
        line = call.func.end_lineno or call.lineno
        details: dict[str, Any] = {
            "called": True,
            "keywords": dict(keywords.known),
            "keyword_lines": {k.arg: k.lineno for k in call.keywords if k.arg and k.lineno != line},
            "arguments": tuple(map(entries.literal, plain)),
            "objects": tuple(
                (p, v.route) for p, v in zip(places, given, strict=True) if v.route and v.route.endswith("()")
            ),
            "more_keywords": keywords.open,
            "more_positional": len(plain) < len(arguments),
            "tensors": frozenset(p for p, value in zip(places, given, strict=True) if value.kind == "tensor"),
        }
        self.last_call = call if callee.route else None
        return self.refer(callee, line, **details) + (self.note(callee, line, **details) if noted else [])

    def _note_patch(self, call: ast.Call, given: list[Value]) -> None:
        """`patch("torch.qr")` and `setattr(torch, "qr", f)` name what they replace in a string."""
        match call.args:
            case [ast.Constant(str(name)), *_]:
                found = Value("name", (name,), route=self.route_into(name))
            case [_, ast.Constant(str(name)), *_] if given[0].own is None:
                found = self.member(given[0], name)
            case _:
                return
        if not all(part.isidentifier() for part in name.split(".")):
            return
        # A test's patch raises where the name is missing, unless it is told not to.
        told = {(keyword.arg, entries.literal(keyword.value)) for keyword in call.keywords}
        adds = getattr(call.func, "id", "") == "setattr" or told & {("create", "True"), ("raising", "False")}
        self.note(found, call.lineno)
        self.refer(found, call.lineno, role="write" if adds else "read")

    def _mapping(self, call: ast.Call, given: list[Value]) -> Value | None:
        """`dict(...)`, and the methods that copy a dict or add to it."""
        function = call.func
        word = last_name(function)
        if word not in ("dict", "update", "setdefault", "copy"):
            return None
        named = len(given) - len(call.keywords)
        more = entries.joined([*(value.keys for value in given[:named]), _keywords(call, given[named:])])
        if isinstance(function, ast.Name):
            return Value("unknown", keys=more) if word == "dict" else None
        owner = getattr(function, "value", function)
        if word in ("update", "setdefault") and call is not self.at.statement:
            self._update(owner, entries.ANY)
        elif word == "update":
            self._update(owner, more)
        elif word == "setdefault" and call.args:
            self._update(owner, entries.one(call.args[0]))
        elif word == "copy" and isinstance(owner, ast.Name) and self._variable(owner.id).keys:
            return self._variable(owner.id)
        return None

    def _indirect(self, call: ast.Call, name: str) -> Value | None:
        """`getattr(torch, "qr")`, `import_module("torch._six")` and `register_buffer("mask", ...)`."""
        texts = [
            a.value if isinstance(a, ast.Constant) and isinstance(a.value, str) else None for a in call.args
        ]
        found = None
        asks = getattr(call.func, "id", "") == "hasattr" or (
            last_name(call.func) == "getattr" and call.args[2:]
        )
        if asks and texts[1:] and texts[1]:
            self.attributes.probed.add(texts[1])
        if isinstance(call.func, ast.Name) and call.func.id == "getattr" and texts[1:] and texts[1]:
            found = self.member(self.named(call.args[0]), texts[1])
            self._all(call.args[2:])
        elif name == "importlib.import_module" and texts and texts[0]:
            found = Value("name", (texts[0],), False, tried=texts[0] if self.at.tries_imports else None)
            found = with_route(found, self.route_into(texts[0]))
        elif name.endswith(flow.ADDS_BUFFER) and texts and texts[0] and self.at.instance.own is not None:
            self.at.instance.own[texts[0]] = self.tensor(flow.MODULE, False)
        if found is None or found.kind != "name":
            return found
        with self.under(guard="exists" if call.args[2:] else self.at.guard):
            self.note(found, call.lineno)
            self.refer(found, call.lineno)
        return found if found.names[0][0] != "." and not call.args[2:] else UNKNOWN

    def route_into(self, name: str) -> str | None:
        return name if name.partition(".")[0] in (self.scan_filter.routed or ()) else None

    def tensor(self, module: str, grad: bool | None) -> Value:
        known = self.scan_filter.tensor_classes.get(module)
        return Value("tensor", (known,), grad) if known else Value("unknown", grad=grad)

    def _result(self, call: ast.Call, callee: Value, name: str, grad: bool | None) -> Value:
        (home, _, last), root = name.rpartition("."), name.partition(".")[0]
        if callee.kind == "foreign" or root in flow.FOREIGN_ROOTS:
            return FOREIGN
        if callee.kind != "name":
            is_layer = callee.kind == "instance" and name.startswith(flow.LAYERS)
            trains = grad or (is_layer and callee.own is None) or None
            flowing = False if self.at.no_grad else trains
            return self.tensor(root, flowing) if is_layer else Value("unknown", grad=flowing)
        if callee.own is not None:
            return callee._replace(kind="instance", grad=None)
        if not root or home in self.scan_filter.tensor_classes.values() or flow.makes_a_tensor(name):
            return self._tensor_result(call, callee, name, grad)
        if root in self.scan_filter.modules and (
            last[:1].isupper() or last.startswith("from_") or last in self.scan_filter.words
        ):
            return Value("instance", (home,) if last.startswith("from_") else callee.names, sure=callee.sure)
        return Value("unknown", grad=False if self.at.no_grad else grad or None)

    def _tensor_result(self, call: ast.Call, callee: Value, name: str, grad: bool | None) -> Value:
        root, last = name.partition(".")[0], name.rpartition(".")[2]
        if (asked := flow.asked_gradient(call, name)) is not None:
            grad = bool(asked.value) if isinstance(asked, ast.Constant) else None
        elif last in flow.LEAVES:
            return FOREIGN
        elif last in flow.FRESH or last in flow.STOPS:
            grad = False
        elif not root and grad is False and callee.grad is None and not self.at.no_grad:
            grad = None
        if last.endswith("_") and isinstance(call.func, ast.Attribute) and grad is not False:
            self._let_flow(call.func.value, grad)
        return self.tensor(root, grad)


def _keywords(call: ast.Call, values: list[Value]) -> entries.Entries:
    """Unlike a dict's update, a call cannot give one keyword twice."""
    parts = [
        entries.Entries({keyword.arg: entries.literal(keyword.value)})
        if keyword.arg
        else value.keys or entries.ANY
        for keyword, value in zip(call.keywords, values, strict=True)
    ]
    known = {key: value for part in parts for key, value in part.known.items()}
    return entries.Entries(known, any(part.open for part in parts))
