"""Runs both versions, and where they part runs both again, to tell a change from chance and from rounding."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tracker.errors import InputError
from tracker.model.runs import Difference, Trial, Unseen
from tracker.runtime.isolation.project_copy import InPlace, ProjectCopy
from tracker.runtime.scripts import confirming, environments, telling
from tracker.runtime.scripts.environments import Environment
from tracker.runtime.scripts.judging import Judged, Suspect, judge
from tracker.runtime.scripts.runs import Runner, Script
from tracker.runtime.scripts.traces import End, Trace
from tracker.util import limits
from tracker.util.scratch import scratch_folder
from tracker.util.text import plural, printable, shorten

_MOST_DIFFERENCES = 20


def compare(old: Environment, new: Environment, script: Script, progress: Callable[[str], None]) -> Trial:
    with scratch_folder() as folder:
        trial = _Comparison(old, new, script, folder, progress).make()
    return trial.model_copy(update={"packages": tuple(environments.differing(old, new))})


class _Comparison:
    def __init__(
        self,
        old: Environment,
        new: Environment,
        script: Script,
        folder: Path,
        progress: Callable[[str], None],
    ) -> None:
        self.script, self.folder, self.progress, self.runs = script, folder, progress, 0
        self.name = script.command[script.command[0] == "-m"]
        self.project = ProjectCopy(script.isolation, folder) if script.isolation else InPlace()
        self.old = Runner(old.python, environments.libraries(old, new), script, self.project)
        self.new = Runner(new.python, environments.libraries(new, old), script, self.project)
        self.unchecked: list[Unseen] = []

    def make(self) -> Trial:
        old = self._run(None)
        if old.failed:
            said = shorten(printable(old.end.text), 600)
            if self.script.isolation and (self.project.refused or "permission denied" in said.lower()):
                said += "\nWrites outside the copy of the project are refused: see --allow-write."
            raise InputError(
                f"{self._place(old)}: it fails in the old environment, so nothing can be compared. {said}"
            )
        new = self._run(old)
        judged = judge(old, new)
        verdict, found = "same", list[Difference]()
        if judged.suspects or new.failed or _stepped_otherwise(old, new):
            verdict, found = self._again(old, new, judged)
        if verdict != "unrepeatable":
            found += telling.new_warnings(old, new, self.name)
        if verdict == "same" and found:
            verdict = "differs"
        # Without a step, nothing shows that the script had come to its real work.
        ended_early = "time" in (old.end.why, new.end.why) and not min(old.steps, new.steps)
        changed = self.project.changed()
        if changed:
            message = f"whether every run had the same files: {_some(changed)} changed in your real folder"
            self.unchecked.append(Unseen(kind="writes", message=message))
        if verdict == "same" and (not judged.paired or ended_early or changed):
            verdict = "incomplete"
        unchecked = [*telling.gaps(old, new), *self._limits(old, new, judged, verdict), *self.unchecked]
        figures = {"operations": judged.paired, "steps": min(old.steps, new.steps), "runs": self.runs}
        told = {"verdict": verdict, "differences": found[:_MOST_DIFFERENCES], "unchecked": unchecked}
        return Trial.model_validate(told | figures)

    def _run(self, leader: Trace | None, **asked: Any) -> Trace:
        """One after another, since two at once would share the script's files, ports and devices."""
        self.runs += 1
        again = " again" if self.runs > 2 else ""
        self.progress(f"Running {self.name} in the {'new' if leader else 'old'} environment{again}")
        must_end = leader is not None and leader.end.why != "time"
        seconds = self.script.seconds * (2 if must_end else 1)
        trace = (self.new if leader else self.old).run(self.folder / str(self.runs), seconds, leader, **asked)
        if must_end and trace.end.why == "time":
            trace.end = End("error", trace.end.at, f"It has not ended after {seconds:g} s, twice the limit.")
        if self.project.refused:
            self._tell_refusal(trace)
        return trace

    def _tell_refusal(self, trace: Trace) -> None:
        """A failure that we have caused says nothing about a version."""
        paths = _some(self.project.refused)
        if trace.failed and any(
            path in trace.end.traceback.replace("\\\\", "\\") for path in self.project.refused
        ):
            raise InputError(
                f"{self._place(trace)}: it writes to {paths}, outside its copy of the project, and that was "
                "refused. Use a relative path, or allow a folder with --allow-write DIR, or add --in-place."
            )
        gap = Unseen(
            kind="writes", message=f"what follows from writing to {paths}, which was refused (--allow-write)"
        )
        if gap not in self.unchecked:
            self.unchecked.append(gap)

    def _place(self, trace: Trace) -> str:
        return ":".join(str(part) for part in telling.located(trace.end.at, self.name).values() if part)

    def _again(self, old: Trace, new: Trace, judged: Judged) -> tuple[str, list[Difference]]:
        chosen, left_out = confirming.choose(judged.suspects)
        if left_out:
            message = f"{plural(left_out, 'weaker suspect')}, past the limit of {confirming.MOST_SUSPECTS}"
            self.unchecked.append(Unseen(kind="limit", message=message))
        old_again = self._run(None, **confirming.requests(chosen, is_old=True))
        if old_again.failed:
            return "unrepeatable", [telling.failure(old_again.end, self.name, old_again.steps)]
        chance = [one for one in judge(old, old_again).suspects if _is_telling(one)]
        new_again = self._run(old_again, **confirming.requests(chosen, is_old=False))
        found = list(self._confirmed(chosen, chance, old, old_again, new_again))
        if new.failed and new_again.failed:
            return "fails", [telling.failure(new.end, self.name, new.steps), *found]
        unsteady = [telling.difference(one, None, self.name) for one in chance if not one.is_loose][:1]
        unsteady += [telling.failure(t.end, self.name, t.steps) for t in (new, new_again) if t.failed]
        if not found and not unsteady and _stepped_otherwise(old, new):
            steady = old.steps == old_again.steps and new.steps == new_again.steps
            (found if steady else unsteady).append(self._steps(old, new))
        if found and unsteady:
            first = unsteady[0]
            message = f"what follows from {first.path}:{first.line}, which differs from run to run"
            self.unchecked.append(Unseen(kind="values", message=message, path=first.path, line=first.line))
        if any(one.what != "steps" for one in found):
            message = "smaller changes in what a difference flows into: compare again once it is mended"
            self.unchecked.append(Unseen(kind="values", message=message))
        if found:
            return "differs", found
        return ("unrepeatable", unsteady[:1]) if unsteady else ("same", [])

    def _confirmed(
        self, chosen: list[Suspect], chance: list[Suspect], first: Trace, old: Trace, new: Trace
    ) -> Iterator[Difference]:
        repeated = {one.place for one in judge(old, new).suspects} - {one.place for one in chance}
        order = {event: place for place, event in enumerate(first.events)}
        steady_until = min((order[one.old] for one in chance if not one.is_loose), default=len(order))
        told: dict[object, int] = {}
        for number, suspect in enumerate(chosen):
            if suspect.place not in repeated or suspect.place in told:
                continue
            if suspect.why == "operation":
                holds = confirming.is_real(suspect, old, new)
            else:
                # Once a step has taken in a difference, only a trial can tell another from its consequences.
                holds = order[suspect.old] < steady_until and all(
                    suspect.old.step <= n for n in told.values()
                )
            if holds:
                told[suspect.place] = suspect.old.step
                files = old.folder / f"{number}.values", new.folder / f"{number}.values"
                yield telling.difference(suspect, files, self.name)

    def _steps(self, old: Trace, new: Trace) -> Difference:
        event = next(one for trace in (old, new) for one in trace.events if one.kind == "step")
        return Difference(
            **telling.located(event.at, self.name),
            operation=printable(event.operation),
            pass_="step",
            old=plural(old.steps, "step"),
            new=plural(new.steps, "step"),
            what="steps",
            message="it is called more or less often",
        )

    def _limits(self, old: Trace, new: Trace, judged: Judged, verdict: str) -> Iterator[Unseen]:
        ends = {
            "steps": f"what comes after {plural(self.script.steps, 'optimizer step')} (--steps)",
            "time": f"what comes after {self.script.seconds:g} s (--seconds)",
            "events": f"what comes after the limit of {limits.RECORDS:,} operations and values",
        }
        for why in dict.fromkeys(trace.end.why for trace in (old, new) if trace.end.why in ends):
            yield Unseen(kind="limit", message=ends[why])
        if not any(event.kind == "forward" for event in old.events):
            seen = (
                "only what libraries returned to it was compared" if judged.paired else "nothing was compared"
            )
            yield Unseen(
                kind="operations", message=f"single operations: it ran none of torch's here, so {seen}"
            )
        if verdict != "same":
            return
        if judged.alone and new.end.why == old.end.why != "time":
            message = (
                f"{plural(judged.alone, 'operation')} with no counterpart, except through what came of them"
            )
            yield Unseen(kind="operations", message=message)
        if lost := judged.lost:
            place = telling.located(lost.at, self.name)
            message = f"small changes after {plural(lost.step, 'step')}, when the runs had drifted far apart"
            yield Unseen(kind="rounding", message=message, **place)


def _some(paths: Sequence[str]) -> str:
    named = printable(", ".join(paths[:3]))
    return f"{named} and {len(paths) - 3} more" if paths[3:] else named


def _stepped_otherwise(old: Trace, new: Trace) -> bool:
    return old.steps != new.steps and {old.end.why, new.end.why} <= {"done", "steps"}


def _is_telling(suspect: Suspect) -> bool:
    """Between two runs of one version. Threads that add up in another order are rounding, too."""
    return suspect.why != "operation" or confirming.is_plain(suspect)
