"""A function's `return` statements now make an object of another class."""

import ast
from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import bodies, origins
from tracker.apidiff.api.expressions import DISPLAYS
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import CALL
from tracker.apidiff.api.version import Api, once_per_definition
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.util.dotted import last_part


class ResultReplaced(ApiChange):
    kind = "result-replaced"
    template = "{name} returns a {new} where it returned a {old}"
    effect = "silent"
    aspect = "result"
    when = "called"
    is_reversible = False

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None or not call.has_bodies or call.packages is None:
            return
        before, after = _made(call.old_api, call.old.declaration), _made(call.new_api, call.new.declaration)
        if not before or not after or before[0] in after:
            return
        # A class that is gone has more often been renamed than replaced.
        if before[0] in DISPLAYS.values() or before[0] in call.packages[1].classes:
            yield cls.of_call(symbol, old=before[0], new=after[0], doubt=Doubt.INFERRED)

    def affects(self, reference: Reference) -> Match | None:
        if reference.taken_apart and {self.old, self.new} <= {"list", "tuple"}:
            return None
        return Match("it is called here", Doubt.INFERRED)


@once_per_definition
def _made(api: Api, declaration: Declaration) -> list[str]:
    """The name of the one class that every `return` makes, and then those of its bases."""
    node = bodies.node(api.namespace, declaration)
    if not isinstance(node, ast.FunctionDef):
        return []
    lineages = {_lineage(api, declaration.module, node, value) for value in origins.returned(node, None)}
    return list(lineages.pop()) if len(lineages) == 1 else []


def _lineage(api: Api, module: str, function: ast.FunctionDef, value: ast.expr) -> tuple[str, ...]:
    if type(value) in DISPLAYS:
        return (DISPLAYS[type(value)],)
    start, steps = origins.of(value, function)
    if not isinstance(start, str) or steps[-1:] != (CALL,) or CALL in steps[:-1]:
        return ()
    made = api.namespace.resolve(module, ".".join((start, *steps[:-1])))
    if made is None or not made.is_class:
        return ()
    names = []
    for ancestor in api.ancestry(made):
        names += [ancestor.name, *map(last_part, getattr(ancestor.definition, "bases", ()))]
    # Such a base makes it a tuple or a dict, as in `NamedTuple` and `OrderedDict`.
    return (*names, *(kind for kind in DISPLAYS.values() if kind in "".join(names[1:]).lower()))
