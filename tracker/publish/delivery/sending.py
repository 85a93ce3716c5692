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
from tracker.errors import InputError
from tracker.model.deliveries import Notice
from tracker.publish.delivery import messages
from tracker.store import deliveries
from tracker.store.database import Database

if TYPE_CHECKING:
    from tracker.publish.delivery.service import Notifier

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
    try:
        _address(settings.config.notify[name])
        if notices:
            _send(db, _connect(settings, name), delivery, notices, now, stop)
    except InputError as error:
        delivery.error = str(error)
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
    try:
        notifier = _connect(settings, name)
    except InputError as error:
        return Delivery(name, waiting=1, error=str(error))
    if failure := notifier.send(next(messages.pack({"test": notice}, notifier.shape))):
        return Delivery(name, waiting=1, error=failure.reason)
    return Delivery(name, sent=1)


def _address(channel: Channel) -> str:
    address = os.environ.get(channel.url_env, "").strip()
    if "://" in address:
        return address
    fault = "does not hold a URL" if address else "is not set"
    raise InputError(
        f"{channel.url_env} {fault}. Set it to an Apprise URL, such as Slack's or a mail server's."
    )


def _connect(settings: Settings, name: str) -> "Notifier":
    # Imported late: Apprise takes longer to load than a run without news takes in all.
    from tracker.publish.delivery import service

    channel = settings.config.notify[name]
    return service.connect(_address(channel), channel.url_env, min(settings.timeout, _LONGEST_WAIT))


def _send(
    db: Database,
    notifier: "Notifier",
    delivery: Delivery,
    notices: Mapping[str, Notice],
    now: datetime,
    stop: threading.Event | None,
) -> None:
    name = delivery.channel
    receipts = deliveries.receipts(db, name)
    # The notices, by the recipients who have had them. Those that nobody has had come first.
    batches: dict[frozenset[str], dict[str, Notice]] = {frozenset(): {}}
    for guid, notice in notices.items():
        batches.setdefault(frozenset(receipts.get(guid, ())), {})[guid] = notice
    for served, batch in batches.items():
        for message in messages.pack(batch, notifier.shape):
            if stop and stop.is_set():
                return
            failure = notifier.send(message, served)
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
