"""What a function's body does with a call: raise, warn, fill in a default, or return another shape."""

from collections.abc import Iterator

from tracker.apidiff.api import binding, bodies, checks, returns
from tracker.apidiff.api.checks import CallOutcome, Known
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.routes import Callee
from tracker.apidiff.api.signatures import Difference
from tracker.check.resolving.version_pair import Api, VersionPair
from tracker.model.changes import Confidence
from tracker.model.references import Reference
from tracker.util.text import printable, shorten

Told = tuple[Difference, Confidence, str]


def differences(apis: VersionPair, reference: Reference, old: Callee, new: Callee) -> Iterator[Told]:
    supplier = apis.new.supplier(new.found.module)
    if supplier is None or supplier is apis.old.supplier(old.found.module) or new.function.stub:
        return
    was, now = _course(apis.old, old, reference), _course(apis.new, new, reference)
    if now and (refused := now.refusal) and not (was and was.refusal):
        said = _quotable(refused.message)
        reason = f"it raises for this `{refused.parameter}`" + (f": {said}" if said else "")
        yield (
            Difference("call-refused", refused.parameter, new=refused.exception),
            "high" if refused.sure else "medium",
            reason,
        )
    elif was and now:
        yield from _replaced(old, new, reference, was, now)
        yield from _expired(supplier, new, was, now)
    if reference.taken_apart:
        yield from _shape(apis, reference.taken_apart, old, new)


def default(api: Api, callee: Callee, reference: Reference, parameter: str) -> str | None:
    """The value that a function gives a parameter in the place of its default None, where we can tell."""
    course = _course(api, callee, reference)
    return _settled(callee, course, parameter) if course else None


def _settled(callee: Callee, course: CallOutcome, parameter: str) -> str | None:
    found = course.replaced.get(
        f"self.{parameter}" if isinstance(callee.found.definition, Class) else parameter
    )
    return repr(found.value) if found and isinstance(found.value, bool | int | float | str) else None


def _quotable(message: str) -> str:
    return shorten(" ".join(printable(message).split()), 200)


def _replaced(
    old: Callee, new: Callee, reference: Reference, was: CallOutcome, now: CallOutcome
) -> Iterator[Told]:
    """A default that is None in both signatures, and another in the body."""
    given = {*reference.keywords, *binding.slots(old.function.signatures[0])[: len(reference.arguments)]}
    before, after = (
        {p.name for p in one.function.signatures[0] if p.default == "None"} for one in (old, new)
    )
    for name in sorted((before & after) - given):
        first, last = _settled(old, was, name), _settled(new, now, name)
        if first and last and first != last:
            yield Difference("default-changed", name, old=first, new=last), "medium", f"`{name}` is left out"


def _expired(supplier: Distribution, new: Callee, was: CallOutcome, now: CallOutcome) -> Iterator[Told]:
    """A warning of a change, once it is gone, tells that the change is made."""
    for name, text in was.announced.items():
        is_taken = name in (parameter.name for parameter in new.function.signatures[0])
        if is_taken and name not in now.announced and not supplier.mentions(text[:40], "{}"):
            reason = f"the old version warns for this `{name}`: {_quotable(text)}"
            yield Difference("warning-expired", name), "medium", reason


def _course(api: Api, callee: Callee, reference: Reference) -> CallOutcome | None:
    entry = _entry(api, callee, reference)
    return checks.course(*entry) if entry else None


def _entry(
    api: Api, callee: Callee, reference: Reference
) -> tuple[bodies.Function, dict[str, Known], str] | None:
    """The function that a call enters, what is known of its arguments, and its package's version."""
    supplier, signatures = api.supplier(callee.found.module), callee.function.signatures
    if supplier is None or len(signatures) != 1:
        return None
    found, prefix = callee.found, ""
    if isinstance(found.definition, Class):
        found, prefix = api.namespace.member(found, "__post_init__") or found, "self."
    node = bodies.node(api.namespace, found)
    if not isinstance(node, bodies.Function) or api.keywords.is_wrapped(found):
        return None
    passed = (
        dict(zip(binding.slots(signatures[0]), reference.arguments[callee.unbound :], strict=False))
        | reference.keywords
    )
    known: dict[str, Known | None] = {}
    for parameter in signatures[0]:
        if parameter.name in passed:
            known[parameter.name] = checks.argument(parameter.name, passed[parameter.name], passed=True)
        elif not reference.more_keywords and not reference.more_positional:
            known[parameter.name] = checks.argument(parameter.name, parameter.default, passed=False)
    arguments = {prefix + name: value for name, value in known.items() if value}
    return node, arguments, supplier.outline.version


def _shape(apis: VersionPair, parts: int, old: Callee, new: Callee) -> Iterator[Told]:
    """`parts` is how many names the result is unpacked into, or -1 where it is indexed."""
    before, after = bodies.node(apis.old.namespace, old.found), bodies.node(apis.new.namespace, new.found)
    if not isinstance(before, bodies.Function) or not isinstance(after, bodies.Function):
        return
    was, now = returns.shapes(before), returns.shapes(after)
    if not was or not now or min(was) < returns.SOME_TUPLE:
        return
    if now == {returns.NO_TUPLE}:
        yield Difference("tuple-changed", new="one value"), "medium", "its result is taken apart as a tuple"
    elif parts > 0 and min(now) >= 0 and parts not in now and not was.isdisjoint((parts, returns.SOME_TUPLE)):
        yield (
            Difference("tuple-changed", new=f"{min(now)} values"),
            "high",
            f"its result is unpacked into {parts}",
        )
