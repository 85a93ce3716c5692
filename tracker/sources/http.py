"""The one HTTP client: deadlines, retries, ETags, redirects, rate limits and size limits."""

import asyncio
import concurrent.futures
import json
import threading
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

import httpx
import stamina

from tracker import __version__
from tracker.errors import Deferred, SourceError, TooLarge
from tracker.util import limits
from tracker.util.text import printable

CONCURRENCY = 6
_ATTEMPTS = 3
_CONNECT_SECONDS = 5.0
# A longer wait than this is left to the next run.
_PATIENCE_SECONDS = 10
_SLOWEST_BYTES_PER_SECOND = 200_000
_TIMEOUTS_BEFORE_GIVING_UP = 3

stamina.instrumentation.set_on_retry_hooks([])


class _Transient(SourceError):
    """Worth another try, after `wait` seconds if the service named a time."""

    def __init__(self, message: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(message, status)
        self.wait = wait


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    content: bytes
    url: str
    next_url: str | None

    @property
    def unchanged(self) -> bool:
        return self.status == 304

    @property
    def etag(self) -> str | None:
        return self.headers.get("etag")

    def json(self) -> Any:
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError) as error:
            raise SourceError(f"{shown(self.url)} did not answer with JSON") from error


def origin(url: str | httpx.URL) -> str:
    parts = httpx.URL(url)
    return f"{parts.scheme}://{parts.netloc.decode()}"


def shown(url: str | httpx.URL) -> str:
    """An address without its password or query, either of which may be a secret."""
    return origin(url) + httpx.URL(url).path


@dataclass
class _Host:
    reached: bool = False
    failure: str | None = None
    first_contact: threading.Lock = field(default_factory=threading.Lock)


