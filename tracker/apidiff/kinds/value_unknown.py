"""A word that is passed as a string, and that only the old version lists or knows at all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from tracker.apidiff import fields, remarks
from tracker.apidiff.api import bodies, sources
from tracker.apidiff.api.distribution import OPTION
from tracker.apidiff.api.version import Api
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.util.dotted import last_part


@dataclass
class ValueUnknown(ApiChange):
    kind = "value-unknown"
    template = "{name} no longer accepts the value {old}"
    aspect = "parameter"
    when = "called"
    is_about_a_value = True
    affects_settings = True

    # Whether the new version lists its choices, and is sure to refuse all others.
    is_refused: bool = False

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        """Only a call tells which parameter a word belongs to, so the history has none."""
        if symbol.reference and symbol.reference.setting:
            for keyword, literal in symbol.reference.keywords.items():
                if literal:
                    yield from cls._of_flag(symbol, keyword, literal[1:-1])
                    yield from cls._of_field(symbol, keyword, literal[1:-1])
            return
        call = symbol.working_call
        if call is None or call.packages is None:
            return
        if symbol.reference is None:
            return
        options = call.by_parameter(call.old, symbol.reference.options)
        for parameter, passed in call.passed(call.old).items():
            for literal in options.get(parameter, (passed,)):
                word = re.fullmatch(f"'({OPTION})'", literal or "")
                if word and (_is_lost_option(call, word[1]) or _is_unlisted(call, parameter, word[1])):
                    yield cls.of_call(symbol, parameter, old=literal)

    @classmethod
    def _of_flag(cls, symbol: Symbol, flag: str, value: str) -> Iterator[Self]:
        command = symbol.command
        if not command or not (was := command.option(flag)) or not (now := command.new.find(flag)):
            return
        is_listed = bool(was.choices and now.choices)
        if was.choices and now.choices:
            is_lost = value in was.choices - now.choices
        else:
            is_lost = (
                was.has_choices
                and _has(symbol.old, was.module, value)
                and not _has(symbol.new, was.module, value)
            )
        if is_lost:
            spelled = command.old_commands.spelled(was)
            yield cls(symbol, *command.at_fault(was), is_listed, parameter=spelled, old=repr(value))

    @classmethod
    def _of_field(cls, symbol: Symbol, field: str, value: str) -> Iterator[Self]:
        if symbol.definitions is None:
            return
        before, after = symbol.definitions
        if value not in fields.choices(symbol.old, before.declaration, field).values:
            return
        choices = fields.choices(symbol.new, after.declaration, field)
        if choices.values and value not in choices.values:
            names = symbol.names(before.declaration)
            yield cls(symbol, before.declaration, names, choices.is_closed, parameter=field, old=repr(value))

    def affects(self, reference: Reference) -> Match | None:
        if reference.setting and self.old:
            doubt = None if self.is_refused else Doubt.INFERRED
            return Match(f"`{reference.setting}` is `{self.old[1:-1]}`", doubt)
        verb = "may be" if any(len(several) > 1 for _, several in reference.options) else "is"
        return Match(f"`{self.parameter}` {verb} `{self.old}`", Doubt.INFERRED)


def _is_unlisted(call: CallPair, parameter: str, word: str) -> bool:
    """A word that the new function still spells out is refused in words of its own, or is still taken."""
    if _is_no_longer_compared(call, parameter, word):
        return True
    if word not in fields.listed(call.old_api, call.old, parameter):
        return False
    body = bodies.node(call.new_api.namespace, call.new.declaration)
    listed = fields.listed(call.new_api, call.new, parameter)
    return bool(listed) and word not in listed and not (body and word in bodies.strings(body))


def _is_no_longer_compared(call: CallPair, parameter: str, word: str) -> bool:
    """Of a documented value that the old code asked for, where the new code hands the argument to nobody."""
    comparison = rf"""\b{parameter} (?:[=!]=|in) [^:\n]*["']{re.escape(word)}["']"""
    source = sources.around(call.old_api, call.old.declaration)
    if word.encode() not in source or not re.search(comparison.encode(), source):
        return False
    was, now = (remarks.names_value(each.all_on(parameter), repr(word)) for each in call.docstrings)
    if not was or now or word in call.new_api.namespace.modules.quoted(call.new.declaration.module):
        return False
    return not any(call.new_api.keywords.handed_to(call.new, parameter, depth=1))


def _has(api: Api, module: str, word: str) -> bool:
    """Whether the package of that module quotes the word."""
    package = api.supplier(module)
    return package is not None and word in package.strings


def _is_lost_option(call: CallPair, word: str) -> bool:
    assert call.packages
    old, new = call.packages
    if word not in old.strings or word in new.strings:
        return False
    function = last_part(call.old.declaration.name)
    paths = old.search(word, r"""["']{}["']""")
    return any(bodies.selects_by(old.tree(path), word, function) for path in paths)
