"""Splits a changelog into its versions."""

import re
from datetime import UTC, datetime

from tracker.model import versions
from tracker.model.releases import Notes
from tracker.notes import blocks, headings, markup
from tracker.util.text import unix_lines

_VERSION = re.compile(
    r"^\W*((?:[A-Za-z][\w-]*\W+){0,3}?)(v?\d+\.\d+(?:\.\w+|[a-z]+\d*|-(?:rc|alpha|beta)\.?\d*)*)(.*)", re.I
)
_NEUTRAL = {"release", "version", "changes", "in", "what", "s", "new", "notes", "for", "patch", "pre"}
_UNRELEASED = re.compile(
    r"unreleased|upcoming|\bwip\b|\btb[ad]\b|in development|not yet|yyyy|-(?:mm|dd|xx)\b", re.I
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


def split(text: str, package: str, names: tuple[str, ...] = ()) -> list[Notes]:
    """The released versions of `package`. `names` are other words that its headings may call it."""
    top, lines = blocks.parse(unix_lines(text))
    own = _NEUTRAL | set(re.findall(r"[a-z0-9]+", " ".join((package, *names)).lower()))
    marks = [
        (b, found) for b in top if b.type == "heading" and (found := _VERSION.match(markup.plain(b.text)))
    ]
    ours = [(b, found) for b, found in marks if own.issuperset(re.findall(r"[a-z0-9]+", found[1].lower()))]
    # A heading for an entry can start with a number too, but it sits deeper than those for versions.
    top_level = min((block.level for block, _ in ours), default=0)
    ours = [(b, found) for b, found in ours if b.level == top_level or not _is_numbered_entry(found)]
    levels = [block.level for block, _ in ours]
    deepest = (
        max(levels, key=lambda level: (levels.count(level), -level), default=0) if len(set(levels)) > 1 else 7
    )
    ours = [(b, found) for b, found in ours if b.level <= deepest or _date(found[3]) or not found[3].strip()]
    starts = {block.start for block, _ in ours}
    named = {block.start for block, _ in marks}
    heads = [block for block in top if block.type == "heading"]
    position = {block.start: index for index, block in enumerate(heads)}

    def end_of(block: blocks.Block) -> int:
        for index in range(position[block.start] + 1, len(heads)):
            other = heads[index]
            sibling = other.level == block.level and (other.start in named or _UNRELEASED.search(other.text))
            if other.start in starts or ((other.level < block.level or sibling) and not _goes_on(other.text)):
                return other.start
        return len(lines)

    released: dict[str, Notes] = {}
    for block, found in ours:
        version = versions.parse(found[2])
        body = "\n".join(lines[block.end : end_of(block)]).strip()
        # The newest section is a draft for as long as it holds the template's instructions.
        if version is None or _UNRELEASED.search(found[3]) or (not released and markup.has_template(body)):
            continue
        name = versions.normalise(version)
        if earlier := released.get(name):
            released[name] = earlier.model_copy(update={"body": f"{earlier.body}\n\n{body}".strip()})
        else:
            date = _date(found[3]) or _date_line(body)
            released[name] = Notes(
                version=name, body=body, published_at=date, prerelease=version.is_prerelease
            )
    return list(released.values())


def _is_numbered_entry(found: re.Match[str]) -> bool:
    """Such as "1.2 Removed x"."""
    return found[2].count(".") == 1 and not _date(found[3]) and headings.is_statement(found[3])


def _goes_on(heading: str) -> bool:
    """Whether it is a part of a release's notes, whatever its level."""
    stated = headings.is_statement(heading) and not _date(heading) and not _UNRELEASED.search(heading)
    return stated or headings.role_of(heading) not in (None, "changes", "skip")


def _date_line(body: str) -> datetime | None:
    """A date on a line of its own, directly under the heading."""
    line = body.split("\n", 1)[0]
    return _date(line) if re.match(r"[\s*_(]*(?:releas|date|\d{4}-)", line, re.I) and len(line) < 50 else None


def _date(text: str) -> datetime | None:
    text = text[:120].lower()
    if found := re.search(r"\b(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b", text):
        year, month, day = map(int, found.groups())
    else:
        name = re.search(rf"\b({'|'.join(_MONTHS)})[a-z]*\b", text)
        long, short = re.search(r"\b\d{4}\b", text), re.search(r"\b(\d\d?)(?:st|nd|rd|th)?\b(?!\.\d)", text)
        if not (name and long and short):
            return None
        year, month, day = int(long[0]), _MONTHS.index(name[1]) + 1, int(short[1])
    try:
        return datetime(year, month, day, tzinfo=UTC)
    except ValueError:
        return None
