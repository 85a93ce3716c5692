"""The package index, in its JSON and its HTML form."""

import re
from collections.abc import Iterator
from datetime import timedelta

from tracker.errors import SourceError
from tracker.evidence import support
from tracker.model import versions
from tracker.model.releases import Listing, Wheel
from tracker.model.updates import Update
from tracker.sources.base import Job, Services
from tracker.sources.http import Reply, shown
from tracker.sources.index_url import split_login
from tracker.util.text import printable

_FORMS = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
# A release's wheels arrive one by one. Until they all have, it would seem to drop platforms.
_UPLOAD_TIME = timedelta(hours=3)


def fetch(job: Job) -> Iterator[Update]:
    reply = _page(
        job.services,
        job.name,
        job.state.get("etag") if job.state.get("of") == job.services.index.base else None,
    )
    if reply.unchanged:
        yield Update(state=job.state)
        return
    found = _listings(job.name, reply)
    settled = [one for one in found if not one.uploaded_at or abs(job.now - one.uploaded_at) > _UPLOAD_TIME]
    yield Update(
        state={"etag": reply.etag, "of": job.services.index.base} if settled == found else {},
        listings=tuple(found),
        comparisons=tuple(support.drops(job.name, settled)),
    )


def listings(services: Services, package: str) -> list[Listing]:
    """Every version of any package, fresh from the index, oldest first."""
    return _listings(package, _page(services, package, None))


def listing(services: Services, package: str, version: str) -> Listing:
    for one in listings(services, package):
        if one.version == version:
            return one
    raise SourceError(f"the package index has no {package} {version}")


def _page(services: Services, package: str, etag: str | None) -> Reply:
    url = f"{services.index.base}/{package}/"
    try:
        return services.index.request(url, etag, {"Accept": _FORMS})
    except SourceError as error:
        if error.status != 406:
            raise
        return services.index.request(url, etag, {"Accept": "text/html"})


def _listings(package: str, reply: Reply) -> list[Listing]:
    from pypi_simple import ProjectPage, UnsupportedRepoVersionError

    try:
        if "json" in reply.headers.get("content-type", ""):
            page = ProjectPage.from_json_data(reply.json(), reply.url)
        else:
            page = ProjectPage.from_html(package, reply.content, reply.url)
    except (ValueError, TypeError, UnsupportedRepoVersionError) as error:
        raise SourceError(f"{shown(reply.url)} is not a page of a package index") from error
    files = [
        support.File(
            versions.normalise(version),
            Wheel(
                filename=printable(f.filename),
                url=split_login(f.url)[0],
                size=f.size,
                has_metadata=bool(f.has_metadata),
            ),
            f.upload_time,
            printable(f.requires_python or "") or None,
            printable(f.yanked_reason or "") if f.is_yanked else None,
        )
        for f in page.packages
        if (version := versions.parse(f.version or ""))
    ]
    if not files and re.search(rb"<(?:p|div|form)\b", reply.content):
        raise SourceError(f"{shown(reply.url)} lists no files of {package}")
    return support.listings(files)
