"""Which feeds there are, and the OPML file that lists them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tracker.config.feeds import FEEDS
from tracker.config.tracked import Config, Watch
from tracker.model.faults import Fault
from tracker.model.updates import SourceStatus
from tracker.publish import formats, outages, watches, weekly
from tracker.publish.catalog import Catalog
from tracker.publish.floods import FloodGuard
from tracker.publish.formats import Item
from tracker.publish.items import Items
from tracker.publish.output import Files
from tracker.publish.templating import render
from tracker.publish.watches import Checked


@dataclass
class FeedBuilder:
    items: Items
    # The sources that have been out for too long.
    down: Sequence[SourceStatus]
    guard: FloodGuard
    warn: Callable[[str], None]
    # The items of each feed that was built, by its name.
    built: dict[str, list[Item]] = field(default_factory=dict)

    def standard(self, catalogs: Sequence[Catalog], folder: str, label: str) -> Files:
        files: Files = {}
        packages = [catalog.name for catalog in catalogs]
        for name, description in FEEDS.items():
            chosen: list[Item] = []
            if name == "weekly":
                chosen += weekly.of(self.items, catalogs, folder.rpartition("/")[2])
            else:
                for catalog in catalogs:
                    chosen += self.items.of(name, catalog)
            if name == "security":
                # One advisory can be listed under two packages.
                by_link = {item.link: item for item in reversed(chosen)}
                chosen = list(reversed(by_link.values()))
            chosen = self.guard.admit(f"{folder}/{name}", chosen)
            chosen += outages.of(self.items, self.down, packages, name)
            files |= self._files(f"{folder}/{name}", f"{label}: {name}", description, chosen)
        return files

    def watch(self, catalogs: Sequence[Catalog], name: str, watch: Watch, checked: Checked | None) -> Files:
        path = f"feeds/watches/{name}"
        chosen: list[Item] = []
        if not isinstance(checked, Fault):
            chosen += watches.of(self.items, catalogs, name, watch, checked)
        # In code, an old change is the very thing to hear of.
        if not watch.path:
            chosen = self.guard.admit(path, chosen)
        weeks = list(weekly.of_watch(self.items, catalogs, chosen, f"watches/{name}"))
        weeks = self.guard.admit(f"{path}/weekly", weeks)
        troubles = self._unread_code(name, checked)
        packages = watch.packages or self.items.links.config.packages
        troubles += outages.of(self.items, self.down, packages, "watch")
        label = f"{self.items.links.config.site.title}: {name}"
        files = self._files(path, label, f"What affects {name}.", chosen + troubles)
        description = f"What affects {name}, week by week."
        return files | self._files(f"{path}/weekly", f"{label}, weekly", description, weeks + troubles)

    def _unread_code(self, name: str, checked: Checked | None) -> list[Item]:
        """A message may hold a private path, so the feed is told only that something is wrong."""
        problems = watches.problems(checked)
        if not problems:
            return []
        for problem in problems:
            self.warn(f"watch {name}: {problem}")
        if isinstance(checked, Fault):
            return [self.items.outage(f"watch-broken:{name}", f"The watch {name} cannot read its code")]
        return [self.items.outage(f"watch-partial:{name}", f"The watch {name} cannot read all of its code")]

    def _files(self, path: str, title: str, description: str, items: list[Item]) -> Files:
        self.built[path.removeprefix("feeds/")] = items
        return formats.files(path, title, description, items, self.items.links.base)


def opml(config: Config, base: str) -> Files:
    folders: dict[str, list[tuple[str, str]]] = defaultdict(list)
    folders["All packages"] = [(name, f"feeds/{name}") for name in FEEDS]
    for watch in config.watches:
        folders["Watches"].append((watch, f"feeds/watches/{watch}"))
        folders["Watches, weekly"].append((f"{watch}: weekly", f"feeds/watches/{watch}/weekly"))
    for package in config.packages:
        folders[package] = [(f"{package}: {name}", f"feeds/{package}/{name}") for name in FEEDS]
    text = render("feed/opml.xml", title=config.site.title, base=base, folders=folders)
    return {"feeds/all.opml": text.encode()}
