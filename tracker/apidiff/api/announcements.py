"""The warnings of a change to come that a call would get, from a function and from its helpers."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracker.apidiff.api import binding, bodies, checks
from tracker.apidiff.api.evaluation import Evaluator, KnownValue, variable_key
from tracker.apidiff.api.expressions import dotted, whole_string
from tracker.apidiff.api.routes import Callee
from tracker.apidiff.api.version import Api
from tracker.util import syntax

TO_COME = re.compile(
    r"(?i)\bwill (?:\w+ ){0,2}?(?:chang|default|becom|switch|remov|rais|no longer|set\b|return|requir|behav"
    r"|be (?:the default|an error|ignored|treated))|\bin (?:a|the) future\b"
)
_WARNS = re.compile(r"(?i)^(?!filter|catch).*(?:warn|deprecat)")
_DEEPEST_HELPER = 2


class Announcement(NamedTuple):
    text: str
    # The parameters whose arguments or defaults lead to it, the nearest last.
    parameters: tuple[str, ...] = ()
    # False where it also stands under a test that the call does not decide.
    is_certain: bool = True


def of(api: Api, callee: Callee, arguments: dict[str, KnownValue]) -> list[Announcement]:
    """`arguments` are as for `checks.call_outcome`."""
    return list(_Walk(api, callee, arguments, depth=0).function(Announcement("")))


class _Walk(Evaluator):
    """Each method is given the way to its statements, as an announcement that has no text yet."""

    def __init__(self, api: Api, callee: Callee, arguments: dict[str, KnownValue], depth: int) -> None:
        super().__init__(dict(arguments))
        self.api, self.callee, self.depth = api, callee, depth
        self.node = bodies.node(api.namespace, callee.declaration)
        self.texts: dict[str, str] = {}

    def function(self, way: Announcement) -> Iterator[Announcement]:
        if isinstance(self.node, bodies.FunctionNode):
            yield from self._block(self.node.body, way)

    def _block(self, statements: Sequence[ast.stmt], way: Announcement) -> Iterator[Announcement]:
        for statement in statements:
            if isinstance(statement, ast.If):
                truth = self.truth(statement.test)
                if truth is None:
                    yield from self._undecided(statement, way)
                    continue
                branch = statement.body if truth.value else statement.orelse
                yield from self._block(branch, way._replace(parameters=way.parameters + truth.sources))
                if branch and isinstance(branch[-1], ast.Return | ast.Raise):
                    return
                if any(isinstance(inner, ast.Return) for inner in bodies.flat(branch)):
                    way = way._replace(is_certain=False)
            elif isinstance(statement, ast.For | ast.While | ast.With | ast.Try):
                yield from self._block(statement.body, way)
            elif not isinstance(statement, bodies.DefinitionNode):
                yield from self._simple(statement, way)

    def _undecided(self, node: ast.If, way: Announcement) -> Iterator[Announcement]:
        """Of `a and b`, the part that the call decides still tells which calls get into the body."""
        way = way._replace(is_certain=False)
        deciding: tuple[str, ...] = ()
        if isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.And):
            for truth in filter(None, map(self.truth, node.test.values)):
                deciding += truth.sources
        before = self.variables
        for branch, parameters in ((node.body, deciding), (node.orelse, ())):
            self.variables = dict(before)
            yield from self._block(branch, way._replace(parameters=way.parameters + parameters))
        assigned = checks.assigned(node)
        self.variables = {name: value for name, value in before.items() if name not in assigned}

    def _simple(self, statement: ast.stmt, way: Announcement) -> Iterator[Announcement]:
        for call in bodies.calls(statement):
            text = self._message(call) if _WARNS.search(syntax.last_name(call.func)) else ""
            if TO_COME.search(text):
                yield way._replace(text=" ".join(text.split()))
            elif self.depth < _DEEPEST_HELPER:
                yield from self._in_helper(call, way)
        value = self.value(statement.value) if isinstance(statement, ast.Assign) else None
        for name in checks.assigned(statement):
            self.variables.pop(name, None)
        if isinstance(statement, ast.Assign) and (name := variable_key(statement.targets[0])):
            self.texts[name] = whole_string(statement.value) or ""
            if value and not isinstance(statement.value, ast.BoolOp):
                self.variables[name] = value

    def _message(self, call: ast.Call) -> str:
        texts = []
        for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
            name = dotted(argument).removesuffix(".format")
            texts.append(whole_string(argument) or self.texts.get(name) or self._constant(name))
        return max(texts, key=len, default="")

    def _constant(self, name: str) -> str:
        """The text of a message that a module holds in a variable."""
        found = name and self.api.namespace.resolve(self.callee.declaration.module, name)
        value = bodies.assigned_value(self.api.namespace, found) if found else None
        return whole_string(value) or ""

    def _in_helper(self, call: ast.Call, way: Announcement) -> Iterator[Announcement]:
        """Only a function that is given one of the call's own arguments can warn of that."""
        positional = list(map(self.value, call.args))
        named = {keyword.arg: self.value(keyword.value) for keyword in call.keywords if keyword.arg}
        if not any(value and value.sources for value in (*positional, *named.values())):
            return
        assert isinstance(self.node, bodies.FunctionNode)
        for helper in self.api.keywords.callees(self.callee, self.node, call.func):
            if len(helper.function.signatures) == 1 and self.api.supplier(helper.declaration.module):
                given = dict(zip(binding.slots(helper.function.parameters), positional, strict=False)) | named
                arguments = {name: value for name, value in given.items() if value}
                for inner in _Walk(self.api, helper, arguments, self.depth + 1).function(way):
                    if inner.parameters != way.parameters:
                        yield inner
