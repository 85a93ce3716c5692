"""Which feeds there are, and the OPML file that lists them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tracker.config.feeds import FEEDS
from tracker.config.tracked import Config, Watch
from tracker.model.faults import Fault
from tracker.model.updates import SourceStatus
from tracker.publish import formats, outages, watches, weekly
from tracker.publish.catalog import Catalog
from tracker.publish.floods import Gate
from tracker.publish.formats import Item
from tracker.publish.items import Items
from tracker.publish.output import Files
from tracker.publish.templating import render
from tracker.publish.watches import Checked


@dataclass
class Feeds:
    items: Items
    out: Sequence[SourceStatus]
    gate: Gate
    warn: Callable[[str], None]
    # The items of each feed that was built, by its name.
    built: dict[str, list[Item]] = field(default_factory=dict)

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
            files |= self._files(f"{folder}/{name}", f"{label}: {name}", about, chosen)
        return files

    def watch(self, catalogs: Sequence[Catalog], name: str, watch: Watch, checked: Checked | None) -> Files:
        items, base = self.items, self.items.links.base
        if isinstance(checked, Fault):
            chosen, key, unread = [], f"watch-broken:{name}", "its code"
        else:
            chosen = list(watches.of(items, catalogs, name, watch, checked))
            # In code, an old change is the very thing to hear of.
            chosen = chosen if watch.path else self.gate.admit(f"feeds/watches/{name}", chosen)
            key, unread = f"watch-partial:{name}", "all of its code"
        path, weeks = f"feeds/watches/{name}", weekly.of_watch(items, catalogs, chosen, f"watches/{name}")
        digests = self.gate.admit(f"{path}/weekly", list(weeks))
        troubles = []
        if problems := watches.problems(checked):
            for problem in problems:
                self.warn(f"watch {name}: {problem}")
            # A message may hold a private path, so the feed is told only that something is wrong.
            title = f"The watch {name} cannot read {unread}"
            troubles.append(
                items.item([key], items.now, title, f"{base}/", ["outage"], "outage", statuses=[])
            )
        troubles += outages.of(
            items, [s for s in self.out if not watch.packages or s.package in watch.packages], "watch"
        )
        label = f"{items.links.config.site.title}: {name}"
        files = self._files(path, label, f"What touches {name}.", [*chosen, *troubles])
        about = f"What touches {name}, week by week."
        return files | self._files(f"{path}/weekly", f"{label}, weekly", about, [*digests, *troubles])

    def _files(self, path: str, title: str, about: str, items: list[Item]) -> Files:
        self.built[path.removeprefix("feeds/")] = items
        return formats.files(path, title, about, items, self.items.links.base)


def opml(config: Config, base: str) -> Files:
    folders = {"All packages": [(name, f"feeds/{name}") for name in FEEDS]}
    if config.watches:
        folders["Watches"] = [(name, f"feeds/watches/{name}") for name in config.watches]
        folders["Watches, weekly"] = [(f"{w}: weekly", f"feeds/watches/{w}/weekly") for w in config.watches]
    folders |= {p: [(f"{p}: {name}", f"feeds/{p}/{name}") for name in FEEDS] for p in config.packages}
    return {
        "feeds/all.opml": render(
            "feed/opml.xml", title=config.site.title, base=base, folders=folders
        ).encode()
    }
