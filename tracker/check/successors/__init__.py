"""What to write in the place of a name or a keyword that is gone, as far as the wheels tell."""

from collections.abc import Iterator

from tracker.apidiff.api.routes import Steps
from tracker.apidiff.kinds import ApiChange
from tracker.check.successors import keywords, messages, names
from tracker.check.successors.base import Successor, Told
from tracker.check.version_pair import VersionPair

OF_A_NAME = ("name-removed", "module-removed", "only-raises", "deprecated")
OF_A_KEYWORD = ("parameter-removed", "keyword-ignored")


def find(
    apis: VersionPair, api_change: ApiChange, route: Steps, noted: list[Told]
) -> tuple[Successor | None, Told | None]:
    """With the warning or the error that either version gives for it. `noted` is what the notes recommend."""
    found: Iterator[Successor]
    if api_change.fact.parameter and api_change.fact.what in OF_A_KEYWORD:
        keyword = keywords.Keyword(apis, api_change, route)
        message = keyword.message()
        found = keyword.successors([*filter(None, [message]), *noted])
    elif api_change.fact.what in OF_A_NAME and not api_change.fact.parameter:
        message = messages.of_a_name(apis, api_change)
        found = names.successors(apis, api_change, route, [*filter(None, [message]), *noted])
    else:
        return None, None
    guess = None
    for successor in found:
        if successor.proven:
            return successor, message
        guess = guess or successor
    return guess, message
