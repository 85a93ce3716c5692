"""Finds the symbols of a watch that no version has, since such a watch would stay silent for ever."""

import difflib
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from tracker.config.tracked import Config, Watch
from tracker.evidence import baseline
from tracker.publish.catalog import Catalog


def warnings(config: Config, catalogs: Sequence[Catalog], watch: Watch) -> Iterator[str]:
    watched = [catalog for catalog in catalogs if not watch.packages or catalog.name in watch.packages]
    for symbol in watch.symbols:
        head = symbol.partition(".")[0]
        owners = [catalog for catalog in watched if config.module(catalog.name) == head] or watched
        # Our lists leave out private names, and most packages have none.
        if "._" in f".{symbol}" or not owners or not all(baseline.names(owner.name) for owner in owners):
            continue
        known = {name for owner in owners for names in baseline.names(owner.name).values() for name in names}
        if _is_among(symbol, known) or _is_member(symbol, known) or _is_among(symbol, _changed(owners)):
            continue
        packages = " or ".join(owner.name for owner in owners)
        yield f"no version of {packages} that we know has '{symbol}'. {_advice(symbol, known)}"


def _changed(catalogs: Sequence[Catalog]) -> set[str]:
    """These include names that are newer than the baseline, and spellings that it leaves out."""
    changes = (change for c in catalogs for release in c.releases for change in c.notable(release.version))
    return {symbol for change in changes for symbol in change.symbols}


def _is_among(symbol: str, names: set[str]) -> bool:
    """As a name, its end, a module or a pattern."""
    return any(
        f"{name}.".startswith(f"{symbol}.") or name.endswith(f".{symbol}") or fnmatchcase(name, symbol)
        for name in names
    )


def _is_member(symbol: str, names: set[str]) -> bool:
    """Whether it may lie in a class whose members we do not list."""
    home = symbol.rpartition(".")[0]
    if not home.rpartition(".")[2][:1].isupper() or not _is_among(home, names):
        return False
    return not any(f".{home}." in f".{name}" for name in names)


def _advice(symbol: str, names: set[str]) -> str:
    *homes, last = symbol.split(".")
    # A name's end is compared with as much of the others.
    ends = {".".join(name.split(".")[-len(homes) - 1 :]) for name in names}
    siblings = {end.rpartition(".")[2]: end for end in ends if end.split(".")[:-1] == homes}
    moved = sorted((name for name in names if name.endswith(f".{last}")), key=lambda name: (len(name), name))
    close = [
        *(siblings[word] for word in difflib.get_close_matches(last, siblings, 1, 0.75)),
        *difflib.get_close_matches(symbol, moved, 1),
    ] or difflib.get_close_matches(symbol, ends, 1, 0.85)
    if close:
        return f"Did you mean '{close[0]}'?"
    return f"To watch the notes for a word, write 'words: [{last}]'."
