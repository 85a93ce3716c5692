"""What every source is given, and what it gives back."""

import base64
import threading
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from pydantic import TypeAdapter, ValidationError

from tracker.addresses import without_login
from tracker.config.indexes import Index, Login, from_netrc
from tracker.config.settings import Settings
from tracker.config.tracked import Package
from tracker.errors import SourceError
from tracker.sources.http import Http, Reply, origin
from tracker.sources.service import Service

T = TypeVar("T")

# GitHub allows 60 requests an hour without a token. A few are left for the user.
ANONYMOUS_REQUESTS = 55


class Services:
    def __init__(self, http: Http, settings: Settings) -> None:
        self.github = _service_at(
            http,
            "GitHub",
            settings.github_api,
            headers={"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"},
            token=settings.token,
            budget=None if settings.token else ANONYMOUS_REQUESTS,
            advice="" if settings.token else " Set GITHUB_TOKEN for a higher limit.",
        )
        self.osv = _service_at(http, "OSV", settings.osv_api)
        self.http, self._settings = http, settings
        self._lock = threading.Lock()
        self._indexes: dict[Index, Service] = {}
        if not settings.offline:
            _ = http.network  # A setting that is wrong is told once, and not for each source.

    @property
    def indexes(self) -> dict[Index, Service]:
        """In the order of asking."""
        with self._lock:
            self._indexes = self._indexes or {one: self._service(one) for one in self._settings.indexes}
        return self._indexes

    def site(self, url: str) -> Service:
        """The host of a page of notes."""
        return _service_at(self.http, origin(url), url, headers={"Accept": "text/html"})

    def holding(self, url: str) -> Service:
        """The index that a file is of, or else any: a login goes only to its own index's origin."""
        services = sorted(self.indexes.values(), key=lambda one: not url.startswith(one.base))
        return next((one for one in services if origin(one.base) == origin(url)), services[0])

    def _service(self, index: Index) -> Service:
        def elsewhere(url: str) -> str | None:
            host = urlsplit(url).hostname
            login = from_netrc(host) if host and host != urlsplit(index.url).hostname else None
            return f"Basic {_encoded(login)}" if login else None

        token = _encoded(index.login) if index.login else None
        return Service(
            self.http, "the package index", index.url, token=token, scheme="Basic", elsewhere=elsewhere
        )


def _service_at(http: Http, name: str, url: str, **settings: Any) -> Service:
    """A login moves from the address to a header, since addresses are stored and published."""
    parts = urlsplit(url)
    if parts.username:
        login = Login(unquote(parts.username), unquote(parts.password or ""), "its address")
        settings |= {"token": _encoded(login), "scheme": "Basic"}
    return Service(http, name, without_login(url), **settings)


def _encoded(login: Login) -> str:
    return base64.b64encode(f"{login.user}:{login.password}".encode()).decode()


@dataclass(frozen=True)
class Job:
    """One source of one package. `state` is what its last update asked to be given back."""

    name: str
    package: Package
    state: dict[str, Any]
    services: Services
    now: datetime
    source: str = ""
    # True until the source has once been read.
    is_first: bool = False

    @property
    def repository(self) -> str:
        return f"{self.services.github.base}/repos/{self.package.github}"


def parsed(reply: Reply, shape: TypeAdapter[T]) -> T:
    try:
        return shape.validate_python(reply.json())
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the reply"
        raise SourceError(f"{reply.url} answered with unexpected JSON: {where}: {first['msg']}") from invalid
