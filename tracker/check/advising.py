"""Adds to each detection what the wheels say that the code should write instead."""

from collections.abc import Iterable
from dataclasses import replace

from tracker.apidiff import defaults
from tracker.apidiff.api import routes
from tracker.apidiff.kinds import ApiChange
from tracker.check import successors
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.successors.base import Recommendation, Successor
from tracker.check.version_pair import VersionPair
from tracker.model.changes import Change
from tracker.util.text import printable, shorten

_LONGEST_MESSAGE = 280


def advise(context: CheckContext, detections: Iterable[Detection]) -> None:
    """Sets each detection's `advice` and `successor`."""
    if context.apis is None:
        return
    searched: dict[object, tuple[Successor | None, Recommendation | None]] = {}
    paths = {file.path for file in context.files}
    for detection in detections:
        change, api_change = detection.change, detection.api_change
        if change.aspect == "default" and not change.advice:
            quotation = api_change.quotation() if api_change else None
            detection.advice = _keep_old_default(context.apis, detection) or quotation
        is_shown = detection.confidence != "low" or context.project.options.everything
        if api_change and detection.path in paths and is_shown:
            key = api_change.fact, detection.reference.route, change.id
            if key not in searched:
                notes = _quoting_the_keyword(context, context.apis, api_change)
                searched[key] = successors.find(api_change, detection.reference, change, notes)
            detection.successor, message = searched[key]
            detection.advice = _advice(detection, message)


def _quoting_the_keyword(context: CheckContext, apis: VersionPair, change: ApiChange) -> list[Change]:
    """Notes tell of a renaming under any heading, so it need not be among the breaking changes."""
    if not change.parameter or change.kind not in successors.KEYWORD_KINDS:
        return []
    span = apis.blame(change.names[0], change.declaration.module)
    return context.lookups.history.quoting(*span, change.parameter)


def _keep_old_default(apis: VersionPair, detection: Detection) -> str | None:
    """Advises the argument that keeps an old default, if the call still works with it."""
    parameter, value = detection.trigger.parameter, detection.change.old_default
    reference = replace(detection.reference, called=True)
    if detection.api_change is None:
        reference.route = detection.symbol
    elif detection.api_change.aspect == "default":
        value = detection.api_change.old
    call = apis.symbol(routes.steps(reference.route), reference).call
    if call is None or not parameter or not value or "|" in parameter:
        return detection.advice
    value = defaults.meant(apis.old, call.old, call.old_outcome, parameter, value)
    if not defaults.is_accepted(call, parameter, value):
        return None
    mended = replace(reference, keywords=reference.keywords | {parameter: value})
    for change, match in apis.affecting(mended):
        if change.parameter == parameter and match.confidence != "low":
            return None
    return defaults.keeping(parameter, value)


def _advice(detection: Detection, message: Recommendation | None) -> str | None:
    """A rule's own advice comes first, and takes the place of the package's message."""
    successor = detection.successor
    if advice := detection.change.advice:
        if successor and successor.new not in advice:
            return f"{advice} {_sentence(successor)}"
        return advice
    sentences = []
    if successor is None:
        sentences.append(detection.advice or "")
    elif successor.proven or not (message and successor.evidence.endswith("says so")):
        sentences.append(_sentence(successor))
    if message:
        sentences.append(f"{message.source} says: “{shorten(printable(message.text), _LONGEST_MESSAGE)}”")
    return " ".join(sentences).strip() or None


def _sentence(successor: Successor) -> str:
    if not successor.proven:
        return f"See `{successor.new}`: {successor.evidence}."
    home, _, name = successor.new.rpartition(".")
    if home and successor.old.endswith(f".{name}") and not successor.evidence.startswith("the module"):
        return f"It moved to `{home}`: write `{successor.new}`."
    return f"Write `{successor.new}`: {successor.evidence}."
