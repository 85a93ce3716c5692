"""How widely a change's symbols are used: a share of the packages in a fixed sample."""

import fnmatch
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

from tracker.evidence import usage
from tracker.evidence.usage import Usage
from tracker.model.changes import Change, Trigger, When


def of_package(package: str) -> float | None:
    """The share of the sample that uses a package at all, and so the most that a change of it can reach."""
    counts = usage.sample(package)
    return counts[0] / counts[1] if counts else None


class Census:
    """Who uses what of one package."""

    def __init__(self, package: str) -> None:
        self._sample = usage.sample(package)
        self._spelled: dict[str, list[Usage]] = defaultdict(list)
        # Who wrote a name, or anything that lies in it.
        self._writers: dict[str, int] = defaultdict(int)
        for one in usage.read(package) if self._sample else ():
            for name in (one.name, *one.spellings):
                self._spelled[name].append(one)
            name = one.name
            while name:
                self._writers[name] |= one.users
                name = name.rpartition(".")[0]
        self._by_last_part: dict[str, list[str]] = defaultdict(list)
        for name in self._spelled.keys() | self._writers.keys():
            self._by_last_part[name.rpartition(".")[2]].append(name)

    def share(self, changes: Iterable[Change]) -> float | None:
        """Of the packages that any of these changes reaches. None where that is unknown."""
        if self._sample is None:
            return None
        found = [self._meeting(trigger) for change in changes for trigger in _conditions(change)]
        return _union(found).bit_count() / self._sample[1] if found else None

    def _meeting(self, trigger: Trigger) -> int:
        return _union(self._meeting_as(name, trigger) for name in self._names(trigger))

    def _names(self, trigger: Trigger) -> list[str]:
        symbol = trigger.symbol
        last = symbol.rpartition(".")[2]
        if "*" in symbol:
            return fnmatch.filter(self._spelled if "*" in last else self._by_last_part.get(last, ()), symbol)
        if trigger.exact or symbol in self._spelled:
            return [symbol]
        ending = f".{symbol.partition('.')[2]}"
        return [name for name in self._by_last_part.get(last, ()) if name.endswith(ending)]

    def _meeting_as(self, name: str, trigger: Trigger) -> int:
        usages, writers = self._spelled.get(name, ()), self._writers.get(name, 0)
        if trigger.when in ("passed", "positional"):
            ways = [str(trigger.position)]
            if trigger.when == "passed":
                ways += (trigger.parameter or "").split("|")
            return _union(one.passers.get(way, 0) for one in usages for way in ways)
        # What nobody calls may be a module, or a class that is only derived from.
        if trigger.when == "omitted" and (callers := _union(one.callers for one in usages)):
            return callers
        if _is_one_spelling(trigger):
            return writers
        return writers | _union(one.users for one in usages)


def _is_one_spelling(trigger: Trigger) -> bool:
    """The wheels list each spelling that went, and the others go on working. A member goes under all."""
    is_member = any(part[:1].isupper() for part in trigger.symbol.split(".")[:-1])
    return trigger.what in ("name-removed", "module-removed") and trigger.exact and not is_member


def _conditions(change: Change) -> Iterator[Trigger]:
    """Its triggers, and one for each symbol that has none."""
    triggered = {trigger.symbol for trigger in change.triggers}
    passed = {trigger.parameter for trigger in change.triggers if trigger.when == "passed"}
    # A rule may add that any call could hide the keyword in a dict, which is no sign that it does.
    conditions = [one for one in change.triggers if one.when != "called" or one.parameter not in passed]
    for symbol in change.symbols:
        if symbol in triggered:
            continue
        if change.aspect == "parameter" and change.parameters:
            parameter = "|".join(change.parameters)
            conditions.append(Trigger(symbol=symbol, when="passed", parameter=parameter, exact=False))
        else:
            when: When = "omitted" if change.aspect == "default" else "called"
            conditions.append(Trigger(symbol=symbol, when=when, exact=False))
    # In "several `jax.numpy` functions, such as `jax.numpy.cross`", the module only says where they are.
    homes = {symbol.rpartition(".")[0] for symbol in change.symbols}
    return (one for one in conditions if one.when != "called" or one.symbol not in homes)


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)
