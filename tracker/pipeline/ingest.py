"""Takes what a source gave into the store: revisions, classification and identity."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING

from tracker.model.changes import Change
from tracker.model.faults import Fault
from tracker.model.updates import Update
from tracker.pipeline.reading import Reader
from tracker.store import advisories, changes, comparisons, database, faults, releases, stats
from tracker.store.database import Database

if TYPE_CHECKING:
    from tracker.pipeline.decision import Arrival, CountsAs, Decision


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
                # A new release's second source is no edit of it.
                if release not in self.releases and release not in self.edited:
                    self.edited.append(release)
                self.changes += added


def reclassify(db: Database, reader: Reader, name: str, now: datetime) -> None:
    """Classifies a package's stored notes again. Ids and dates stay."""
    for release in releases.of(db, name):
        _read(db, reader, name, release.version, now)


def apply(
    db: Database,
    reader: Reader,
    name: str,
    source: str,
    update: Update,
    is_news: bool,
    newest: str,
    now: datetime,
    news: News,
) -> None:
    """Call it inside a transaction. `Arrival` describes the arguments."""
    for notes in update.notes:
        # Imported late: it loads the Markdown parser, which a sync without news never needs.
        from tracker.pipeline.decision import Arrival

        arrival = Arrival(notes, source, reader.config.packages[name], is_news, now, newest)
        before = releases.stored(db, name, notes.version)
        said = releases.notes_history(db, name, notes.version).get(source, releases.NotesHistory())
        if decision := arrival.decide(before, said):
            _carry_out(db, reader, name, arrival, decision, news)
        if releases.stored(db, name, notes.version) != before:
            database.touch(db, name)
    if update.stats:
        stats.save(db, name, now.date(), update.stats)
    changed = [releases.save_listing(db, name, listing) for listing in update.listings]
    changed += [comparisons.save(db, comparison) for comparison in update.comparisons]
    for line in update.support:
        releases.save_support(db, name, line)
    if update.records is not None and advisories.save_records(db, name, update.records):
        advisories.regroup(db, name, (name, *reader.config.packages[name].advisories_as))
        database.touch(db, name, "advisories")
    if any(changed) or update.support:
        database.touch(db, name)


def _carry_out(
    db: Database, reader: Reader, name: str, arrival: "Arrival", decision: "Decision", news: News
) -> None:
    version, source = arrival.notes.version, arrival.source
    releases.save_origin(db, name, version, source, decision.origin)
    if decision.new_revision:
        releases.add_revision(db, name, source, arrival.notes, decision.new_revision, arrival.now)
    if decision.details:
        releases.save_details(db, name, version, decision.details)
    if decision.reread:
        added = _read(db, reader, name, version, arrival.now, source, decision.late)
        news.count(decision.counts_as, (name, version), added)
    if decision.reread or decision.new_revision:
        database.touch(db, name)


def _read(
    db: Database,
    reader: Reader,
    name: str,
    version: str,
    now: datetime,
    arriving: str | None = None,
    late: bool = False,
) -> list[Change]:
    """Classifies all of a release's notes, and stores them. Returns what `arriving` made newly notable."""
    from tracker.notes.entries import has_all_sections
    from tracker.pipeline import decision

    package, said = reader.config.package(name), releases.notes_history(db, name, version)
    held = releases.stored(db, name, version)
    if held is None or not said:
        return []
    notes = decision.in_force(package, version, said, held.source)
    links = {source: own.origin.url for source, own in said.items() if own.origin}
    told: dict[str, list[Change]] = {}
    is_cut = False
    for source, revision in notes.items():
        link = links.get(source, package.address(source))
        with faults.contained(db, source, name, version):
            told[source] = reader.classify(name, version, decision.tidy(revision.body), link)
        is_cut |= source not in told or decision.may_be_cut(source, revision.body)
        # What was read of it before stays, for as long as its notes cannot be read.
        if source not in told and (kept := changes.linked_to(db, name, version, link)):
            told[source] = kept
    lead = next(iter(told), None)
    details = replace(
        held.details,
        url=(lead and links.get(lead)) or held.details.url,
        possibly_cut=is_cut and lead is not None,
        whole=all(has_all_sections(decision.tidy(notes[source].body)) for source in told),
    )
    try:
        with db.atomic():
            releases.save_details(db, name, version, details, revision_id=notes[lead].id if lead else None)
            return _replace(db, name, version, told, now, arriving, late)
    except Exception as error:
        fault = Fault(part=lead or "notes", package=name, version=version, message=faults.describe(error))
        faults.save(db, fault)
        return []


def _replace(
    db: Database,
    name: str,
    version: str,
    told: dict[str, list[Change]],
    now: datetime,
    arriving: str | None,
    late: bool,
) -> list[Change]:
    """Stores a release's entries under the ids that they had before."""
    from tracker.pipeline import merge_sources

    old = changes.ever_in(db, name, version)
    merged = merge_sources.merge(told, old)
    known = {change.id: change for change in old}
    added = [c for c, sources in merged if arriving in sources and _is_news(c, known.get(c.id))]
    dated_now = [change.id for change in added] if late else []
    changes.replace(db, name, version, [change for change, _ in merged], dated_now, now)
    return [change for change in added if change.notable]


def _is_news(change: Change, before: Change | None) -> bool:
    """It is if it is new, or if an edit has moved it to where a subscriber first meets it."""
    return before is None or (change.notable and not (before.notable and before.kind == change.kind))
