"""The shipped baseline: what our own commands found, as text files of facts.

For each package there is a folder with `about.json`, `releases.jsonl`, `names.txt`, and a file for each
comparison. That has a line of JSON about the comparison, then a line for each fact, in which the leading
module's name is left off every name.

To stay under 7 MB, it keeps at most five spellings of a name. It leaves out private members and signatures,
the members of single models, defaults that are not literals, and parameters that moved beyond the third
position. It holds none of the maintainers' sentences, so what only a docstring or a warning tells is `low`
there.

It overrules the notes: a public name that its newest wheel has, and that no wheel lacked, was not removed. It
replaces a user's own comparison only if that has an older `DIFFER_VERSION`. Other old comparisons are used
until a sync or a check can make them again.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tracker.model.comparisons import Comparison
from tracker.model.releases import Listing
from tracker.util.text import unique

ROOT = Path(__file__).parent.parent / "data" / "baseline"
# What a line of `names.txt` starts with, by whether the newest version has the name. Other lines are homes.
_MARKS = {True: " ", False: "-"}


class Lasting(NamedTuple):
    """The public names of the newest version that was read."""

    version: str
    names: set[str]


def _lines(file: Path) -> list[str]:
    if file.exists():
        return file.read_text("utf-8").splitlines()
    return []


def _about(package: str) -> dict[str, str]:
    return dict(json.loads("".join(_lines(ROOT / package / "about.json")) or "{}"))


def _module(package: str) -> str:
    return _about(package).get("module", package)


def _in_full(short_names: str, module: str) -> list[str]:
    return re.sub(r"(?<!\S)\.", f"{module}.", short_names).split()


def date(package: str) -> str | None:
    return _about(package).get("date")


def releases(package: str) -> Iterator[tuple[Listing, list[str] | None]]:
    """Each with what it requires, where that was read."""
    for line in _lines(ROOT / package / "releases.jsonl"):
        row = json.loads(line)
        wheels = {platform: {"filename": ""} for platform in row.pop("platforms")}
        yield Listing.model_validate(row | {"wheels": wheels, "from_baseline": True}), row.get("requires")


def comparisons(package: str) -> Iterator[Comparison]:
    module = _module(package)
    for file in sorted((ROOT / package).glob("*.tsv")):
        head, *rows = _lines(file)
        facts = []
        for row in rows:
            what, short_names, rest = row.split("\t")
            facts.append({"what": what, "names": _in_full(short_names, module), **json.loads(rest)})
        yield Comparison.model_validate(json.loads(head) | {"facts": facts, "from_baseline": True})


def _names(package: str) -> Iterator[tuple[str, str, bool]]:
    """Each name's home and last part, and whether the newest version has it."""
    home = ""
    for line in _lines(ROOT / package / "names.txt"):
        if line[0] in _MARKS.values():
            yield home, line[1:], line[0] == _MARKS[True]
        else:
            home = line


@cache
def names(package: str) -> dict[str, tuple[str, ...]]:
    """From the last part of a name to the public names that end in it, in any version."""
    found = defaultdict(list)
    for home, last, _ in _names(package):
        found[last].append(f"{home}.{last}")
    return {last: tuple(full) for last, full in found.items()}


@cache
def parameters(package: str) -> dict[str, tuple[str, ...]]:
    """From each parameter that a comparison speaks of to the public callables that took it."""
    found: dict[str, list[str]] = defaultdict(list)
    module = _module(package)
    for file in sorted((ROOT / package).glob("*-wheel.tsv")):
        for row in _lines(file)[1:]:
            if '"parameter"' not in row or row.startswith("flag-removed"):
                continue
            _, short_names, rest = row.split("\t")
            fact = json.loads(rest)
            if not fact.get("private"):
                found[fact["parameter"]] += _in_full(short_names, module)[:1]
    return {parameter: unique(owners) for parameter, owners in found.items()}


def lasting(package: str) -> Lasting | None:
    if not (version := _about(package).get("names_of")):
        return None
    return Lasting(version, {f"{home}.{last}" for home, last, lasts in _names(package) if lasts})


def _write(package: str, name: str, lines: Iterable[str]) -> None:
    (ROOT / package).mkdir(parents=True, exist_ok=True)
    (ROOT / package / name).write_text("".join(f"{line}\n" for line in lines), "utf-8", newline="\n")


def write_releases(package: str, listings: Iterable[tuple[Listing, list[str] | None]]) -> None:
    lines = []
    for listing, requires in listings:
        row = listing.model_dump(mode="json", exclude_defaults=True, exclude={"wheels", "from_baseline"})
        row["platforms"] = sorted(listing.wheels)
        if requires is not None:
            row["requires"] = requires
        lines.append(json.dumps(row))
    _write(package, "releases.jsonl", lines)


def write_names(package: str, module: str, day: str, public: Iterable[str], newest: Lasting) -> None:
    lines, home = [], None
    for holder, _, name in sorted(name.rpartition(".") for name in public):
        if holder != home:
            lines.append(holder)
        lines.append(_MARKS[f"{holder}.{name}" in newest.names] + name)
        home = holder
    _write(package, "names.txt", lines)
    _write(package, "about.json", [json.dumps({"date": day, "module": module, "names_of": newest.version})])
    names.cache_clear()


def write_comparison(comparison: Comparison) -> None:
    head = comparison.model_dump(mode="json", exclude_defaults=True, exclude={"facts", "from_baseline"})
    lines, module = [json.dumps(head)], _module(comparison.package)
    for fact in comparison.facts:
        short_names = re.sub(rf"(?<!\S){re.escape(module)}\.", ".", " ".join(fact.names))
        rest = fact.model_dump(mode="json", exclude_defaults=True, exclude={"what", "names"})
        # A command's name has spaces, which elsewhere stand between names.
        if any(" " in name for name in fact.names):
            short_names, rest["names"] = "", fact.names
        lines.append(
            f"{fact.what}\t{short_names}\t{json.dumps(rest, separators=(',', ':'), ensure_ascii=False)}"
        )
    _write(comparison.package, f"{comparison.version}-{comparison.witness}.tsv", lines)
