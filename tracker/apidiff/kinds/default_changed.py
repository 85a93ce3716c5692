"""A default is another: in the signature, in the body that fills it in, or behind `**kwargs`."""

import re
from collections.abc import Iterator
from typing import Self

from tracker.apidiff import defaults
from tracker.apidiff.api.distribution import OPTION
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference

# A parameter, its old default and its new one.
_Default = tuple[str, str, str]


class DefaultChanged(ApiChange):
    kind = "default-changed"
    template = "The default of {parameter} in {name} changes from {old} to {new}"
    effect = "silent"
    aspect = "default"
    when = "omitted"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None:
            return
        found = list(_in_signatures(call))
        if call.has_bodies:
            found += [*_behind_kwargs(call), *_in_bodies(call)]
        for name, old, new in found:
            change = cls.of_call(symbol, name, call.position(name), old, new)
            if call.reference and old == "None" and _was_an_option(call, name, new):
                change.doubt = Doubt.MAY_BE_EQUIVALENT
            yield change

    @classmethod
    def title(cls, fact: Fact) -> str:
        if fact.old and defaults.is_placeholder(fact.old):
            return f"The default of `{fact.parameter}` in `{fact.names[0]}` becomes `{fact.new}`"
        return super().title(fact)

    def advice(self) -> str | None:
        return self.quotation()

    def affects(self, reference: Reference) -> Match | None:
        call = self.symbol.call
        assert call and self.old and self.new
        if not call.binds:
            return None
        reason = f"`{self.parameter}` is not passed"
        if call.arguments(call.new).unpacks:
            reason += ", unless unpacked arguments hold it"
        if self.quote:
            return Match(reason, Doubt.INFERRED)
        # A value that gains or loses its quotes, and stays a part of the other, is a new way to say it.
        if self.old.startswith("'") != self.new.startswith("'") and self.old.strip("'") in self.new:
            return Match(reason, Doubt.SUSPECTED)
        return Match(reason, Doubt.MAY_BE_EQUIVALENT)


def _is_left_out(call: CallPair, name: str) -> bool:
    return name not in call.passed(call.old) and name not in call.passed(call.new)


def _in_signatures(call: CallPair) -> Iterator[_Default]:
    if call.alignment is None:
        return
    for name, was in call.alignment.before.items():
        now = call.alignment.successor(name)
        if now is None or now.name != name or was.default is None or now.default is None:
            continue
        if not defaults.are_equal(was.default, now.default) and _is_left_out(call, name):
            old, new = _in_effect(call, name, was.default, now.default)
            # A placeholder comes with a deprecation, and stands for the old default until that ends.
            if not defaults.are_equal(old, new) and not defaults.is_placeholder(new):
                yield name, old, new


def _in_effect(call: CallPair, name: str, old: str, new: str) -> tuple[str, str]:
    """The two defaults, with what a placeholder or None stands for where that can be told."""
    if defaults.is_placeholder(old):
        old = defaults.meant(call.old_api, call.old, call.old_outcome, name, old)
    if defaults.is_placeholder(new):
        new = defaults.meant(call.new_api, call.new, call.new_outcome, name, new)
    if call.reference is None and not call.has_bodies:
        return old, new
    if old == "None":
        if defaults.documented(call.docstrings[0], name) == new:
            return new, new
        return defaults.filled_in(call.old, call.old_outcome, name) or old, new
    if new == "None":
        return old, defaults.filled_in(call.new, call.new_outcome, name) or new
    return old, new


def _in_bodies(call: CallPair) -> Iterator[_Default]:
    """A default that is None in both signatures."""
    before = {p.name for p in call.old.function.signatures[0] if p.default == "None"}
    after = {p.name for p in call.new.function.signatures[0] if p.default == "None"}
    for name in sorted(before & after):
        if not _is_left_out(call, name) or call.is_newly_refused:
            continue
        old = defaults.filled_in(call.old, call.old_outcome, name)
        new = defaults.filled_in(call.new, call.new_outcome, name)
        if old and new and not defaults.are_equal(old, new):
            yield name, old, new


def _behind_kwargs(call: CallPair) -> Iterator[_Default]:
    if call.reference and call.reference.more_keywords:
        return
    if call.reference is None and call.old.declaration.is_class:
        return  # Each of hundreds of subclasses would tell again what one base does with its keywords.
    before, after = call.old_api.keywords.defaults(call.old), call.new_api.keywords.defaults(call.new)
    for name in sorted(before.keys() & after.keys()):
        old, new = before[name][0], after[name][0]
        if not name.startswith("_") and _is_left_out(call, name) and not defaults.are_equal(old, new):
            yield name, old, new


def _was_an_option(call: CallPair, name: str, new: str) -> bool:
    """Whether the new default is a word that the old version already told from None."""
    word = re.fullmatch(f"'({OPTION})'", new)
    if call.packages is None or word is None:
        return False
    package, quoted = call.packages[0], f"[\"']{re.escape(word[1])}[\"']"
    is_compared = package.mentions(name, rf"\b{{}} [=!]= {quoted}")
    return is_compared and not package.mentions(name, rf"\b{{}}(?: =| or|:.* =| ?:.* default) {quoted}")
