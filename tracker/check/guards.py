"""Caveats that weaken a match: the guards around a reference, and what is uncertain about a change."""

import re

from tracker.apidiff.kinds import ApiChange
from tracker.check.conditions import unquoted
from tracker.check.version_pair import VersionPair
from tracker.evidence import refuted
from tracker.model.changes import Change, Trigger
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.usage.readers.base import ScannedFile
from tracker.util.dotted import last_part

_FOR_SPEED = re.compile(r"optimize|foreach|fused|pin_memory|prefetch\w*|(?:num|max)_(?:workers|threads|proc)")
_RETURNS = re.compile(r"(?i)\breturn(?:s|ed| type)\b|`return_")
_NEVER_RUNS = {
    "other-version": "only other versions run this branch",
    "typing": "only a type checker reads this",
    "older": "this is the code's fallback for older versions",
}


def code_guard(change: Change, trigger: Trigger, reference: Reference) -> Match | None:
    """Returns how the code around the reference protects it from the change."""
    if reference.guard in _NEVER_RUNS:
        return Match(_NEVER_RUNS[reference.guard], Doubt.HANDLED)
    if change.kind == "deprecation" and "warnings.catch_warnings" in reference.within:
        return Match("the code catches the warning", Doubt.HANDLED)
    is_about_arguments = (
        trigger.when in ("passed", "positional", "omitted") and trigger.what != "call-refused"
    )
    if reference.guard == "retried" and change.effect == "error" and is_about_arguments:
        return Match("the code has a fallback for a TypeError", Doubt.HANDLED)
    if reference.is_examined and _RETURNS.search(change.title):
        return Match("the code checks the result's type", Doubt.HANDLED)
    if reference.guard == "version":
        return Match("the code checks a version first", Doubt.MAY_BE_HANDLED)
    # A name that stays, only to raise, gets past a test of whether it exists.
    if trigger.when != "used" or trigger.what == "only-raises":
        return None
    tried = reference.tried is not None and f"{reference.tried}.".startswith(f"{trigger.symbol}.")
    if change.kind == "breaking" and (tried or reference.guard == "exists"):
        return Match("the code has a fallback for when it is missing", Doubt.HANDLED)
    if reference.guard == "exists":
        return Match("the code first checks what is available", Doubt.HANDLED)
    if reference.guard == "fallback":
        return Match("the code first checks what is available", Doubt.MAY_BE_HANDLED)
    return None


def project_guard(
    apis: VersionPair, file: ScannedFile, reference: Reference, change: ApiChange
) -> Match | None:
    """How the file or the project, beyond the reference's own guards, is ready for the change."""
    if change.kind == "only-raises":
        return None
    name = change.parameter or last_part(change.names[0])
    is_missing = change.kind in ("name-removed", "module-removed")
    if is_missing and reference.tried and name in reference.tried.split("."):
        return Match("the code has a fallback for when it is missing", Doubt.HANDLED)
    if name in file.attributes.probed and reference.role != "import":
        return Match("the code checks whether it exists", Doubt.HANDLED)
    if change.kind == "name-removed" and reference.role == "read" and name in apis.own.written:
        return Match("the project also sets an attribute of that name", Doubt.MAY_BE_HANDLED)
    if change.kind == "field-unread" and "." not in change.declaration.name and name in apis.own.read:
        return Match("the project reads it itself", Doubt.HANDLED)
    if change.parameter and last_part(change.names[0])[:1].isupper() and "__init__" in apis.own.written:
        return Match("the project replaces some constructor", Doubt.MAY_BE_HANDLED)
    if reference.deferred in apis.own.guarded:
        return Match("its callers check a version first", Doubt.MAY_BE_HANDLED)
    return None


def disproved(apis: VersionPair, change: ApiChange) -> Match | None:
    """For what the sources suggest, where we have run the new version and seen otherwise."""
    span = apis.blame(change.names[0], change.declaration.module)
    if refuted.read(span.package).isdisjoint(refuted.claims(span.new, change.fact)[:1]):
        return None
    return Match(f"it still worked when {span.new} was run", Doubt.SUSPECTED)


def taken_out(file: ScannedFile, trigger: Trigger, reference: Reference) -> Match | None:
    """For a keyword that `**kwargs` may hold."""
    is_a_guess = trigger.when == "passed" and trigger.parameter not in reference.keywords
    if is_a_guess and reference.more_keywords and trigger.parameter in file.attributes.popped:
        return Match("the code removes it from the keyword arguments", Doubt.HANDLED)
    return None


def weak_evidence(change: Change) -> Match | None:
    """Returns why the change itself is in doubt."""
    if change.confidence == "low":
        return Match("the change itself is only suspected", Doubt.SUSPECTED)
    if change.aspect == "default" and change.evidence == ("wheel",):
        reason = "only the signature shows the change, and the new default may mean the same"
        return Match(reason, Doubt.MAY_BE_EQUIVALENT)
    if change.confidence == "medium" and change.evidence == ("wheel",):
        return Match("the package's code suggests it, but does not prove it", Doubt.INFERRED)
    return None


def open_condition(change: Change, trigger: Trigger) -> Match | None:
    """Returns what else must hold for the change to matter, which no code shows."""
    if trigger.only_if:
        return Match(f"it matters if {trigger.only_if}", Doubt.DEPENDS_ON_DATA)
    if trigger.when != "omitted" or change.effect != "silent" or "rule" in change.evidence:
        return None
    if _FOR_SPEED.fullmatch(trigger.parameter or ""):
        return Match("the setting only affects speed", Doubt.RARELY_MATTERS)
    if unquoted(change.new_default) in ("auto", "None"):
        return Match("the new default is chosen at run time, and may be the same", Doubt.MAY_BE_EQUIVALENT)
    return None
