"""A team's own feed, of only what touches it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import product

from tracker.config.tracked import Watch
from tracker.evidence import vulnerabilities
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.model.faults import Fault
from tracker.model.report import Finding, Report
from tracker.publish.catalog import Catalog, stands_alone
from tracker.publish.formats import Item
from tracker.publish.items import Items
from tracker.store import changes, ledger
from tracker.util.grouping import group_by
from tracker.util.text import unique

# What the check of a watch's code gave, or why it could not be made.
Checked = Report | Fault
# Anywhere but between two letters of one word. A capital starts a word, as in `useCache` and `AMPScaler`.
_EDGE = r"(?:(?<![^\W\d_])|(?![^\W\d_])|(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z]{2}))"
_ADDRESS = re.compile(r"https?://[^\s)>]+")


def problems(checked: Checked | None) -> list[str]:
    """Why some or all of a watch's code was not read."""
    if checked is None:
        return []
    if isinstance(checked, Fault):
        return [checked.message]
    return [f"not checked: {gap.message}" for gap in checked.unchecked if gap.kind == "file"]


def of(
    items: Items, catalogs: Sequence[Catalog], name: str, watch: Watch, report: Report | None
) -> Iterator[Item]:
    """The watch's items. `report` is the check of its code, where it names some."""
    watched = {
        catalog.name: catalog for catalog in catalogs if not watch.packages or catalog.name in watch.packages
    }
    pinned = {}
    if report:
        pinned = group_by(report.upgrades, lambda upgrade: upgrade.package)
        for findings in report.by_change():
            change = findings[0].change
            if (not watch.packages or change.package in watched) and _is_wanted(change, watch):
                yield _finding_item(items, watched.get(change.package), name, watch, findings)
    for catalog in watched.values():
        if not report:
            for change in _candidates(catalog, watch):
                if _is_wanted(change, watch) and (date := catalog.date(change)):
                    yield items.change(catalog, change, date)
        versions = [upgrade.from_ for upgrade in pinned.get(catalog.name, ()) if upgrade.pins]
        for advisory in catalog.advisories:
            if _concerns(advisory, watch, versions):
                yield items.advisory(advisory)


def _finding_item(
    items: Items, catalog: Catalog | None, name: str, watch: Watch, findings: list[Finding]
) -> Item:
    """A change that a check made itself is not announced again when a stored change comes to explain it."""
    change = findings[0].change
    spots = unique(finding.spot for finding in findings if finding.spot)
    places = [finding.place for finding in findings if watch.show_paths]
    if catalog and change.id not in spots:
        item = items.change(catalog, change, catalog.date(change) or items.now, places)
    else:
        item = items.change(None, change, items.now, places)
    keys = [f"watch:{name}:{spot}" for spot in spots]
    guid, date = ledger.announce_under_all(items.db, keys, item.guid, item.date)
    return replace(item, guid=guid, date=date)


def _candidates(catalog: Catalog, watch: Watch) -> Iterator[Change]:
    if {"fix", "feature", "other"} & set(watch.kinds):
        prereleases = catalog.package.prereleases
        for change in changes.between(catalog.db, catalog.name, None, None, prereleases, False, False):
            if change.confidence != "low" and stands_alone(change):
                yield change
        return
    for release in catalog.releases:
        for change in catalog.notable(release.version):
            # A team that names its subjects wants every change to them, even one that only the wheels show.
            if watch.symbols or watch.words or stands_alone(change):
                yield change


def _is_wanted(change: Change, watch: Watch) -> bool:
    if watch.kinds and change.kind not in watch.kinds:
        return False
    if watch.effects and change.effect not in watch.effects:
        return False
    for watched, symbol in product(watch.symbols, change.symbols):
        # A change to a module concerns the names in it.
        if covers(watched, symbol) or watched.startswith(f"{symbol}."):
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


def covers(watched: str, symbol: str) -> bool:
    """Whether a watch's symbol is that name, a module around it, its end, or a pattern for it."""
    is_inside = f"{symbol}.".startswith(f"{watched}.")
    return is_inside or symbol.endswith(f".{watched}") or fnmatchcase(symbol, watched)


def _concerns(advisory: Advisory, watch: Watch, pinned: list[str]) -> bool:
    if watch.effects or (watch.kinds and "security" not in watch.kinds):
        return False
    if watch.path and not any(vulnerabilities.affects(advisory, version) is not False for version in pinned):
        return False
    if any(vulnerabilities.names(advisory, symbol) for symbol in watch.symbols):
        return True
    if watch.words:
        return _says(watch, advisory.summary, advisory.details)
    return not watch.symbols
