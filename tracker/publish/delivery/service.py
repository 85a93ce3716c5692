"""A channel's service, through Apprise. Nothing that Apprise says or raises gets out: it quotes addresses."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus

import apprise

from tracker.publish.delivery.messages import Message, Shape
from tracker.sources.network import Network

_LOGGERS = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")
_STATUS = re.compile(r"\berror=([1-5]\d\d)\b")
_SMTP_STATUS = re.compile(r"\(([45]\d\d), b['\"]")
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
    before = [
        (logger, logger.level, logger.propagate, logger.handlers)
        for logger in map(logging.getLogger, _LOGGERS)
    ]
    for logger, *_ in before:
        logger.setLevel(logging.DEBUG)
        logger.propagate, logger.handlers = False, [log]
    try:
        with warnings.catch_warnings(action="ignore"), suppress(Exception):
            yield log.lines
    finally:
        for logger, level, propagate, handlers in before:
            logger.setLevel(level)
            logger.propagate, logger.handlers = propagate, handlers


class Service:
    def __init__(self, client: apprise.Apprise) -> None:
        self._client, plugin = client, next(iter(client))
        # Discord reads Markdown whatever it is told, and would unfold each bare link.
        form = plugin.resolve_format("markdown" if plugin.service_name == "Discord" else None)
        self.shape = Shape(
            form.value,
            plugin.body_maxlen,
            max(plugin.title_maxlen, 0),
            plugin.body_max_line_count,
            lambda body: plugin.dialect_convert(body, form),
        )

    def send(self, message: Message) -> Failure | None:
        with Network().exported(), _silenced() as log:
            if self._client.notify(message.body, message.title, body_format=self.shape.format):
                return None
        return _failure("\n".join(log))


def connect(address: str, variable: str, timeout: float) -> Service | Failure:
    """It sends nothing yet."""
    with _silenced():
        asset = apprise.AppriseAsset(
            app_id="ML release tracker", app_desc="ML release tracker", image_url_mask="", async_mode=False
        )
        client = apprise.Apprise(asset=asset)
        if client.add(address):
            plugin, *others = client
            if others:
                return Failure(f"{variable} holds several URLs. Give each a channel of its own.")
            # Apprise would call a failure of an optional service a success.
            plugin.optional = False
            if "rto=" not in address:
                # Its own four seconds give up on a slow service that then posts the message after all.
                plugin.socket_read_timeout = timeout
            return Service(client)
    return Failure(f"{variable} does not hold a URL that Apprise can use. Check its scheme and its tokens.")


def _failure(log: str) -> Failure:
    if status := _STATUS.search(log):
        code = int(status[1])
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == code), "")
        return Failure(f"the service answered {code}{phrase}.", of_message=code in (400, 413, 422))
    if status := _SMTP_STATUS.search(log):
        return Failure(f"the mail server answered {status[1]}.", of_message=status[1] in ("552", "554"))
    causes = (words for pattern, words in _CAUSES.items() if re.search(pattern, log, re.I))
    return Failure(f"{next(causes, 'the service did not take the message')}.")
