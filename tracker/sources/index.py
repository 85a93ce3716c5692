"""The package index, in its JSON and its HTML form."""

import re
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.markers import Marker

from tracker.addresses import without_login
from tracker.config.indexes import Index
from tracker.config.tracked import canonical
from tracker.errors import SourceError
from tracker.evidence import support
from tracker.model import versions
from tracker.model.releases import Listing, Wheel
from tracker.model.updates import Update
from tracker.sources.base import Job, Services
from tracker.sources.http import Reply
from tracker.sources.service import Service
from tracker.util.text import digest, printable

_FORMS = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
# A release's wheels arrive one by one. Until they all have, it would seem to drop platforms.
_UPLOAD_TIME = timedelta(hours=3)


def fetch(job: Job) -> Iterator[Update]:
    """What is stored is one index's list: the default's, if that has the package and it is not pinned."""
    # PyTorch's own indexes hold other builds of the same releases.
    asked = [pair for pair in _pinned(job.services, job.name) if not pair[0].is_pytorchs]
    asked = asked or sorted(_general(job.services), key=lambda pair: not pair[0].is_default)
    failures = []
    for index, service in asked:
        try:
            is_same = job.state.get("of") == digest(index.url)
            reply = _page(index, service, job.name, job.state.get("etag") if is_same else None)
            break
        except SourceError as error:
            failures.append((index, error))
    else:
        raise _most_telling(failures)
    if reply.unchanged:
        yield Update(state=job.state)
        return
    found = _listings(job.name, reply)
    settled = [one for one in found if not one.uploaded_at or abs(job.now - one.uploaded_at) > _UPLOAD_TIME]
    yield Update(
        state={"etag": reply.etag, "of": digest(index.url)} if settled == found else {},
        listings=tuple(found),
        comparisons=tuple(support.drops(job.name, settled)),
    )


def listings(services: Services, package: str) -> list[Listing]:
    """Every version of any package, fresh from the indexes, oldest first.

    As in uv, an index that cannot be asked ends the search: a namesake on a later one may be a stranger's.
    """
    found: dict[str, Listing] = {}
    failures, asked = [], _pinned(services, package) or _general(services)
    for index, service in asked:
        try:
            listed = _listings(package, _page(index, service, package, None))
        except SourceError as error:
            if error.status not in (404, *index.ignored_statuses):
                raise _refusal(index, error) from error
            failures.append((index, error))
            continue
        found = {listing.version: listing for listing in listed} | found
        if found and index.is_final:
            break
    if len(failures) == len(asked):
        raise _most_telling(failures)
    return sorted(found.values(), key=lambda listing: versions.sort_key(listing.version))


def _refusal(index: Index, error: SourceError) -> SourceError:
    """Without a status, since callers take 403 to mean that there is no such package."""
    return error if index.is_default else SourceError(str(error))


def _general(services: Services) -> list[tuple[Index, Service]]:
    return [(index, service) for index, service in services.indexes.items() if not index.is_explicit]


def _pinned(services: Services, package: str) -> list[tuple[Index, Service]]:
    return [
        (index, service)
        for index, service in services.indexes.items()
        if any(pin.package == package and _holds_here(pin.marker) for pin in index.pins)
    ]


def _holds_here(marker: str) -> bool:
    try:
        return not marker or Marker(marker).evaluate()
    except (ValueError, KeyError):
        return True


def _most_telling(failures: list[tuple[Index, SourceError]]) -> SourceError:
    """An index that cannot be asked may have it. But our own setting has the last word."""
    decisive = (error for index, error in failures if index.is_default and index.is_final)
    unsure = (error for _, error in failures if error.status not in (403, 404))
    return next(decisive, None) or next(unsure, failures[-1][1])


def listing(services: Services, package: str, version: str) -> Listing:
    for one in listings(services, package):
        if one.version == version:
            return one
    raise SourceError(f"the package index has no {package} {version}")


def _page(index: Index, service: Service, package: str, etag: str | None) -> Reply:
    if index.url.startswith("file:"):
        raise _in_a_folder(index, package)
    url = service.base if index.is_flat else f"{service.base}/{package}/"
    try:
        return service.request(url, etag, {"Accept": _FORMS})
    except SourceError as error:
        if error.status != 406:
            raise
        return service.request(url, etag, {"Accept": "text/html"})


def _in_a_folder(index: Index, package: str) -> SourceError:
    folder = Path(url2pathname(urlsplit(index.url).path))
    names = {canonical(re.split(r"-\d", entry.name)[0]) for entry in folder.glob("*")}
    if package in names:
        return SourceError(f"{package} is in {index}, and an index that is a folder is not read")
    return SourceError(f"{index} has no {package}", 404)


def _listings(package: str, reply: Reply) -> list[Listing]:
    from pypi_simple import ProjectPage, UnsupportedRepoVersionError

    try:
        if "json" in reply.headers.get("content-type", ""):
            page = ProjectPage.from_json_data(reply.json(), reply.url)
        else:
            page = ProjectPage.from_html(package, reply.content, reply.url)
    except (ValueError, TypeError, UnsupportedRepoVersionError) as error:
        raise SourceError(f"{reply.url} is not a page of a package index") from error
    files = [
        support.File(
            versions.normalise(version),
            Wheel(
                filename=printable(f.filename),
                url=without_login(f.url),
                size=f.size,
                has_metadata=bool(f.has_metadata),
            ),
            f.upload_time,
            printable(f.requires_python or "") or None,
            printable(f.yanked_reason or "") if f.is_yanked else None,
        )
        for f in page.packages
        if (version := versions.parse(f.version or "")) and canonical(f.project or package) == package
    ]
    if not files and re.search(rb"<(?:p|div|form)\b", reply.content):
        raise SourceError(f"{reply.url} lists no files of {package}")
    return support.listings(files)
