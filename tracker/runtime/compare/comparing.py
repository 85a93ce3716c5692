"""Runs both versions, and where they diverge runs both again, to tell a change from chance and rounding."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tracker.errors import InputError
from tracker.model.places import Place
from tracker.model.runs import RunComparison, RunDifference, RunGap, RunVerdict
from tracker.runtime.compare import confirming, gaps, reporting, suites
from tracker.runtime.compare.assessing import Assessment, Confirmed
from tracker.runtime.compare.examining import Examination
from tracker.runtime.compare.judging import Divergence, Suspect, judge
from tracker.runtime.compare.runs import Runs, Script, ScriptRunner, step_counts_differ
from tracker.runtime.compare.traces import FAILING, RunEnd, Trace
from tracker.runtime.environments import Environment, differing_packages, library_folders
from tracker.runtime.isolation.project_copy import InPlace, ProjectCopy
from tracker.util import parallel, progress
from tracker.util.scratch import scratch_folder
from tracker.util.text import first_few, plural, printable, shorten

_MOST_HARMLESS = 20
# From this drift on, a small change would pass for rounding.
_FAR_APART = 1e-3


@parallel.collector_paused()
def compare(old: Environment, new: Environment, script: Script) -> RunComparison:
    with scratch_folder() as folder:
        return _Comparer(old, new, script, folder).compare()


class _Comparer:
    def __init__(self, old: Environment, new: Environment, script: Script, folder: Path) -> None:
        self.script = script
        self.folder = folder
        self.packages = differing_packages(old, new)
        self.project = ProjectCopy(script.isolation, folder) if script.isolation else InPlace()
        self.runners = {
            "old": ScriptRunner(old.python, library_folders(old, new), script, self.project),
            "new": ScriptRunner(new.python, library_folders(new, old), script, self.project),
        }
        self.count = 0
        self.unchecked: list[RunGap] = []
        # The first thing that differs between two runs of one version, and leaves the result open.
        self.unsteady: RunDifference | None = None

    def compare(self) -> RunComparison:
        assessment = self._assess(self._first_runs())
        runs, divergence = assessment.runs, assessment.divergence
        differences = assessment.entries.in_order()
        self.unsteady = self.unsteady or assessment.unsteady
        if runs.old_again and runs.old_again.failed:
            self.unsteady, differences = reporting.failure(runs.old_again.end, self.script.name), []
        elif not differences and step_counts_differ(runs.old, runs.new) and not self.unsteady:
            differences = [reporting.step_counts(runs.old, runs.new, self.script.name)]
        verdict, differences = self._decide(runs, reporting.with_old_warnings(differences, runs.old))
        if changed := self.project.changed():
            message = (
                f"whether every run had the same files: {_first_few(changed)} changed in your real folder"
            )
            self.unchecked.append(RunGap(kind="writes", message=message))
        if verdict == "same" and (changed or not _is_complete(runs, assessment, divergence)):
            verdict = "incomplete"
        limits = self._limits(runs, assessment, divergence, verdict)
        return RunComparison(
            verdict=verdict,
            differences=tuple(differences),
            harmless=tuple(assessment.harmless()[:_MOST_HARMLESS]),
            tests=tuple(assessment.tests),
            unchecked=(*gaps.recorded(runs.old, runs.new), *limits, *assessment.gaps, *self.unchecked),
            packages=tuple(self.packages),
            statements=assessment.found.paired,
            operations=divergence.paired,
            steps=min(runs.old.steps, runs.new.steps),
            runs=self.count,
            reached=assessment.reached() if self.script.files else {},
        )

    def _first_runs(self) -> Runs:
        old = self._run("old")
        if old.failed:
            raise self._old_run_failed(old.end)
        if old.outcomes and old.failures and "passed" not in old.outcomes.values():
            raise self._old_run_failed(next(iter(old.failures.values())))
        new = self._run_like(old, "new", old)
        versions = {(_public(package.old), _public(package.new)) for package in self.packages}
        return Runs(self.script.name, old, new, versions)

    def _assess(self, runs: Runs) -> Assessment:
        """A second old run tells what is chance. A second new one is needed only to bear out a difference."""
        assessment = Assessment(runs, judge(runs.old, runs.new))
        if assessment.is_quiet and not assessment.found.by_statement and not assessment.gaps:
            return assessment
        if self.script.is_suite:
            return self._assess_suite(assessment)
        return self._run_again(assessment)

    def _assess_suite(self, first: Assessment) -> Assessment:
        """The first runs have watched the tests' own code. Later ones trace what differs to its cause."""
        runs = first.runs
        runs.old_again = self._run_like(runs.old, "old", tests=first.differing_tests(harmless=True))
        assessment = Assessment(runs, first.divergence)
        if assessment.is_quiet or runs.old_again.failed:
            return assessment
        tests = assessment.differing_tests(harmless=False)
        new = self._run_like(runs.old, "new", runs.old_again, tests=tests)
        deep = Runs(
            runs.script,
            suites.fill_in(runs.old_again, runs.old, tests),
            suites.fill_in(new, runs.new, tests),
            runs.versions,
        )
        return self._run_again(Assessment(deep, judge(deep.old, deep.new)), tests, runs.old_again)

    def _run_again(
        self, first: Assessment, tests: list[str] | None = None, other_old: Trace | None = None
    ) -> Assessment:
        """Of a suite, only the `tests` are watched, and `other_old` tells what is chance in the rest."""
        runs, divergence = first.runs, first.divergence
        examination = Examination(runs)
        examination.choose(first.lineage, first.entries.mismatches, first.entries.makers)
        chosen, left_out = confirming.choose(divergence.suspects)
        if left_out:
            message = f"{plural(left_out, 'weaker suspect')}, past the limit of {confirming.MOST_SUSPECTS}"
            self.unchecked.append(RunGap(kind="limit", message=message))
        requests = examination.add_to(confirming.requests(chosen, is_old=True), is_old=True)
        runs.old_again = self._run_like(runs.old, "old", tests=tests, **requests)
        if tests is not None and other_old:
            runs.old_again = suites.fill_in(runs.old_again, other_old, tests)
        assessment = Assessment(runs, divergence, examination)
        if assessment.is_quiet or runs.old_again.failed:
            return assessment
        requests = examination.add_to(confirming.requests(chosen, is_old=False), is_old=False)
        runs.new_again = self._run_like(runs.old, "new", runs.old_again, tests=tests, **requests)
        return Assessment(runs, divergence, examination, self._confirm(runs, chosen))

    def _run_like(self, first: Trace, version: str, old_run: Trace | None = None, **requests: Any) -> Trace:
        trace = self._run(version, old_run, **requests)
        suites.adopt_ids(first, trace)
        return trace

    def _confirm(self, runs: Runs, chosen: list[Suspect]) -> list[Confirmed]:
        old, new, old_again, new_again = runs.all_four()
        name, noise = self.script.name, confirming.noise(old, old_again)
        if new.failed != new_again.failed:
            self.unsteady = reporting.failure(new.end if new.failed else new_again.end, name)
        if step_counts_differ(old, old_again) or step_counts_differ(new, new_again):
            self.unsteady = reporting.step_counts(old, new, name)
        if noise and not self.script.is_suite:
            self.unsteady = reporting.difference(noise[0], name)
        confirmed = []
        for suspect, capture in confirming.confirmed(chosen, noise, old, old_again, new_again):
            captures = old_again.folder / capture, new_again.folder / capture
            confirmed.append((suspect, reporting.difference(suspect, name, captures)))
        return confirmed

    def _decide(self, runs: Runs, differences: list[RunDifference]) -> tuple[RunVerdict, list[RunDifference]]:
        if self.unsteady and not differences:
            return "unrepeatable", [self.unsteady]
        if unsteady := self.unsteady:
            message = f"what follows from {unsteady.place}, which differs from run to run"
            self.unchecked.append(
                RunGap(kind="values", message=message, path=unsteady.path, line=unsteady.line)
            )
        if any(difference.what != "error" for difference in differences):
            message = "any differences that those above hide. Fix them, and run again"
            self.unchecked.append(RunGap(kind="values", message=message))
        differences = [*differences, *reporting.new_warnings(runs.old, runs.new, self.script.name)]
        if not differences:
            return "same", []
        return "fails" if differences[0].what == "error" else "differs", differences

    def _run(self, version: str, old_run: Trace | None = None, **requests: Any) -> Trace:
        """Runs come one after another, since two at once would share the script's ports and devices."""
        self.count += 1
        doing = f"Running {self.script.name} in the {version} environment{' again' * (self.count > 2)}"
        must_end = old_run is not None and old_run.end.reason != "time"
        seconds = self.script.time_limit
        if must_end:
            seconds *= 2
        with progress.stage(doing):
            trace = self.runners[version].run(self.folder / str(self.count), seconds, old_run, **requests)
        progress.report("Comparing the runs")
        if must_end and trace.end.reason == "time":
            trace.end = RunEnd(
                "error", trace.end.at, f"It has not ended after {seconds:g} s, twice the limit."
            )
        if self.project.refused:
            self._report_refused_writes(trace)
        return trace

    def _old_run_failed(self, end: RunEnd) -> InputError:
        cause = shorten(printable(end.text), 600)
        if self.script.isolation and (self.project.refused or "permission denied" in cause.lower()):
            cause += "\nWrites outside the copy of the project are refused: see --allow-write."
        if "No module named" in cause:
            cause += f"\nThe old environment's Python is {self.runners['old'].python}."
        return InputError(
            f"{self._place(end)}: it fails in the old environment, so nothing can be compared. {cause}"
        )

    def _report_refused_writes(self, trace: Trace) -> None:
        """A failure that we have caused says nothing about a version."""
        paths = _first_few(self.project.refused)
        traceback = trace.end.traceback.replace("\\\\", "\\")
        if any(path in traceback for path in self.project.refused):
            raise InputError(
                f"{self._place(trace.end)}: it writes to {paths}, outside its copy of the project, and that "
                "was refused. Use a relative path, or allow a folder with --allow-write DIR, "
                "or add --in-place."
            )
        message = f"what follows from writing to {paths}, which was refused (--allow-write)"
        gap = RunGap(kind="writes", message=message)
        if gap not in self.unchecked:
            self.unchecked.append(gap)

    def _place(self, end: RunEnd) -> Place:
        return Place(**reporting.location(end.at, self.script.name))

    def _limits(
        self, runs: Runs, assessment: Assessment, divergence: Divergence, verdict: RunVerdict
    ) -> Iterator[RunGap]:
        endings = {runs.old.end.reason, runs.new.end.reason}
        if "steps" in endings:
            steps = plural(runs.old.steps, "optimizer step")
            yield RunGap(kind="limit", message=f"what comes after {steps} (--steps)")
        if "time" in endings:
            message = f"what comes after {self.script.time_limit:g} s (--seconds)"
            if runs.old.steps:
                message += ". To compare only the start of a training, give --steps"
            yield RunGap(kind="limit", message=message)
        if verdict != "same":
            return
        if divergence.unpaired:
            operations = plural(divergence.unpaired, "operation")
            message = f"{operations} that only one version runs (their later effects were compared)"
            yield RunGap(kind="operations", message=message)
        far_apart = [at for (_, at, _), drift in assessment.found.drifts.items() if drift > _FAR_APART]
        if divergence.too_far_apart:
            far_apart.append(divergence.too_far_apart.at)
        if far_apart:
            place = reporting.location(far_apart[0], self.script.name)
            message = "small changes after {path}:{line}, where rounding had already made the runs diverge"
            yield RunGap(kind="rounding", message=message.format_map(place), **place)


def _is_complete(runs: Runs, assessment: Assessment, divergence: Divergence) -> bool:
    """Whether the runs came to their end, and the work was not all done where we cannot see it."""
    old = runs.old
    if runs.is_cut or assessment.is_undecided:
        return False
    if old.outcomes:
        return any(test.old not in (*FAILING, "skipped") and test.new for test in assessment.tests)
    if old.documents or divergence.paired:
        return True
    values = [value for statement in old.statements.values() for value in statement.outputs.values()]
    # A script that only starts other programs has values too: their names and settings.
    if any(gap["gap"] in ("processes", "threads") for gap in old.gaps):
        return any(value.numbers and value.shape for value in values)
    return bool(values)


def _public(version: str | None) -> str:
    return (version or "").partition("+")[0]


def _first_few(paths: Sequence[str]) -> str:
    return printable(first_few(paths, 3))
