"""All network access. Each source is a generator of updates, which are stored one by one."""

from collections.abc import Callable, Iterator

from tracker.model.updates import Update
from tracker.sources import github_files, github_releases, github_stats, index, osv, page, source_archive
from tracker.sources.base import Job

SOURCES: dict[str, Callable[[Job], Iterator[Update]]] = {
    "changelog": github_files.changelog,
    "guide": github_files.guide,
    "page": page.fetch,
    "archive": source_archive.fetch,
    "releases": github_releases.fetch,
    "index": index.fetch,
    "advisories": osv.fetch,
    "matrix": github_files.matrix,
    "stats": github_stats.fetch,
}
