"""Finds the symbols of a watch that no version has, since such a watch would stay silent for ever."""

import difflib
from collections.abc import Iterable, Iterator, Sequence

from tracker.config.tracked import Config, Watch
from tracker.evidence import baseline
from tracker.publish.catalog import Catalog
from tracker.publish.watches import covers
from tracker.util.dotted import last_part


def warnings(config: Config, catalogs: Sequence[Catalog], watch: Watch) -> Iterator[str]:
    watched = [catalog for catalog in catalogs if not watch.packages or catalog.name in watch.packages]
    for symbol in watch.symbols:
        head = symbol.partition(".")[0]
        owners = [catalog for catalog in watched if config.module(catalog.name) == head] or watched
        # Our lists leave out private names, and most packages have none.
        if "._" in f".{symbol}" or not owners or not all(baseline.names(owner.name) for owner in owners):
            continue
        known: set[str] = set()
        for owner in owners:
            known.update(*baseline.names(owner.name).values())
        if _is_among(symbol, known) or _is_member(symbol, known) or _is_among(symbol, _changed(owners)):
            continue
        packages = " or ".join(owner.name for owner in owners)
        yield f"no version of {packages} that we know has '{symbol}'. {_advice(symbol, known)}"


def _changed(catalogs: Sequence[Catalog]) -> Iterator[str]:
    """The symbols of changes, with names newer than the baseline and spellings that it leaves out."""
    for catalog in catalogs:
        for release in catalog.releases:
            for change in catalog.notable(release.version):
                yield from change.symbols


def _is_among(symbol: str, names: Iterable[str]) -> bool:
    return any(covers(symbol, name) for name in names)


def _is_member(symbol: str, names: set[str]) -> bool:
    """Whether it may lie in a class whose members we do not list."""
    home = symbol.rpartition(".")[0]
    if not last_part(home)[:1].isupper() or not _is_among(home, names):
        return False
    return not any(f".{home}." in f".{name}" for name in names)


def _advice(symbol: str, names: set[str]) -> str:
    *homes, last = symbol.split(".")
    # A name's end is compared with as much of the others.
    ends = {".".join(name.split(".")[-len(homes) - 1 :]) for name in names}
    siblings = {last_part(end): end for end in ends if end.split(".")[:-1] == homes}
    moved = [name for name in names if name.endswith(f".{last}")]
    if close := difflib.get_close_matches(last, siblings, 1, 0.75):
        return f"Did you mean '{siblings[close[0]]}'?"
    if close := difflib.get_close_matches(symbol, moved, 1) or difflib.get_close_matches(
        symbol, ends, 1, 0.85
    ):
        return f"Did you mean '{close[0]}'?"
    return f"To watch the notes for a word, write 'words: [{last}]'."
