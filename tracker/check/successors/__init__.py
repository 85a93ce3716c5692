"""What to write in the place of a name or a keyword that is gone, as far as the wheels and the notes tell."""

from collections.abc import Sequence
from itertools import chain

from tracker.apidiff.kinds import ApiChange
from tracker.check.successors import keywords, messages, names
from tracker.check.successors.base import Recommendation, Successor
from tracker.model.changes import Change
from tracker.model.references import Reference

NAME_KINDS = ("name-removed", "module-removed", "only-raises", "deprecated")
KEYWORD_KINDS = ("parameter-removed", "keyword-ignored")


def find(
    change: ApiChange, reference: Reference, entry: Change, notes: Sequence[Change] = ()
) -> tuple[Successor | None, Recommendation | None]:
    """Returns the best successor, and the warning or error that either version gives for the old name.

    `entry` is the stored change that tells of `change`, and `notes` are those that quote its keyword.
    """
    recommendations = _from_the_notes(entry)
    is_keyword = change.kind in KEYWORD_KINDS
    if is_keyword:
        message = keywords.message(change)
    elif change.kind in NAME_KINDS:
        message = messages.about_name(change)
    else:
        return None, None
    if message:
        recommendations.insert(0, message)
    if is_keyword:
        candidates = keywords.successors(change, recommendations)
        candidates = chain(candidates, keywords.in_the_notes(change, [entry, *notes]))
    else:
        candidates = names.successors(change, reference, recommendations)
    guess = None
    for successor in candidates:
        if successor.proven:
            return successor, message
        guess = guess or successor
    return guess, message


def _from_the_notes(entry: Change) -> list[Recommendation]:
    if not entry.replacements:
        return []
    # Of an entry that ends several things, we cannot tell which replacement is whose.
    subjects = {(trigger.symbol, trigger.parameter) for trigger in entry.triggers}
    is_single = len(entry.replacements) == 1 and len(subjects) <= 2
    return [Recommendation("the release note", entry.title if is_single else "", entry.replacements)]
