"""A team's own feed, of only what touches it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from tracker.check.findings import Search, span
from tracker.check.project import ignores, project
from tracker.check.project.plan import Knowledge, Planner, Step
from tracker.config.tracked import Config, Watch
from tracker.errors import InputError
from tracker.evidence import flaws
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.publish.catalog import Catalog, stands_alone
from tracker.publish.formats import Item
from tracker.publish.items import Items
from tracker.store import changes, ranges
from tracker.store.database import Database


def of(items: Items, catalogs: Sequence[Catalog], watch: Watch, folder: Path) -> Iterator[Item]:
    """`folder` is where a relative path starts. Raises InputError if the watch's code cannot be read."""
    catalogs = [catalog for catalog in catalogs if not watch.packages or catalog.name in watch.packages]
    steps, places = (
        _scan(items.db, items.links.config, folder / Path(watch.path).expanduser())
        if watch.path
        else ([], {})
    )
    for catalog in catalogs:
        for change in _candidates(catalog, watch, places):
            if _is_wanted(change, watch) and (date := catalog.date(change)):
                yield items.change(
                    catalog, change, date, places.get(change.id, []) if watch.show_paths else []
                )
        pinned = [step.old for step in steps if step.package == catalog.name and step.pin]
        for advisory in catalog.advisories:
            if _concerns(advisory, watch, pinned):
                yield items.advisory(advisory)


def _candidates(catalog: Catalog, watch: Watch, places: dict[str, list[str]]) -> list[Change]:
    if watch.path or {"fix", "feature", "other"} & set(watch.kinds):
        everything = changes.between(
            catalog.db,
            catalog.name,
            None,
            None,
            catalog.package.prereleases,
            bool(watch.path),
            bool(watch.path),
        )
        return [
            c
            for c in everything
            if (c.id in places if watch.path else c.confidence != "low" and stands_alone(c))
        ]
    # A team that names symbols wants every change to them, even one that only the wheels show.
    select = catalog.notable if watch.symbols else catalog.told
    return [change for release in catalog.releases for change in select(release.version)]


def _is_wanted(change: Change, watch: Watch) -> bool:
    return (
        (not watch.kinds or change.kind in watch.kinds)
        and (not watch.effects or change.effect in watch.effects)
        and (
            not watch.symbols
            or any(_overlap(asked, symbol) for asked in watch.symbols for symbol in change.symbols)
        )
    )


def _overlap(asked: str, symbol: str) -> bool:
    """The name, its last part, a pattern, what lies in a watched module, or the module around it."""
    inside = f"{symbol}.".startswith(f"{asked}.") or f"{asked}.".startswith(f"{symbol}.")
    return inside or symbol.endswith(f".{asked}") or fnmatchcase(symbol, asked)


def _concerns(advisory: Advisory, watch: Watch, pinned: list[str]) -> bool:
    if watch.effects or (watch.kinds and "security" not in watch.kinds):
        return False
    if watch.path and not any(flaws.affects(advisory, version) is not False for version in pinned):
        return False
    return not watch.symbols or any(flaws.names(advisory, symbol) for symbol in watch.symbols)


def _scan(db: Database, config: Config, path: Path) -> tuple[list[Step], dict[str, list[str]]]:
    """Where each change touches the code: those after its pins, or all of them where it pins nothing."""
    subject, knowledge = project.read(path, config, None, False), Knowledge(db)
    try:
        steps = Planner(subject, config, knowledge, {}, {}).make().steps
    except InputError:
        steps = []
    unpinned = config.packages.keys() - {step.package for step in steps}
    steps += [Step(name, "0.0.0", "9999.0.0", subject.tree.root) for name in sorted(unpinned)]
    lists = {
        span(s): ranges.between(db, config, s.package, s.old, None, private=True, warnings_only=True).changes
        for s in steps
    }
    search = Search(subject, config, ignores.read(subject.tree), steps, lists)
    search.run(with_dependencies=False)
    places = defaultdict(list)
    for finding in search.found.values():
        if finding.confidence != "low" and not finding.ignored_because:
            places[finding.change.id].append(finding.place)
    return steps, places
