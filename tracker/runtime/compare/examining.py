"""What the second runs are asked about the statements that differ: their calls and their elements."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tracker.runtime.compare.lineage import Lineage
from tracker.runtime.compare.mismatches import Mismatch
from tracker.runtime.compare.runs import Runs
from tracker.runtime.compare.traces import Key, Observation, SourceLine

_MOST_STATEMENTS, _MOST_ELEMENTS = 600, 100_000


class Examination:
    def __init__(self, runs: Runs) -> None:
        self.runs = runs
        self._keys: dict[Key, None] = {}
        self._files: dict[tuple[Key, str], str] = {}

    def choose(self, lineage: Lineage, first: Iterable[Mismatch], makers: Iterable[Observation]) -> None:
        """Takes the `first`, and then the earliest mismatch in content and in form of each line."""
        earliest = {(key[1], each.is_content): each for key, each in reversed(lineage.mismatches.items())}
        self._keys.update(dict.fromkeys(maker.key for maker in makers))
        for mismatch in [*first, *reversed(earliest.values())][:_MOST_STATEMENTS]:
            key = mismatch.old.key
            self._files.setdefault((key, mismatch.label), f"{len(self._files)}.elements")
            self._keys.update(dict.fromkeys([key, *(maker.key for maker in lineage.makers(key))]))

    def add_to(self, requests: dict[str, Any], is_old: bool) -> dict[str, Any]:
        statements = (self.runs.old if is_old else self.runs.new).statements
        captures = requests["captures"]
        for key in self._keys.keys() & statements.keys():
            captures[statements[key].name] = []
        for (key, label), file in self._files.items():
            captures[statements[key].name].append([file, "outputs", label, 0, _MOST_ELEMENTS])
        return requests

    def captures(self, mismatch: Mismatch) -> list[Path]:
        file = self._files.get((mismatch.old.key, mismatch.label))
        if not file or not self.runs.old_again or not self.runs.new_again:
            return []
        return [self.runs.old_again.folder / file, self.runs.new_again.folder / file]

    def calls(self, at: SourceLine) -> tuple[str, ...]:
        """Returns the libraries' functions that a statement calls, the likeliest to be at fault first."""
        for key in self._keys:
            if key[1] == at:
                old, new = (trace.statements.get(key) for trace in self.runs.all_four()[2:])
                if old and (calls := list(filter(_is_of_library, old.calls))):
                    return tuple(dict.fromkeys([*_first_differing_call(calls, old, new), *reversed(calls)]))
        return ()


def _is_of_library(call: str) -> bool:
    package, dot, _ = call.partition(".")
    return bool(dot) and package not in (*sys.stdlib_module_names, "__main__")


def _first_differing_call(calls: list[str], old: Observation, new: Observation | None) -> list[str]:
    """A call's result has a label such as `astype()`, and an inner call returns before an outer one."""
    by_short_name = {call.rpartition(".")[2]: call for call in reversed(calls)}
    differing: list[tuple[bool, int, str]] = []
    for label, value in old.outputs.items():
        other = new.outputs.get(label, value) if new else value
        call = by_short_name.get(label.partition("()")[0].partition("#")[0])
        if "()" in label and call and other != value:
            is_alike = (value.shape, value.digest) == (other.shape, other.digest)
            differing.append((is_alike, len(differing), call))
    return [min(differing)[2]] if differing else []
