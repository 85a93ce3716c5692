"""One call, as the old function and the new one take it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from tracker.apidiff.api import announcements, binding, bodies, checks, docstrings, sources
from tracker.apidiff.api.announcements import Announcement
from tracker.apidiff.api.binding import BindingError, CallShape
from tracker.apidiff.api.checks import CallOutcome
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.docstrings import Docstring, Note
from tracker.apidiff.api.evaluation import KnownValue, UnknownValue
from tracker.apidiff.api.expressions import HOLE
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import Callee
from tracker.apidiff.api.version import Api
from tracker.apidiff.signatures import Alignment
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference

T = TypeVar("T")

# How much of a warning is looked for in the new version.
_OPENING = 40


@dataclass
class CallPair:
    old_api: Api
    new_api: Api
    old: Callee
    new: Callee
    # The user's call. Without one, every parameter is left to its default.
    reference: Reference | None

    @property
    def only_raises(self) -> bool:
        return bool(self.new.function.raises) and not self.old.function.raises

    @property
    def is_stub(self) -> bool:
        if self.old.function.stub or self.new.function.stub:
            return True
        return self.old_api.is_stub(self.old.declaration) or self.new_api.is_stub(self.new.declaration)

    @cached_property
    def packages(self) -> tuple[Distribution, Distribution] | None:
        """The two versions of the package that defines it. None where that package does not move."""
        before = self.old_api.supplier(self.old.declaration.module)
        after = self.new_api.supplier(self.new.declaration.module)
        if before is None or after is None or before is after:
            return None
        return before, after

    @cached_property
    def alignment(self) -> Alignment | None:
        """None where the signatures are the same, and among overloads, which cannot be paired."""
        before, after = self.old.function.signatures, self.new.function.signatures
        if before == after or len(before) > 1 or len(after) > 1:
            return None
        # A new decorator may itself pass the parameters that were put in front.
        has_new_decorator = not set(self.new.function.decorators) <= set(self.old.function.decorators)
        if has_new_decorator and before[0] and after[0][-len(before[0]) :] == before[0]:
            return None
        return Alignment(before[0], after[0])

    @cached_property
    def has_bodies(self) -> bool:
        """Whether the bodies are worth reading. For the history, few are: parsing is what takes the time."""
        if self.packages is None or self.is_stub:
            return False
        if self.reference:
            return True
        return "." not in self.old.declaration.name

    @cached_property
    def has_remarks(self) -> bool:
        """Likewise for docstrings and warnings, which a stub's function and a method may have too."""
        if self.packages is None:
            return False
        if self.reference or self.has_bodies or self.is_stub:
            return True
        return sources.is_reworded(self.old_api, self.old.declaration, self.new_api, self.new.declaration)

    def arguments(self, callee: Callee) -> CallShape:
        if self.reference is None:
            return CallShape(0, ())
        positional = max(len(self.reference.arguments) - callee.unbound, 0)
        unpacks = self.reference.more_keywords or self.reference.more_positional
        return CallShape(positional, tuple(self.reference.keywords), unpacks)

    def passed(self, callee: Callee) -> dict[str, str | None]:
        """The parameters that the call gives a value, each with that value where it is a literal."""
        if self.reference is None:
            return {}
        slots = binding.slots(callee.function.signatures[0])
        positional = self.reference.arguments[callee.unbound :]
        return dict(zip(slots, positional, strict=False)) | self.reference.keywords

    def position(self, parameter: str | None) -> int | None:
        """Where the new function takes a parameter by position."""
        slots = binding.slots(self.new.function.signatures[0])
        return slots.index(parameter) if parameter in slots else None

    def keeps(self, parameter: str) -> bool:
        """Whether both versions take it."""
        return all(
            any(own.name == parameter for own in callee.function.parameters)
            for callee in (self.old, self.new)
        )

    def by_parameter(self, callee: Callee, by_place: Iterable[tuple[str | int, T]]) -> dict[str, T]:
        """What a reference knows of some arguments, by parameter in place of keyword or position."""
        slots = dict(enumerate(binding.slots(callee.function.signatures[0]), start=callee.unbound))
        return {place if isinstance(place, str) else slots.get(place, ""): known for place, known in by_place}

    @cached_property
    def new_errors(self) -> list[BindingError]:
        """Why the new signature refuses the call, where the old one did not refuse it so."""
        if self.is_stub:
            return []
        before = binding.errors(self.old.function, self.arguments(self.old))
        after = binding.errors(self.new.function, self.arguments(self.new))
        return [error for error in after if error not in before]

    @property
    def binds(self) -> bool:
        """A keyword that is gone is soon mended, and must not hide what changes silently."""
        return not self.is_stub and all(error.problem == "unknown" for error in self.new_errors)

    def refusal(self, reason: str) -> Match:
        """For a call that the new signature refuses."""
        if self.new_api.keywords.is_wrapped(self.new.declaration):
            return Match(reason, Doubt.PARTIAL_SOURCES)
        return Match(reason)

    def at_position(self, parameter: str, position: int | None) -> Match | None:
        """For an old parameter whose position now leads elsewhere, or nowhere."""
        count = self.arguments(self.new).positional
        if position is None or count <= position or self.alignment is None:
            return None
        if any(error.problem == "position" for error in self.new_errors):
            return self.refusal(f"`{parameter}` is passed by position")
        old_slots, new_slots = self.alignment.old_slots, self.alignment.new_slots
        for was, now in zip(old_slots[position:count], new_slots[position:], strict=False):
            if self.binds and was != now and (was in new_slots or now in old_slots):
                return Match(f"the argument for `{was}` now goes to `{now}`", Doubt.MAY_BE_EQUIVALENT)
        return None

    @cached_property
    def old_outcome(self) -> CallOutcome | None:
        return self._outcome(self.old_api, self.old)

    @cached_property
    def new_outcome(self) -> CallOutcome | None:
        return self._outcome(self.new_api, self.new)

    @property
    def is_newly_refused(self) -> bool:
        """Whether the new function's own checks raise for the call."""
        if self.new_outcome is None or self.new_outcome.refusal is None:
            return False
        return self.old_outcome is None or self.old_outcome.refusal is None

    @cached_property
    def docstrings(self) -> tuple[Docstring, Docstring]:
        if not self.has_remarks:
            return docstrings.EMPTY, docstrings.EMPTY
        return docstrings.of_call(self.old_api, self.old), docstrings.of_call(self.new_api, self.new)

    @cached_property
    def new_notes(self) -> list[Note]:
        """The dated notes of the new docstring that speak of a version on the way."""
        if self.packages is None:
            return []
        return docstrings.new_notes(*self.docstrings, *self.packages)

    @cached_property
    def expired(self) -> list[Announcement]:
        """The old version's warnings of a change to come, for this call, that the new one no longer has."""
        if self.packages is None or self.is_stub or not self.has_remarks:
            return []
        if not (before := self._announced(self.old_api, self.old)):
            return []
        still_warned_of = {after.parameters[-1:] for after in self._announced(self.new_api, self.new)}
        expired = []
        for announcement in before:
            opening = announcement.text.partition(HOLE)[0][:_OPENING]
            has_moved = len(opening) == _OPENING and self.packages[1].mentions(opening, "{}")
            if announcement.parameters[-1:] not in still_warned_of and not has_moved:
                expired.append(announcement)
        return expired

    def _announced(self, api: Api, callee: Callee) -> list[Announcement]:
        entered, arguments = self._entry(api, callee)
        return announcements.of(api, callee._replace(declaration=entered), arguments)

    def _outcome(self, api: Api, callee: Callee) -> CallOutcome | None:
        """What the function's body does with the call, as far as literals and defaults decide that."""
        package = api.supplier(callee.declaration.module)
        if package is None or len(callee.function.signatures) != 1:
            return None
        entered, arguments = self._entry(api, callee)
        body = bodies.node(api.namespace, entered)
        if not isinstance(body, bodies.FunctionNode) or api.keywords.is_wrapped(entered):
            return None
        return checks.call_outcome(body, arguments, package.outline.version)

    def _entry(self, api: Api, callee: Callee) -> tuple[Declaration, dict[str, KnownValue]]:
        """The function whose body the call enters, and what is known of its variables."""
        entered, prefix = callee.declaration, ""
        if entered.is_class:
            entered, prefix = api.namespace.member(entered, "__post_init__") or entered, "self."
        passed, known = self.passed(callee), {}
        displays = self.by_parameter(callee, self.reference.displays) if self.reference else {}
        for parameter in callee.function.signatures[-1]:
            name, value = parameter.name, None
            if name in displays:
                value = KnownValue(UnknownValue(displays[name]), (name,))
            elif name in passed:
                value = checks.argument(name, passed[name], passed=True)
            elif not self.arguments(callee).unpacks:
                value = checks.argument(name, parameter.default, passed=False)
            if value:
                known[prefix + name] = value
        return entered, known
