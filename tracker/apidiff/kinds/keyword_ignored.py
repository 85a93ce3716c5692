"""A function still takes a keyword, by name or through `**kwargs`, and no longer does anything with it."""

import ast
from collections.abc import Iterator
from typing import Self

from tracker.apidiff import keywords
from tracker.apidiff.api import bodies, kwargs
from tracker.apidiff.api.expressions import shown
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.util import syntax


class KeywordIgnored(ApiChange):
    kind = "keyword-ignored"
    template = "{name} no longer reads {parameter}"
    effect = "silent"
    aspect = "parameter"
    when = "passed"
    affects_settings = True
    is_reversible = False

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None:
            return
        for keyword in keywords.lost(call):
            if keyword.after.status != "ignored":
                continue
            change = cls.of_call(symbol, keyword.name, deciding=keyword.before.decided_in)
            if call.reference is None:
                change.is_stored = _was_read(call, keyword.name) and not _is_a_stand_in(call)
                # A method's keywords are often read by a decorator, or were only ever passed by the package.
                is_method = "." in change.declaration.name
                change.doubt = Doubt.SUSPECTED if is_method else Doubt.MAY_BE_EQUIVALENT
            yield change
        if call.has_bodies:
            for name in call.passed(call.old) if call.reference else keywords.named(call):
                if call.keeps(name) and _has_become_idle(call, name):
                    yield cls.of_call(symbol, name, call.position(name), doubt=Doubt.MAY_BE_EQUIVALENT)

    def affects(self, reference: Reference) -> Match | None:
        assert self.symbol.call and self.parameter
        passed = f"`{self.parameter}` is passed"
        value = self.symbol.call.passed(self.symbol.call.old)[self.parameter]
        if self.parameter.startswith("_") or value in _old_defaults(self.symbol.call, self.parameter):
            return Match(passed, Doubt.RARELY_MATTERS)
        return Match(passed, Doubt.MAY_BE_EQUIVALENT)


def _has_become_idle(call: CallPair, parameter: str) -> bool:
    after = bodies.node(call.new_api.namespace, call.new.declaration)
    if not isinstance(after, bodies.FunctionNode) or not kwargs.is_only_reported(after, parameter):
        return False
    before = bodies.node(call.old_api.namespace, call.old.declaration)
    is_used = isinstance(before, bodies.FunctionNode) and not kwargs.is_only_reported(before, parameter)
    return is_used and _was_read(call, parameter) and not call.is_newly_refused


def _is_a_stand_in(call: CallPair) -> bool:
    """Whether it takes anything, as what a package offers where an optional dependency is missing."""
    return [parameter.kind for parameter in call.new.function.signatures[0]] == ["*", "**"]


def _was_read(call: CallPair, parameter: str) -> bool:
    """A parameter that the old body never used has lost nothing."""
    body = bodies.node(call.old_api.namespace, call.old.declaration)
    return body is not None and parameter in bodies.variables(body)


def _old_defaults(call: CallPair, keyword: str) -> set[str | None]:
    """What the old version would have taken anyway."""
    defaults = set()
    for signature in call.old.function.signatures:
        defaults |= {parameter.default for parameter in signature if parameter.name == keyword}
    body = bodies.node(call.old_api.namespace, call.old.declaration)
    if body:
        for node in syntax.walk(body):
            match node:
                case ast.Call(ast.Attribute(_, "pop" | "get"), [ast.Constant(key), default]) if (
                    key == keyword
                ):
                    defaults.add(shown(default))
    return defaults - {None}
