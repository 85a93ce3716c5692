"""How widely a change's symbols are used: a share of the packages in a fixed sample.

A change to a name counts those that import, use, subclass or override it under any spelling; to a module,
those that use anything in it; and the removal of a name from one module, those that use that spelling. A
removed, renamed, deprecated or moved parameter counts those that pass it. A new default or a newly required
parameter counts all callers.
"""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import chain

from tracker.evidence import usage
from tracker.evidence.usage import Usage
from tracker.model.changes import Change, Trigger, When
from tracker.util.dotted import last_part, may_be_short_for, parent
from tracker.util.grouping import group_by


def of_package(package: str) -> float | None:
    """The share of the sample that uses a package at all, and so the most that a change of it can reach."""
    counts = usage.sample(package)
    if counts:
        return counts[0] / counts[1]
    return None


def of_owners(change: Change) -> float:
    """The share of the sample that calls the functions whose parameters a change concerns."""
    calls = [Trigger(symbol=t.symbol, when="called") for t in change.triggers if t.exact and t.parameter]
    if not calls:
        return 0
    return _census(change.package).share_of(calls) or 0


@cache
def _census(package: str) -> "Census":
    return Census(package)


class Census:
    """Who uses what of one package. A set of users is a number with one bit for each."""

    def __init__(self, package: str) -> None:
        self._sample = usage.sample(package)
        self._by_spelling: dict[str, list[Usage]] = defaultdict(list)
        self._records = list(usage.read(package))
        for record in self._records:
            for name in (record.name, *record.spellings):
                self._by_spelling[name].append(record)

    @cached_property
    def _writers(self) -> dict[str, int]:
        """Who wrote a name, or anything that lies in it."""
        writers: dict[str, int] = defaultdict(int)
        for record in self._records:
            name = record.name
            while name:
                writers[name] |= record.users
                name = parent(name)
        return dict(writers)

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        return group_by(self._by_spelling.keys() | self._writers.keys(), last_part)

    def share(self, changes: Iterable[Change]) -> float | None:
        """The share of the packages that any of these changes reaches. None where that is unknown."""
        return self.share_of(list(chain.from_iterable(map(_conditions, changes))))

    def share_of(self, triggers: list[Trigger]) -> float | None:
        if self._sample is None or not triggers:
            return None
        users = 0
        for trigger in triggers:
            for name in self._names(trigger):
                users |= self._users(name, trigger)
        return users.bit_count() / self._sample[1]

    def _names(self, trigger: Trigger) -> list[str]:
        symbol = trigger.symbol
        if "*" in last_part(symbol):
            return fnmatch.filter(self._by_spelling, symbol)
        if "*" not in symbol and (trigger.exact or symbol in self._by_spelling):
            return [symbol]
        namesakes = self._by_last_part.get(last_part(symbol), [])
        if "*" in symbol:
            return fnmatch.filter(namesakes, symbol)
        if re.fullmatch(r"\w+\.[a-z]+", symbol) and symbol not in self._writers:
            return []  # A plain word that we only guessed to be a name may be anyone's.
        return [name for name in namesakes if may_be_short_for(symbol, name)]

    def _users(self, name: str, trigger: Trigger) -> int:
        """Who meets the trigger under one name."""
        ways = [str(trigger.position)]
        if trigger.when == "passed":
            ways += (trigger.parameter or "").split("|")
        users = callers = passers = 0
        for record in self._by_spelling.get(name, ()):
            users |= record.users
            callers |= record.callers
            for way in ways:
                passers |= record.passers.get(way, 0)
        if trigger.when in ("passed", "positional"):
            return passers
        # What nobody calls may be a module, or a class that is only derived from.
        if trigger.when == "omitted" and callers:
            return callers
        writers = self._writers.get(name, 0)
        if _is_one_spelling(trigger):
            return writers
        return writers | users


def _is_one_spelling(trigger: Trigger) -> bool:
    """The wheels list each spelling that went, and the others go on working. A member goes under all."""
    is_member = any(part[:1].isupper() for part in trigger.symbol.split(".")[:-1])
    return trigger.what in ("name-removed", "module-removed") and trigger.exact and not is_member


def _conditions(change: Change) -> list[Trigger]:
    """The change's triggers, and one for each symbol that has none."""
    passed = {trigger.parameter for trigger in change.triggers if trigger.when == "passed"}
    # A rule may add that any call could hide the keyword in a dict, which is no sign that it does.
    conditions = [t for t in change.triggers if t.when != "called" or t.parameter not in passed]
    when: When = "called"
    if change.aspect == "parameter" and change.parameters:
        when = "passed"
    elif change.aspect == "default":
        when = "omitted"
    for symbol in set(change.symbols) - {trigger.symbol for trigger in change.triggers}:
        conditions.append(
            Trigger(symbol=symbol, when=when, parameter="|".join(change.parameters), exact=False)
        )
    # In "several `jax.numpy` functions, such as `jax.numpy.cross`", the module only says where they are.
    parents = set(map(parent, change.symbols))
    return [t for t in conditions if t.when != "called" or t.symbol not in parents]
