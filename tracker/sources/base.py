"""What every source is given, and what it gives back."""

import threading
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from tracker.config.settings import Settings
from tracker.config.tracked import Package
from tracker.errors import SourceError
from tracker.sources.http import Http, Reply, Service, shown
from tracker.sources.index_url import configured_index, split_login

T = TypeVar("T")

# GitHub allows 60 requests an hour without a token. A few are left for the user.
ANONYMOUS_REQUESTS = 55


class Services:
    def __init__(self, http: Http, settings: Settings) -> None:
        self.github = Service(
            http,
            "GitHub",
            settings.github_api,
            headers={"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"},
            token=settings.token,
            budget=None if settings.token else ANONYMOUS_REQUESTS,
            advice="" if settings.token else " Set GITHUB_TOKEN for a higher limit.",
        )
        self.osv = Service(http, "OSV", settings.osv_api)
        self.http, self._index_url = http, settings.index_url
        self._index: Service | None = None
        self._lock = threading.Lock()

    @property
    def index(self) -> Service:
        with self._lock:
            if self._index is None:
                base, login = split_login(self._index_url or configured_index())
                self._index = Service(self.http, "the package index", base, token=login, scheme="Basic")
            return self._index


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
        raise SourceError(
            f"{shown(reply.url)} answered with unexpected JSON: {where}: {first['msg']}"
        ) from invalid
