"""The front page's news, across packages.

It shows the six changes that weigh most for their age, where weight halves in 45 days, and two a package
where others have news.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from tracker import brief
from tracker.brief import Line
from tracker.publish.catalog import Catalog
from tracker.publish.site.origins import Origins, UpstreamLink

_CARDS, _CARDS_A_PACKAGE = 6, 2
_HALF_LIFE, _OLDEST = timedelta(days=45), timedelta(days=365)


class Card(NamedTuple):
    line: Line
    date: datetime
    origin: UpstreamLink


def news(catalogs: Sequence[Catalog]) -> list[Card]:
    """The lines that weigh most for their age, newest first.

    Age is counted back from the newest change, and not from today, so that a quiet run changes no page.
    """
    dates: list[datetime | None] = []
    for catalog in catalogs:
        for release in catalog.releases:
            dates += map(catalog.date, catalog.lasting_news(release.version))
    if not any(dates):
        return []
    newest = max(filter(None, dates))

    def worth(card: Card) -> float:
        return float(card.line.weight * 0.5 ** ((newest - card.date) / _HALF_LIFE))

    ranked = []
    for catalog in catalogs:
        own = sorted(_cards(catalog, newest - _OLDEST), key=worth, reverse=True)
        # A package gets a further card only where the others have none left.
        ranked += [(number < _CARDS_A_PACKAGE, worth(card), card) for number, card in enumerate(own)]
    ranked.sort(key=lambda entry: entry[:2], reverse=True)
    return sorted((card for *_, card in ranked[:_CARDS]), key=lambda card: card.date, reverse=True)


def _cards(catalog: Catalog, start: datetime) -> Iterator[Card]:
    origins = Origins(catalog)
    for release in catalog.releases:
        recent = []
        for change in catalog.lasting_news(release.version):
            if (date := catalog.date(change)) and date >= start:
                recent.append(change)
        for line in brief.of(recent).lines:
            if line.is_telling and (date := catalog.date(line.change)):
                yield Card(line, date, origins.of(line.change))
