"""Cuts a feed's item down to a title, a few lines and a link."""

from collections.abc import Iterable, Sequence

from tracker.brief import Brief
from tracker.model.advisories import Advisory
from tracker.model.changes import LABELS, Change
from tracker.model.deliveries import Notice
from tracker.model.releases import Release
from tracker.publish import explaining
from tracker.publish.formats import Item
from tracker.util.text import first_few, plural, shorten

Lines = Iterable[tuple[str, str]]
_MOST_LINES, _MOST_ADVISORIES, _MOST_PLACES = 8, 3, 5
_WIDTH = 300


def of(item: Item) -> Notice:
    about = item.about
    topic = item.title.partition(":")[0]
    if subject := about.get("change") or about.get("release"):
        topic = f"{subject.package} {subject.version}"
    lines: Lines
    match item.kind:
        case "change":
            lines = _change(about["change"], about["places"])
        case "advisory":
            topic = about["advisory"].id
            lines = _advisory(about["advisory"], about["fix"])
        case "unnoted" | "minor":
            lines = _listed(Brief(tuple(about["lines"]), ()))
        case "week":
            lines = _week(about["brief"], about["advisories"], about["releases"])
        case "digest":
            lines = _digest(about["release"], about["catalog"].brief(about["release"].version))
        case _:
            topic = "Outage"
            lines = [("", "Until this is fixed, silence here does not mean that nothing has changed.")]
    short = tuple((label, shorten(text, _WIDTH)) for label, text in lines)
    return Notice(topic=topic, title=item.title, link=item.link, lines=short)


def _listed(brief: Brief, with_release: bool = False) -> Lines:
    for line in brief.lines[:_MOST_LINES]:
        text = line.title
        if with_release:
            text += f" ({line.change.package} {line.change.version})"
        yield LABELS[line.group], text
    if more := sum(line.size for line in brief.lines[_MOST_LINES:] + brief.rest):
        yield "", f"And {plural(more, 'more change')}"


def _digest(release: Release, brief: Brief) -> Lines:
    if not release.has_notes:
        yield "", "We have no notes for this release yet. A digest follows when they come."
    elif not brief.lines:
        yield "", "We found no breaking change or deprecation in the notes, which can leave things out."
    yield from _listed(brief)


def _change(change: Change, places: Sequence[str]) -> Lines:
    if places:
        yield "In your code", first_few([f"`{place}`" for place in places], _MOST_PLACES)
    if excerpt := explaining.excerpt(change, change.title):
        yield "", excerpt
    if change.effect == "silent" and change.measurements:
        old, new = change.measurements[0].difference()
        yield "Measured", f"`{shorten(old, 40)}` → `{shorten(new, 40)}`"
    if change.advice and "notes" in change.evidence:
        yield "What to do", change.advice


def _advisory(advisory: Advisory, fix: str | None) -> Lines:
    if fix:
        yield "", f"Fixed in {advisory.package} {fix}."
    else:
        yield "", "No fixed version is named."


def _week(brief: Brief, advisories: Sequence[Advisory], releases: Sequence[Release]) -> Lines:
    yield from _listed(brief, with_release=True)
    for advisory in advisories[:_MOST_ADVISORIES]:
        yield "Security", f"{advisory.package} {advisory.id} ({advisory.severity}): {advisory.summary}"
    if more := len(advisories[_MOST_ADVISORIES:]):
        yield "", f"And {plural(more, 'more advisory', 'more advisories')}"
    if releases:
        yield "Releases", ", ".join(f"{release.package} {release.version}" for release in releases)
