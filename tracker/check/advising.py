"""Adds to a hit what the wheels say that the code should write instead."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tracker.apidiff import defaults
from tracker.apidiff.api import routes
from tracker.apidiff.api.routes import Steps
from tracker.check import successors
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.successors.base import Successor, Told
from tracker.check.version_pair import VersionPair
from tracker.util.text import printable, shorten

_LONGEST_MESSAGE = 280


def advise(context: CheckContext, hits: Iterable[Detection]) -> Iterator[Detection]:
    known: dict[object, tuple[Successor | None, Told | None]] = {}
    own = {file.path for file in context.files}
    for hit in hits:
        if context.apis and hit.change.aspect == "default" and not hit.change.advice:
            hit = replace(hit, advice=_keeping(context.apis, hit))
        is_shown = hit.confidence != "low" or context.project.options.everything
        if not (context.apis and hit.api_change and hit.path in own and is_shown):
            yield hit
            continue
        key = hit.api_change.fact, route(hit), hit.change.id
        if key not in known:
            known[key] = search(context.apis, hit)
        yield advised(hit, *known[key])


def _keeping(apis: VersionPair, hit: Detection) -> str | None:
    """The argument that keeps an old default, if the call still works with it."""
    parameter, value, reference = hit.trigger.parameter, hit.change.old_default, hit.reference
    if hit.api_change is None:
        reference = replace(reference, name=hit.symbol)
    elif hit.api_change.aspect == "default":
        value = hit.api_change.old
    call = apis.symbol(routes.steps(reference.name), replace(reference, called=True)).call
    if call is None or not parameter or not value or "|" in parameter:
        return hit.advice
    value = defaults.meant(apis.old, call.old, call.old_outcome, parameter, value)
    if not defaults.is_accepted(call, parameter, value):
        return None
    mended = replace(reference, called=True, keywords=reference.keywords | {parameter: value})
    for change, match in apis.affecting(mended):
        if change.parameter == parameter and match.confidence != "low":
            return None
    return defaults.keeping(parameter, value)


def route(hit: Detection) -> Steps:
    return routes.steps(hit.reference.name)


def search(apis: VersionPair, hit: Detection) -> tuple[Successor | None, Told | None]:
    assert hit.api_change
    change = hit.change
    # Of an entry that ends several things, we cannot tell which replacement is whose.
    is_single = len(change.replacements) == 1 and len({(t.symbol, t.parameter) for t in change.triggers}) <= 2
    noted = [Told("the release note", change.title if is_single else "", change.replacements)]
    return successors.find(apis, hit.api_change, route(hit), noted if change.replacements else [])


def advised(hit: Detection, successor: Successor | None, message: Told | None) -> Detection:
    parts = [hit.change.advice or (None if successor else hit.advice)]
    is_quoted = successor and message and not hit.change.advice and successor.evidence.endswith("says so")
    if successor and successor.new not in (parts[0] or "") and (successor.proven or not is_quoted):
        parts.append(_sentence(successor))
    if message and not hit.change.advice:
        parts.append(f"{message.source} says: “{shorten(printable(message.text), _LONGEST_MESSAGE)}”")
    return replace(hit, advice=" ".join(filter(None, parts)) or None, successor=successor)


def _sentence(successor: Successor) -> str:
    (_, _, word), (home, _, name) = successor.old.rpartition("."), successor.new.rpartition(".")
    if not successor.proven:
        return f"See `{successor.new}`: {successor.evidence}."
    if word == name and home and not successor.evidence.startswith("the module"):
        return f"It moved to `{home}`: write `{successor.new}`."
    return f"Write `{successor.new}`: {successor.evidence}."
