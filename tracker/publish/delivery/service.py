"""A channel's service, through Apprise. Nothing that Apprise says or raises gets out: it quotes addresses."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from http.client import responses
from typing import Any

import apprise
from apprise.plugins.email import NotifyEmail

from tracker.errors import InputError
from tracker.publish.delivery.messages import OutgoingMessage, Shape
from tracker.sources.network import Network
from tracker.util.text import digest

_LOGGERS = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")
_STATUS = re.compile(r"\berror=([1-5]\d\d)\b")
_SMTP_STATUS = re.compile(r"\(([45]\d\d), b['\"]")
# Slack cuts an attachment here, and says nothing of it. Apprise allows more.
_BODY_LIMITS = {"Slack": 8000}
# What Apprise's log may hold, and our words for it.
_CAUSES = {
    r"timed out|timeout=": "the service did not answer in time",
    r"certificate|\[SSL|STARTTLS": "no secure connection to the service could be made",
    r"connection error|socket exception": "cannot reach the service",
}


@dataclass(frozen=True)
class Failure:
    reason: str
    # True where it is this message that was refused, so that others may get through.
    of_message: bool = False
    # The recipients who got it all the same, each as a digest.
    served: frozenset[str] = frozenset()


class _Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        # The other lines hold the message, whose words could pass for a cause.
        if record.name == "apprise" and (
            record.levelno >= logging.WARNING or "Exception" in str(record.msg)[:20]
        ):
            self.lines.append(record.getMessage())


@contextmanager
def _silenced() -> Iterator[list[str]]:
    """Keeps the libraries' logs, warnings and exceptions in. Yields what Apprise logs of a failure."""
    log = _Log()
    before = []
    for logger in map(logging.getLogger, _LOGGERS):
        before.append((logger, logger.level, logger.propagate, logger.handlers))
        logger.setLevel(logging.DEBUG)
        logger.propagate, logger.handlers = False, [log]
    try:
        with warnings.catch_warnings(action="ignore"), suppress(Exception):
            yield log.lines
    finally:
        for logger, level, propagate, handlers in before:
            logger.setLevel(level)
            logger.propagate, logger.handlers = propagate, handlers


class Notifier:
    def __init__(self, client: apprise.Apprise, address: str, timeout: float) -> None:
        (plugin,) = client
        _configure(plugin, address, timeout)
        self._client = client
        self._plugin: Any = plugin
        # Discord reads Markdown whatever it is told, and would unfold each bare link.
        form = plugin.resolve_format("markdown" if plugin.service_name == "Discord" else None)
        self.shape = Shape(
            form.value,
            min(plugin.body_maxlen, _BODY_LIMITS.get(str(plugin.service_name), plugin.body_maxlen)),
            max(plugin.title_maxlen, 0),
            plugin.body_max_line_count,
            lambda body: plugin.dialect_convert(body, form),
        )

    def send(self, message: OutgoingMessage, served: frozenset[str] = frozenset()) -> Failure | None:
        """The recipients who were `served` already are passed over."""
        reached: set[str] = set()
        # Apprise asks these about each recipient, for its own retries. Ours outlast the process.
        self._plugin.is_delivered = lambda key, per_message=False: digest(key) in served
        self._plugin.mark_delivered = lambda key, per_message=False: reached.add(digest(key))
        with Network().exported(), _silenced() as log:
            if self._client.notify(message.body, message.title, body_format=self.shape.format):
                return None
        return replace(_failure("\n".join(log)), served=frozenset(reached))


def connect(address: str, variable: str, timeout: float) -> Notifier:
    """Raises InputError for an address that cannot be used. It sends nothing yet."""
    problem = (
        "does not hold a URL that Apprise can use. A webhook's is json://HOST/PATH, or jsons:// for https."
    )
    with _silenced():
        asset = apprise.AppriseAsset(
            app_id="ML release tracker",
            app_desc="ML release tracker",
            image_url_mask="",
            async_mode=False,
            # A redirect turns the POST into a GET, which a login page answers with a success.
            http_redirects=False,
        )
        client = apprise.Apprise(asset=asset)
        if client.add(address):
            if len(client) == 1:
                return Notifier(client, address, timeout)
            problem = "holds several URLs. Give each a channel of its own."
    raise InputError(f"{variable} {problem}")


def _configure(plugin: Any, address: str, timeout: float) -> None:
    # Apprise would call a failure of an optional service a success.
    plugin.optional = False
    if "rto=" not in address:
        # Its own four seconds give up on a slow service that then posts the message after all.
        plugin.socket_read_timeout = timeout
    if isinstance(plugin, NotifyEmail):
        # A copy would go out with each recipient's mail, and again whenever one of them is refused.
        copies = (plugin.cc | plugin.bcc) - {address for _, address in plugin.targets}
        plugin.targets += [(False, address) for address in sorted(copies)]
        plugin.cc, plugin.bcc = set(), set()


def _failure(log: str) -> Failure:
    if status := _STATUS.search(log):
        code = int(status[1])
        answer = f"{code} {responses.get(code, '')}".strip()
        reason = f"the service answered {answer}."
        if 300 <= code < 400:
            reason += " Give the address that it leads to, if that is no login page."
        return Failure(reason, of_message=code in (400, 413, 422))
    if status := _SMTP_STATUS.search(log):
        return Failure(f"the mail server answered {status[1]}.", of_message=status[1] in ("552", "554"))
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, log, re.I):
            return Failure(f"{cause}.")
    return Failure("the service did not take the message.")
