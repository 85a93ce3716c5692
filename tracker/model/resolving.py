"""A question for the resolver of requirements, and its answer."""

from typing import NamedTuple

from tracker.model.machines import Machine


class Question(NamedTuple):
    """Each of the lists holds lines of a requirements file."""

    machine: Machine
    requirements: tuple[str, ...]
    constraints: tuple[str, ...] = ()
    overrides: tuple[str, ...] = ()
    # Packages to pass over, whoever asks for them.
    excludes: tuple[str, ...] = ()
    # Versions to keep, where they will do.
    preferences: tuple[str, ...] = ()
    # Whether the `requirements` get their lowest versions, and not their highest.
    lowest: bool = False


class Conflict(NamedTuple):
    """Why no set of versions will do."""

    explanation: str
    # Every package that has a part in it, in order.
    packages: tuple[str, ...]
    # What we asked for, and what packages ask of each other: pairs of a name and a specifier.
    asked: tuple[tuple[str, str], ...] = ()
    needed: tuple[tuple[str, str], ...] = ()
    # A package whose files the index lists, but does not hold.
    gone: str | None = None


# The version of each package, or why there are none.
Answer = dict[str, str] | Conflict
