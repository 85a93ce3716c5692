"""The front page: the news across packages, and where each package stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from tracker import brief
from tracker.brief import Line
from tracker.model.changes import Change
from tracker.publish.catalog import Catalog
from tracker.publish.site.health import Health
from tracker.publish.site.origins import Origin, Origins
from tracker.publish.site.overview import Overview

_CARDS = 6
# Counted back from the newest change, and not from today, so that a quiet run changes no page.
_WINDOWS = tuple(timedelta(days=days) for days in (45, 120, 365))


class Card(NamedTuple):
    line: Line
    date: datetime
    origin: Origin


@dataclass
class Row:
    catalog: Catalog
    health: Health

    @cached_property
    def view(self) -> Overview:
        return Overview(self.catalog)


def news(catalogs: Sequence[Catalog]) -> list[Card]:
    """The weightiest recent lines, newest first. A quiet time reaches further back."""
    dated = [(catalog, _standing(catalog)) for catalog in catalogs]
    newest = max((date for _, found in dated for _, date in found), default=None)
    if newest is None:
        return []
    for window in _WINDOWS:
        briefs = [_cards(catalog, found, newest - window) for catalog, found in dated]
        chosen = _shared_out(briefs)
        if len(chosen) == _CARDS:
            break
    place = {id(card): number for number, card in enumerate(chain(*briefs))}
    return sorted(chosen, key=lambda card: (-card.date.timestamp(), place[id(card)]))


def _standing(catalog: Catalog) -> list[tuple[Change, datetime]]:
    """What a later release has undone is no news."""
    found = (change for release in catalog.releases for change in catalog.news(release.version))
    return [(change, date) for change in found if not change.restored_in and (date := catalog.date(change))]


def _cards(catalog: Catalog, found: list[tuple[Change, datetime]], start: datetime) -> list[Card]:
    recent = [(change, date) for change, date in found if date >= start]
    dates, origins = {change.id: date for change, date in recent}, Origins(catalog)
    lines = brief.of(change for change, _ in recent).lines
    return [Card(line, dates[line.change.id], origins.of(line.change)) for line in lines if line.is_telling]


def _shared_out(briefs: list[list[Card]]) -> list[Card]:
    """A package gets a third card only where the others have none left."""
    ranked = [(number >= 2, -card.line.weight, card) for cards in briefs for number, card in enumerate(cards)]
    return [card for *_, card in sorted(ranked, key=lambda entry: entry[:2])[:_CARDS]]
