"""The front page: the news across packages, and where each package stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from tracker import brief
from tracker.brief import Line
from tracker.model.changes import Change
from tracker.publish.catalog import Catalog
from tracker.publish.site.health import Health
from tracker.publish.site.origins import Origin, Origins
from tracker.publish.site.overview import Overview

_CARDS, _CARDS_A_PACKAGE = 6, 2
_HALF_LIFE, _OLDEST = timedelta(days=45), timedelta(days=365)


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
    """The lines that weigh most for their age, newest first.

    Age is counted back from the newest change, and not from today, so that a quiet run changes no page.
    """
    dates = (catalog.date(change) for catalog in catalogs for change in _standing(catalog))
    newest = max(filter(None, dates), default=None)
    if newest is None:
        return []

    def worth(card: Card) -> float:
        return float(card.line.weight * 0.5 ** ((newest - card.date) / _HALF_LIFE))

    ranked = []
    for catalog in catalogs:
        own = sorted(_cards(catalog, newest - _OLDEST), key=worth, reverse=True)
        # A package gets a further card only where the others have none left.
        ranked += [(number < _CARDS_A_PACKAGE, worth(card), card) for number, card in enumerate(own)]
    ranked.sort(key=lambda entry: entry[:2], reverse=True)
    return sorted((card for *_, card in ranked[:_CARDS]), key=lambda card: card.date, reverse=True)


def _standing(catalog: Catalog) -> Iterator[Change]:
    """What a later release has undone is no news."""
    found = (change for release in catalog.releases for change in catalog.news(release.version))
    return (change for change in found if not change.restored_in)


def _cards(catalog: Catalog, start: datetime) -> Iterator[Card]:
    origins = Origins(catalog)
    for _, changes in groupby(_standing(catalog), key=lambda change: change.version):
        recent = [change for change in changes if (date := catalog.date(change)) and date >= start]
        for line in brief.of(recent).lines:
            if line.is_telling and (date := catalog.date(line.change)):
                yield Card(line, date, origins.of(line.change))
