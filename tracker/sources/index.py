"""The package index, in its JSON and its HTML form."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.markers import Marker

from tracker.addresses import without_login
from tracker.apidiff.api import archive
from tracker.config.indexes import Index
from tracker.config.tracked import canonical
from tracker.errors import SourceError
from tracker.evidence import support
from tracker.model import versions
from tracker.model.releases import Listing, Wheel
from tracker.model.updates import Update
from tracker.sources import wheels
from tracker.sources.base import Job, Services
from tracker.sources.http import Reply
from tracker.util.text import digest, printable

_FORMS = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
# A release's wheels arrive one by one. Until they all have, it would seem to drop platforms.
_UPLOAD_TIME = timedelta(hours=3)
_MOST_DESCRIBED = 50


def fetch(job: Job) -> Iterator[Update]:
    """Yields one index's list: the default's, if that has the package and it is not pinned to another."""
    index, reply = _first_answer(job)
    if reply.unchanged:
        yield Update(state=job.state)
        return
    found = _listings(job.name, reply)
    settled = [listing for listing in found if _is_settled(listing, job.now)]
    described = job.state.get("described", [])
    yield Update(
        state={"described": described},
        listings=tuple(found),
        comparisons=tuple(support.drops(job.name, settled)),
    )
    requirements = dict(_requirements(job, settled, described))
    state: dict[str, object] = {"described": [*described, *requirements]}
    if settled == found:
        state |= {"etag": reply.etag, "of": digest(index.url)}
    yield Update(state=state, requirements=requirements)


def _requirements(job: Job, found: list[Listing], described: list[str]) -> Iterator[tuple[str, list[str]]]:
    """What the newest versions require, unless an earlier run has `described` them."""
    if not job.package.inspect:
        return
    stable = [listing for listing in found if not versions.is_early(listing.version)]
    for listing in stable[-_MOST_DESCRIBED:]:
        if listing.version not in described and (content := wheels.published_metadata(job.services, listing)):
            yield listing.version, archive.requirements(content)


def _is_settled(listing: Listing, now: datetime) -> bool:
    return not listing.uploaded_at or abs(now - listing.uploaded_at) > _UPLOAD_TIME


def _first_answer(job: Job) -> tuple[Index, Reply]:
    # PyTorch's own indexes hold other builds of the same releases.
    pinned = [index for index in _pinned(job.services, job.name) if not index.is_pytorchs]
    failures = []
    for index in pinned or sorted(_general(job.services), key=lambda index: not index.is_default):
        etag = job.state.get("etag") if job.state.get("of") == digest(index.url) else None
        try:
            return index, _page(job.services, index, job.name, etag)
        except SourceError as error:
            failures.append((index, error))
    raise _most_relevant(failures)


def listings(services: Services, package: str) -> list[Listing]:
    """Every version of any package, fresh from the indexes, oldest first.

    As in uv, an index that cannot be asked ends the search: a namesake on a later one may be a stranger's.
    """
    found: dict[str, Listing] = {}
    failures = []
    indexes = _pinned(services, package) or _general(services)
    for index in indexes:
        try:
            listed = _listings(package, _page(services, index, package, None))
        except SourceError as error:
            if error.status in (404, *index.ignored_statuses):
                failures.append((index, error))
                continue
            if index.is_default:
                raise
            # Without its status, since callers take 403 to mean that there is no such package.
            raise SourceError(str(error)) from error
        found = {listing.version: listing for listing in listed} | found
        if found and index.is_final:
            break
    if len(failures) == len(indexes):
        raise _most_relevant(failures)
    return sorted(found.values(), key=lambda listing: versions.sort_key(listing.version))


def versions_of(services: Services, package: str) -> list[str]:
    """Oldest first. Empty for a package that no index has."""
    try:
        return [listing.version for listing in listings(services, package)]
    except SourceError as error:
        if error.status != 404:
            raise
        return []


def _general(services: Services) -> list[Index]:
    return [index for index in services.indexes if not index.is_explicit]


def _pinned(services: Services, package: str) -> list[Index]:
    found = []
    for index in services.indexes:
        if any(pin.package == package and _holds_here(pin.marker) for pin in index.pins):
            found.append(index)
    return found


def _holds_here(marker: str) -> bool:
    try:
        return not marker or Marker(marker).evaluate()
    except (ValueError, KeyError):
        return True


def _most_relevant(failures: list[tuple[Index, SourceError]]) -> SourceError:
    """An index that cannot be asked may have the package. But our own setting has the last word."""
    for index, error in failures:
        if index.is_default and index.is_final:
            return error
    for _, error in failures:
        if error.status not in (403, 404):
            return error
    return failures[-1][1]


def listing(services: Services, package: str, version: str) -> Listing:
    for candidate in listings(services, package):
        if candidate.version == version:
            return candidate
    raise SourceError(f"the package index has no {package} {version}")


def _page(services: Services, index: Index, package: str, etag: str | None) -> Reply:
    if index.url.startswith("file:"):
        raise _in_a_folder(index, package)
    service = services.indexes[index]
    url = service.base
    if not index.is_flat:
        url += f"/{package}/"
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
            page = ProjectPage.from_json_data(reply.json(), str(reply.url))
        else:
            page = ProjectPage.from_html(package, reply.content, str(reply.url))
    except (ValueError, TypeError, UnsupportedRepoVersionError) as error:
        raise SourceError(f"{reply.url} is not a page of a package index") from error
    files = []
    for file in page.packages:
        version = versions.parse(file.version or "")
        if not version or canonical(file.project or package) != package:
            continue
        wheel = Wheel(
            filename=printable(file.filename),
            url=without_login(file.url),
            size=file.size,
            has_metadata=bool(file.has_metadata),
        )
        python = printable(file.requires_python or "") or None
        yanked = printable(file.yanked_reason or "") if file.is_yanked else None
        files.append(support.File(versions.normalise(version), wheel, file.upload_time, python, yanked))
    if not files and re.search(rb"<(?:p|div|form)\b", reply.content):
        raise SourceError(f"{reply.url} lists no files of {package}")
    return support.listings(files)