class Http:
    """Requests run on an event loop of their own, because only there can one be given a total deadline."""

    def __init__(self, timeout: float, stop: threading.Event | None = None) -> None:
        self.timeout, self.stop = timeout, stop or threading.Event()
        self._hosts: dict[str, _Host] = {}
        self._client = httpx.AsyncClient(
            headers={"User-Agent": f"ml-release-tracker/{__version__}", "Accept-Encoding": "gzip"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._closed = False

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        asyncio.run_coroutine_threadsafe(self._client.aclose(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cancel(self) -> None:
        """Ends the requests under way, and refuses new ones."""
        self._closed = True

    def send(self, method: str, url: httpx.URL, headers: dict[str, str], body: object, limit: int) -> Reply:
        """One request. The first to a host goes alone, so that an unreachable host is tried once."""
        host = self._hosts.setdefault(origin(url), _Host())
        if not host.reached:
            with host.first_contact:
                if host.failure:
                    raise SourceError(host.failure)
                if not host.reached:
                    return self._wait(host, method, url, headers, body, limit)
        return self._wait(host, method, url, headers, body, limit)

    def _wait(
        self, host: _Host, method: str, url: httpx.URL, headers: dict[str, str], body: object, limit: int
    ) -> Reply:
        if self._closed or self.stop.is_set():
            raise Deferred("stopped")
        future = asyncio.run_coroutine_threadsafe(
            self._exchange(method, url, headers, body, limit), self._loop
        )
        while not concurrent.futures.wait([future], 0.1).done:
            if self._closed or self.stop.is_set():
                future.cancel()
                raise Deferred("stopped")
        try:
            reply = future.result()
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            message = f"cannot reach {origin(url)}: {str(error) or 'no answer'}"
            if host.reached:
                raise _Transient(message) from error
            host.failure = message
            raise SourceError(message) from error
        except (TimeoutError, httpx.TimeoutException) as error:
            host.reached = True
            raise TimeoutError from error
        except (httpx.HTTPError, zlib.error) as error:
            host.reached = True
            raise _Transient(f"the reply from {shown(url)} broke off: {type(error).__name__}") from error
        host.reached = True
        return reply

    async def _exchange(
        self, method: str, url: httpx.URL, headers: dict[str, str], body: object, limit: int
    ) -> Reply:
        too_large = TooLarge(
            f"the reply from {shown(url)} is larger than the limit of {limit / limits.MB:,.0f} MB"
        )
        async with (
            asyncio.timeout(self.timeout) as deadline,
            self._client.stream(method, url, headers=headers, json=body) as response,
        ):
            # httpx would inflate a reply whole, whatever its size.
            inflater = (
                zlib.decompressobj(47)
                if response.headers.get("content-encoding") in ("gzip", "deflate")
                else None
            )
            content = bytearray()
            async for chunk in response.aiter_raw():
                content += inflater.decompress(chunk, limit + 1 - len(content)) if inflater else chunk
                if max(len(content), response.num_bytes_downloaded) > limit:
                    raise too_large
                # A large reply earns more time, as long as it keeps coming.
                deadline.reschedule((deadline.when() or 0) + len(chunk) / _SLOWEST_BYTES_PER_SECOND)
            if inflater and content and not inflater.eof:
                raise zlib.error
            following = response.links.get("next", {}).get("url")
            next_url = str(url.join(following)) if following else None
            return Reply(response.status_code, response.headers, bytes(content), str(url), next_url)


@dataclass
class Service:
    """One service's share of the client. `token` goes to the origin of `base`, and nowhere else."""

    http: Http
    name: str
    base: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    token: str | None = field(default=None, repr=False)
    scheme: str = "Bearer"
    budget: int | None = None
    advice: str = ""
    _blocked: str | None = None
    _timeouts: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def request(
        self,
        url: str,
        etag: str | None = None,
        headers: Mapping[str, str] | None = None,
        body: object = None,
        limit: int = limits.REPLY_BYTES,
        method: str | None = None,
        attempts: int = _ATTEMPTS,
    ) -> Reply:
        """A GET, or a POST of `body`. Any answer but a success or "not modified" raises SourceError."""
        method = method or ("GET" if body is None else "POST")
        sent = {
            **self.headers,
            **(headers or {}),
            **({"If-None-Match": etag} if etag and etag.isascii() else {}),
        }
        try:
            for attempt in stamina.retry_context(
                on=_retry_after, attempts=attempts, timeout=None, wait_initial=0.3, wait_jitter=0.2
            ):
                with attempt:
                    reply = self._follow(method, httpx.URL(url), sent, body, limit)
        except httpx.InvalidURL as error:
            raise SourceError(f"{self.name} gave an address that is not valid") from error
        except _Transient as error:
            if error.wait is not None:
                self._blocked = str(error)
            raise
        return reply

    def _follow(
        self, method: str, url: httpx.URL, headers: dict[str, str], body: object, limit: int
    ) -> Reply:
        for _ in range(limits.REDIRECTS + 1):
            reply = self._send(method, url, headers, body, limit)
            if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                return self._checked(reply, conditional="If-None-Match" in headers)
            url = url.join(reply.headers["location"])
        raise SourceError(f"{shown(url)} redirects more often than the limit of {limits.REDIRECTS}")

    def _send(self, method: str, url: httpx.URL, headers: dict[str, str], body: object, limit: int) -> Reply:
        if url.scheme not in ("http", "https"):
            raise SourceError(f"{self.name} pointed to a '{url.scheme}' address, which is not the web")
        with self._lock:
            if self._blocked:
                raise SourceError(self._blocked)
            if self.budget is not None:
                if self.budget <= 0:
                    raise Deferred(
                        f"this run's requests to {self.name} are spent; the next run goes on.{self.advice}"
                    )
                self.budget -= 1
        if self.token and origin(url) == origin(self.base):
            headers = {**headers, "Authorization": f"{self.scheme} {self.token}"}
        try:
            return self.http.send(method, url, headers, body, limit)
        except TimeoutError as error:
            self._timeouts += 1
            waited = f"within the limit of {self.http.timeout:g} s"
            if self._timeouts >= _TIMEOUTS_BEFORE_GIVING_UP:
                self._blocked = f"{self.name} keeps failing to answer {waited}"
            raise SourceError(f"{shown(url)} did not finish its answer {waited}") from error

    def _checked(self, reply: Reply, conditional: bool) -> Reply:
        spent = reply.headers.get("x-ratelimit-remaining") == "0"
        if reply.status < 300 or (reply.unchanged and conditional):
            if spent:
                self._blocked = self._limited(reply)
            return reply
        said = self._message(reply)
        wait = reply.headers.get("retry-after", "")
        hinted = spent or wait or any(word in said.lower() for word in ("rate limit", "abuse"))
        if reply.status == 429 or (reply.status == 403 and hinted):
            if wait.isdecimal() and int(wait) <= _PATIENCE_SECONDS:
                raise _Transient(self._limited(reply), reply.status, float(wait))
            # Pressing on risks a ban, so nothing more is asked of this service in this run.
            self._blocked = self._limited(reply)
            raise SourceError(self._blocked, reply.status)
        message = f"{shown(reply.url)} answered {reply.status} {said}".strip()
        if reply.status == 401 and self.token and self.scheme == "Bearer":
            message = self._blocked = f"{self.name} refused the token (401). Renew GITHUB_TOKEN, or unset it."
        raise (_Transient if reply.status in (408, 500, 502, 503, 504) else SourceError)(
            message, reply.status
        )

    def _limited(self, reply: Reply) -> str:
        wait, reset = reply.headers.get("retry-after", ""), reply.headers.get("x-ratelimit-reset", "")
        when = "try again in a few minutes"
        if wait.isdecimal():
            when = f"try again in {wait} s"
        elif reset.isdecimal() and len(reset) < 12:
            when = f"it resets at {datetime.fromtimestamp(int(reset), UTC):%Y-%m-%d %H:%M:%S} UTC"
        return f"{self.name}'s rate limit is reached; {when}.{self.advice}"

    def _message(self, reply: Reply) -> str:
        try:
            said = str(reply.json()["message"])
        except (SourceError, KeyError, TypeError):
            said = httpx.codes.get_reason_phrase(reply.status)
        return " ".join(printable(said.replace(self.token or "\x00", "…")).split())[:200]


def _retry_after(error: BaseException) -> bool | float:
    return isinstance(error, _Transient) and (error.wait or True)
