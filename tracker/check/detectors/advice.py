"""What to do about a change."""

from collections.abc import Sequence

from tracker.apidiff import defaults
from tracker.model import versions
from tracker.model.changes import Change


def advice(change: Change, others: Sequence[Change]) -> str | None:
    """Returns the remedy for a change. `others` are the rest of the upgrade's changes."""
    if change.advice:
        return change.advice
    if change.old_default and change.parameters and change.aspect == "default":
        return defaults.keeping(change.parameters[0], change.old_default)
    if not change.replacements or change.aspect not in ("name", "parameter"):
        return None
    replacement = change.replacements[0]
    # Advice can expire: a later release on the way may remove what these notes recommend.
    for other in others:
        removed = [trigger.symbol for trigger in other.triggers if trigger.when == "used"]
        is_removed = other.kind == "breaking" and replacement in removed
        if is_removed and versions.within(other.version, change.version, None):
            return f"The notes recommend `{replacement}`, but {other.version} removes that too."
    return f"The notes recommend `{replacement}`."
