"""The transport under every httpx client: proxies, a deadline and a size limit for each reply."""

import json
import re
import ssl
import threading
import time
import zlib
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import httpx
import socksio

from tracker.errors import Deferred, SourceError, TooLarge
from tracker.sources.network import Network
from tracker.util import limits

CONCURRENCY = 6
_SLOWEST_BYTES_PER_SECOND = 200_000


class Transient(SourceError):
    """A failure that is worth another try, after `wait` seconds if the service named a time."""

    def __init__(self, message: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(message, status)
        self.wait = wait


class Reply(httpx.Response):
    """A response whose body has been read and decompressed."""

    @property
    def unchanged(self) -> bool:
        return self.status_code == 304

    @property
    def etag(self) -> Any:
        return self.headers.get("etag")

    @property
    def next_url(self) -> str | None:
        if "next" not in self.links:
            return None
        try:
            return str(self.url.join(self.links["next"]["url"]))
        except httpx.InvalidURL as error:
            raise SourceError(f"{self.url} gave an address that is not valid") from error

    def json(self, **_: Any) -> Any:
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError) as error:
            raise SourceError(f"{self.url} did not answer with JSON") from error


def origin(url: str | httpx.URL) -> str:
    parts = httpx.URL(url)
    return f"{parts.scheme}://{parts.netloc.decode()}"


@dataclass
class _Host:
    pool: httpx.HTTPTransport
    reached: bool = False
    failure: str | None = None
    has_abandoned_download: bool = False
    first_contact: threading.Lock = field(default_factory=threading.Lock)


class _Download(threading.Thread):
    """One request, in a thread that the caller can abandon: httpx has no total timeout, and no cancelling."""

    def __init__(self, pool: httpx.HTTPTransport, request: httpx.Request, timeout: float) -> None:
        super().__init__(daemon=True)
        self.pool = pool
        self.request = request
        self.deadline = time.monotonic() + timeout
        self.reply: Future[Reply] = Future()

    def run(self) -> None:
        try:
            self.reply.set_result(self._read(self.pool.handle_request(self.request)))
        except Exception as error:
            self.reply.set_exception(error)

    def check_deadline(self) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError

    def _read(self, response: httpx.Response) -> Reply:
        limit = self.request.extensions["limit"]
        # httpx would inflate without a limit, and take a stream that was cut short for a whole one.
        is_compressed = response.headers.pop("content-encoding", None) in ("gzip", "deflate")
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
        first_deadline = self.deadline
        content = bytearray()
        try:
            for chunk in response.iter_raw():
                if is_compressed:
                    chunk = inflater.decompress(chunk, limit + 1 - len(content))
                content += chunk
                if max(len(content), response.num_bytes_downloaded) > limit:
                    size = f"{limit / limits.MB:,.0f} MB"
                    raise TooLarge(f"the reply from {self.request.url} is larger than the limit of {size}")
                # A large reply earns more time, as long as it keeps coming.
                self.deadline = first_deadline + response.num_bytes_downloaded / _SLOWEST_BYTES_PER_SECOND
                self.check_deadline()
        finally:
            response.close()
        if is_compressed and content and not inflater.eof:
            raise zlib.error
        # After these redirects httpx would turn a POST into a GET, and so drop its body.
        if response.status_code in (301, 302, 303):
            response.status_code = 307
        return Reply(response.status_code, headers=response.headers, content=bytes(content))


class Http(httpx.BaseTransport):
    """Sends one request of a redirect chain. The request's extension `limit` is the most bytes to accept."""

    def __init__(self, timeout: float, stop: threading.Event | None = None) -> None:
        self.timeout = timeout
        self._stop = stop or threading.Event()
        self._cancelled = False
        self._hosts: dict[str, _Host] = {}
        self._lock = threading.Lock()

    def cancel(self) -> None:
        """Ends the requests under way and refuses new ones, as setting `stop` does."""
        self._cancelled = True

    @property
    def is_stopped(self) -> bool:
        return self._cancelled or self._stop.is_set()

    def close(self) -> None:
        for host in self._hosts.values():
            # A socket must not be closed under a thread that reads it. It goes with that thread.
            if not host.has_abandoned_download:
                host.pool.close()

    @cached_property
    def network(self) -> Network:
        return Network()

    def handle_request(self, request: httpx.Request) -> Reply:
        """The first request to a host goes alone, so that an unreachable host is tried once."""
        key = origin(request.url)
        with self._lock:
            if key not in self._hosts:
                self._hosts[key] = _Host(self._pool(str(request.url)))
        host = self._hosts[key]
        with host.first_contact:
            if host.failure:
                raise SourceError(host.failure)
            if not host.reached:
                try:
                    return self._exchange(host, request)
                finally:
                    host.reached = not host.failure
        return self._exchange(host, request)

    def _pool(self, url: str) -> httpx.HTTPTransport:
        """Certificates are loaded only where they are needed, since that takes long."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if url.startswith("https"):
            context = self.network.context
        setting = self.network.proxy(url)
        if setting is None:
            return httpx.HTTPTransport(context)
        proxy_context = self.network.context if setting.value.startswith("https") else None
        try:
            return httpx.HTTPTransport(context, proxy=httpx.Proxy(setting.value, ssl_context=proxy_context))
        except (ValueError, httpx.InvalidURL) as error:
            message = f"the proxy from {setting.origin} is no http, https or socks5 address"
            raise SourceError(message) from error

    def _exchange(self, host: _Host, request: httpx.Request) -> Reply:
        try:
            return self._download(host, request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, socksio.SOCKSError) as error:
            message = self._unreachable(str(request.url), str(error) or "no answer")
            if host.reached:
                raise Transient(message) from error
            host.failure = message
            raise SourceError(message) from error
        except httpx.TimeoutException as error:
            raise TimeoutError from error
        except (httpx.HTTPError, ssl.SSLError, zlib.error) as error:
            raise Transient(f"the reply from {request.url} broke off: {type(error).__name__}") from error

    def _download(self, host: _Host, request: httpx.Request) -> Reply:
        download = _Download(host.pool, request, self.timeout)
        if not self.is_stopped:
            download.start()
        try:
            while not self.is_stopped:
                download.join(0.1)
                if not download.is_alive():
                    return download.reply.result()
                download.check_deadline()
            raise Deferred("stopped")
        finally:
            if download.is_alive():
                host.has_abandoned_download = True

    def _unreachable(self, url: str, cause: str) -> str:
        if "certificate verify failed" in cause.lower():
            cause = re.sub(r"\[SSL.*?\] | \(_ssl.*", "", cause) + ". Name your company's root in PIP_CERT"
        if proxy := self.network.proxy(url):
            return f"cannot reach {origin(url)} through the proxy {origin(proxy.value)}: {cause}"
        return f"cannot reach {origin(url)}: {cause}"
