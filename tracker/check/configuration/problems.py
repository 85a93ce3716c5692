"""A setting that the old version takes and the new one does not."""

from collections.abc import Iterator
from typing import NamedTuple

from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.diff import Impact
from tracker.apidiff.kinds import KINDS, ApiChange
from tracker.apidiff.kinds.value_unknown import ValueUnknown
from tracker.check.configuration import choices, classes
from tracker.check.version_pair import VersionPair
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.usage.readers.configs.written import Setting


class Problem(NamedTuple):
    line: int
    change: ApiChange
    match: Match

    def doubted(self, doubt: Doubt, why: str) -> "Problem":
        return self._replace(match=self.match.weakened_by(Match(why, doubt)))


def at(apis: VersionPair, line: int, fact: Fact, match: Match, module: str) -> Problem:
    """For what is no definition of Python's. `module` is the one that had it."""
    symbol, declaration = apis.symbol(fact.names[:1]), Declaration(module, "", None)
    change = KINDS[fact.what](symbol, declaration, fact.names, parameter=fact.parameter, old=fact.old)
    return Problem(line, change, match)


def reason(setting: Setting) -> str:
    return f"`{setting.written}` is {'passed' if setting.is_flag else 'set'} here"


class Fields:
    """Asks what Python code would be told, so that a field has one change wherever it is set."""

    def __init__(self, apis: VersionPair) -> None:
        self._sides = apis
        self._refusals: dict[tuple[str, str, str], list[Impact]] = {}
        self._choices: dict[tuple[str, str, str], tuple[frozenset[str], bool]] = {}

    def base(self, owner: Declaration) -> Declaration | None:
        """A package's class itself, or the one from which a class of the project derives."""
        lineage = self._sides.old.namespace.lineage(owner).classes
        return next((one for one in lineage if one.module and self._sides.old.supplier(one.module)), None)

    def successor(self, owner: Declaration) -> Declaration | None:
        found = self._sides.new.namespace.at(self._sides.old.public_name(owner))
        return found if found and isinstance(found.definition, Class) else None

    def refusals(self, owner: Declaration, field: str) -> list[Impact]:
        key = owner.module, owner.name, field
        if key not in self._refusals:
            route = self._sides.old.public_name(owner)
            reference = Reference(route, 0, called=True, keywords={field: None}, more_keywords=True)
            self._refusals[key] = [
                impact
                for impact in self._sides.affecting(reference)
                if impact.change.parameter == field
                if impact.change.kind in ("parameter-removed", "keyword-ignored")
            ]
        return self._refusals[key]

    def problems(self, owner: Declaration, field: str, setting: Setting) -> Iterator[Problem]:
        for change, match in self.refusals(owner, field):
            told = match.reason.replace(f"`{field}` is passed", reason(setting))
            yield Problem(setting.line, change, match._replace(reason=told))
        yield from self.unknown_value(owner, field, setting)

    def unknown_value(self, owner: Declaration, field: str, setting: Setting) -> Iterator[Problem]:
        if not setting.value or not any(
            setting.value in old.strings for old, _ in classes.changed(self._sides)
        ):
            return
        lost, is_sure = self._lost(owner, field)
        if setting.value in lost:
            spelled = self._sides.old.public_name(owner), f"{owner.module}.{owner.name}"
            symbol = self._sides.symbol(spelled[:1])
            change = ValueUnknown(symbol, owner, spelled, parameter=field, old=repr(setting.value))
            told = f"`{setting.written}` is `{setting.value}`"
            yield Problem(setting.line, change, Match(told, None if is_sure else Doubt.INFERRED))

    def _lost(self, owner: Declaration, field: str) -> tuple[frozenset[str], bool]:
        key, (old, new) = (owner.module, owner.name, field), (self._sides.old, self._sides.new)
        if key not in self._choices:
            successor = self.successor(owner)
            was = classes.fields(old, owner).get(field)
            now = classes.fields(new, successor).get(field) if successor else None
            before = choices.of(old, was, field)[0] if was else frozenset()
            after, is_sure = choices.of(new, now, field) if now and before else (frozenset(), False)
            self._choices[key] = before - after if after else frozenset(), is_sure
        return self._choices[key]
