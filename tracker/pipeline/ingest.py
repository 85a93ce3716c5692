"""Takes what a source gave into the store: revisions, classification and identity."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING

from tracker.model.changes import Change
from tracker.model.faults import Fault
from tracker.model.updates import Update
from tracker.pipeline.reading import NotesClassifier
from tracker.store import advisories, changes, comparisons, database, faults, releases, stats
from tracker.store.database import Database

if TYPE_CHECKING:
    from tracker.pipeline.decision import CountsAs, Decision, IncomingNotes


@dataclass
class News:
    """What a sync found, for its summary."""

    imported: int = 0
    releases: list[tuple[str, str]] = field(default_factory=list)
    edited: list[tuple[str, str]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)

    def count(self, counts_as: "CountsAs | None", release: tuple[str, str], added: list[Change]) -> None:
        if counts_as == "history":
            self.imported += 1
        elif counts_as:
            self.changes += added
        if counts_as == "release":
            self.releases.append(release)
        # A new release's second source is no edit of it.
        if counts_as == "edit" and release not in self.releases and release not in self.edited:
            self.edited.append(release)


def reclassify(db: Database, classifier: NotesClassifier, name: str, now: datetime) -> None:
    """Classifies a package's stored notes again. Ids and dates stay."""
    for release in releases.of(db, name):
        _read(db, classifier, name, release.version, now)


def apply(
    db: Database,
    classifier: NotesClassifier,
    name: str,
    source: str,
    update: Update,
    is_news: bool,
    newest: str,
    now: datetime,
    news: News,
) -> None:
    """Call it inside a transaction. `IncomingNotes` describes the arguments."""
    for notes in update.notes:
        # Imported late: it loads the Markdown parser, which a sync without news never needs.
        from tracker.pipeline.decision import IncomingNotes

        incoming = IncomingNotes(name, notes, source, classifier.config.package(name), is_news, now, newest)
        before = releases.stored(db, name, notes.version)
        earlier = releases.notes_history(db, name, notes.version).get(source, releases.NotesHistory())
        if decision := incoming.decide(before, earlier):
            _carry_out(db, classifier, name, incoming, decision, news)
        if releases.stored(db, name, notes.version) != before:
            database.touch(db, name)
    if update.stats:
        stats.save(db, name, now.date(), update.stats)
    changed = [releases.save_listing(db, name, listing) for listing in update.listings]
    changed += [comparisons.save(db, comparison) for comparison in update.comparisons]
    for version, requires in update.requirements.items():
        changed.append(releases.save_requirements(db, name, version, requires))
    for line in update.support:
        releases.save_support(db, name, line)
    if update.records is not None and advisories.save_records(db, name, update.records):
        advisories.regroup(db, name, (name, *classifier.config.package(name).advisories_as))
        database.touch(db, name, "advisories")
    if any(changed) or update.support:
        database.touch(db, name)


def _carry_out(
    db: Database,
    classifier: NotesClassifier,
    name: str,
    incoming: "IncomingNotes",
    decision: "Decision",
    news: News,
) -> None:
    version, source = incoming.notes.version, incoming.source
    releases.save_origin(db, name, version, source, decision.origin)
    if decision.new_revision:
        releases.add_revision(db, name, source, incoming.notes, decision.new_revision, incoming.now)
    if decision.details:
        releases.save_details(db, name, version, decision.details)
    if decision.reread:
        added = _read(db, classifier, name, version, incoming.now, source, decision.late)
        news.count(decision.counts_as, (name, version), added)
    if decision.reread or decision.new_revision:
        database.touch(db, name)


def _read(
    db: Database,
    classifier: NotesClassifier,
    name: str,
    version: str,
    now: datetime,
    arriving: str | None = None,
    late: bool = False,
) -> list[Change]:
    """Classifies all of a release's notes, and stores them. Returns what `arriving` made newly notable."""
    from tracker.notes.entries import has_all_sections
    from tracker.pipeline import decision

    package = classifier.config.package(name)
    sources = releases.notes_history(db, name, version)
    stored = releases.stored(db, name, version)
    if stored is None or not sources:
        return []
    notes = decision.in_force(package, version, sources, stored.source)
    links = {source: own.origin.url for source, own in sources.items() if own.origin}
    by_source: dict[str, list[Change]] = {}
    is_cut = False
    for source, revision in notes.items():
        link = links.get(source, package.address(source))
        with faults.contained(db, source, name, version):
            by_source[source] = classifier.classify(name, version, decision.tidy(revision.body), link)
        is_cut |= source not in by_source or decision.may_be_cut(source, revision.body)
        # What was read of it before stays, for as long as its notes cannot be read.
        if source not in by_source and (kept := changes.linked_to(db, name, version, link)):
            by_source[source] = kept
    lead = next(iter(by_source), None)
    details = replace(
        stored.details,
        url=(lead and links.get(lead)) or stored.details.url,
        possibly_cut=is_cut and lead is not None,
        whole=all(has_all_sections(decision.tidy(notes[source].body)) for source in by_source),
    )
    try:
        with db.atomic():
            releases.save_details(db, name, version, details, revision_id=notes[lead].id if lead else None)
            return _replace(db, name, version, by_source, now, arriving, late)
    except Exception as error:
        fault = Fault(part=lead or "notes", package=name, version=version, message=faults.describe(error))
        faults.save(db, fault)
        return []


def _replace(
    db: Database,
    name: str,
    version: str,
    by_source: dict[str, list[Change]],
    now: datetime,
    arriving: str | None,
    late: bool,
) -> list[Change]:
    """Stores a release's entries under the ids that they had before."""
    from tracker.pipeline import merge_sources

    old = changes.ever_in(db, name, version)
    merged = merge_sources.merge(by_source, old)
    known = {change.id: change for change in old}
    added = [c for c, sources in merged if arriving in sources and _is_news(c, known.get(c.id))]
    dated_now = [change.id for change in added if late]
    changes.replace(db, name, version, [change for change, _ in merged], dated_now, now)
    return [change for change in added if change.notable]


def _is_news(change: Change, before: Change | None) -> bool:
    """It is if it is new, or if an edit has moved it to where a subscriber first meets it."""
    return before is None or (change.notable and not (before.notable and before.kind == change.kind))
