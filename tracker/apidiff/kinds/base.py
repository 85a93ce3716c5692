"""What every kind of change is and does."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import ClassVar, Self

from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.symbol import Symbol
from tracker.model.changes import Aspect, Effect, When
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference

# By the name under which each is stored.
KINDS: dict[str, type["ApiChange"]] = {}


@dataclass
class ApiChange:
    """One difference in one symbol. A subclass is a kind of change."""

    # Its name in the database and in ids, which can never change.
    kind: ClassVar[str]
    # The title. `{name}`, `{parameter}`, `{old}` and `{new}` are set as code,
    # and `{old_text}` and `{new_text}` as plain words.
    template: ClassVar[str]
    # None for a deprecation.
    effect: ClassVar[Effect | None] = "error"
    aspect: ClassVar[Aspect | None] = "name"
    # When code meets the stored change, where the wheels are not at hand.
    # docs/reference/check.md lists the conditions.
    when: ClassVar[When] = "used"
    # Whether the rest of a route no longer matters.
    ends_route: ClassVar[bool] = False
    # Whether comparing the two versions backwards shows that a later release undoes it.
    is_reversible: ClassVar[bool] = True
    # The kinds that say less, where both are found in one symbol.
    supersedes: ClassVar[tuple[str, ...]] = ()
    # Whether two changes of one name and parameter are told apart by `old`.
    is_about_a_value: ClassVar[bool] = False
    # False where it is about something else than the symbol that it was found in.
    is_named_by_its_symbol: ClassVar[bool] = True
    # Whether it can harm one flag or one key of a file, of whose call nothing else is known.
    affects_settings: ClassVar[bool] = False

    symbol: Symbol
    # The old definition at fault, and the ways to write it. In the history, all names of one definition join.
    declaration: Declaration
    names: tuple[str, ...]
    _: KW_ONLY
    parameter: str | None = None
    position: int | None = None
    old: str | None = None
    new: str | None = None
    quote: str | None = None
    # About the change itself, whatever code meets it.
    doubt: Doubt | None = None
    # False where it is too unsure to be stored, and worth telling only to code that meets it.
    is_stored: bool = True

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        """The changes of this kind. `symbol.reference`, if there is one, may narrow it."""
        return iter(())

    @classmethod
    def find_in_package(cls, old: Api, new: Api) -> Iterator[Fact]:
        """For the history, the changes of this kind that belong to no name of Python's."""
        return iter(())

    @classmethod
    def title(cls, fact: Fact) -> str:
        name = fact.names[0] if fact.names else ""
        code = {"name": name, "parameter": fact.parameter, "old": fact.old, "new": fact.new}
        quoted = {field: f"`{text}`" for field, text in code.items()}
        return cls.template.format(old_text=fact.old, new_text=fact.new, **quoted)

    def advice(self) -> str | None:
        """What to do, where the change alone tells. `check/successors` finds new names."""
        return None

    def quotation(self) -> str | None:
        """The maintainers' words, which often say what to write."""
        return f"The package says: “{self.quote}”" if self.quote else None

    def affects(self, reference: Reference) -> Match | None:
        """Why a reference to the symbol is harmed. None where it is not."""
        return Match("it is used here")

    @classmethod
    def of_call(
        cls,
        symbol: Symbol,
        parameter: str | None = None,
        position: int | None = None,
        old: str | None = None,
        new: str | None = None,
        doubt: Doubt | None = None,
        is_stored: bool = True,
        deciding: Declaration | None = None,
    ) -> Self:
        """A change of what a symbol does when it is called."""
        declaration, names = symbol.callable_at_fault(parameter, deciding)
        return cls(
            symbol,
            declaration,
            names,
            parameter=parameter,
            position=position,
            old=old,
            new=new,
            doubt=doubt,
            is_stored=is_stored,
        )

    @cached_property
    def fact(self) -> Fact:
        """The form in which it is stored."""
        return Fact(
            what=self.kind,
            names=self.names,
            parameter=self.parameter,
            position=self.position,
            old=self.old,
            new=self.new,
            quote=self.quote,
            doubt=self.doubt,
        )
