"""Evaluates calls: what is called, with which arguments, and what comes back."""

import ast

from tracker.check.readers.python import entries, tensors
from tracker.check.readers.python.expressions import Evaluator
from tracker.check.readers.python.values import FOREIGN, UNKNOWN, Value, flows, last_name

_LOOKING_BUILTINS = frozenset({"callable", "getattr", "hasattr", "help", "isinstance", "print"})


class CallEvaluator(Evaluator):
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
            if function.attr in tensors.LOGARITHMS:
                with self.under(logged=inner):
                    return self.named(function), call.args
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
        last = name.rpartition(".")[2]
        stops = callee is FOREIGN or last in tensors.STOPS
        index = 2 if name.count(".") == 1 and name[0] != "." else 1
        index = index if last in tensors.INDEXING else -1
        only_looks = name.startswith("inspect.") or getattr(call.func, "id", "") in _LOOKING_BUILTINS
        given, unpacked = [], [keyword.value for keyword in call.keywords if keyword.arg is None]
        for place, argument in enumerate([*arguments, *(keyword.value for keyword in call.keywords)]):
            logged = argument if last in tensors.LOGARITHMS else None
            with self.under(no_grad=self.at.no_grad or stops or place == index, logged=logged):
                given.append(
                    self.value(argument) if only_looks or argument in unpacked else self.handed_on(argument)
                )
        is_method = name.rpartition(".")[0] in ("", *self.interest.tensor_classes.values())
        operands = [callee, *given] if is_method else given
        grad = False if self.at.no_grad else flows(operands)
        doubt = "only a bound could carry one" if operands and operands[0].grad is False else None
        if self.at.idle:
            doubt = "the code has just found that none is needed"
        computed = any(value.computed for value in operands[:1])
        inherits = callee.own is None or "__init__" not in callee.own
        if (
            callee.kind == "name"
            and inherits
            and not self.interest.words.isdisjoint(p for n in callee.names for p in n.split("."))
        ):
            keywords = _keywords(call, given[len(arguments) :])
            overwrites = call is self.at.statement and name.endswith("_")
            # Where a gradient surely flows, only bounds on both sides of zero make a tie unlikely.
            in_doubt = grad is None or (computed and tensors.is_symmetric(call, is_method))
            places: list[str | int | None] = [*range(len(arguments)), *(k.arg for k in call.keywords)]
            self.note(
                callee,
                call.func.end_lineno or call.lineno,
                called=True,
                keywords=dict(keywords.known),
                arguments=tuple(
                    entries.literal(argument)
                    for argument in arguments
                    if not isinstance(argument, ast.Starred)
                ),
                more_keywords=partial or keywords.open,
                more_positional=partial or any(isinstance(argument, ast.Starred) for argument in arguments),
                grad=grad,
                unlikely=tensors.unlikely(computed, overwrites) if in_doubt else None,
                tensors=frozenset(
                    place
                    for place, value in zip(places, given, strict=True)
                    if value.kind == "tensor" and place is not None
                ),
                harmless=tensors.harmless(call, is_method, call is self.at.logged)
                or self.at.harmless
                or (None if grad else doubt),
            )
        if (mapping := self._mapping(call, given)) is not None:
            return mapping
        result = UNKNOWN if partial else self._result(call, callee, name, grad)
        if result.kind not in ("tensor", "unknown"):
            return result
        return result._replace(computed=computed or not tensors.keeps_values(name))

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
                self._let_flow(call.func.value, grad)
            return self.tensor(root, grad)
        if root in self.interest.modules and (
            last[:1].isupper() or last.startswith("from_") or last in self.interest.words
        ):
            return Value("instance", (home,) if last.startswith("from_") else callee.names, sure=callee.sure)
        return Value("unknown", grad=False if self.at.no_grad else grad or None)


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
