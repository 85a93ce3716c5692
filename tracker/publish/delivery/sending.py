"""Sends what waits. An item leaves the queue only after its message went out."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from tracker.config.settings import Settings
from tracker.config.tracked import Channel
from tracker.model.deliveries import Notice
from tracker.store import deliveries
from tracker.store.database import Database

_LONGEST_WAIT = 15.0


@dataclass
class Delivery:
    """How one channel fared."""

    channel: str
    sent: int = 0
    waiting: int = 0
    error: str | None = None


def deliver(
    db: Database, settings: Settings, name: str, now: datetime, stop: threading.Event | None = None
) -> Delivery:
    """The caller holds the write lock, so that two runs never send the same."""
    notices = deliveries.waiting(db, name)
    delivery = _send(settings, name, notices, lambda guids: deliveries.sent(db, name, guids, now), stop)
    if delivery.error:
        deliveries.failed(db, name, delivery.error, now)
    elif not delivery.waiting:
        deliveries.recovered(db, name)
    return delivery


def trial(settings: Settings, name: str) -> Delivery:
    """Sends one message that is no news, and stores nothing."""
    config = settings.config
    notice = Notice(
        topic="Test",
        title=f"{config.site.title}: a test of the channel {name}",
        link=settings.base_url or "",
        lines=(("", f"New items of these feeds will come here: {', '.join(config.notify[name].feeds)}."),),
    )
    return _send(settings, name, {"test": notice}, lambda _: None, None)


def _address(channel: Channel) -> str:
    return os.environ.get(channel.url_env, "").strip()


def _send(
    settings: Settings,
    name: str,
    notices: Mapping[str, Notice],
    record: Callable[[Iterable[str]], None],
    stop: threading.Event | None,
) -> Delivery:
    channel, delivery = settings.config.notify[name], Delivery(name, waiting=len(notices))
    variable = channel.url_env
    if "://" not in _address(channel):
        fault = "does not hold a URL" if _address(channel) else "is not set"
        delivery.error = f"{variable} {fault}. Set it to an Apprise URL, such as Slack's or a mail server's."
        return delivery
    if not notices:
        return delivery
    # Imported late: Apprise takes longer to load than a run without news takes in all.
    from tracker.publish.delivery import messages, service

    target = service.connect(_address(channel), variable, min(settings.timeout, _LONGEST_WAIT))
    if isinstance(target, service.Failure):
        delivery.error = target.reason
        return delivery
    for message in messages.pack(notices, target.shape):
        if stop and stop.is_set():
            break
        if failure := target.send(message):
            delivery.error = failure.reason
            if failure.of_message:
                continue
            break
        record(message.guids)
        delivery.sent += len(message.guids)
        delivery.waiting -= len(message.guids)
    return delivery
