"""Decides what a source's notes do to a stored release. Pure: `ingest` carries the decision out."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from tracker.config.tracked import Package
from tracker.model import versions
from tracker.model.releases import Notes
from tracker.notes.entries import has_all_sections, only_points_elsewhere
from tracker.store.releases import Details, Revision, Stored
from tracker.util.text import digest, unix_lines

# GitHub holds 125,000 characters of a release's notes, and publishing tools cut silently to fit.
_CUT_LENGTHS = range(124_000, 125_001)

CountsAs = Literal["history", "release", "edit"]


@dataclass(frozen=True)
class Decision:
    details: Details
    # The digest under which to keep the notes, where the source has said something new.
    new_revision: str | None = None
    # The text that replaces the notes in force, and is to be classified.
    text: str | None = None
    # Whether the entries that it adds are dated now, and not with their release.
    late: bool = False
    # What the summary of the sync makes of it.
    counts_as: CountsAs | None = None


@dataclass(frozen=True)
class Arrival:
    """One release's notes, as they reach us."""

    notes: Notes
    source: str
    package: Package
    # False while a source's history is being read.
    is_news: bool
    now: datetime

    def decide(self, old: Stored | None, last: Revision | None) -> Decision | None:
        """`last` is what this source said before. None where the notes are to be passed over."""
        old = old or _unknown(self.notes)
        if self._is_lesser_twin(old):
            return None
        text = unix_lines(self.notes.body).strip()
        revised = bool(text) and (last is None or last.digest != digest(text))
        new_revision = digest(text) if revised else None
        # A body that says nothing counts as no notes, and never replaces those that we hold.
        says = bool(text) and not only_points_elsewhere(text)
        leads = old.source is None or (says and self._is_believed_over(old.source))
        details = self._details(old, leads)
        already_in_force = not revised and last is not None and last.id == old.revision_id
        if not leads or not says or already_in_force:
            return Decision(details, new_revision)
        details = replace(details, possibly_cut=self._may_be_cut(text), whole=has_all_sections(text))
        return Decision(details, new_revision, text, self._is_late(old), self._counts_as(old))

    def _is_lesser_twin(self, old: Stored) -> bool:
        """Where two tags name one version, the one with more to say stays, on whichever page it came."""
        if old.source != self.source or old.details.tag == self.notes.tag:
            return False
        if old.details.prerelease and not self.notes.prerelease:
            return False
        return len(self.notes.body) < len(old.body or "")

    def _is_believed_over(self, other: str) -> bool:
        ranking = self.package.notes_sources
        return other not in ranking or ranking.index(self.source) <= ranking.index(other)

    def _details(self, old: Stored, leads: bool) -> Details:
        notes, details = self.notes, old.details
        if details.first_seen is None:
            details = replace(details, first_seen=self.now, is_news=self.is_news)
        if leads:
            details = replace(details, tag=notes.tag, url=notes.url)
        # GitHub's flag is sometimes left on a release that the index has as final.
        if leads and old.listing is None:
            details = replace(details, prerelease=notes.prerelease)
        if notes.published_at and (leads or details.published_at is None):
            details = replace(details, published_at=notes.published_at)
        if notes.label:
            date = notes.published_at or self.now
            details = replace(details, sort_key=f"!{date:%Y-%m-%dT%H:%M:%S} {notes.version}")
        return details

    def _may_be_cut(self, text: str) -> bool:
        if self.source != "releases":
            return False
        return len(self.notes.body) in _CUT_LENGTHS or len(text) in _CUT_LENGTHS

    def _is_late(self, old: Stored) -> bool:
        # Notes that fill a release which was published empty are as late as an edit.
        was_empty = old.source is None and old.details.first_seen is not None
        return self.is_news and (was_empty or old.source == self.source)

    def _counts_as(self, old: Stored) -> CountsAs | None:
        had_notes = old.source is not None
        if not self.is_news:
            return None if had_notes else "history"
        if self.notes.prerelease and not self.package.prereleases:
            return None
        return "edit" if had_notes else "release"


def refuse(old: Stored | None, notes: Notes) -> Details:
    """What is kept of a release whose notes could not be read."""
    old = old or _unknown(notes)
    # Any notes that we hold now lack what the refused ones added.
    outdated = old.revision_id is not None
    return replace(old.details, url=notes.url, prerelease=notes.prerelease, possibly_cut=outdated)


def _unknown(notes: Notes) -> Stored:
    return Stored(Details(versions.sort_key(notes.version)))
