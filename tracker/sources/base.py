"""What every source is given, and what it gives back."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from tracker.config.indexes import Index
from tracker.config.settings import Settings
from tracker.config.tracked import Package
from tracker.errors import SourceError
from tracker.model.versions import Window
from tracker.sources.http import Http, Reply, origin
from tracker.sources.service import Service

T = TypeVar("T")

# GitHub allows 60 requests an hour without a token. A few are left for the user.
ANONYMOUS_REQUESTS = 55
UNFINISHED = "older releases are still to be fetched"
GITHUB_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}


class Services:
    def __init__(self, http: Http, settings: Settings) -> None:
        self.http = http
        self._settings = settings
        self.osv = Service(http, "OSV", settings.osv_api)
        self.github = Service(http, "GitHub", settings.github_api, GITHUB_HEADERS, settings.token)
        if not settings.token:
            self.github.budget = ANONYMOUS_REQUESTS
            self.github.advice = " Set GITHUB_TOKEN for a higher limit."
        if not settings.offline:
            _ = http.network  # A wrong setting is reported once, and not for each source.

    @cached_property
    def indexes(self) -> dict[Index, Service]:
        """In the order of asking."""
        return {
            index: Service(self.http, "the package index", index.url, login=index.login, is_index=True)
            for index in self._settings.indexes
        }

    def site(self, url: str) -> Service:
        """The service for a page of notes."""
        return Service(self.http, origin(url), url, {"Accept": "text/html"})

    def holding(self, url: str) -> Service:
        """The index that a file belongs to, or else any: a login goes only to its own index's origin."""

        def closeness(service: Service) -> tuple[bool, bool]:
            return origin(service.base) == origin(url), url.startswith(service.base)

        return max(self.indexes.values(), key=closeness)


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
    # The only versions that are wanted, where a check asks.
    window: Window | None = None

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
