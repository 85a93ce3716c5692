"""Reads members of a wheel on the index by range request, or else from a whole download."""

import io
import re
import zipfile
from bisect import bisect_right, insort
from collections.abc import Callable

from tracker.apidiff.api import archive
from tracker.errors import SourceError
from tracker.model.releases import Listing, Wheel
from tracker.sources.base import Services
from tracker.sources.http import Reply
from tracker.sources.service import Service
from tracker.util import limits

# Any platform has the same Python files. These come first because their wheels are the smallest.
PLATFORMS = ("any", "macos-arm64", "linux-x86_64")
_TAIL = 256 * 1024
# Two members this close are fetched together, since a request costs more than the bytes between them.
_GAP = 256 * 1024
_LONGEST_RANGE = 32 * limits.MB


class _RemoteFile(io.RawIOBase):
    """A seekable file that holds only the ranges that were asked for."""

    def __init__(self, service: Service, wheel: Wheel, most: int) -> None:
        self._service = service
        self._url = wheel.url or ""
        self._position = 0
        # Each fetched range by its start, and those starts in order.
        self._chunks: dict[int, bytes] = {}
        self._starts: list[int] = []
        self._size = wheel.size or 0
        self._limit = most
        if self._size:
            self._limit = min(self._size + limits.MB, most)
        else:
            # Some hosts refuse a range that counts from the end, so the size has to be known first.
            self.fetch(0, 1)
        self.fetch(max(self._size - _TAIL, 0), self._size)

    def fetch(self, start: int, end: int) -> bytes:
        if start >= end:
            return b""
        for first in reversed(self._starts[: bisect_right(self._starts, start)]):
            if end <= first + len(self._chunks[first]):
                return self._chunks[first][start - first : end - first]
        try:
            reply = self._request({"Range": f"bytes={start}-{end - 1}"})
        except SourceError as error:
            if error.status not in (400, 405, 416, 501):
                raise
            reply = self._request({})
        span = re.fullmatch(rf"bytes {start}-\d+/(\d+)", reply.headers.get("content-range", ""))
        if reply.status_code == 206 and span and len(reply.content) == end - start:
            self._size = int(span[1])
            insort(self._starts, start)
            self._chunks[start] = reply.content
            return reply.content
        if reply.status_code != 200:
            reply = self._request({})
        self._size = len(reply.content)
        self._starts = [0]
        self._chunks = {0: reply.content}
        return reply.content[start:end]

    def _request(self, headers: dict[str, str]) -> Reply:
        headers["Accept-Encoding"] = "identity"
        return self._service.request(self._url, headers=headers, limit=self._limit)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            size = self._size
        data = self.fetch(self._position, min(self._position + size, self._size))
        self._position += len(data)
        return data


def open_remote(
    services: Services,
    wheel: Wheel,
    wanted: Callable[[zipfile.ZipInfo], bool],
    most: int = limits.WHEEL_BYTES,
) -> zipfile.ZipFile:
    """The wheel, with the `wanted` members already fetched. No reply may have more bytes than `most`."""
    file = _RemoteFile(services.holding(wheel.url or ""), wheel, most)
    opened = archive.open_wheel(file, wheel.filename)
    members = sorted(opened.infolist(), key=lambda member: member.header_offset)
    ends = [member.header_offset for member in members[1:]] + [opened.start_dir]
    ranges: list[list[int]] = []
    for member, end in zip(members, ends, strict=False):
        if not wanted(member) or member.file_size > limits.MEMBER_BYTES:
            continue
        if ranges and member.header_offset - ranges[-1][1] < _GAP and end - ranges[-1][0] < _LONGEST_RANGE:
            ranges[-1][1] = end
        else:
            ranges.append([member.header_offset, end])
    for start, end in ranges:
        file.fetch(start, end)
    return opened


def by_preference(listing: Listing) -> list[Wheel]:
    ranked = sorted(listing.wheels, key=lambda platform: ((*PLATFORMS, platform).index(platform), platform))
    return list(dict.fromkeys(listing.wheels[platform] for platform in ranked))


def download(services: Services, url: str, most: int) -> bytes:
    return services.holding(url).request(url, headers={"Accept-Encoding": "identity"}, limit=most).content


def published_metadata(services: Services, listing: Listing) -> bytes | None:
    """A wheel's METADATA, where the index offers that as a file of its own.

    Requirements may differ between platforms, and most of our users are on Linux.
    """
    wheel = listing.wheels.get("linux-x86_64") or next(iter(by_preference(listing)), None)
    if wheel is None or not wheel.has_metadata:
        return None
    try:
        return download(services, f"{wheel.url}.metadata", limits.MEMBER_BYTES)
    except SourceError as error:
        if error.status not in (403, 404, 410):  # A mirror may list more files than it holds.
            raise
        return None
