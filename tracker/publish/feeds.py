"""Which feeds there are, and the OPML file that lists them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tracker.config.tracked import Config, Watch
from tracker.errors import InputError
from tracker.model.updates import SourceStatus
from tracker.publish import formats, outages, watches, weekly
from tracker.publish.catalog import Catalog
from tracker.publish.floods import Gate
from tracker.publish.items import Items
from tracker.publish.output import Files
from tracker.publish.templating import render
from tracker.publish.watches import Checked

FEEDS = {
    "releases": "A digest of each release, with what matters most on top.",
    "breaking": "Each backwards-incompatible change.",
    "silent": "Each change that shifts results or behaviour without an error.",
    "security": "Each vulnerability.",
    "weekly": "Each week's news, with what you must act on first.",
}


@dataclass
class Feeds:
    items: Items
    out: Sequence[SourceStatus]
    gate: Gate
    warn: Callable[[str], None]

    def standard(self, catalogs: Sequence[Catalog], folder: str, label: str) -> Files:
        files: Files = {}
        out = [status for status in self.out if any(status.package == catalog.name for catalog in catalogs)]
        for name, about in FEEDS.items():
            if name == "weekly":
                chosen = list(weekly.of(self.items, catalogs, folder.rpartition("/")[2]))
            else:
                chosen = [item for catalog in catalogs for item in self.items.of(name, catalog)]
            if name == "security":
                # One flaw can be listed under two packages.
                chosen = list({item.link: item for item in reversed(chosen)}.values())[::-1]
            chosen = [*self.gate.admit(f"{folder}/{name}", chosen), *outages.of(self.items, out, name)]
            files |= formats.files(
                f"{folder}/{name}", f"{label}: {name}", about, chosen, self.items.links.base
            )
        return files

    def watch(self, catalogs: Sequence[Catalog], name: str, watch: Watch, checked: Checked | None) -> Files:
        items, base = self.items, self.items.links.base
        if isinstance(checked, InputError):
            chosen, key, unread = [], f"watch-broken:{name}", "its code"
        else:
            chosen = list(watches.of(items, catalogs, name, watch, checked))
            # In code, an old change is the very thing to hear of.
            chosen = chosen if watch.path else self.gate.admit(f"feeds/watches/{name}", chosen)
            key, unread = f"watch-partial:{name}", "all of its code"
        if problems := watches.problems(checked):
            for problem in problems:
                self.warn(f"watch {name}: {problem}")
            # A message may hold a private path, so the feed is told only that something is wrong.
            title = f"The watch {name} cannot read {unread}"
            chosen.append(items.item([key], items.now, title, f"{base}/", ["outage"], "outage", statuses=[]))
        chosen += outages.of(
            items, [s for s in self.out if not watch.packages or s.package in watch.packages], "watch"
        )
        return formats.files(
            f"feeds/watches/{name}",
            f"{items.links.config.site.title}: {name}",
            f"What touches {name}.",
            chosen,
            base,
        )


def opml(config: Config, base: str) -> Files:
    folders = {"All packages": [(name, f"feeds/{name}") for name in FEEDS]}
    folders |= (
        {"Watches": [(name, f"feeds/watches/{name}") for name in config.watches]} if config.watches else {}
    )
    folders |= {p: [(f"{p}: {name}", f"feeds/{p}/{name}") for name in FEEDS] for p in config.packages}
    return {
        "feeds/all.opml": render(
            "feed/opml.xml", title=config.site.title, base=base, folders=folders
        ).encode()
    }
