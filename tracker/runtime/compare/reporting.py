"""Puts differences into words and numbers."""

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tracker.model.runs import Pass, RunDifference, RunGap
from tracker.runtime.compare import distances, updates
from tracker.runtime.compare.judging import Suspect
from tracker.runtime.compare.traces import SourceLine, Trace, TracedValue
from tracker.util.text import plural, printable, shorten

_SHOWN = 4
_PASSES: dict[str, Pass] = {"backward": "backward", "gradients": "backward", "step": "step"}


def location(at: SourceLine, script: str) -> dict[str, Any]:
    return {"path": printable(at[0] or script), "line": at[1] or None}


def difference(suspect: Suspect, script: str, captures: Sequence[Path] = ()) -> RunDifference:
    """`captures` are the two files with the value's elements, if the second runs came so far."""
    blamed = suspect.blamed
    operation, within = printable(blamed.operation), printable(blamed.within)
    # Of a library's inner operations, the user knows only the call.
    if suspect.reason in ("value", "random") and not blamed.at_boundary and within:
        operation = within
    report = partial(
        RunDifference,
        **location(blamed.at, script),
        operation=operation,
        pass_=_PASSES.get(blamed.kind, "forward"),
        within=within if within not in ("", operation) else None,
        step=suspect.old.step,
        parts=tuple(map(_function_name, blamed.nodes)),
    )
    old, new = suspect.values
    subject = printable(_subject(suspect))
    if suspect.reason == "random":
        message = "draws more or fewer random numbers, so later ones are others"
        return report(what="random", old="", new="", message=message)
    if old.dtype != new.dtype:
        return report(what="dtype", old=old.dtype, new=new.dtype, message=f"{subject} has another dtype")
    if old.shape != new.shape:
        message = f"{subject} has another shape"
        return report(what="shape", old=str(list(old.shape)), new=str(list(new.shape)), message=message)
    if suspect.reason == "update" and (changed := updates.changed_settings(suspect.old, suspect.new)):
        old_text = ", ".join(f"{key}={before}" for key, (before, _) in changed.items())
        new_text = ", ".join(f"{key}={after}" for key, (_, after) in changed.items())
        return report(old=old_text, new=new_text, message="its settings differ")
    old_text, new_text, extent = _numbers(old, new, captures)
    is_input = suspect.side == "inputs" and blamed is suspect.old
    message = f"{subject} differs{extent}"
    return report(what="input" if is_input else "values", old=old_text, new=new_text, message=message)


def _function_name(node: str) -> str:
    """`ClampMinBackward0` is `clamp_min`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", node.partition("Backward")[0]).lower()


def _subject(suspect: Suspect) -> str:
    kind, label = suspect.old.kind, suspect.label.lstrip(".")
    if kind == "backward":
        return "the gradient that it passes back"
    if kind == "gradients" or "gradient" in label:
        return "the gradient of a parameter" if suspect.blamed is suspect.old else "the gradient behind it"
    if suspect.old.method == "buffers":
        return f"its `{label}` after the first pass"
    if suspect.side == "inputs":
        return "a parameter before the step" if kind == "step" else "what it is given"
    if kind == "step":
        return "a parameter after the step"
    if kind == "return" and label:
        return f"`{label}` of its result"
    return "its result"


def _numbers(old: TracedValue, new: TracedValue, captures: Sequence[Path]) -> tuple[str, str, str]:
    """Returns, of each value, the first elements that differ much; and a phrase that says how many do."""
    # A small array is its own sketch.
    old_elements, new_elements = old.sums, new.sums
    if captures and all(map(Path.exists, captures)):
        old_elements, new_elements = (array("d", file.read_bytes()) for file in captures)
    elif len(old_elements) < old.size or old.outliers or new.outliers:
        return f"a weighted sum of {sum(old.sums):.7g}", f"a weighted sum of {sum(new.sums):.7g}", ""
    gaps = list(map(_gap, old_elements, new_elements))
    largest = max(gaps, default=0)
    shown = [index for index, gap in enumerate(gaps) if gap and gap >= largest / 4][:_SHOWN] or [0]
    extent = ""
    if old.size > 1:
        magnitude = max(filter(math.isfinite, map(abs, old_elements)), default=0)
        noise = min(largest / 100, 8 * distances.precision(old) * magnitude)
        at_least = "at least " if len(gaps) < old.size else ""
        extent = f" in {at_least}{sum(gap > noise for gap in gaps):,} of {old.size:,} values"
    return _excerpt(old_elements, shown), _excerpt(new_elements, shown), extent


def _excerpt(elements: Sequence[float], indexes: list[int]) -> str:
    texts = [f"{elements[index]:.7g}" for index in indexes if index < len(elements)]
    return f"[{', '.join(texts)}]"


def _gap(old: float, new: float) -> float:
    if old == new or (math.isnan(old) and math.isnan(new)):
        return 0
    return abs(old - new) if math.isfinite(old - new) else math.inf


def failure(trace: Trace, script: str) -> RunDifference:
    end = trace.end
    operation = "the script"
    source_line = rf'{re.escape(Path(end.at[0]).name)}", line {end.at[1]}.*\n {{4}}(.+)'
    if statements := re.findall(source_line, end.traceback):
        operation = shorten(printable(statements[-1].strip()), 100)
    return RunDifference(
        **location(end.at, script),
        operation=operation,
        pass_="backward" if "run_backward" in end.traceback else "forward",
        old="it runs",
        new=shorten(" ".join(printable(end.text).split()), 500),
        what="error",
        message="it fails",
        step=trace.steps,
        traceback=end.traceback,
    )


def step_counts(old: Trace, new: Trace, script: str) -> RunDifference:
    step = next(event for event in old.events + new.events if event.kind == "step")
    return RunDifference(
        **location(step.at, script),
        operation=printable(step.operation),
        pass_="step",
        old=plural(old.steps, "step"),
        new=plural(new.steps, "step"),
        what="steps",
        message="it is called more or less often",
    )


def new_warnings(old: Trace, new: Trace, script: str) -> Iterator[RunDifference]:
    """A warning that is only reworded is not new."""
    known_texts = {warning["text"] for warning in old.warnings}
    new_texts = {warning["text"] for warning in new.warnings}
    reworded_at = {warning["at"] for warning in old.warnings if warning["text"] not in new_texts}
    for warning in new.warnings:
        if warning["text"] in known_texts or warning["at"] in reworded_at:
            continue
        known_texts.add(warning["text"])
        yield RunDifference(
            **location(warning["at"], script),
            operation=printable(warning["operation"]) or "the script",
            pass_="forward",
            old="no warning",
            new=shorten(printable(warning["text"]), 500),
            what="warning",
            message="it warns of a deprecation",
        )


def gaps(old: Trace, new: Trace) -> Iterator[RunGap]:
    """Yields each gap once, with the first line at which it occurs."""
    first_lines = {}
    for gap in old.gaps[::-1] + new.gaps[::-1]:
        first_lines[gap["gap"], gap["what"]] = gap["at"]
    for (kind, what), (path, line) in first_lines.items():
        if path:
            yield RunGap(
                kind=kind, message=printable(f"{what} ({path}:{line})"), **location((path, line), "")
            )
        else:
            yield RunGap(kind=kind, message=printable(what))
