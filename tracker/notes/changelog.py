"""Splits a changelog into its versions."""

import re
from datetime import UTC, datetime
from statistics import multimode
from typing import NamedTuple

from tracker.model import versions
from tracker.model.releases import Notes
from tracker.notes import blocks, headings, markup
from tracker.notes.blocks import Block
from tracker.util.text import unix_lines

_VERSION = re.compile(
    r"^\W*((?:[A-Za-z][\w-]*\W+){0,5}?)(v?\d+\.\d+(?:\.\w+|[a-z]+\d*|-(?:rc|alpha|beta)\.?\d*)*)(.*)", re.I
)
_NEUTRAL = {"release", "version", "changes", "in", "what", "s", "new", "notes", "for", "patch", "pre"}
_UNRELEASED = re.compile(
    r"unreleased|upcoming|\bwip\b|\btb[ad]\b|in development|not yet|not released|yyyy|-(?:mm|dd)\b"
    r"|\bxx\b|\?\?",
    re.I,
)
_DRAFT_LINE = re.compile(r"unreleased|\btb[ad]\b|in development|not (?:yet )?released", re.I)
# A plain text file has no headings, only lines such as "Version 1.2 2024-05-01".
_VERSION_LINE = re.compile(
    r"^(?:(?:version|release) )?v?\d+\.\d+[\w.]*[ :(,-]*(?:\d{4}-\d\d-\d\d)?[ ):]*$", re.I | re.M
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


class _VersionHeading(NamedTuple):
    block: Block
    # The words before the version, and the text after it.
    prefix: str
    version: str
    suffix: str


class Section(NamedTuple):
    notes: Notes
    is_draft: bool


def split(text: str, package: str, names: tuple[str, ...] = ()) -> list[Notes]:
    """The released versions of `package`. `names` are other words that its headings may call it."""
    return released(sections(text, package, names))


def sections(text: str, package: str, names: tuple[str, ...] = ()) -> list[Section]:
    text, own_words = unix_lines(text), _NEUTRAL | words_of(" ".join((package, *names)))
    found = _sections(text, own_words)
    if not found and len(_VERSION_LINE.findall(text)) > 1:
        return _sections(_VERSION_LINE.sub(r"# \g<0>", text), own_words)
    return found


def _sections(text: str, own_words: set[str]) -> list[Section]:
    top, lines = blocks.parse(text)
    all_headings = [block for block in top if block.type == "heading"]
    candidates = []
    for block in all_headings:
        if parts := _VERSION.match(markup.plain(block.text)):
            candidates.append(_VersionHeading(block, *parts.groups()))
    ours = _own_headings(candidates, own_words)
    ends = _section_ends(all_headings, candidates, ours)
    found: list[Section] = []
    final_so_far: set[str] = set()
    for heading in ours:
        version = versions.parse(heading.version)
        if version is None:
            continue
        body = "\n".join(lines[heading.block.end : ends.get(heading.block.start)]).strip()
        name, date = versions.normalise(version), _date(heading.suffix) or _date_line(body)
        is_draft = _UNRELEASED.search(heading.suffix) is not None
        # Only the newest section is taken for a draft by its body, such as a template's instructions.
        if final_so_far <= {name}:
            is_draft = is_draft or markup.has_template(body) or (not date and opens_as_draft(body))
        notes = Notes(version=name, body=body, published_at=date, prerelease=version.is_prerelease)
        found.append(Section(notes, is_draft))
        if not is_draft:
            final_so_far.add(name)
    return found


def released(found: list[Section]) -> list[Notes]:
    """One for each version. A page's title, such as "Version 1.7", does not release a draft below it."""
    drafts = {notes.version for notes, is_draft in found if is_draft}
    by_version: dict[str, Notes] = {}
    for notes, is_draft in found:
        if is_draft or (notes.version in drafts and not notes.published_at):
            continue
        if earlier := by_version.get(notes.version):
            body, date = f"{earlier.body}\n\n{notes.body}".strip(), earlier.published_at or notes.published_at
            notes = earlier.model_copy(update={"body": body, "published_at": date})
        by_version[notes.version] = notes
    return list(by_version.values())


def opens_as_draft(body: str) -> bool:
    """Whether a short line at its start says so, such as "In development"."""
    first = body.lstrip().partition("\n")[0]
    return len(first) < 80 and not first.startswith(("- ", "* ")) and _DRAFT_LINE.search(first) is not None


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower()))


def _own_headings(candidates: list[_VersionHeading], own_words: set[str]) -> list[_VersionHeading]:
    """The headings that open a version of this package, and not another's version or an entry."""
    ours = [heading for heading in candidates if words_of(heading.prefix) <= own_words]
    if not ours:
        return []
    # A heading for an entry can start with a number too, but it sits deeper than those for versions.
    top_level = min(heading.block.level for heading in ours)
    ours = [
        heading for heading in ours if heading.block.level == top_level or not _is_numbered_entry(heading)
    ]
    usual_level = min(multimode(heading.block.level for heading in ours))
    return [h for h in ours if h.block.level <= usual_level or _date(h.suffix) or not h.suffix.strip()]


def _section_ends(
    all_headings: list[Block], candidates: list[_VersionHeading], ours: list[_VersionHeading]
) -> dict[int, int]:
    """From the line of each of our headings to the line that ends its section, unless the text does."""
    own_lines = {heading.block.start for heading in ours}
    version_lines = {heading.block.start for heading in candidates}
    ends: dict[int, int] = {}
    current = None
    for block in all_headings:
        if current:
            is_version = block.start in version_lines or _UNRELEASED.search(block.text)
            closes = block.level < current.level or (block.level == current.level and is_version)
            if block.start in own_lines or (closes and not _goes_on(block.text)):
                ends.setdefault(current.start, block.start)
        if block.start in own_lines:
            current = block
    return ends


def _is_numbered_entry(heading: _VersionHeading) -> bool:
    """Such as "1.2 Removed x"."""
    return (
        heading.version.count(".") == 1
        and not _date(heading.suffix)
        and headings.is_statement(heading.suffix)
    )


def _goes_on(heading: str) -> bool:
    """Whether it is a part of a release's notes, whatever its level."""
    stated = headings.is_statement(heading) and not _date(heading) and not _UNRELEASED.search(heading)
    return stated or headings.role_of(heading) not in (None, "changes", "skip")


def _date_line(body: str) -> datetime | None:
    """A date on a line of its own, directly under the heading."""
    line = body.split("\n", 1)[0]
    if re.match(r"[\s*_(]*(?:releas|date|\d{4}-)", line, re.I) and len(line) < 50:
        return _date(line)
    return None


def _date(text: str) -> datetime | None:
    text = text[:120].lower()
    if found := re.search(r"\b(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b", text):
        year, month, day = map(int, found.groups())
    else:
        name = re.search(rf"\b({'|'.join(_MONTHS)})[a-z]*\b", text)
        long = re.search(r"\b\d{4}\b", text)
        short = re.search(r"\b(\d\d?)(?:st|nd|rd|th)?\b(?!\.\d)", text)
        if not (name and long and short):
            return None
        year, month, day = int(long[0]), _MONTHS.index(name[1]) + 1, int(short[1])
    try:
        return datetime(year, month, day, tzinfo=UTC)
    except ValueError:
        return None
