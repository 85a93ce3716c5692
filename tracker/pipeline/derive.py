"""Keeps what is derived up to date: the baseline, the classification, and the merged evidence."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import tracker
from tracker.config.tracked import Config
from tracker.evidence import baseline
from tracker.model import versions
from tracker.model.deprecations import Deprecation
from tracker.model.releases import Release
from tracker.pipeline import ingest
from tracker.pipeline.reading import NotesClassifier
from tracker.store import advisories, changes, comparisons, database, deprecations, releases
from tracker.store.database import Database
from tracker.util.fingerprint import code_version
from tracker.util.text import digest


def _prepared_as(config: Config, name: str) -> str:
    package = config.package(name)
    shipped = [folder for folder in baseline.ROOT.iterdir() if folder.name == name]
    # Nearly every package has a say in what is derived, and naming them would mean importing them.
    code = code_version(tracker), code_version(baseline.ROOT.with_name("rules"), *shipped)
    return digest(
        code,
        package.module,
        package.aliases,
        package.tensor_class,
        package.advisories_as,
        package.notes_sources,
        package.guides,
    )


def _merged_as(db: Database, config: Config, name: str) -> str:
    return digest(_prepared_as(config, name), database.stamp(db, name))


def is_current(db: Database, config: Config, name: str) -> bool:
    return database.get(db, f"merged/{name}") == _merged_as(db, config, name)


def is_readable(db: Database, name: str) -> bool:
    return database.get(db, f"merged/{name}") is not None


def prepare(db: Database, config: Config, name: str, now: datetime) -> None:
    """Redoes what another version of the tracker, or other settings, would have done differently."""
    if database.get(db, f"prepared/{name}") != _prepared_as(config, name):
        with db.atomic():
            _load_baseline(db, name)
            ingest.reclassify(db, NotesClassifier(config), name, now)
            advisories.regroup(db, name, (name, *config.package(name).advisories_as))
            database.put(db, f"prepared/{name}", _prepared_as(config, name))
            database.touch(db, name)


def _load_baseline(db: Database, name: str) -> None:
    from tracker.evidence import support

    if (date := baseline.date(name)) is None:
        return
    shipped = list(baseline.releases(name))
    for listing, requires in shipped:
        releases.save_listing(db, name, listing)
        if requires is not None:
            releases.save_requirements(db, name, listing.version, requires)
    comparisons.forget_baseline(db, name)
    drops = support.drops(name, [listing for listing, _ in shipped])
    for comparison in (*baseline.comparisons(name), *drops):
        comparisons.save(db, comparison.model_copy(update={"from_baseline": True}))
    database.put(db, f"baseline/{name}", date)


class Merged(NamedTuple):
    """What merging a package's evidence comes to, ready to be stored."""

    versions: set[str]
    rows: changes.RowWrites
    deprecations: list[Deprecation]


def merged(db: Database, name: str) -> Merged:
    """It only reads. The package has to be prepared."""
    from tracker.evidence import change_groups, deprecation_timeline, merge, reach, rules, superseding

    entries, known = changes.mergeable(db, name), releases.of(db, name)
    merger = merge.merge(
        entries, comparisons.of(db, name), rules.shipped(name), known, baseline.lasting(name)
    )
    added = {change.version for change in merger.changed.values()} - {release.version for release in known}
    known += (Release(package=name, version=version) for version in added)
    if added:
        known.sort(key=lambda release: versions.sort_key(release.version))
    folded = change_groups.fold((merger.all | merger.changed).values(), reach.Census(name))
    newest = baseline.lasting(name)
    current = newest.names if newest else ()
    deprecated = list(deprecation_timeline.deprecations(folded, known, baseline.names(name), current))
    marked = superseding.marked(folded, deprecated, releases.all_requirements(db, name))
    return Merged(added, changes.merged_rows(db, name, entries, marked, merger.aliases), deprecated)


def merged_in(path: Path, name: str) -> Merged:
    """For a helper, which has no connection of its own."""
    with database.connect(path) as db:
        return merged(db, name)


def save(db: Database, config: Config, name: str, result: Merged) -> None:
    with db.atomic():
        for version in result.versions:
            releases.save(db, name, version)
        changes.save_merged(db, result.rows)
        deprecations.replace(db, name, result.deprecations)
        database.touch(db, name)
        database.put(db, f"merged/{name}", _merged_as(db, config, name))
