"""The shipped baseline: what our own commands found, as text files of facts.

For each package there is a folder with `about.json`, `releases.jsonl`, `names.txt`, and a file for each
comparison. That has a line of JSON about the comparison, then a line for each fact, in which the leading
package name is left off every name.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tracker.model.comparisons import Comparison, Fact
from tracker.model.releases import Listing

ROOT = Path(__file__).parent.parent / "data" / "baseline"
# What a line of `names.txt` starts with, by whether the newest version has the name. Other lines are homes.
_MARKS = {True: " ", False: "-"}


class Lasting(NamedTuple):
    """The public names of the newest version that was read."""

    version: str
    names: set[str]


def _lines(file: Path) -> list[str]:
    return file.read_text("utf-8").splitlines() if file.exists() else []


def _about(package: str) -> dict[str, str]:
    return dict(json.loads("".join(_lines(ROOT / package / "about.json")) or "{}"))


def date(package: str) -> str | None:
    return _about(package).get("date")


def releases(package: str) -> Iterator[tuple[Listing, list[str] | None]]:
    """Each with what it requires of the tracked packages, where that was read."""
    for line in _lines(ROOT / package / "releases.jsonl"):
        row = json.loads(line)
        wheels = {platform: {"filename": ""} for platform in row.pop("platforms")}
        yield Listing.model_validate(row | {"wheels": wheels, "from_baseline": True}), row.get("requires")


def comparisons(package: str) -> Iterator[Comparison]:
    for file in sorted((ROOT / package).glob("*.tsv")):
        head, *rows = _lines(file)
        facts = []
        for what, names, rest in (row.split("\t") for row in rows):
            spelled = [package + name if name[0] == "." else name for name in names.split()]
            facts.append({"what": what, "names": spelled, **json.loads(rest)})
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
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for file in sorted((ROOT / package).glob("*-wheel.tsv")):
        for _, spelled, rest in (row.split("\t") for row in _lines(file)[1:] if '"parameter"' in row):
            if not (fact := json.loads(rest)).get("private"):
                found[fact["parameter"]][package + spelled.split()[0]] = None
    return {parameter: tuple(owners) for parameter, owners in found.items()}


def lasting(package: str) -> Lasting | None:
    if not (version := _about(package).get("names_of")):
        return None
    return Lasting(version, {f"{home}.{last}" for home, last, lasts in _names(package) if lasts})


def _write(package: str, name: str, lines: Iterable[str]) -> None:
    (ROOT / package).mkdir(parents=True, exist_ok=True)
    (ROOT / package / name).write_text("".join(f"{line}\n" for line in lines), "utf-8", newline="\n")


def write_releases(package: str, listings: Iterable[tuple[Listing, list[str] | None]]) -> None:
    rows = (
        listing.model_dump(mode="json", exclude_defaults=True, exclude={"wheels", "from_baseline"})
        | {"platforms": sorted(listing.wheels)}
        | ({} if requires is None else {"requires": requires})
        for listing, requires in listings
    )
    _write(package, "releases.jsonl", map(json.dumps, rows))


def write_names(package: str, day: str, public: Iterable[str], newest: Lasting) -> None:
    lines, home = [], None
    for module, _, name in sorted(name.rpartition(".") for name in public):
        lines += [module] * (module != home) + [_MARKS[f"{module}.{name}" in newest.names] + name]
        home = module
    _write(package, "names.txt", lines)
    _write(package, "about.json", [json.dumps({"date": day, "names_of": newest.version})])
    names.cache_clear()


def write_comparison(comparison: Comparison) -> None:
    package = comparison.package

    def row(fact: Fact) -> str:
        spelled = (
            name.removeprefix(package) if name.startswith(f"{package}.") else name for name in fact.names
        )
        rest = fact.model_dump(mode="json", exclude_defaults=True, exclude={"what", "names"})
        return "\t".join(
            (fact.what, " ".join(spelled), json.dumps(rest, separators=(",", ":"), ensure_ascii=False))
        )

    head = json.dumps(
        comparison.model_dump(mode="json", exclude_defaults=True, exclude={"facts", "from_baseline"})
    )
    _write(package, f"{comparison.version}-{comparison.witness}.tsv", [head, *map(row, comparison.facts)])
