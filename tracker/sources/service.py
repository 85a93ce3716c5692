"""How one service is asked: logins, retries, ETags, redirects and rate limits."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import httpx
import stamina

from tracker.errors import Deferred, SourceError
from tracker.sources.http import Http, Reply, Transient, origin
from tracker.util import limits
from tracker.util.text import printable

_ATTEMPTS = 3
# A longer wait than this is left to the next run.
_PATIENCE_SECONDS = 10
_TIMEOUTS_BEFORE_GIVING_UP = 3

stamina.instrumentation.set_on_retry_hooks([])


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
    # The header for an address elsewhere, whose host may have a login of its own.
    elsewhere: Callable[[str], str | None] = lambda _: None
    _blocked: str | None = None
    _timeouts: int = 0
    _anonymous: "Service | None" = None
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
        except Transient as error:
            if error.wait is not None:
                self._blocked = str(error)
            raise
        return reply

    def _follow(
        self, method: str, url: httpx.URL, headers: dict[str, str], body: object, limit: int
    ) -> Reply:
        for _ in range(limits.REDIRECTS + 1):
            reply = self._send(method, url, headers, body, limit)
            if method == "GET" and self._refuses_token(reply):
                reply = self._without_token(url, headers, limit) or reply
            if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                return self._checked(reply, conditional="If-None-Match" in headers)
            url = url.join(reply.headers["location"])
        raise SourceError(f"{url} redirects more often than the limit of {limits.REDIRECTS}")

    def _refuses_token(self, reply: Reply) -> bool:
        """An organisation can refuse a token, even for what it shows to anybody."""
        has_token = self.token is not None and self.scheme == "Bearer"
        return has_token and reply.status == 403 and not self._is_limited(reply)

    def _without_token(self, url: httpx.URL, headers: dict[str, str], limit: int) -> Reply | None:
        """None where that is refused too. Its rate limit is another one, and says nothing of the token's."""
        with self._lock:
            self._anonymous = self._anonymous or Service(self.http, self.name, self.base)
        try:
            reply = self._anonymous._follow("GET", url, headers, None, limit)
        except SourceError:
            return None
        headers = {name: value for name, value in reply.headers.items() if "ratelimit" not in name}
        return replace(reply, headers=headers)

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
        elif login := self.elsewhere(str(url)):
            headers = {**headers, "Authorization": login}
        try:
            return self.http.send(method, url, headers, body, limit)
        except TimeoutError as error:
            self._timeouts += 1
            waited = f"within the limit of {self.http.timeout:g} s"
            if self._timeouts >= _TIMEOUTS_BEFORE_GIVING_UP:
                self._blocked = f"{self.name} keeps failing to answer {waited}"
            raise SourceError(f"{url} did not finish its answer {waited}") from error

    def _checked(self, reply: Reply, conditional: bool) -> Reply:
        if reply.status < 300 or (reply.unchanged and conditional):
            if reply.headers.get("x-ratelimit-remaining") == "0":
                self._blocked = self._limited(reply)
            return reply
        said = self._message(reply)
        wait = reply.headers.get("retry-after", "")
        if self._is_limited(reply):
            if wait.isdecimal() and int(wait) <= _PATIENCE_SECONDS:
                raise Transient(self._limited(reply), reply.status, float(wait))
            # Pressing on risks a ban, so nothing more is asked of this service in this run.
            self._blocked = self._limited(reply)
            raise SourceError(self._blocked, reply.status)
        message = f"{reply.url} answered {reply.status} {said}".strip()
        if reply.status == 401 and self.token and self.scheme == "Bearer":
            message = self._blocked = f"{self.name} refused the token (401). Renew GITHUB_TOKEN, or unset it."
        elif reply.status == 401 and self.scheme == "Basic":
            message += ". The login is refused" if self.token else ". Put a login for it into ~/.netrc"
        raise (Transient if reply.status in (408, 500, 502, 503, 504) else SourceError)(message, reply.status)

    def _is_limited(self, reply: Reply) -> bool:
        if reply.status != 403:
            return reply.status == 429
        if reply.headers.get("x-ratelimit-remaining") == "0" or reply.headers.get("retry-after"):
            return True
        return any(words in self._message(reply).lower() for words in ("rate limit", "abuse"))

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
    return isinstance(error, Transient) and (error.wait or True)
