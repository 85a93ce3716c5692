"""Pairs the tests of two runs of pytest, and tells how each one ended."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import filterfalse
from pathlib import PurePosixPath
from typing import NamedTuple

from tracker.runtime.compare.runs import Runs
from tracker.runtime.compare.traces import FAILING, Observation, RunEnd, Trace, TraceEvent, is_test
from tracker.util.grouping import group_by


class PairedTest(NamedTuple):
    id: str
    # pytest's outcomes. None where a run does not have the test.
    old: str | None
    new: str | None
    # Whether two runs of one version disagree.
    is_flaky: bool

    @property
    def is_comparable(self) -> bool:
        return bool(self.old and self.new) and not self.is_flaky

    @property
    def newly_fails(self) -> bool:
        return self.is_comparable and self.new in FAILING and self.old not in FAILING

    @property
    def always_fails(self) -> bool:
        return self.old in FAILING and self.new in FAILING

    @property
    def always_passes(self) -> bool:
        return self.is_comparable and self.old == self.new and self.old in ("passed", "xpassed")


def adopt_ids(old: Trace, other: Trace) -> None:
    """A parameter's id may hold a `repr` that has changed, or a time. Such tests are paired in order."""
    lost = group_by((test for test in old.outcomes if test not in other.outcomes), function)
    gained = group_by((test for test in other.outcomes if test not in old.outcomes), function)
    renamed: dict[str, str] = {}
    for name, tests in gained.items():
        if len(tests) == len(lost.get(name, ())):
            renamed.update(zip(tests, lost[name], strict=True))
    if not renamed:
        return
    other.outcomes = {renamed.get(test, test): outcome for test, outcome in other.outcomes.items()}
    other.failures = {renamed.get(test, test): failure for test, failure in other.failures.items()}
    for event in (*other.timeline, *other.documents):
        event.test = renamed.get(event.test, event.test)


def function(test: str) -> str:
    return test.partition("[")[0]


def fill_in(later: Trace, earlier: Trace, tests: Collection[str]) -> Trace:
    """Returns a run that has watched only some test functions, with the others from an earlier run."""
    watched = set(tests)

    def is_from_later(event: TraceEvent | Observation) -> bool:
        return not is_test(event.test) or function(event.test) in watched

    timeline = [*filter(is_from_later, later.timeline), *filterfalse(is_from_later, earlier.timeline)]
    documents = [*filter(is_from_later, later.documents), *filterfalse(is_from_later, earlier.documents)]
    flaky = {
        test for test, outcome in earlier.outcomes.items() if later.outcomes.get(test, outcome) != outcome
    }
    gaps = [*earlier.gaps, *later.gaps]
    is_partial = earlier.is_partial or later.is_partial
    return replace(
        later, timeline=timeline, documents=documents, flaky=flaky, gaps=gaps, is_partial=is_partial
    )


def pair(runs: Runs) -> Iterator[PairedTest]:
    tests = runs.old.outcomes | runs.new.outcomes
    # A file that one run could not collect is told through the tests that the other has found in it.
    holders = {holder for test in tests for holder in _holders(test)}
    for test in tests:
        if test not in holders:
            old, new, old_again, new_again = (_outcome(trace, test) for trace in runs.all_four())
            is_flaky = (old_again or old, new_again or new) != (old, new)
            yield PairedTest(test, old, new, is_flaky or test in runs.old.flaky or test in runs.new.flaky)


def _holders(test: str) -> list[str]:
    """Returns the ids of the file and the folders that hold a test, the nearest first."""
    path = PurePosixPath(test.partition("::")[0])
    return [holder for holder in map(str, (path, *path.parents)) if holder != test]


def _outcome(trace: Trace, test: str) -> str | None:
    outcome = next(filter(None, map(trace.outcomes.get, (test, *_holders(test)))), None)
    # Such as where `conftest.py` cannot be imported.
    if not trace.outcomes and trace.failed:
        return "error"
    return outcome


def failure(trace: Trace, test: str) -> tuple[str, RunEnd]:
    """Returns the test or the file that failed, and its exception."""
    for scope in (test, *_holders(test)):
        if scope in trace.failures:
            return scope, trace.failures[scope]
    if trace.failed:
        return "conftest.py", trace.end
    return test, RunEnd("error", text="It raised nothing: it was expected to fail, or its process ended.")
