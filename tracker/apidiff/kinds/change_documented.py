"""A docstring tells that something has changed: in a dated note, or in what it says of a parameter."""

import re
from collections.abc import Iterator
from typing import Self

from tracker.apidiff import remarks
from tracker.apidiff.api import docstrings, routes
from tracker.apidiff.api.docstrings import Note
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds.remarked import Remarked
from tracker.apidiff.remarks import ANY_CALL, Condition
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt
from tracker.notes import markup

_RAISES = re.compile(r"(?i)\brais|error\b|\bexception\b")
_IS_IDLE = re.compile(r"(?i)\bignored\b|\bno effect\b|\bunused\b|\bnot used\b|\bno longer used\b")
_CONDITIONAL = re.compile(r"(?i)\b(?:if|when|unless|for|with|otherwise|except|only|are)\b")
_STATED_DEFAULT = re.compile(docstrings.DEFAULT + r"(?!value|for|behavio)(.{1,40}?)(?:[.,;)]:?(?: |$)|$)")
_LISTED_KEY = re.compile(r"(?:^|\s)[-*] \W{0,2}\w+\W{0,2} \(")
_CONSTANT = re.compile(r"True|False|'.+'")


class ChangeDocumented(Remarked):
    kind = "change-documented"
    template = "The docstring describes a change to {subject}"
    quoting = "{subject} changes: {quote}"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None:
            yield from cls._of_a_property(symbol)
            return
        if call.packages is None:
            return
        for note in filter(_tells_of_a_break, call.new_notes):
            conditions = remarks.conditions(note.text, call, note.parameters)
            # Of a note on all calls, an error can concern only few.
            is_limited = remarks.concerns_few(note.text) or _RAISES.search(markup.sentences(note.text)[0])
            is_rare = conditions == [ANY_CALL] and is_limited
            yield from cls.where(
                symbol, note.text, conditions, Doubt.RARELY_MATTERS if is_rare else Doubt.INFERRED
            )
        for sentence, condition in (*_in_entries(call), *_other_defaults(call)):
            yield from cls.where(symbol, sentence, [condition])

    @classmethod
    def _of_a_property(cls, symbol: Symbol) -> Iterator[Self]:
        if symbol.definitions is None:
            return
        before, after = (resolved.declaration for resolved in symbol.definitions)
        old, new = symbol.old.supplier(before.module), symbol.new.supplier(after.module)
        if old is None or new is None or old is new or not routes.is_property(after):
            return
        texts = docstrings.of(symbol.old, before), docstrings.of(symbol.new, after)
        for note in filter(_tells_of_a_break, docstrings.new_notes(*texts, old, new)):
            quote = remarks.quotable(note.text)
            yield cls(
                symbol, before, symbol.names(before), Condition("used"), quote=quote, doubt=Doubt.INFERRED
            )


def _tells_of_a_break(note: Note) -> bool:
    return note.directive == "versionchanged" and remarks.tells_of_a_break(note.text)


def _in_entries(call: CallPair) -> Iterator[tuple[str, Condition]]:
    """Entries are reworded all the time. What counts is a first word of an error, or of having no effect."""
    before, after = call.docstrings
    passed = call.passed(call.old)
    noted = {parameter for note in call.new_notes for parameter in note.parameters}
    for parameter, old in before.entries.items():
        new = after.entries.get(parameter, old)
        if new == old or parameter in noted:
            continue
        for sentence in markup.sentences(new):
            if sentence.startswith(f"{parameter} :"):
                continue  # That is its type.
            if _is_said_to_be_idle(sentence, parameter) and not _IS_IDLE.search(old):
                yield sentence, Condition("passed", parameter)
            value = passed.get(parameter) or ""
            is_about_the_value = _CONSTANT.fullmatch(value) and remarks.names_value(sentence, value)
            if is_about_the_value and _RAISES.search(sentence) and not _RAISES.search(old):
                yield sentence, Condition("passed", parameter, value)


def _is_said_to_be_idle(sentence: str, parameter: str) -> bool:
    is_the_subject = re.match(
        rf"(?i)\W*(?:(?:this|it|now|has|deprecated|ignored|unused|not?|{parameter})\b)", sentence
    )
    return bool(is_the_subject and _IS_IDLE.search(sentence) and not _CONDITIONAL.search(sentence))


def _stated_default(entry: str) -> re.Match[str] | None:
    """The keys of a dict may be listed below the parameter, each with a default of its own."""
    return _STATED_DEFAULT.search(_LISTED_KEY.split(entry)[0])


def _other_defaults(call: CallPair) -> Iterator[tuple[str, Condition]]:
    """Where both signatures say None, the entries tell what that stands for. A rewording keeps some word."""
    unset = [
        {p.name for p in side.function.parameters if p.default == "None"} for side in (call.old, call.new)
    ]
    noted = {parameter for note in call.new_notes for parameter in note.parameters}
    for parameter in sorted(unset[0] & unset[1] - noted):
        old, new = (_stated_default(each.entries.get(parameter, "")) for each in call.docstrings)
        if old is None or new is None:
            continue
        before, after = (set(re.findall(r"[^\W_]+", stated[1].lower())) for stated in (old, new))
        if before and after and before.isdisjoint(after) and "none" not in before | after:
            yield f"Its default is now {new[1]}, where it was {old[1]}.", Condition("omitted", parameter)
