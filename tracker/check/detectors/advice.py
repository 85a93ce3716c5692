"""What to do about a change."""

from collections.abc import Sequence

from tracker.apidiff import defaults
from tracker.model import versions
from tracker.model.changes import Change


def advice(change: Change, others: Sequence[Change]) -> str | None:
    if change.advice:
        return change.advice
    if change.old_default and change.parameters and change.aspect == "default":
        return defaults.keeping(change.parameters[0], change.old_default)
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
