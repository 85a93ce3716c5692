"""The one differ. `check` asks it about the names that a project uses, and `history.py` about all."""

from collections.abc import Collection
from dataclasses import fields
from operator import attrgetter
from typing import NamedTuple

from tracker.apidiff.api import routes
from tracker.apidiff.api.routes import Steps
from tracker.apidiff.api.tracking import Table
from tracker.apidiff.api.version import Api
from tracker.apidiff.commands.interfaces import Commands
from tracker.apidiff.kinds import KINDS, ApiChange, remarked
from tracker.apidiff.symbol import NO_PROJECT, ProjectNames, Symbol
from tracker.model.confidence import Match
from tracker.model.references import Reference
from tracker.util.text import digest

# These say where a reference stands and what surrounds it. `check/guards.py` weighs them, and no kind may.
_PLACE = (
    "line",
    "span",
    "keyword_lines",
    "cell",
    "ignores",
    "guard",
    "is_examined",
    "tried",
    "within",
    "deferred",
    "conditional",
)
# Likewise for what only the conditions of stored changes ask about.
_FOR_STORED_CHANGES = (
    "dotted_names",
    "probable",
    "of_instance",
    "handed_on",
    "tensors",
    "grad",
    "bound_hint",
)
_what_it_does = attrgetter(
    *(field.name for field in fields(Reference) if field.name not in _PLACE + _FOR_STORED_CHANGES)
)


class Impact(NamedTuple):
    """A change that affects a reference."""

    change: ApiChange
    match: Match


class ApiDiff:
    """It is lazy: a module is parsed only when a question leads into it."""

    def __init__(
        self, old: Api, new: Api, project: ProjectNames = NO_PROJECT, kinds: Collection[str] = KINDS
    ) -> None:
        self.old, self.new, self.project = old, new, project
        self.commands = Commands(old, self.concerns), Commands(new, self.concerns)
        self.kinds = [KINDS[name] for name in kinds]
        self.log = old.namespace.modules.log
        self._impacts: Table[list[Impact]] = Table(self.log)
        self._has_changes: Table[bool] = Table(self.log)

    def fingerprint(self) -> str:
        """Returns a text that is the same wherever the same packages are compared in the same way."""
        packages = [
            [package.content_digest for package in api.distributions.values()] for api in (self.old, self.new)
        ]
        return digest([kind.kind for kind in self.kinds], packages)

    def concerns(self, root: str) -> bool:
        """Whether the upgrade may change what a top-level module offers."""
        return root in self.old.namespace.modules

    def symbol(self, route: Steps, reference: Reference | None = None, is_last: bool = True) -> Symbol:
        return Symbol(self.old, self.new, self.commands, route, reference, is_last, self.project)

    def of(self, route: Steps, reference: Reference | None = None, is_last: bool = True) -> list[ApiChange]:
        """The changes of one symbol."""
        symbol = self.symbol(route, reference, is_last)
        changes: list[ApiChange] = []
        for kind in self.kinds:
            if kind.affects_settings or not (reference and reference.setting):
                changes += kind.find(symbol)
        superseded = {kind for change in changes for kind in change.supersedes}
        return remarked.joined([change for change in changes if change.kind not in superseded])

    def affecting(self, reference: Reference) -> list[Impact]:
        """The changes that harm a reference, on any step of its route."""
        return self._impacts.get(_cache_key(reference), self._walk, reference)

    def _walk(self, reference: Reference) -> list[Impact]:
        route = routes.steps(reference.route)
        impacts = []
        for end in range(_first_step(route, reference), len(route) + 1):
            changes = self._of_step(route[:end], reference, is_last=end == len(route))
            for change in changes:
                if match := change.affects(reference):
                    impacts.append(Impact(change, match))
            if any(change.ends_route for change in changes):
                break
        return impacts

    def _of_step(self, route: Steps, reference: Reference, is_last: bool) -> list[ApiChange]:
        """Thousands of references pass through `torch.nn`, to which their arguments make no difference."""
        if is_last:
            return self.of(route, reference)
        key = route, len(route) <= reference.modules, bool(reference.setting)
        if self._has_changes.get(key, lambda: bool(self.of(route, reference, is_last=False))):
            return self.of(route, reference, is_last=False)
        return []


def _first_step(route: Steps, reference: Reference) -> int:
    """What comes before a call was judged with that call, and a subclass's own route has no changes."""
    if reference.role not in ("read", "write", "import"):
        return len(route)
    names = 0
    while names < len(route) and routes.is_name(route[-1 - names]):
        names += 1
    return min(len(route) - names + 1, len(route))


def _cache_key(reference: Reference) -> str:
    """References that differ only in where they stand have the same impacts."""
    return repr(_what_it_does(reference))
