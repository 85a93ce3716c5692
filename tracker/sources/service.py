"""The client of one service: its login, retries, ETags and rate limit."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import cast
from urllib.parse import unquote, urlsplit

import httpx
import stamina

from tracker import __version__
from tracker.addresses import without_login
from tracker.config.indexes import Login, from_netrc
from tracker.errors import Deferred, SourceError
from tracker.sources.http import Http, Reply, Transient, origin
from tracker.util import limits
from tracker.util.text import printable

_ATTEMPTS = 3
_CONNECT_SECONDS = 5.0
# A longer wait than this is left to the next run.
_PATIENCE_SECONDS = 10
_TIMEOUTS_BEFORE_GIVING_UP = 3

stamina.instrumentation.set_on_retry_hooks([])


@dataclass
class Service:
    """`token` or `login` goes to the origin of `base`, and nowhere else."""

    http: Http
    name: str
    base: str
    headers: Mapping[str, str] = field(default_factory=dict)
    token: str | None = field(default=None, repr=False)
    login: Login | None = None
    # An index may keep its files on another host, which has a login of its own in `.netrc`.
    is_index: bool = False
    # How many more requests may be made in this run.
    budget: int | None = None
    advice: str = ""
    # Why nothing more is asked in this run.
    _blocked: str | None = None
    _timeouts: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        # A login moves from the address to a header, since addresses are stored and published.
        parts = urlsplit(self.base)
        if parts.username:
            self.login = Login(unquote(parts.username), unquote(parts.password or ""), "its address")
            self.token = None
        self.base = without_login(self.base)
        self._client = httpx.Client(
            transport=self.http,
            headers={
                "User-Agent": f"ml-release-tracker/{__version__}",
                "Accept-Encoding": "gzip",
                **self.headers,
            },
            timeout=httpx.Timeout(self.http.timeout, connect=min(self.http.timeout, _CONNECT_SECONDS)),
            follow_redirects=True,
            max_redirects=limits.REDIRECTS,
            event_hooks={"request": [self._admit, self._authorize]},
        )

    def request(
        self,
        url: str,
        etag: str | None = None,
        headers: Mapping[str, str] | None = None,
        body: object = None,
        limit: int = limits.REPLY_BYTES,
        method: str = "GET",
        attempts: int = _ATTEMPTS,
    ) -> Reply:
        """Returns a success or "not modified". Any other answer raises SourceError."""
        headers = dict(headers or {})
        if etag and etag.isascii():
            headers["If-None-Match"] = etag
        retrying = stamina.RetryingCaller(attempts=attempts, timeout=None, wait_initial=0.3, wait_jitter=0.2)
        try:
            return retrying(_retry_after, self._try_once, method, url, headers, body, limit)
        except Transient as error:
            if error.wait is not None:
                self._blocked = str(error)
            raise

    def _try_once(self, method: str, url: str, headers: dict[str, str], body: object, limit: int) -> Reply:
        try:
            response = self._client.request(
                method, url, headers=headers, json=body, extensions={"limit": limit}
            )
        except httpx.TooManyRedirects as error:
            raise SourceError(f"{url} redirects more often than the limit of {limits.REDIRECTS}") from error
        except (httpx.InvalidURL, httpx.RemoteProtocolError) as error:
            raise SourceError(f"{self.name} gave an address that is not valid") from error
        except TimeoutError as error:
            self._timeouts += 1
            waited = f"within the limit of {self.http.timeout:g} s"
            if self._timeouts >= _TIMEOUTS_BEFORE_GIVING_UP:
                self._blocked = f"{self.name} keeps failing to answer {waited}"
            raise SourceError(f"{url} did not finish its answer {waited}") from error
        reply = cast(Reply, response)
        if reply.is_success or (reply.unchanged and "If-None-Match" in headers):
            if reply.headers.get("x-ratelimit-remaining") == "0":
                self._blocked = self._rate_limit_message(reply)
            return reply
        if self._is_rate_limited(reply):
            raise self._rate_limit_error(reply)
        # An organisation can refuse a token, even for what it shows to anybody.
        if reply.status_code == 403 and self.token and method == "GET":
            with suppress(SourceError):
                return self._anonymous._try_once(method, url, headers, body, limit)
        raise self._error(reply)

    @cached_property
    def _anonymous(self) -> "Service":
        """The same service without the token, where it has another rate limit."""
        return Service(self.http, self.name, self.base, self.headers)

    def _admit(self, request: httpx.Request) -> None:
        """Like `_authorize`, this runs for each request of a redirect chain."""
        if request.url.scheme not in ("http", "https"):
            raise SourceError(
                f"{self.name} pointed to a '{request.url.scheme}' address, which is not the web"
            )
        if self._blocked:
            raise SourceError(self._blocked)
        if self.budget is None:
            return
        with self._lock:
            if self.budget <= 0:
                message = (
                    f"this run's requests to {self.name} are used up; the next run continues.{self.advice}"
                )
                raise Deferred(message)
            self.budget -= 1

    def _authorize(self, request: httpx.Request) -> None:
        request.headers.pop("Authorization", None)
        login = None
        if origin(request.url) == origin(self.base):
            login = self.login
            if self.token:
                request.headers["Authorization"] = f"Bearer {self.token}"
        elif self.is_index and request.url.host != httpx.URL(self.base).host:
            login = from_netrc(request.url.host)
        if login:
            request.headers["Authorization"] = f"Basic {login.encoded}"

    def _error(self, reply: Reply) -> SourceError:
        status = reply.status_code
        message = f"{reply.url} answered {status} {self._message(reply)}".strip()
        if status in (408, 500, 502, 503, 504):
            return Transient(message, status)
        if status == 401:
            if self.token:
                message = f"{self.name} refused the token (401). Renew GITHUB_TOKEN, or unset it."
                self._blocked = message
            elif self.login:
                message += ". The login is refused"
            elif self.is_index:
                message += ". Put a login for it into ~/.netrc"
        return SourceError(message, status)

    def _is_rate_limited(self, reply: Reply) -> bool:
        if reply.status_code != 403:
            return reply.status_code == 429
        if reply.headers.get("x-ratelimit-remaining") == "0" or reply.headers.get("retry-after"):
            return True
        message = self._message(reply).lower()
        return "rate limit" in message or "abuse" in message

    def _rate_limit_error(self, reply: Reply) -> SourceError:
        message = self._rate_limit_message(reply)
        wait = reply.headers.get("retry-after", "")
        if wait.isdecimal() and int(wait) <= _PATIENCE_SECONDS:
            return Transient(message, reply.status_code, float(wait))
        self._blocked = message  # Pressing on risks a ban.
        return SourceError(message, reply.status_code)

    def _rate_limit_message(self, reply: Reply) -> str:
        wait = reply.headers.get("retry-after", "")
        reset = reply.headers.get("x-ratelimit-reset", "")
        when = "try again in a few minutes"
        if wait.isdecimal():
            when = f"try again in {wait} s"
        elif reset.isdecimal() and len(reset) < 12:
            when = f"it resets at {datetime.fromtimestamp(int(reset), UTC):%Y-%m-%d %H:%M:%S} UTC"
        return f"{self.name}'s rate limit is reached; {when}.{self.advice}"

    def _message(self, reply: Reply) -> str:
        """The service's own words for a failure, without any secret that they quote."""
        try:
            message = str(reply.json()["message"])
        except (SourceError, KeyError, TypeError):
            return httpx.codes.get_reason_phrase(reply.status_code)
        if self.token:
            message = message.replace(self.token, "…")
        if self.login:
            message = message.replace(self.login.encoded, "…")
        return " ".join(printable(message).split())[:200]


def _retry_after(error: BaseException) -> bool | float:
    return isinstance(error, Transient) and (error.wait or True)
