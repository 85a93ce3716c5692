"""One feed as RSS 2.0, Atom and JSON Feed. The same items give the same bytes."""

import html
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from feedgen.feed import FeedGenerator

from tracker.util.text import printable, shorten, timestamp

MOST_ITEMS = 200
TITLE_WIDTH = 120
URN = "urn:ml-release-tracker"
_EPOCH = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class Item:
    guid: str
    date: datetime
    # The title, or what makes it where that takes work: most old items are in no feed any more.
    heading: str | Callable[[], str]
    link: str
    tags: tuple[str, ...]
    render: Callable[[], str]
    # The name of its template, and that template's values, such as its `change`, `release` or `advisory`.
    kind: str = ""
    about: Mapping[str, Any] = field(default_factory=dict, compare=False)
    # The GUID of its release's digest, unless that release came as history.
    digest: str | None = None

    @cached_property
    def title(self) -> str:
        text = self.heading if isinstance(self.heading, str) else self.heading()
        return shorten(text.replace("`", ""), TITLE_WIDTH)

    @cached_property
    def html(self) -> str:
        return printable(self.render())


def newest(items: Iterable[Item]) -> list[Item]:
    """Items of one date keep their order."""
    return sorted(items, key=lambda item: item.date, reverse=True)[:MOST_ITEMS]


def files(path: str, title: str, description: str, items: Iterable[Item], base_url: str) -> dict[str, bytes]:
    """`path` is the feed's place in the site, without an extension."""
    chosen, title = newest(items), printable(title)
    rss = _generator(path, "xml", title, description, chosen, base_url)
    atom = _generator(path, "atom", title, description, chosen, base_url)
    return {
        f"{path}.xml": rss.rss_str(pretty=True),
        f"{path}.atom": atom.atom_str(pretty=True),
        f"{path}.json": _json_feed(path, title, description, chosen, base_url),
    }


def _generator(
    path: str, extension: str, title: str, description: str, items: list[Item], base_url: str
) -> FeedGenerator:
    feed = FeedGenerator()
    feed.id(f"{URN}:{path}")
    feed.title(title)
    feed.subtitle(description)
    feed.author(name="ML release tracker")
    feed.generator("ml-release-tracker")
    feed.language("en")
    feed.link(href=f"{base_url}/{path}.{extension}", rel="self")
    feed.link(href=f"{base_url}/", rel="alternate")  # RSS takes the last link as the channel's.
    feed.updated(items[0].date if items else _EPOCH)
    for item in items:
        entry = feed.add_entry(order="append")
        entry.id(item.guid)
        entry.link(href=printable(item.link))
        entry.published(item.date)
        entry.updated(item.date)
        entry.category([{"term": tag} for tag in item.tags])
        name = printable(item.title).strip() or "Untitled"
        if extension == "atom":
            entry.title(name)
            entry.content(item.html, type="html")
        else:
            # RSS does not say whether a title is text, and readers take one for HTML if it looks so.
            if re.search(r"</\w+>|&#?\w+;", name):
                name = html.escape(name, quote=False)
            entry.title(name)
            entry.description(item.html)
    return feed


def _json_feed(path: str, title: str, description: str, items: list[Item], base_url: str) -> bytes:
    feed = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": title,
        "description": description,
        "home_page_url": f"{base_url}/",
        "feed_url": f"{base_url}/{path}.json",
        "language": "en",
        "items": [
            {
                "id": item.guid,
                "url": printable(item.link),
                "title": printable(item.title),
                "content_html": item.html,
                "date_published": timestamp(item.date),
                "tags": item.tags,
            }
            for item in items
        ],
    }
    return json.dumps(feed, ensure_ascii=False, indent=1).encode()
