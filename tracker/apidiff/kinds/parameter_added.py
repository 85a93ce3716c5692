"""A function has a new parameter, and its default is not what the function did before."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple, Self

from tracker.apidiff import defaults, remarks
from tracker.apidiff.api import bodies, routes
from tracker.apidiff.api.definitions import Parameter
from tracker.apidiff.api.docstrings import Docstring
from tracker.apidiff.api.expressions import HOLE, whole_string
from tracker.apidiff.api.routes import Callee
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.notes import markup
from tracker.util import syntax

_OF_THE_PAST = re.compile(
    r"(?i)\b(?:previous|old|legacy|original|former|earlier|prior|pre-\S+) (?:\S+ )?behaviou?r"
    r"|\b(?:before|prior to) (?:\w+ )?v?\d+\.\d"
)
_VALUE = re.compile(r"""\b(?:True|False|None)\b|(?<!\w)(?:'[\w+-]+'|"[\w+-]+")|(?<=[`=])\d+\b""")
# A default that switches something on, or sets a limit.
_ACTIVE = re.compile(r"True|[2-9]|\d{2,}")


class _Sign(NamedTuple):
    # The value that keeps the old behaviour, and the docstring's words, where there are any.
    old: str | None
    words: str | None


class ParameterAdded(ApiChange):
    kind = "parameter-added"
    template = "{name} acts differently by default: {parameter} is new, and is {new}"
    effect = "silent"
    aspect = "behaviour"
    when = "omitted"
    is_reversible = False

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None or call.alignment is None or not call.has_remarks:
            return
        for name, parameter in call.alignment.after.items():
            is_new = name not in call.alignment.before and name not in call.alignment.renamed.values()
            if not is_new or not parameter.default or defaults.is_placeholder(parameter.default):
                continue
            sign = _sign(call, parameter)
            if sign and call.old_api.keywords.outcome(call.old, name).status != "taken":
                position = call.position(name)
                change = cls.of_call(symbol, name, position, sign.old, parameter.default, Doubt.INFERRED)
                change.quote = sign.words and remarks.quotable(sign.words)
                yield change

    def affects(self, reference: Reference) -> Match | None:
        assert self.symbol.call
        if self.parameter in self.symbol.call.passed(self.symbol.call.new):
            return None
        return Match(f"`{self.parameter}` is not passed", Doubt.INFERRED)

    def advice(self) -> str | None:
        if self.parameter and self.old:
            return defaults.keeping(self.parameter, self.old)
        return self.quotation()


def _sign(call: CallPair, parameter: Parameter) -> _Sign | None:
    before, after = call.docstrings
    return (
        _in_entry(after, parameter)
        or _in_description(before, after, parameter)
        or _new_check(call, parameter)
        or _in_helper(call, parameter)
    )


def _in_entry(docstring: Docstring, parameter: Parameter) -> _Sign | None:
    """The parameter's entry names another value as the old behaviour."""
    for sentence in markup.sentences(docstring.all_on(parameter.name)):
        values = [value.replace('"', "'") for value in _VALUE.findall(sentence)]
        is_another = values and parameter.default not in values and "default" not in sentence.lower()
        if is_another and _OF_THE_PAST.search(sentence):
            return _Sign(values[0], sentence)
    return None


def _in_description(before: Docstring, after: Docstring, parameter: Parameter) -> _Sign | None:
    """What the function is said to do in any case now counts on the parameter."""
    if not before.description or not _ACTIVE.fullmatch(parameter.default or ""):
        return None
    for sentence in markup.sentences(after.description):
        is_an_option = re.search(rf"(?i)\b(?:if|when|set|unless|pass) `{parameter.name}|\bcan\b|=", sentence)
        if parameter.name in markup.code_spans(sentence) and not is_an_option:
            return _Sign(None, sentence)
    return None


def _new_check(call: CallPair, parameter: Parameter) -> _Sign | None:
    """It switches on an error that the old version did not have."""
    body = bodies.node(call.new_api.namespace, call.new.declaration)
    if parameter.default != "True" or body is None or call.packages is None:
        return None
    for node in syntax.walk(body):
        match node:
            case ast.If(ast.Name(parameter.name), [ast.Raise(ast.Call(_, [message]))]):
                opening = (whole_string(message) or "").partition(HOLE)[0][:30]
                if opening and not call.packages[0].mentions(opening, "{}"):
                    return _Sign("False", None)
    return None


def _in_helper(call: CallPair, parameter: Parameter) -> _Sign | None:
    """It is handed to a function that had it already, with another default."""
    for helper in call.new_api.keywords.handed_to(call.new, parameter.name):
        before = call.old_api.callee_at(routes.steps(helper.declaration.path))
        old, new = (_default(callee, parameter.name) for callee in (before, helper))
        if old and _VALUE.fullmatch(old) and old != new == parameter.default:
            return _Sign(old, None)
    return None


def _default(callee: Callee | None, name: str) -> str | None:
    parameters = callee.function.parameters if callee else ()
    return next((parameter.default for parameter in parameters if parameter.name == name), None)
