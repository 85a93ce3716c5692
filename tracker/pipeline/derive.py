"""Keeps what is derived up to date: the baseline, the classification, and the merged evidence."""

from datetime import datetime

import tracker
from tracker.config.tracked import Config
from tracker.evidence import baseline
from tracker.pipeline import ingest
from tracker.store import advisories, changes, comparisons, database, deprecations, releases
from tracker.store.database import Database
from tracker.util.fingerprint import code_version
from tracker.util.text import digest


def _prepared_as(config: Config, name: str) -> str:
    package = config.packages[name]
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
            ingest.reclassify(db, config, name, now)
            advisories.regroup(db, name, (name, *config.packages[name].advisories_as))
            database.put(db, f"prepared/{name}", _prepared_as(config, name))
            database.touch(db, name)


def _load_baseline(db: Database, name: str) -> None:
    from tracker.evidence import support

    if (date := baseline.date(name)) is None:
        return
    shipped = list(baseline.releases(name))
    for listing, requires in shipped:
        releases.save_listing(db, name, listing)
        if requires is not None and releases.requirements(db, name, listing.version) is None:
            releases.save_requirements(db, name, listing.version, requires)
    comparisons.forget_baseline(db, name)
    drops = (
        c.model_copy(update={"from_baseline": True}) for c in support.drops(name, [one for one, _ in shipped])
    )
    for comparison in (*baseline.comparisons(name), *drops):
        comparisons.save(db, comparison)
    database.put(db, f"baseline/{name}", date)


def refresh(db: Database, config: Config, name: str, now: datetime) -> None:
    from tracker.evidence import lives, merge, reach, rules, wholes

    prepare(db, config, name, now)
    with db.atomic():
        entries = changes.mergeable(db, name)
        merger = merge.merge(
            entries,
            comparisons.of(db, name),
            rules.shipped(name),
            releases.of(db, name),
            baseline.lasting(name),
        )
        for version in {change.version for change in merger.changed.values()}:
            if releases.stored(db, name, version) is None:
                releases.save(db, name, version)
        merged = {entry.id: entry for entry in entries} | merger.changed
        folded = wholes.fold(merged.values(), reach.Census(name))
        changes.save_merged(db, name, entries, folded, merger.aliases)
        deprecations.replace(
            db, name, lives.deprecations(folded, releases.of(db, name), baseline.names(name))
        )
        database.touch(db, name)
        database.put(db, f"merged/{name}", _merged_as(db, config, name))
