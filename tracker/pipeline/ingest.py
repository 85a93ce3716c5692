"""Takes what a source gave into the store: revisions, classification and identity."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from tracker.config.tracked import Config
from tracker.errors import InputError
from tracker.model.changes import Change
from tracker.model.releases import Notes
from tracker.model.updates import Update
from tracker.store import advisories, changes, comparisons, database, releases, stats
from tracker.store.database import Database
from tracker.util.text import digest, unix_lines

if TYPE_CHECKING:
    from tracker.classify import Vocabulary

# GitHub holds 125,000 characters of a release's notes, and publishing tools cut silently to fit.
_CUT_LENGTHS = range(124_000, 125_001)


@dataclass
class News:
    """What a sync found, for its summary."""

    imported: int = 0
    releases: list[tuple[str, str]] = field(default_factory=list)
    edited: list[tuple[str, str]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)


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
        try:
            with db.atomic():
                _take(db, config, name, source, notes, is_news, now, news)
        except InputError as error:
            refused.append(f"{name} {notes.version}: {error}")
            # Any notes that we hold now lack what the refused ones added.
            outdated = bool((releases.row(db, name, notes.version) or {}).get("revision_id"))
            releases.save(
                db, name, notes.version, url=notes.url, prerelease=notes.prerelease, possibly_cut=outdated
            )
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


def _take(
    db: Database,
    config: Config,
    name: str,
    source: str,
    notes: Notes,
    is_news: bool,
    now: datetime,
    news: News,
) -> None:
    from tracker.notes.entries import has_all_sections, only_points_elsewhere

    before = releases.row(db, name, notes.version) or {}
    ranking = config.packages[name].notes_sources
    current = before.get("source")
    text = unix_lines(notes.body).strip()
    # Where two tags name one version, the one with more to say stays, on whichever page it came.
    twin = current == source and before["tag"] != notes.tag and notes.prerelease >= before["prerelease"]
    if twin and len(notes.body) < len(releases.body(db, name, notes.version)):
        return
    last = releases.last_revision(db, name, notes.version, source)
    revision = last[0] if last else None
    if text and (last is None or last[1] != digest(text)):
        revision = releases.add_revision(db, name, source, notes, digest(text), now)
    # A body that says nothing counts as no notes, and never replaces those that we hold.
    says = bool(text) and not only_points_elsewhere(text)
    leads = current is None or (
        says and (current not in ranking or ranking.index(source) <= ranking.index(current))
    )
    columns: dict[str, object] = {}
    if not before.get("first_seen"):
        columns |= {"first_seen": now, "is_news": is_news}
    if leads:
        columns |= {"tag": notes.tag, "url": notes.url}
        # GitHub's flag is sometimes left on a release that the index has as final.
        columns |= {} if before.get("listing") else {"prerelease": notes.prerelease}
    if notes.published_at and (leads or not before.get("published_at")):
        columns["published_at"] = notes.published_at
    if notes.label:
        columns["sort_key"] = f"!{notes.published_at or now:%Y-%m-%dT%H:%M:%S} {notes.version}"
    in_force = leads and says and revision != before.get("revision_id")
    if in_force:
        cut = source == "releases" and (len(notes.body) in _CUT_LENGTHS or len(text) in _CUT_LENGTHS)
        columns |= {"revision_id": revision, "possibly_cut": cut, "whole": has_all_sections(text)}
    releases.save(db, name, notes.version, **({"sort_key": before["sort_key"]} if before else {}) | columns)
    if in_force:
        # Notes that fill a release which was published empty are as late as an edit.
        edited = is_news and (current == source or (current is None and bool(before.get("first_seen"))))
        added = _replace(
            db, name, notes.version, classify(config, name, notes.version, text, notes.url), edited, now
        )
        if not is_news:
            news.imported += current is None
        elif not notes.prerelease or config.packages[name].prereleases:
            (news.edited if current else news.releases).append((name, notes.version))
            news.changes += added
    if releases.row(db, name, notes.version) != before:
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
