"""Sends what waits. An item leaves the queue only after its message went out."""

import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from tracker.addresses import without_login
from tracker.config.settings import Settings
from tracker.config.tracked import Channel
from tracker.model.deliveries import Notice
from tracker.store import deliveries
from tracker.store.database import Database

if TYPE_CHECKING:
    from tracker.publish.delivery.service import Failure, Service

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
    delivery = Delivery(name, waiting=len(notices))
    delivery.error = _lacking_address(settings.config.notify[name])
    if notices and not delivery.error:
        _send(db, settings, delivery, notices, now, stop)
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
        link=without_login(settings.base_url or ""),
        lines=(("", f"New items of these feeds will come here: {', '.join(config.notify[name].feeds)}."),),
    )
    if error := _lacking_address(config.notify[name]):
        return Delivery(name, waiting=1, error=error)
    from tracker.publish.delivery import messages, service

    target = _connect(settings, name)
    failure = target if isinstance(target, service.Failure) else None
    if isinstance(target, service.Service):
        failure = target.send(next(messages.pack({"test": notice}, target.shape)))
    return Delivery(name, waiting=1, error=failure.reason) if failure else Delivery(name, sent=1)


def _address(channel: Channel) -> str:
    return os.environ.get(channel.url_env, "").strip()


def _lacking_address(channel: Channel) -> str | None:
    if "://" in _address(channel):
        return None
    fault = "does not hold a URL" if _address(channel) else "is not set"
    return f"{channel.url_env} {fault}. Set it to an Apprise URL, such as Slack's or a mail server's."


def _connect(settings: Settings, name: str) -> "Service | Failure":
    # Imported late: Apprise takes longer to load than a run without news takes in all.
    from tracker.publish.delivery import service

    channel = settings.config.notify[name]
    return service.connect(_address(channel), channel.url_env, min(settings.timeout, _LONGEST_WAIT))


def _send(
    db: Database,
    settings: Settings,
    delivery: Delivery,
    notices: Mapping[str, Notice],
    now: datetime,
    stop: threading.Event | None,
) -> None:
    from tracker.publish.delivery import messages, service

    name, target = delivery.channel, _connect(settings, delivery.channel)
    if isinstance(target, service.Failure):
        delivery.error = target.reason
        return
    for served, batch in _by_recipients(notices, deliveries.receipts(db, name)).items():
        for message in messages.pack(batch, target.shape):
            if stop and stop.is_set():
                return
            failure = target.send(message, served)
            if failure is None:
                deliveries.sent(db, name, message.guids, now)
                delivery.sent += len(message.guids)
                delivery.waiting -= len(message.guids)
                continue
            delivery.error = failure.reason
            deliveries.partly_sent(db, name, message.guids, failure.served)
            # One message or one recipient that is refused holds up no other.
            if not (failure.of_message or failure.served):
                return


def _by_recipients(
    notices: Mapping[str, Notice], receipts: Mapping[str, set[str]]
) -> dict[frozenset[str], dict[str, Notice]]:
    """The notices, grouped by who has had them. Those that nobody has had come first."""
    groups: dict[frozenset[str], dict[str, Notice]] = {frozenset(): {}}
    for guid, notice in notices.items():
        groups.setdefault(frozenset(receipts.get(guid, ())), {})[guid] = notice
    return groups
