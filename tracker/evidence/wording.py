"""How one title words a kind of API change that happened to many names.

A kind that is missing here works all the same: each of its changes keeps its own title and its own line.
"""

from typing import NamedTuple


class GroupWording(NamedTuple):
    # For one member or parameter of many owners, which follow it.
    one_word: str
    # For many different names, which come before it. None where the names alone would not tell the change.
    many_names: str | None = None


BY_KIND: dict[str | None, GroupWording] = {
    "module-removed": GroupWording("The module `{word}` is gone from", "are gone"),
    "name-removed": GroupWording("`{word}` is gone from", "are gone"),
    "only-raises": GroupWording("`{word}` now only raises an error in", "now only raise an error"),
    "deprecated": GroupWording("`{word}` is marked as deprecated in", "are marked as deprecated"),
    "parameter-removed": GroupWording("`{word}` is no longer accepted by"),
    "parameter-required": GroupWording("`{word}` is now required by"),
    "parameter-by-position": GroupWording("`{word}` can no longer be passed by name in"),
    "parameter-moved": GroupWording("Positional arguments changed their order in"),
    "default-changed": GroupWording("The default of `{word}` changes from `{old}` to `{new}` in"),
}


def for_many_names(what: str | None) -> str | None:
    if what in BY_KIND:
        return BY_KIND[what].many_names
    return None
