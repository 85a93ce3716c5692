"""The keywords that a function took, and that its new version refuses, ignores or may not know."""

from collections.abc import Iterator
from typing import NamedTuple

from tracker.apidiff.api import binding, bodies, notices
from tracker.apidiff.api.keywords import KeywordOutcome
from tracker.apidiff.calls import CallPair


class LostKeyword(NamedTuple):
    name: str
    before: KeywordOutcome
    after: KeywordOutcome


def lost(call: CallPair) -> Iterator[LostKeyword]:
    """Among those that the call passes. For the history, among those that the old signature names."""
    for keyword in call.reference.keywords if call.reference else named(call):
        if any(keyword in binding.slots(signature) for signature in call.new.function.signatures):
            continue
        after = call.new_api.keywords.outcome(call.new, keyword)
        if after.status == "taken" or interception(call, keyword):
            continue
        # A stub may leave out what its function takes, and the docstring is written beside the code.
        if call.is_stub and keyword in call.docstrings[1].entries:
            continue
        before = call.old_api.keywords.outcome(call.old, keyword)
        if before.status == "taken" or (after.status == "refused" and before.status != "refused"):
            yield LostKeyword(keyword, before, after)


def interception(call: CallPair, keyword: str) -> str | None:
    """The warning with which a metaclass or a decorator takes a keyword that the signature has lost."""
    if binding.takes_by_name(call.new.function.parameters, keyword):
        return None
    for interceptor in call.new_api.keywords.interceptors(call.new, keyword):
        trees = [owner.tree(path) for owner, path in bodies.files(call.new_api.namespace, interceptor.module)]
        if warning := notices.first(trees, keyword):
            return warning
    return None


def named(call: CallPair) -> list[str]:
    """The keywords in the old signatures."""
    keywords = []
    for signature in call.old.function.signatures:
        for parameter in signature:
            if parameter.kind in ("either", "keyword") and parameter.name not in keywords:
                keywords.append(parameter.name)
    return keywords
