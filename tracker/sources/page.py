"""Notes on a docs site: one page for all versions, or an index that links to a page for each."""

import re
from collections.abc import Iterator

from tracker.config.tracked import Page
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.model.releases import Notes
from tracker.model.updates import Update
from tracker.notes import changelog, webpage
from tracker.sources.base import Job
from tracker.sources.http import Reply, origin
from tracker.util import limits


def fetch(job: Job) -> Iterator[Update]:
    page = job.package.page
    assert page is not None
    site = job.services.site(page.url)
    urls = [site.base]
    if page.links:
        index = site.request(site.base)
        links = webpage.links(index.content, str(index.url), page.links)
        urls = [url for url in links if url.startswith(f"{origin(index.url)}/")]
        if not 0 < len(urls) <= limits.PAGES:
            raise SourceError(
                f"{page.url} links to {len(urls)} of its own pages; the limit is 1 to {limits.PAGES}"
            )
    etags = dict(job.state.get("etags", {}))
    # The pages that were there at the first read are history, however long it takes to get them.
    history = urls if job.is_first else job.state.get("history", [])
    failures = []
    for url in urls:
        try:
            reply = site.request(url, etags.get(url))
            notes = _read(job.name, page, reply, url)
        except (SourceError, InputError) as error:
            failures.append(str(error))
            continue
        etags[url] = reply.etag or etags.get(url)
        backfill = url in history
        history = [other for other in history if other != url]
        yield Update(state={"etags": dict(etags), "history": history}, notes=notes, backfill=backfill)
    if len(failures) > 1:
        raise SourceError(f"{failures[0]} (and {len(failures) - 1} more pages)")
    if failures:
        raise SourceError(failures[0])


def _read(package: str, page: Page, reply: Reply, url: str) -> tuple[Notes, ...]:
    if reply.unchanged:
        return ()
    text = webpage.to_markdown(reply.content, str(reply.url), page.selector)
    if page.version:
        return (Notes(version=versions.require(page.version), body=text, url=url),)
    if sections := changelog.split(text, package):
        return tuple(notes.model_copy(update={"url": url}) for notes in sections)
    if numbers := re.findall(r"\d+\.\d+(?:\.\d+)?", url.removeprefix(origin(url))):
        return (Notes(version=versions.require(numbers[-1]), body=text, url=url),)
    raise SourceError(f"{url} names no version in its headings or its address. Add 'version:'")
