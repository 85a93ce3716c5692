"""Runs both versions, and where they diverge runs both again, to tell a change from chance and rounding."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tracker.errors import InputError
from tracker.model.runs import RunComparison, RunDifference, RunGap, RunVerdict
from tracker.runtime.compare import confirming, reporting
from tracker.runtime.compare.judging import Divergence, Suspect, judge
from tracker.runtime.compare.runs import Script, ScriptRunner
from tracker.runtime.compare.traces import RunEnd, Trace
from tracker.runtime.environments import Environment, differing_packages, library_folders
from tracker.runtime.isolation.project_copy import InPlace, ProjectCopy
from tracker.util import limits
from tracker.util.scratch import scratch_folder
from tracker.util.text import plural, printable, shorten

_MOST_DIFFERENCES = 20


def compare(
    old: Environment, new: Environment, script: Script, progress: Callable[[str], None]
) -> RunComparison:
    with scratch_folder() as folder:
        return _Comparer(old, new, script, folder, progress).compare()


class _Comparer:
    def __init__(
        self,
        old: Environment,
        new: Environment,
        script: Script,
        folder: Path,
        progress: Callable[[str], None],
    ) -> None:
        self.script = script
        self.folder = folder
        self.progress = progress
        self.packages = differing_packages(old, new)
        self.project = ProjectCopy(script.isolation, folder) if script.isolation else InPlace()
        self.runners = {
            "old": ScriptRunner(old.python, library_folders(old, new), script, self.project),
            "new": ScriptRunner(new.python, library_folders(new, old), script, self.project),
        }
        self.runs = 0
        self.unchecked: list[RunGap] = []

    def compare(self) -> RunComparison:
        old = self._run("old")
        if old.failed:
            raise self._old_run_failed(old)
        new = self._run("new", old)
        divergence = judge(old, new)
        verdict: RunVerdict = "same"
        differences: list[RunDifference] = []
        if divergence.suspects or new.failed or _step_counts_differ(old, new):
            verdict, differences = self._run_again(old, new, divergence.suspects)
        if verdict != "unrepeatable":
            differences += reporting.new_warnings(old, new, self.script.name)
        if verdict == "same" and differences:
            verdict = "differs"
        steps = min(old.steps, new.steps)
        # Without a step, nothing shows that the script had come to its real work.
        ended_early = "time" in (old.end.reason, new.end.reason) and not steps
        if changed := self.project.changed():
            message = (
                f"whether every run had the same files: {_first_few(changed)} changed in your real folder"
            )
            self.unchecked.append(RunGap(kind="writes", message=message))
        if verdict == "same" and (not divergence.paired or ended_early or changed):
            verdict = "incomplete"
        return RunComparison(
            verdict=verdict,
            differences=tuple(differences[:_MOST_DIFFERENCES]),
            unchecked=(
                *reporting.gaps(old, new),
                *self._limits(old, new, divergence, verdict),
                *self.unchecked,
            ),
            packages=tuple(self.packages),
            operations=divergence.paired,
            steps=steps,
            runs=self.runs,
        )

    def _run(self, version: str, old_run: Trace | None = None, **requests: Any) -> Trace:
        """Runs come one after another, since two at once would share the script's ports and devices."""
        self.runs += 1
        again = " again" if self.runs > 2 else ""
        self.progress(f"Running {self.script.name} in the {version} environment{again}")
        must_end = old_run is not None and old_run.end.reason != "time"
        seconds = self.script.seconds
        if must_end:
            seconds *= 2
        trace = self.runners[version].run(self.folder / str(self.runs), seconds, old_run, **requests)
        if must_end and trace.end.reason == "time":
            trace.end = RunEnd(
                "error", trace.end.at, f"It has not ended after {seconds:g} s, twice the limit."
            )
        if self.project.refused:
            self._report_refused_writes(trace)
        return trace

    def _old_run_failed(self, trace: Trace) -> InputError:
        cause = shorten(printable(trace.end.text), 600)
        if self.script.isolation and (self.project.refused or "permission denied" in cause.lower()):
            cause += "\nWrites outside the copy of the project are refused: see --allow-write."
        return InputError(
            f"{self._last_place(trace)}: it fails in the old environment, so nothing can be compared. {cause}"
        )

    def _report_refused_writes(self, trace: Trace) -> None:
        """A failure that we have caused says nothing about a version."""
        paths = _first_few(self.project.refused)
        traceback = trace.end.traceback.replace("\\\\", "\\")
        if any(path in traceback for path in self.project.refused):
            raise InputError(
                f"{self._last_place(trace)}: it writes to {paths}, outside its copy of the project, and that "
                "was refused. Use a relative path, or allow a folder with --allow-write DIR, "
                "or add --in-place."
            )
        message = f"what follows from writing to {paths}, which was refused (--allow-write)"
        gap = RunGap(kind="writes", message=message)
        if gap not in self.unchecked:
            self.unchecked.append(gap)

    def _last_place(self, trace: Trace) -> str:
        path, line = reporting.location(trace.end.at, self.script.name).values()
        return f"{path}:{line}" if line else str(path)

    def _run_again(
        self, old: Trace, new: Trace, suspects: list[Suspect]
    ) -> tuple[RunVerdict, list[RunDifference]]:
        name = self.script.name
        chosen, left_out = confirming.choose(suspects)
        if left_out:
            message = f"{plural(left_out, 'weaker suspect')}, past the limit of {confirming.MOST_SUSPECTS}"
            self.unchecked.append(RunGap(kind="limit", message=message))
        old_again = self._run("old", **confirming.requests(chosen, is_old=True))
        if old_again.failed:
            return "unrepeatable", [reporting.failure(old_again, name)]
        noise = confirming.noise(old, old_again)
        new_again = self._run("new", old_again, **confirming.requests(chosen, is_old=False))
        differences = []
        for suspect, capture in confirming.confirmed(chosen, noise, old, old_again, new_again):
            captures = old_again.folder / capture, new_again.folder / capture
            differences.append(reporting.difference(suspect, name, captures))
        if new.failed and new_again.failed:
            return "fails", [reporting.failure(new, name), *differences]
        unsteady = self._first_unsteady(noise, new, new_again)
        if differences:
            self._note_consequences(unsteady)
            return "differs", differences
        if unsteady:
            return "unrepeatable", [unsteady]
        if not _step_counts_differ(old, new):
            return "same", []
        is_steady = old.steps == old_again.steps and new.steps == new_again.steps
        return "differs" if is_steady else "unrepeatable", [reporting.step_counts(old, new, name)]

    def _first_unsteady(self, noise: list[Suspect], *new_runs: Trace) -> RunDifference | None:
        """Returns the first thing that differs between two runs of one version."""
        for suspect in noise:
            if not suspect.is_bare_float:
                return reporting.difference(suspect, self.script.name)
        for trace in new_runs:
            if trace.failed:
                return reporting.failure(trace, self.script.name)
        return None

    def _note_consequences(self, unsteady: RunDifference | None) -> None:
        if unsteady:
            message = f"what follows from {unsteady.path}:{unsteady.line}, which differs from run to run"
            self.unchecked.append(
                RunGap(kind="values", message=message, path=unsteady.path, line=unsteady.line)
            )
        message = "smaller changes in what a difference flows into: compare again once it is mended"
        self.unchecked.append(RunGap(kind="values", message=message))

    def _limits(
        self, old: Trace, new: Trace, divergence: Divergence, verdict: RunVerdict
    ) -> Iterator[RunGap]:
        limit_texts = {
            "steps": f"{plural(self.script.steps, 'optimizer step')} (--steps)",
            "time": f"{self.script.seconds:g} s (--seconds)",
            "records": f"the limit of {limits.RECORDS:,} operations and values",
        }
        for trace in (old, new):
            if limit := limit_texts.pop(trace.end.reason, None):
                yield RunGap(kind="limit", message=f"what comes after {limit}")
        if not any(event.kind == "forward" for event in old.events):
            compared = "only what libraries returned to it" if divergence.paired else "nothing"
            message = f"single operations: it ran none of torch's here, so {compared} was compared"
            yield RunGap(kind="operations", message=message)
        if verdict != "same":
            return
        if divergence.unpaired and new.end.reason == old.end.reason != "time":
            operations = plural(divergence.unpaired, "operation")
            message = f"{operations} with no counterpart, except through what came of them"
            yield RunGap(kind="operations", message=message)
        if event := divergence.too_far_apart:
            message = f"small changes after {plural(event.step, 'step')}, when the runs had drifted far apart"
            yield RunGap(kind="rounding", message=message, **reporting.location(event.at, self.script.name))


def _first_few(paths: Sequence[str]) -> str:
    text = printable(", ".join(paths[:3]))
    if len(paths) > 3:
        text += f" and {len(paths) - 3} more"
    return text


def _step_counts_differ(old: Trace, new: Trace) -> bool:
    return old.steps != new.steps and {old.end.reason, new.end.reason} <= {"done", "steps"}
