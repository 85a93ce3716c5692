"""Takes what a source gave into the store: revisions, classification and identity."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from tracker.config.tracked import Config
from tracker.errors import InputError
from tracker.model.changes import Change
from tracker.model.updates import Update
from tracker.store import advisories, changes, comparisons, database, releases, stats
from tracker.store.database import Database

if TYPE_CHECKING:
    from tracker.classify import Vocabulary
    from tracker.pipeline.decision import Arrival, CountsAs


@dataclass
class News:
    """What a sync found, for its summary."""

    imported: int = 0
    releases: list[tuple[str, str]] = field(default_factory=list)
    edited: list[tuple[str, str]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)

    def count(self, counts_as: "CountsAs | None", release: tuple[str, str], added: list[Change]) -> None:
        match counts_as:
            case "history":
                self.imported += 1
            case "release":
                self.releases.append(release)
                self.changes += added
            case "edit":
                self.edited.append(release)
                self.changes += added


def vocabulary(config: Config, name: str) -> "Vocabulary":
    from tracker.classify import Vocabulary
    from tracker.evidence import baseline

    package = config.packages.get(name)
    if package is None:
        return Vocabulary("" if name == "unknown" else config.module(name))
    return Vocabulary(config.module(name), package.aliases, package.tensor_class, baseline.names(name))


def reclassify(db: Database, config: Config, name: str, now: datetime) -> None:
    """Classifies a package's stored notes again. Ids and dates stay."""
    for release in releases.of(db, name):
        if release.has_notes:
            found = classify(
                config, name, release.version, releases.body(db, name, release.version), release.url
            )
            _replace(db, name, release.version, found, edited=False, now=now)


def apply(
    db: Database,
    config: Config,
    name: str,
    source: str,
    update: Update,
    is_news: bool,
    now: datetime,
    news: News,
) -> list[str]:
    """Call it inside a transaction. Returns what was refused, and why."""
    refused = []
    for notes in update.notes:
        # Imported late: it loads the Markdown parser, which a sync without news never needs.
        from tracker.pipeline.decision import Arrival, refuse

        try:
            with db.atomic():
                _take(db, config, name, Arrival(notes, source, config.packages[name], is_news, now), news)
        except InputError as error:
            refused.append(f"{name} {notes.version}: {error}")
            held = releases.stored(db, name, notes.version)
            releases.save_details(db, name, notes.version, refuse(held, notes))
            database.touch(db, name)
    if update.stats:
        stats.save(db, name, now.date(), update.stats)
    changed = [releases.save_listing(db, name, listing) for listing in update.listings]
    changed += [comparisons.save(db, comparison) for comparison in update.comparisons]
    for line in update.support:
        releases.save_support(db, name, line)
    if update.records is not None and advisories.save_records(db, name, update.records):
        advisories.regroup(db, name, (name, *config.packages[name].advisories_as))
        database.touch(db, name, "advisories")
    if any(changed) or update.support:
        database.touch(db, name)
    return refused


def _take(db: Database, config: Config, name: str, arrival: "Arrival", news: News) -> None:
    version, source = arrival.notes.version, arrival.source
    before = releases.stored(db, name, version)
    decision = arrival.decide(before, releases.last_revision(db, name, version, source))
    if decision is None:
        return
    if decision.new_revision:
        releases.add_revision(db, name, source, arrival.notes, decision.new_revision, arrival.now)
    releases.save_details(db, name, version, decision.details)
    if decision.text is not None:
        releases.put_in_force(db, name, version, source)
        found = classify(config, name, version, decision.text, arrival.notes.url)
        added = _replace(db, name, version, found, decision.late, arrival.now)
        news.count(decision.counts_as, (name, version), added)
    if releases.stored(db, name, version) != before:
        database.touch(db, name)


def classify(config: Config, name: str, version: str, text: str, url: str | None = None) -> list[Change]:
    from tracker.classify import classify_notes

    return classify_notes(text, name, version, vocabulary(config, name), url)


def _replace(
    db: Database, name: str, version: str, found: list[Change], edited: bool, now: datetime
) -> list[Change]:
    """Stores a release's entries under the ids that they had before. Returns those that are newly notable."""
    from tracker.classify import identity

    old = changes.ever_in(db, name, version)
    found = identity.follow(old, found) if old else found
    known = {change.id: change for change in old}
    # An entry is news if it is new, or if the edit has moved it to where a subscriber first meets it.
    added = [
        c
        for c in found
        if c.id not in known or (c.notable and (c.kind, True) != (known[c.id].kind, known[c.id].notable))
    ]
    changes.replace(db, name, version, found, [change.id for change in added] if edited else [], now)
    return [change for change in added if change.notable]
