"""Which feeds there are."""

from collections.abc import Sequence

from tracker.publish import formats
from tracker.publish.catalog import Catalog
from tracker.publish.items import Items
from tracker.publish.output import Files

FEEDS = {
    "releases": "A digest of each release, with its silent changes first.",
    "breaking": "Each backwards-incompatible change.",
    "silent": "Each change that shifts results or behaviour without an error.",
}


def build(items: Items, catalogs: Sequence[Catalog], folder: str, label: str) -> Files:
    files: Files = {}
    for name, about in FEEDS.items():
        chosen = [item for catalog in catalogs for item in items.of(name, catalog)]
        files |= formats.files(f"{folder}/{name}", f"{label}: {name}", about, chosen, items.links.base)
    return files
