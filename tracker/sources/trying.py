"""Tries each service once, for `tracker status --connect`."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import call

from tracker.addresses import without_login
from tracker.config import pip
from tracker.config.settings import Settings
from tracker.errors import InputError, SourceError
from tracker.model.record import Record, Shown
from tracker.sources.base import Services
from tracker.sources.http import CONCURRENCY, origin
from tracker.sources.service import Service


class ConnectionReport(Record):
    """How a service was reached. It holds no secret."""

    service: str
    address: Shown
    # The setting that gives the address.
    setting: str
    proxy: str | None
    certificates: tuple[str, ...]
    credentials: str | None
    error: str | None


def each(services: Services, settings: Settings) -> list[ConnectionReport]:
    with ThreadPoolExecutor(CONCURRENCY) as pool:
        return list(pool.map(call, _attempts(services, settings)))


def _attempts(services: Services, settings: Settings) -> Iterator[Callable[[], ConnectionReport]]:
    packages = settings.config.packages
    github, osv = services.github, services.osv
    for package in packages.values():
        if package.github:
            url = f"{github.base}/repos/{package.github}"
            setting = _first_set("TRACKER_GITHUB_API") or "the default"
            yield partial(_try, "GitHub", github, url, setting, _first_set("GITHUB_TOKEN", "GH_TOKEN"))
            break
    first = next((name for name, package in packages.items() if package.index), "pip")
    question = {"package": {"name": first, "ecosystem": "PyPI"}}
    setting = _first_set("TRACKER_OSV_API") or "the default"
    yield partial(_try, "OSV", osv, f"{osv.base}/v1/query", setting, body=question)
    for index, service in services.indexes.items():
        name = min((pin.package for pin in index.pins), default=first)
        login = index.login.origin if index.login else None
        # A further index need not have the package that we ask for.
        yield partial(
            _try, "index", service, f"{index.url}/{name}/", index.origin, login, not index.is_default
        )
    pages = {origin(package.page.url): package.page.url for package in packages.values() if package.page}
    for site in map(services.site, pages.values()):
        yield partial(_try, "page", site, site.base, settings.sources_path.name)


def _first_set(*variables: str) -> str | None:
    return next(filter(pip.variable, variables), None)


def _try(
    name: str,
    service: Service,
    url: str,
    setting: str,
    credentials: str | None = None,
    allows_404: bool = False,
    body: object = None,
) -> ConnectionReport:
    failure = None
    try:
        service.request(url, body=body, method="POST" if body else "GET", attempts=1)
    except SourceError as error:
        if not (allows_404 and error.status == 404):
            failure = str(error)
    except InputError as error:
        failure = str(error)
    network = service.http.network
    proxy = network.proxy(url)
    return ConnectionReport(
        service=name,
        address=service.base.rstrip("/"),
        setting=setting,
        proxy=f"{without_login(proxy.value)} ({proxy.origin})" if proxy else None,
        certificates=tuple(network.trusted) if url.startswith("https") else (),
        credentials=credentials,
        error=failure,
    )
