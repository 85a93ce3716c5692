"""The pages of a package's releases. Each is made only when what it shows has changed."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tracker.publish.catalog import Catalog
from tracker.publish.links import release_path
from tracker.publish.output import Output
from tracker.publish.site import Site
from tracker.publish.site.origins import Origins
from tracker.store import changes, database, releases
from tracker.util.parallel import Helpers
from tracker.util.text import digest

# For each release: its page, and its weights.
Made = dict[str, tuple[bytes, dict[str, float]]]
# In changes: what pays for starting the helpers, and what is worth one job for them.
_WORTH_HELPERS, _BATCH = 4000, 9000


class ReleasePages:
    def __init__(self, site: Site, catalog: Catalog, common: str) -> None:
        """`common` stands for the code and the settings."""
        self.site, self.catalog, self.common = site, catalog, common
        self._key, self._jobs = f"pages/{catalog.name}", list[Callable[[], Made]]()
        self.inputs = digest(common, database.stamp(catalog.db, catalog.name))
        self._before = json.loads(database.get(catalog.db, self._key) or "{}")
        self._now: dict[str, str] = {}

    def start(self, output: Output, helpers: Helpers, path: Path) -> None:
        """Sets the helpers to work, and gives the catalog the weights that still hold."""
        catalog = self.catalog
        if output.is_current(f"releases/{catalog.name}", self.inputs):
            catalog.weights |= {version: held[1] for version, held in self._before.items()}
            return
        self._now, due = self._digests(), []
        for version, now in self._now.items():
            before, weights = self._before.get(version, ("", {}))
            if before == now and output.is_intact(release_path(catalog.name, version)):
                catalog.weights[version] = weights
            else:
                due.append(version)
        size = changes.count(catalog.db, catalog.name) * len(due) // max(len(self._now), 1)
        if not helpers.are_possible or (size < _WORTH_HELPERS and not helpers.have_started):
            self._jobs = [partial(_make, self.site, catalog, [version]) for version in due]
            return
        count = size // _BATCH + 1
        job = partial(_make_apart, self.site, path, catalog.name)
        self._jobs = [helpers.start(job, due[start::count]) for start in range(count) if due[start:]]

    def _digests(self) -> dict[str, str]:
        """A page also tells of its neighbours, of tags, and of whether a comparison spans other releases."""
        catalog, own = self.catalog, changes.digests(self.catalog.db, self.catalog.name)
        tags, origins = releases.tags(catalog.db, catalog.name), Origins(catalog)
        found, earlier = {}, digest(self.common, origins.prefix)
        for place, release in reversed(list(enumerate(catalog.releases))):
            version = release.version
            earlier = digest(earlier, version, tags.get(version))
            newer = catalog.releases[place - 1].version if place else None
            shown = release.model_dump_json(), own.get(version), catalog.edits.get(version)
            found[version] = digest(earlier, newer, *shown)
        return found

    def files(self) -> Iterator[dict[str, bytes | None]]:
        """None stands for a page that stays as it is."""
        catalog = self.catalog
        yield dict.fromkeys(release_path(catalog.name, version) for version in self._now)
        while self._jobs:
            made = self._jobs.pop(0)()
            catalog.weights |= {version: weights for version, (_, weights) in made.items()}
            yield {release_path(catalog.name, version): page for version, (page, _) in made.items()}
        held = {version: (now, catalog.weights[version]) for version, now in self._now.items()}
        database.put(catalog.db, self._key, json.dumps(held))


def _make(site: Site, catalog: Catalog, wanted: list[str]) -> Made:
    origins, places = Origins(catalog), {release.version: n for n, release in enumerate(catalog.releases)}
    return {v: (site.release(catalog, origins, places[v]), catalog.weights[v]) for v in wanted}


def _make_apart(site: Site, path: Path, name: str, wanted: list[str]) -> Made:
    with database.connect(path) as db:
        return _make(site, Catalog(db, name, site.links.config.packages[name]), wanted)
