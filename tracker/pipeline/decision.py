"""Decides what a source's notes do to a stored release. Pure: `ingest` carries the decision out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from tracker.config.tracked import Package, kind_of
from tracker.model import versions
from tracker.model.releases import Notes
from tracker.notes.entries import only_points_elsewhere
from tracker.store.releases import Details, NotesHistory, NotesOrigin, NotesRevision, Stored
from tracker.util.text import digest, unix_lines

# GitHub holds 125,000 characters of a release's notes, and publishing tools cut silently to fit.
_CUT_LENGTHS = range(124_000, 125_001)
# Comments, tags, entities, images, addresses and emoji codes, whose letters make no words.
_NOT_WORDS = re.compile(
    r"<!--.*?(?:-->|\Z)|</?[a-z][^<>]*>|&\w+;|!\[[^\[\]]*\]\([^()]*\)|https?://\S+|:[\w+-]+:", re.S
)

CountsAs = Literal["history", "release", "edit"]


@dataclass(frozen=True)
class Decision:
    # None where the source has no say in them.
    details: Details | None
    origin: NotesOrigin
    # The digest under which to keep the notes, where the source has said something new.
    new_revision: str | None = None
    # Whether the release's notes are to be classified again.
    reread: bool = False
    # Whether the entries that it adds are dated now, and not with their release.
    late: bool = False
    # What the summary of the sync makes of it.
    counts_as: CountsAs | None = None


@dataclass(frozen=True)
class IncomingNotes:
    """One release's notes, as they reach us."""

    name: str
    notes: Notes
    source: str
    package: Package
    # False while a source's history is being read.
    is_news: bool
    now: datetime
    # The sort key of the highest version that we knew before this sync.
    newest: str = ""

    def decide(self, old: Stored | None, earlier: NotesHistory) -> Decision | None:
        """`earlier` is what this source said before. None where the notes are to be passed over."""
        old = old or Stored(Details(versions.sort_key(self.notes.version)))
        if self._is_lesser_twin(earlier):
            return None
        if self.is_news and (self._is_undated_history(old, earlier) or self._is_another_file(earlier)):
            return replace(self, is_news=False).decide(old, earlier)
        text = tidy(self.notes.body)
        revised = bool(text) and not (earlier.revisions and earlier.revisions[0].digest == digest(text))
        says = says_something(text)
        leads = old.source is None or (says and self._is_believed_over(old.source))
        decision = Decision(
            details=None if _is_guide(self.source) else self._details(old, leads),
            origin=self._origin(earlier, says),
            new_revision=digest(text) if revised else None,
        )
        if not (revised and says):
            has_moved = decision.origin != earlier.origin and bool(earlier.revisions or old.source)
            return replace(decision, reread=has_moved or (revised and bool(self.package.guides)))
        if _is_guide(self.source) and old.source is None:
            return replace(decision, reread=True)
        return replace(
            decision, reread=True, late=self._is_late(old, earlier), counts_as=self._counts_as(old)
        )

    def _origin(self, earlier: NotesHistory, says: bool) -> NotesOrigin:
        if earlier.origin and earlier.revisions and not says:
            return earlier.origin
        return NotesOrigin(self.notes.tag, self.notes.url, self.notes.prerelease)

    def _is_lesser_twin(self, earlier: NotesHistory) -> bool:
        """Of two tags for one version, the one that names the package stays, or else the longer notes."""
        standing = _standing(earlier)
        if standing is None or earlier.origin is None or earlier.origin.tag in (None, self.notes.tag):
            return False
        if self.notes.listed_tags is not None and earlier.origin.tag not in self.notes.listed_tags:
            return False
        is_own = versions.tag_names(self.notes.tag or "", self.name)
        if is_own != versions.tag_names(earlier.origin.tag or "", self.name):
            return not is_own
        if earlier.origin.prerelease and not self.notes.prerelease:
            return False
        return len(self.notes.body) < len(standing.body)

    def _is_undated_history(self, old: Stored, earlier: NotesHistory) -> bool:
        """Without a date, only its number can show that a version is new."""
        dated = (
            self.notes.published_at or old.details.published_at or (old.listing and old.listing.uploaded_at)
        )
        if dated or earlier.revisions or self.notes.label:
            return False
        return old.details.sort_key < self.newest

    def _is_another_file(self, earlier: NotesHistory) -> bool:
        """Where sources.yaml now names another file or page, what it says of a known version is no edit."""
        before = earlier.origin and earlier.origin.url
        return self.source != "releases" and bool(before) and before != self.notes.url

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

    def _is_late(self, old: Stored, earlier: NotesHistory) -> bool:
        # Notes that fill a release which was published empty are as late as an edit.
        was_empty = old.source is None and old.details.first_seen is not None
        was_read = bool(earlier.revisions) or earlier.origin is not None
        return self.is_news and (was_empty or was_read)

    def _counts_as(self, old: Stored) -> CountsAs | None:
        had_notes = old.source is not None
        if not self.is_news:
            return None if had_notes else "history"
        if self.notes.prerelease and not self.package.prereleases:
            return None
        if had_notes:
            return "edit"
        return "release"


def tidy(body: str) -> str:
    return unix_lines(body).strip()


def says_something(text: str) -> bool:
    """A body without words, or one that points elsewhere, counts as no notes."""
    if not re.search(r"[^\W\d_]{2}", _NOT_WORDS.sub(" ", text)):
        return False
    try:
        return not only_points_elsewhere(text)
    except Exception:
        return True  # Classifying it meets the same fault, and stores that.


def in_force(
    package: Package, version: str, by_source: Mapping[str, NotesHistory], lead: str | None
) -> dict[str, NotesRevision]:
    """A release's notes by source, the most trusted first. `lead` is the source that came first so far."""
    standing = {}
    for source, earlier in by_source.items():
        if revision := _standing(earlier):
            standing[source] = revision
    sources = [source for source in package.sources_of(version) if source in standing]
    if all(map(_is_guide, sources)):
        points_elsewhere = any(own.revisions for source, own in by_source.items() if not _is_guide(source))
        if lead and lead in standing and not _is_guide(lead):
            sources.insert(0, lead)  # A source that is no longer configured stays until another has notes.
        elif not points_elsewhere:
            return {}  # A guide may be written long before its release.
    return {source: standing[source] for source in sources}


def may_be_cut(source: str, body: str) -> bool:
    return source == "releases" and (len(body) in _CUT_LENGTHS or len(tidy(body)) in _CUT_LENGTHS)


def _standing(earlier: NotesHistory) -> NotesRevision | None:
    """A body that says nothing never replaces notes that we hold."""
    return next((revision for revision in earlier.revisions if says_something(tidy(revision.body))), None)


def _is_guide(source: str) -> bool:
    return kind_of(source) == "guide"
