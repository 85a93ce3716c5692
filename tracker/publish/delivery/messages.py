"""Packs notices into as few messages as a service's limits allow. Pure."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from tracker.model.deliveries import Notice
from tracker.publish.delivery import dialects
from tracker.util.text import shorten, unique

_TITLE_WIDTH, _SHORTEST_TITLE = 140, 20
_NAMED_IN_TITLE = 3


@dataclass(frozen=True)
class Shape:
    """What a service takes."""

    format: str
    body_limit: int
    # 0 where it has no titles.
    title_limit: int
    # 0 for any number.
    line_limit: int = 0
    # What becomes of a body on its way there, which may lengthen it.
    convert: Callable[[str], str] = str


@dataclass(frozen=True)
class OutgoingMessage:
    title: str
    body: str
    guids: tuple[str, ...] = ()


def pack(notices: Mapping[str, Notice], shape: Shape) -> Iterator[OutgoingMessage]:
    """`notices` are by GUID. None is split between two messages."""
    batch: dict[str, Notice] = {}
    for guid, whole in notices.items():
        notice = _longest_that_fits(whole, shape)
        if batch and not _fits(_message(batch | {guid: notice}, shape), shape):
            yield _message(batch, shape)
            batch = {}
        batch[guid] = notice
    if batch:
        yield _message(batch, shape)


def _longest_that_fits(notice: Notice, shape: Shape) -> Notice:
    for cut in _cuts(notice):
        if _fits(_message({"": cut}, shape), shape):
            return cut
    return Notice(topic=notice.topic, title=shorten(notice.title, _SHORTEST_TITLE))


def _cuts(notice: Notice) -> Iterator[Notice]:
    """Ever shorter forms. Lines go first, then the end of the title, and the link last."""
    yield notice
    for kept in reversed(range(1, len(notice.lines))):
        yield notice.model_copy(update={"lines": (*notice.lines[:kept], ("", "And more"))})
    for link in (notice.link, ""):
        for width in range(max(len(notice.title), _SHORTEST_TITLE), _SHORTEST_TITLE - 1, -10):
            yield Notice(topic=notice.topic, title=shorten(notice.title, width), link=link)


def _message(batch: Mapping[str, Notice], shape: Shape) -> OutgoingMessage:
    write, between = dialects.FORMATS[shape.format]
    notices = list(batch.values())
    # Mail shows its subject as it is, while chat reads markup in titles too.
    plain = dialects.inert if shape.format == "html" else dialects.chat
    room, first = min(shape.title_limit, _TITLE_WIDTH), notices[0]
    if len(notices) == 1 and len(plain(first.title)) <= room and (first.lines or first.link):
        return OutgoingMessage(plain(first.title), write(first, False), tuple(batch))
    title = ""
    if room >= _SHORTEST_TITLE:
        title = shorten(plain(_summary(notices)), room)
    return OutgoingMessage(title, between.join(write(notice, True) for notice in notices), tuple(batch))


def _summary(notices: Sequence[Notice]) -> str:
    topics = unique(notice.topic for notice in notices)
    named = ", ".join(topics[:_NAMED_IN_TITLE])
    if len(topics) > _NAMED_IN_TITLE:
        named += " and more"
    if len(notices) == 1:
        return named
    return f"{len(notices)} new items: {named}"


def _fits(message: OutgoingMessage, shape: Shape) -> bool:
    """Some services count the title in, and some count bytes."""
    if shape.line_limit and message.body.count("\n") >= shape.line_limit:
        return False
    size = max(len(message.body.encode()), len(shape.convert(message.body).encode()))
    return len(f"{message.title}\r\n".encode()) + size <= shape.body_limit
