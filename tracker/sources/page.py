"""Notes on a docs site: one page for all versions, or an index that links to a page for each."""

import re
from collections.abc import Iterator

from tracker.addresses import without_login
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.model.releases import Notes
from tracker.model.updates import Update
from tracker.notes import changelog, webpage
from tracker.sources.base import Job
from tracker.sources.http import origin
from tracker.util import limits


def fetch(job: Job) -> Iterator[Update]:
    page = job.package.page
    assert page is not None
    site, start = job.services.site(page.url), without_login(page.url)
    etags = dict(job.state.get("etags", {}))
    urls = [start]
    if page.links:
        index = site.request(start)
        found = webpage.links(index.content, index.url, page.links)
        urls = [url for url in found if url.startswith(f"{origin(index.url)}/")]
        if not 0 < len(urls) <= limits.PAGES:
            raise SourceError(
                f"{page.url} links to {len(urls)} of its own pages; the limit is 1 to {limits.PAGES}"
            )
    # The pages that were there at the first read are history, however long it takes to get them.
    history = urls if job.is_first else job.state.get("history", [])
    failures = []
    for url in urls:
        try:
            reply = site.request(url, etags.get(url))
            notes = (
                ()
                if reply.unchanged
                else _read(job, webpage.to_markdown(reply.content, reply.url, page.selector), url)
            )
        except (SourceError, InputError) as error:
            failures.append(str(error))
            continue
        etags[url] = reply.etag or etags.get(url)
        backfill, history = url in history, [other for other in history if other != url]
        yield Update(state={"etags": dict(etags), "history": history}, notes=notes, backfill=backfill)
    if failures:
        raise SourceError(failures[0] + (f" (and {len(failures) - 1} more pages)" if failures[1:] else ""))


def _read(job: Job, text: str, url: str) -> tuple[Notes, ...]:
    stated = job.package.page and job.package.page.version
    found = [] if stated else changelog.split(text, job.name)
    if not found:
        in_address = re.findall(r"\d+\.\d+(?:\.\d+)?", url.removeprefix(origin(url)))
        if not stated and not in_address:
            raise SourceError(f"{url} names no version in its headings or its address. Add 'version:'")
        found = [Notes(version=versions.require(stated or in_address[-1]), body=text)]
    return tuple(notes.model_copy(update={"url": url}) for notes in found)
