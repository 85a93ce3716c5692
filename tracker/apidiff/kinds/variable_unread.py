"""A variable of the environment that the old version reads, and the new one does not mention."""

import re
from collections.abc import Iterator
from typing import Self

from tracker.apidiff import environment
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


class VariableUnread(ApiChange):
    """Compiled code and other programs read variables too, so it is never sure."""

    kind = "variable-unread"
    template = "The environment variable {name} is no longer read"
    effect = "silent"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        if symbol.variable and (module := _last_reader(symbol.old, symbol.new, symbol.variable)):
            yield cls(symbol, Declaration(module, "", None), (symbol.variable,))

    @classmethod
    def find_in_package(cls, old: Api, new: Api) -> Iterator[Fact]:
        (before,), (after,) = old.distributions.values(), new.distributions.values()
        for word in sorted(environment.mentioned(before) - environment.mentioned(after)):
            is_its_own = any(_is_named_for(word, root) for root in before.outline.modules)
            module = is_its_own and environment.reader(before, word)
            if module and not after.mentions(word, environment.QUOTED):
                is_private = bool(re.search(r"(?:^|[._])test", f"{module}.{word}".lower()))
                # A dependency or compiled code may read it now, and one wheel cannot show that.
                yield Fact(what=cls.kind, names=(word,), doubt=Doubt.SUSPECTED, private=is_private)

    def affects(self, reference: Reference) -> Match | None:
        match = Match("it is set here", Doubt.INFERRED)
        if _is_named_for(self.names[0], self.declaration.module):
            return match
        return match.weakened_by(
            Match("its name suggests another program, which may still read it", Doubt.NAME_ONLY)
        )


def _last_reader(old: Api, new: Api, variable: str) -> str | None:
    """Returns the old module that read it, if no package of the new side has the word."""
    for name, package in old.distributions.items():
        if package.outline.version != new.distributions[name].outline.version and variable in package.strings:
            if any(variable in other.strings for other in new.distributions.values()):
                return None
            if module := environment.reader(package, variable):
                return module
    return None


def _is_named_for(variable: str, module: str) -> bool:
    return any(part in variable for part in module.partition(".")[0].upper().split("_"))
