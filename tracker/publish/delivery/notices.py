"""Cuts a feed's item down to a title, a few lines and a link."""

from collections.abc import Iterator, Sequence

from tracker.brief import Line
from tracker.model.advisories import Advisory
from tracker.model.changes import LABELS, Change
from tracker.model.deliveries import Notice
from tracker.model.releases import Release
from tracker.publish import explaining
from tracker.publish.formats import Item
from tracker.util.text import plural, shorten

Lines = Iterator[tuple[str, str]]
_MOST_LINES, _MOST_FLAWS, _MOST_PLACES = 8, 3, 5
_WIDTH = 300


def of(item: Item) -> Notice:
    about = item.about
    subject = about.get("change") or about.get("release")
    topic = f"{subject.package} {subject.version}" if subject else item.title.partition(":")[0]
    if "change" in about:
        lines = _change(about["change"], about["places"])
    elif "advisory" in about:
        topic, lines = about["advisory"].id, _advisory(about["advisory"], about["fix"])
    elif "lines" in about:
        lines = _listed(about["lines"], ())
    elif "releases" in about:
        lines = _week(about["brief"].lines, about["brief"].rest, about["advisories"], about["releases"])
    elif "release" in about:
        summary = about["catalog"].brief(about["release"].version)
        lines = _digest(about["release"], summary.lines, summary.rest)
    else:
        topic = "Outage"
        lines = iter([("", "Until this is mended, silence here does not mean that nothing has changed.")])
    short = tuple((label, shorten(text, _WIDTH)) for label, text in lines)
    return Notice(topic=topic, title=item.title, link=item.link, lines=short)


def _listed(lines: Sequence[Line], rest: Sequence[Line], named: bool = False) -> Lines:
    for line in lines[:_MOST_LINES]:
        where = f" ({line.change.package} {line.change.version})" if named else ""
        yield LABELS[line.group], line.title + where
    if more := sum(line.size for line in (*lines[_MOST_LINES:], *rest)):
        yield "", f"And {plural(more, 'more change')}"


def _digest(release: Release, lines: Sequence[Line], rest: Sequence[Line]) -> Lines:
    if not release.has_notes:
        yield "", "We have no notes for this release yet. A digest follows when they come."
    elif not lines:
        yield "", "We found no breaking change or deprecation in the notes, which can leave things out."
    yield from _listed(lines, rest)


def _change(change: Change, places: Sequence[str]) -> Lines:
    if places:
        more = f" and {len(places) - _MOST_PLACES} more" if places[_MOST_PLACES:] else ""
        yield "In your code", ", ".join(f"`{place}`" for place in places[:_MOST_PLACES]) + more
    if said := explaining.excerpt(change, change.title):
        yield "", said
    if change.effect == "silent" and change.measurements:
        old, new = change.measurements[0].difference()
        yield "Measured", f"`{shorten(old, 40)}` → `{shorten(new, 40)}`"
    if change.advice and "notes" in change.evidence:
        yield "What to do", change.advice


def _advisory(advisory: Advisory, fix: str | None) -> Lines:
    yield "", f"Fixed in {advisory.package} {fix}." if fix else "No fixed version is named."


def _week(
    lines: Sequence[Line], rest: Sequence[Line], advisories: Sequence[Advisory], releases: Sequence[Release]
) -> Lines:
    yield from _listed(lines, rest, named=True)
    for advisory in advisories[:_MOST_FLAWS]:
        yield "Security", f"{advisory.package} {advisory.id} ({advisory.severity}): {advisory.summary}"
    if more := len(advisories[_MOST_FLAWS:]):
        yield "", f"And {plural(more, 'more advisory', 'more advisories')}"
    if releases:
        yield "Releases", ", ".join(f"{release.package} {release.version}" for release in releases)
