"""Pairs the tests of two runs of pytest, and tells how each one ended."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from tracker.runtime.compare.runs import Runs
from tracker.runtime.compare.traces import FAILING, RunEnd, Trace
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
    lost = group_by((test for test in old.outcomes if test not in other.outcomes), _function)
    gained = group_by((test for test in other.outcomes if test not in old.outcomes), _function)
    renamed: dict[str, str] = {}
    for function, tests in gained.items():
        if len(tests) == len(lost.get(function, ())):
            renamed.update(zip(tests, lost[function], strict=True))
    if not renamed:
        return
    other.outcomes = {renamed.get(test, test): outcome for test, outcome in other.outcomes.items()}
    other.failures = {renamed.get(test, test): failure for test, failure in other.failures.items()}
    for event in (*other.timeline, *other.documents):
        event.test = renamed.get(event.test, event.test)


def _function(test: str) -> str:
    return test.partition("[")[0]


def pair(runs: Runs) -> Iterator[PairedTest]:
    tests = runs.old.outcomes | runs.new.outcomes
    # A file that one run could not collect is told through the tests that the other has found in it.
    holders = {holder for test in tests for holder in _holders(test)}
    for test in tests:
        if test not in holders:
            old, new, old_again, new_again = (_outcome(trace, test) for trace in runs.all_four())
            yield PairedTest(test, old, new, (old_again or old, new_again or new) != (old, new))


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


def file_names(trace: Trace) -> set[str]:
    return {PurePosixPath(test.partition("::")[0]).name for test in trace.outcomes}
