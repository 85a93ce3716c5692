"""Differences in words and numbers."""

import math
import re
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tracker.model.runs import Difference, Pass, Unseen, What
from tracker.runtime.scripts import distances, updates
from tracker.runtime.scripts.judging import Suspect
from tracker.runtime.scripts.traces import End, Place, Trace, Value
from tracker.util.text import printable, shorten

_SHOWN = 4
_PASSES: dict[str, Pass] = {"backward": "backward", "gradients": "backward", "step": "step"}


def located(at: Place, script: str) -> dict[str, Any]:
    return {"path": printable(at[0] or script), "line": at[1] or None}


def difference(suspect: Suspect, files: tuple[Path, Path] | None, script: str) -> Difference:
    """`files` hold the elements of both runs, if the second runs came so far."""
    blamed, (old, new) = suspect.blamed, suspect.values
    # Of a library's own operations, the user knows only the call.
    is_indirect = suspect.why in ("value", "random") and not blamed.own and blamed.within
    operation = printable(blamed.within if is_indirect else blamed.operation)
    what: What = "input" if suspect.side == "ins" and blamed is suspect.old else "values"
    if suspect.why == "random":
        what, numbers, message = (
            "random",
            ("", ""),
            "draws more or fewer random numbers, so later ones are others",
        )
    elif old.dtype != new.dtype:
        what, numbers, message = "dtype", (old.dtype, new.dtype), f"{_subject(suspect)} has another dtype"
    elif old.shape != new.shape:
        what, message = "shape", f"{_subject(suspect)} has another shape"
        numbers = str(list(old.shape)), str(list(new.shape))
    elif suspect.why == "update" and (changed := updates.settings(suspect.old, suspect.new)):
        was, now = (", ".join(f"{key}={pair[side]}" for key, pair in changed.items()) for side in (0, 1))
        numbers, message = (was, now), "its settings differ"
    else:
        numbers, extent = _numbers(old, new, files)
        message = f"{_subject(suspect)} differs{extent}"
    return Difference(
        **located(blamed.at, script),
        operation=operation,
        pass_=_PASSES.get(blamed.kind, "forward"),
        old=numbers[0],
        new=numbers[1],
        what=what,
        message=printable(message),
        within=printable(blamed.within) if blamed.within not in ("", operation) else None,
        step=suspect.old.step,
        parts=tuple(
            re.sub(r"(?<=[a-z])(?=[A-Z])", "_", n.partition("Backward")[0]).lower() for n in blamed.nodes
        ),
    )


def _subject(suspect: Suspect) -> str:
    kind, label = suspect.old.kind, suspect.label
    if kind == "backward":
        return "the gradient that it passes back"
    if kind == "gradients" or "gradient" in label:
        return "the gradient of a parameter" if suspect.blamed is suspect.old else "the gradient behind it"
    if suspect.old.method == "buffers":
        return f"its `{label.lstrip('.')}` after the first pass"
    if kind == "step":
        return f"a parameter {'before' if suspect.side == 'ins' else 'after'} the step"
    if suspect.side == "ins":
        return "what it is given"
    return f"`{label.lstrip('.')}` of its result" if kind == "return" and label else "its result"


def _numbers(old: Value, new: Value, files: tuple[Path, Path] | None) -> tuple[tuple[str, str], str]:
    """The first elements that differ much, and how many do."""
    ours, theirs = old.parts()[0], new.parts()[0]
    if files and all(file.exists() for file in files):
        ours, theirs = (array("d", file.read_bytes()) for file in files)
    elif len(ours) < old.size or old.odd or new.odd:
        sums = (f"a weighted sum of {sum(value.parts()[0]):.7g}" for value in (old, new))
        return (next(sums), next(sums)), ""
    gaps = [_gap(one, other) for one, other in zip(ours, theirs, strict=False)]
    largest = max(gaps, default=0)
    noise = min(
        largest / 100, 8 * distances.precision(old) * max(filter(math.isfinite, map(abs, ours)), default=0)
    )
    places = [place for place, gap in enumerate(gaps) if gap and gap >= largest / 4][:_SHOWN] or [0]
    texts = (
        f"[{', '.join(f'{some[place]:.7g}' for place in places if place < len(some))}]"
        for some in (ours, theirs)
    )
    count = sum(gap > noise for gap in gaps)
    extent = f" in {'' if len(gaps) >= old.size else 'at least '}{count:,} of {old.size:,} values"
    return (next(texts), next(texts)), extent if old.size > 1 else ""


def _gap(one: float, other: float) -> float:
    if one == other or (math.isnan(one) and math.isnan(other)):
        return 0
    return abs(one - other) if math.isfinite(one - other) else math.inf


def failure(end: End, script: str, step: int) -> Difference:
    lines = re.findall(rf'{re.escape(Path(end.at[0]).name)}", line {end.at[1]}.*\n {{4}}(.+)', end.traceback)
    return Difference(
        **located(end.at, script),
        operation=shorten(printable(lines[-1].strip()), 100) if lines else "the script",
        pass_="backward" if "run_backward" in end.traceback else "forward",
        old="it runs",
        new=shorten(" ".join(printable(end.text).split()), 500),
        what="error",
        message="it fails",
        step=step,
        traceback=end.traceback,
    )


def new_warnings(old: Trace, new: Trace, script: str) -> Iterator[Difference]:
    """One that is only reworded is not new."""
    known = {one["text"] for one in old.warnings}
    spent = {one["at"] for one in old.warnings if one["text"] not in {w["text"] for w in new.warnings}}
    for warning in new.warnings:
        if warning["text"] not in known and warning["at"] not in spent:
            known.add(warning["text"])
            yield Difference(
                **located(warning["at"], script),
                operation=printable(warning["operation"]) or "the script",
                pass_="forward",
                old="no warning",
                new=shorten(printable(warning["text"]), 500),
                what="warning",
                message="it warns of a deprecation",
            )


def gaps(*traces: Trace) -> Iterator[Unseen]:
    first = {(gap["gap"], gap["what"]): gap["at"] for trace in traces for gap in reversed(trace.gaps)}
    for (kind, what), (path, line) in first.items():
        where = f" ({path}:{line})" if path else ""
        yield Unseen(
            kind=kind, message=printable(what + where), path=printable(path) or None, line=line or None
        )
