"""A pytest plugin that records each test by itself, and how it ended."""

from __future__ import annotations

import os
import zlib
from collections.abc import Generator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import pytest

from . import failures, scopes, side_effects
from .scopes import Scope
from .session import Session

Wrapper = Generator[None, Any, None]


class SuiteRecorder:
    """Only the user's code is traced: imports, fixtures and tests. pytest's own work is not slowed down."""

    def __init__(self, plan: dict[str, Any]) -> None:
        # xdist's controller makes the file, and its workers find it there.
        self._is_worker = Path(plan["folder"], "trace").exists()
        self.session = Session(plan, f"trace-{os.getpid()}" if self._is_worker else "trace")
        self.writer = self.session.writer
        self._finished = self._collected = 0
        self._progress = (self.writer.folder / "progress").open("wb", buffering=0)
        # The test functions in which the first runs have differed. None in those runs.
        self._examined = None if plan["tests"] is None else set(plan["tests"])

    def _scope(self, name: str) -> Scope:
        if self._examined is None:
            return Scope(name, scopes.TEST, is_deep=False, files=self.writer.plan["files"])
        return Scope(name, scopes.EXAMINED_TEST)

    def _enter(self, scope: Scope) -> None:
        """Each scope has a seed of its own, so that no test's numbers depend on how another went."""
        self.writer.scope = scope
        self.writer.reseed(self.writer.plan["seed"] ^ zlib.crc32(scope.name.partition("[")[0].encode()))

    def _recording(self, item: pytest.Item) -> AbstractContextManager[None]:
        """A test that has shown no difference still runs, for what it may leave to the others."""
        if self._examined is None or item.nodeid.partition("[")[0] in self._examined:
            return self.session
        return nullcontext()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Wrapper:
        # A thread has one tracer, and pytest-cov would start its own here.
        early_config.known_args_namespace.cov_source = []
        self._enter(self._scope("conftest.py"))
        with self.session:
            outcome = yield
        if outcome.excinfo:
            self.writer.write("end", reason="error", **self._describe(outcome.excinfo[1]))

    def pytest_configure(self, config: pytest.Config) -> None:
        """Every test has to run, to be compared."""
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        if not issubclass(type(collector), pytest.Module):
            yield
            return
        # pytest 6 has only `fspath`.
        self.session.tracer.test_files.add(str(getattr(collector, "path", None) or collector.fspath))
        self._enter(self._scope(collector.nodeid))
        with self.session:
            yield

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.writer.write("test", id=report.nodeid, outcome="error" if report.failed else "skipped")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._collected = len(session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self._collected = len(ids)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Wrapper:
        self.session.tracer.handed_over.pop("self", None)
        self._enter(self._scope(item.nodeid))
        with self._recording(item):
            yield

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Wrapper:
        with self._recording(item):
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        """A fixture that tests share is made for whichever comes first, and under xdist that varies."""
        if fixturedef.scope == "function":
            yield
            return
        test = self.writer.scope
        index = getattr(request, "param_index", 0)
        self._enter(self._scope(f"fixture {fixturedef.argname} {index} of {request.node.nodeid}"))
        with nullcontext() if self.writer.is_on else self.session:
            yield
        self._enter(test)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Wrapper:
        report = (yield).get_result()
        if report.failed and call.excinfo:
            self.writer.write("failure", id=item.nodeid, **self._describe(call.excinfo.value))

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any], report: Any) -> None:
        if call.excinfo and call.when == "collect":
            self.writer.write("failure", id=node.nodeid, **self._describe(call.excinfo.value))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._is_worker:
            return
        if outcome := _outcome(report):
            self.writer.write("test", id=report.nodeid, outcome=outcome)
        if report.when == "teardown":
            self._finished += 1
            self._progress.seek(0)
            self._progress.write(f"{self._finished} {self._collected}".encode())

    def pytest_warning_recorded(self, warning_message: Any) -> None:
        at = self.writer.origins.first_user_line([(warning_message.filename, warning_message.lineno)])
        if at[0] and side_effects.is_deprecation(warning_message.category, warning_message.message):
            text = f"{warning_message.category.__name__}: {warning_message.message}"
            side_effects.write_warning(self.writer, text, at, "")

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if self._is_worker:
            return
        if exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            self.writer.write("end", reason="done")
        else:
            text = f"SystemExit: pytest's status is {int(exitstatus)}"
            if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
                text += ": it found no tests"
            self.writer.write("end", reason="error", text=text)

    def _describe(self, error: BaseException) -> dict[str, Any]:
        return failures.describe(error, self.writer.origins)


def _outcome(report: pytest.TestReport) -> str:
    """Returns the word that pytest's summary has for a test, or nothing where a phase does not tell it."""
    if report.failed:
        return "error" if report.when in ("setup", "teardown") else "failed"
    if hasattr(report, "wasxfail"):
        return "xfailed" if report.skipped else "xpassed"
    if report.skipped or (report.passed and report.when == "call"):
        return report.outcome
    return ""
