"""What to do about a change."""

from collections.abc import Sequence

from tracker.check.resolving import defaults
from tracker.model import versions
from tracker.model.changes import Change


def keeping(parameter: str, old_default: str) -> str | None:
    if defaults.is_placeholder(old_default):
        return None
    return f"Keep the old behaviour with `{parameter}={old_default}`."


def advice(change: Change, others: Sequence[Change]) -> str | None:
    if change.advice:
        return change.advice
    if change.old_default and change.parameters and change.aspect == "default":
        return keeping(change.parameters[0], change.old_default)
    if not change.replacements or change.aspect not in ("name", "parameter"):
        return None
    replacement = change.replacements[0]
    # Advice can expire: a later release on the way may remove what these notes recommend.
    for other in others:
        removes = other.kind == "breaking" and any(
            t.when == "used" and t.symbol == replacement for t in other.triggers
        )
        if removes and versions.within(other.version, change.version, None):
            return f"The notes recommend `{replacement}`, but {other.version} removes that too."
    return f"The notes recommend `{replacement}`."
