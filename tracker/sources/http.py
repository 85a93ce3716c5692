"""The one HTTP client: its connections, deadlines and size limits."""

import asyncio
import concurrent.futures
import json
import re
import ssl
import threading
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import httpx
import socksio

from tracker import __version__
from tracker.errors import Deferred, SourceError, TooLarge
from tracker.sources.network import Network
from tracker.util import limits

CONCURRENCY = 6
_CONNECT_SECONDS = 5.0
_SLOWEST_BYTES_PER_SECOND = 200_000


class Transient(SourceError):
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
            raise SourceError(f"{self.url} did not answer with JSON") from error


def origin(url: str | httpx.URL) -> str:
    parts = httpx.URL(url)
    return f"{parts.scheme}://{parts.netloc.decode()}"


@dataclass
class _Host:
    client: httpx.AsyncClient
    reached: bool = False
    failure: str | None = None
    first_contact: threading.Lock = field(default_factory=threading.Lock)


class Http:
    """Requests run on an event loop of their own, because only there can one be given a total deadline."""

    def __init__(self, timeout: float, stop: threading.Event | None = None) -> None:
        self.timeout, self.stop = timeout, stop or threading.Event()
        self._hosts: dict[str, _Host] = {}
        # One for each proxy, and for whether certificates come into it, since loading those takes long.
        self._clients: dict[tuple[str | None, bool], httpx.AsyncClient] = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._connecting = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        for client in self._clients.values():
            asyncio.run_coroutine_threadsafe(client.aclose(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cancel(self) -> None:
        """Ends the requests under way, and refuses new ones."""
        self._closed = True

    @cached_property
    def network(self) -> Network:
        return Network()

    def _client(self, url: httpx.URL) -> httpx.AsyncClient:
        proxy = self.network.proxy(str(url))
        address = proxy.value if proxy else None
        is_secure = url.scheme == "https" or (address or "").startswith("https")
        if (address, is_secure) not in self._clients:
            context = self.network.context if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            try:
                is_tls = address and address.startswith("https")
                way = httpx.Proxy(address, ssl_context=context if is_tls else None) if address else None
            except (ValueError, httpx.InvalidURL) as error:
                named_in = proxy.origin if proxy else ""
                raise SourceError(f"the proxy from {named_in} is no http, https or socks5 address") from error
            self._clients[address, is_secure] = httpx.AsyncClient(
                headers={"User-Agent": f"ml-release-tracker/{__version__}", "Accept-Encoding": "gzip"},
                timeout=httpx.Timeout(self.timeout, connect=min(self.timeout, _CONNECT_SECONDS)),
                verify=context,
                proxy=way,
                trust_env=False,
            )
        return self._clients[address, is_secure]

    def send(self, method: str, url: httpx.URL, headers: dict[str, str], body: object, limit: int) -> Reply:
        """One request. The first to a host goes alone, so that an unreachable host is tried once."""
        with self._connecting:
            if origin(url) not in self._hosts:
                self._hosts[origin(url)] = _Host(self._client(url))
        host = self._hosts[origin(url)]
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
            self._exchange(host, method, url, headers, body, limit), self._loop
        )
        while not concurrent.futures.wait([future], 0.1).done:
            if self._closed or self.stop.is_set():
                future.cancel()
                raise Deferred("stopped")
        try:
            reply = future.result()
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, socksio.SOCKSError) as error:
            message = self._unreached(url, str(error) or "no answer")
            if host.reached:
                raise Transient(message) from error
            host.failure = message
            raise SourceError(message) from error
        except (TimeoutError, httpx.TimeoutException) as error:
            host.reached = True
            raise TimeoutError from error
        except (httpx.HTTPError, zlib.error, ssl.SSLError) as error:
            host.reached = True
            raise Transient(f"the reply from {url} broke off: {type(error).__name__}") from error
        host.reached = True
        return reply

    def _unreached(self, url: httpx.URL, cause: str) -> str:
        proxy = self.network.proxy(str(url))
        way = f" through the proxy {origin(proxy.value)}" if proxy else ""
        if "certificate verify failed" in cause.lower():
            cause = re.sub(r"\[SSL.*?\] | \(_ssl.*", "", cause) + ". Name your company's root in PIP_CERT"
        return f"cannot reach {origin(url)}{way}: {cause}"

    async def _exchange(
        self, host: _Host, method: str, url: httpx.URL, headers: dict[str, str], body: object, limit: int
    ) -> Reply:
        too_large = TooLarge(f"the reply from {url} is larger than the limit of {limit / limits.MB:,.0f} MB")
        async with (
            asyncio.timeout(self.timeout) as deadline,
            host.client.stream(method, url, headers=headers, json=body) as response,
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
