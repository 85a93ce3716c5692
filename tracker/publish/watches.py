"""A team's own feed, of only what touches it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from tracker.check.lookups import Lookups
from tracker.check.pipeline import check
from tracker.config.tracked import Watch
from tracker.errors import InputError
from tracker.evidence import vulnerabilities
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.model.faults import Fault
from tracker.model.report import Finding, Report
from tracker.publish.catalog import Catalog, stands_alone
from tracker.publish.formats import Item
from tracker.publish.items import Items
from tracker.store import changes, faults, ledger
from tracker.store.database import Database
from tracker.usage.project import project
from tracker.usage.project.options import Options
from tracker.util.text import unique

# What the check of a watch's code gave, or why it could not be made.
Checked = Report | Fault
# Anywhere but between two letters of one word. A capital starts a word, as in `useCache` and `AMPScaler`.
_EDGE = r"(?:(?<![^\W\d_])|(?![^\W\d_])|(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z]{2}))"
_ADDRESS = re.compile(r"https?://[^\s)>]+")


def examine(db: Database, name: str, watch: Watch, folder: Path, lookups: Lookups) -> Checked:
    """`folder` is where a relative path starts."""
    path = folder / Path(watch.path or "").expanduser()
    try:
        report = check(project.read([path], lookups.config, Options(assume_oldest=True)), lookups)
    except Exception as error:
        # The project's files may be on a disk that fails, which stops no other watch.
        cause = InputError(f"{path}: {error}") if isinstance(error, OSError) else error
        fault = Fault(part=f"watch {name}", message=faults.describe(cause))
        faults.save(db, fault)
        return fault
    faults.clear(db, f"watch {name}")
    return report


def problems(checked: Checked | None) -> list[str]:
    """Why some or all of a watch's code was not read."""
    if isinstance(checked, Report):
        return [f"not checked: {gap.message}" for gap in checked.unchecked if gap.kind == "file"]
    return [checked.message] if checked else []


def of(
    items: Items, catalogs: Sequence[Catalog], name: str, watch: Watch, report: Report | None
) -> Iterator[Item]:
    """`report` is the check of the watch's code, where it names some."""
    watched = {
        catalog.name: catalog for catalog in catalogs if not watch.packages or catalog.name in watch.packages
    }
    for findings in report.by_change() if report else ():
        change = findings[0].change
        if (not watch.packages or change.package in watched) and _is_wanted(change, watch):
            yield _found(items, watched.get(change.package), name, watch, findings)
    for catalog in watched.values():
        for change in () if report else _candidates(catalog, watch):
            if _is_wanted(change, watch) and (date := catalog.date(change)):
                yield items.change(catalog, change, date)
        pinned = [u.from_ for u in report.upgrades if u.package == catalog.name and u.pins] if report else []
        for advisory in catalog.advisories:
            if _concerns(advisory, watch, pinned):
                yield items.advisory(advisory)


def _found(items: Items, catalog: Catalog | None, name: str, watch: Watch, findings: list[Finding]) -> Item:
    """What was first made on the spot is not announced again when a stored change comes to explain it."""
    change, spots = findings[0].change, unique(finding.spot for finding in findings if finding.spot)
    places = [finding.place for finding in findings] if watch.show_paths else []
    if catalog and change.id not in spots:
        item = items.change(catalog, change, catalog.date(change) or items.now, places)
    else:
        item = items.unstored(change, places)
    guid, date = ledger.first_told(items.db, [f"watch:{name}:{spot}" for spot in spots], item.guid, item.date)
    return replace(item, guid=guid, date=date)


def _candidates(catalog: Catalog, watch: Watch) -> list[Change]:
    if {"fix", "feature", "other"} & set(watch.kinds):
        prereleases = catalog.package.prereleases
        everything = changes.between(catalog.db, catalog.name, None, None, prereleases, False, False)
        return [change for change in everything if change.confidence != "low" and stands_alone(change)]
    # A team that names its subjects wants every change to them, even one that only the wheels show.
    select = catalog.notable if watch.symbols or watch.words else catalog.told
    return [change for release in catalog.releases for change in select(release.version)]


def _is_wanted(change: Change, watch: Watch) -> bool:
    if (watch.kinds and change.kind not in watch.kinds) or (
        watch.effects and change.effect not in watch.effects
    ):
        return False
    if any(_overlap(asked, symbol) for asked in watch.symbols for symbol in change.symbols):
        return True
    if watch.words:
        return _says(watch, change.title, change.body, change.area or "", *change.symbols, *change.parameters)
    return not watch.symbols


def _says(watch: Watch, *texts: str) -> bool:
    text = _ADDRESS.sub(" ", "\n".join(texts))
    return any(_pattern(word).search(text) for word in watch.words)


@cache
def _pattern(word: str) -> re.Pattern[str]:
    """In any case, and as a part of a name: FSDP is in `fsdp_config`, FSDP2 and `FSDPStrategy`.

    But amp is not in clamp, nor 3.1 in 3.10.
    """
    words = r"[\s_`-]*".join(map(re.escape, re.split(r"[\s_-]+", word.strip("_-") or word)))
    start = r"(?<!\d)" if word[0].isdigit() else _EDGE
    end = r"(?!\d)" if word[-1].isdigit() else f"s?{_EDGE}"
    return re.compile(f"{start}(?i:{words}){end}")


def _overlap(asked: str, symbol: str) -> bool:
    """The name, its last part, a pattern, what lies in a watched module, or the module around it."""
    inside = f"{symbol}.".startswith(f"{asked}.") or f"{asked}.".startswith(f"{symbol}.")
    return inside or symbol.endswith(f".{asked}") or fnmatchcase(symbol, asked)


def _concerns(advisory: Advisory, watch: Watch, pinned: list[str]) -> bool:
    if watch.effects or (watch.kinds and "security" not in watch.kinds):
        return False
    if watch.path and not any(vulnerabilities.affects(advisory, version) is not False for version in pinned):
        return False
    if any(vulnerabilities.names(advisory, symbol) for symbol in watch.symbols):
        return True
    return _says(watch, advisory.summary, advisory.details) if watch.words else not watch.symbols
