"""Describes failures, warnings, and the differences in a framework's operations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tracker.model.runs import Pass, RunDifference
from tracker.runtime.compare import excerpts, updates
from tracker.runtime.compare.judging import Suspect
from tracker.runtime.compare.traces import RunEnd, SourceLine, Trace
from tracker.util.text import decode, plural, printable, shorten

_PASSES: dict[str, Pass] = {"backward": "backward", "gradients": "backward", "step": "step"}


def location(at: SourceLine, script: str) -> dict[str, Any]:
    return {"path": printable(at[0] or script), "line": at[1] or None}


def code(at: SourceLine) -> str:
    """Returns the text of one of the user's lines."""
    with suppress(OSError, IndexError):
        return shorten(printable(decode(Path(at[0]).read_bytes().splitlines()[at[1] - 1]).strip()), 100)
    return ""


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
        message = "draws more or fewer random numbers, so the later ones differ"
        return report(what="random", old="", new="", message=message)
    if old.dtype != new.dtype:
        return report(what="dtype", old=old.dtype, new=new.dtype, message=f"{subject} has a different dtype")
    if old.shape != new.shape:
        message = f"{subject} has a different shape"
        return report(what="shape", old=str(list(old.shape)), new=str(list(new.shape)), message=message)
    if suspect.reason == "update" and (changed := updates.changed_settings(suspect.old, suspect.new)):
        old_text = ", ".join(f"{key}={before}" for key, (before, _) in changed.items())
        new_text = ", ".join(f"{key}={after}" for key, (_, after) in changed.items())
        return report(old=old_text, new=new_text, message="its settings differ")
    old_text, new_text, extent = excerpts.of_values(old, new, captures)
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
    if kind == "buffers":
        return f"its `{label}` after the first pass"
    if suspect.side == "inputs":
        return "a parameter before the step" if kind == "step" else "what it is given"
    if kind == "step":
        return "a parameter after the step"
    return "its result"


def failure(end: RunEnd, script: str) -> RunDifference:
    return RunDifference(
        **location(end.at, script),
        operation=code(end.at) or "the script",
        pass_="backward" if "run_backward" in end.traceback else "forward",
        old="it runs",
        new=shorten(" ".join(printable(end.text).split()), 500),
        what="error",
        message="it fails",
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
            operation=printable(warning["operation"]) or code(warning["at"]) or "the script",
            old="no warning",
            new=shorten(printable(warning["text"]), 500),
            what="warning",
            message="it warns of a deprecation",
        )


def with_old_warnings(differences: list[RunDifference], old: Trace) -> list[RunDifference]:
    """The old version often warns of a change, and says what to write."""
    first_lines = {statement.at for statement in old.statements.values()}
    texts = defaultdict(list)
    for warning in old.warnings:
        path, line = warning["at"]
        while line and (path, line) not in first_lines:
            line -= 1
        for at in {(path, line), warning["at"]}:
            texts[at].append(shorten(printable(warning["text"]), 500))
    results = []
    for difference in differences:
        places = filter(None, (difference.place, difference.origin))
        candidates = [text for place in places for text in texts[place.path, place.line or 0]]
        words = _names(f"{difference.operation} {difference.new}")
        # Of several, the one that speaks of the same things.
        shared = {text: len(words & _names(text)) for text in candidates}
        text = max(shared, key=shared.__getitem__, default=None)
        results.append(difference.model_copy(update={"old_warning": text}))
    return results


def _names(text: str) -> set[str]:
    """Returns the words that are quoted, or that follow a dot."""
    return set(re.findall(r"""(?<=[.'"`])\w+""", text))
