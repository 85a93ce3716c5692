"""Tries each service once, and says by which way."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tracker.addresses import without_login
from tracker.config import pip
from tracker.config.settings import Settings
from tracker.errors import InputError, SourceError
from tracker.model.record import Record, Shown
from tracker.sources.base import Services
from tracker.sources.http import CONCURRENCY, origin
from tracker.sources.service import Service


class Connection(Record):
    """It holds no secret."""

    service: str
    address: Shown
    # The setting that gives the address.
    setting: str
    proxy: str | None
    certificates: tuple[str, ...]
    credentials: str | None
    error: str | None


class _Attempt(NamedTuple):
    name: str
    service: Service
    url: str
    setting: str
    credentials: str | None = None
    body: object = None
    # A further index need not have the package that we ask for.
    may_lack: bool = False


def each(services: Services, settings: Settings) -> list[Connection]:
    with ThreadPoolExecutor(CONCURRENCY) as pool:
        return list(pool.map(_try, _attempts(services, settings)))


def _attempts(services: Services, settings: Settings) -> Iterator[_Attempt]:
    packages, github, osv = settings.config.packages, services.github, services.osv
    first = next((name for name, package in packages.items() if package.index), "pip")
    for repository in [package.github for package in packages.values() if package.github][:1]:
        token = _which("GITHUB_TOKEN", "GH_TOKEN")
        setting = _which("TRACKER_GITHUB_API") or "the default"
        yield _Attempt("GitHub", github, f"{github.base}/repos/{repository}", setting, token)
    question = {"package": {"name": first, "ecosystem": "PyPI"}}
    yield _Attempt(
        "OSV", osv, f"{osv.base}/v1/query", _which("TRACKER_OSV_API") or "the default", body=question
    )
    for index, service in services.indexes.items():
        url = f"{index.url}/{min(index.only or [first])}/"
        login = index.login.origin if index.login else None
        yield _Attempt("index", service, url, index.origin, login, may_lack=not index.is_default)
    pages = {origin(package.page.url): package.page.url for package in packages.values() if package.page}
    for url in pages.values():
        yield _Attempt("page", services.site(url), without_login(url), settings.sources_path.name)


def _which(*names: str) -> str | None:
    return next(filter(pip.variable, names), None)


def _try(attempt: _Attempt) -> Connection:
    network, failure = attempt.service.http.network, None
    try:
        attempt.service.request(attempt.url, body=attempt.body, attempts=1)
    except (SourceError, InputError) as error:
        is_lacking = attempt.may_lack and getattr(error, "status", None) == 404
        failure = None if is_lacking else str(error)
    proxy = network.proxy(attempt.url)
    return Connection(
        service=attempt.name,
        address=attempt.service.base.rstrip("/"),
        setting=attempt.setting,
        proxy=f"{without_login(proxy.value)} ({proxy.origin})" if proxy else None,
        certificates=tuple(network.trusted) if attempt.url.startswith("https") else (),
        credentials=attempt.credentials,
        error=failure,
    )
