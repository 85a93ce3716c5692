"""Small helpers for text that came from elsewhere, and for text that people read."""

import difflib
import hashlib
import io
import json
import re
import tokenize
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tracker.errors import InputError
from tracker.util import limits

_USUAL_BYTES = 64 * 1024
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
# What XML forbids, what a terminal would obey, and the overrides that reorder displayed text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """The visible text alone, fit for XML, SQLite and a terminal."""
    return _UNSAFE.sub("", _COLOUR.sub("", unix_lines(text)))


def _unicode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a mark. A bad byte costs one character, and no more."""
    # Statistical detectors take one bad byte, or a short file, for another encoding, and garble all of it.
    return data.decode(json.detect_encoding(data), errors="replace")


def decode(data: bytes) -> str:
    """Text without what editors add unseen: their line ends, no-break spaces and the end-of-file mark."""
    return unix_lines(_unicode(data)).replace("\xa0", " ").removesuffix("\x1a")


def decode_python(data: bytes) -> str:
    """Source is Unicode, unless a coding line says otherwise. One that names no usable encoding raises."""
    text = _unicode(data)
    declared, _ = tokenize.detect_encoding(io.BytesIO(text.encode()).readline)
    if declared != "utf-8":
        text = data.decode(declared, errors="replace")
    return unix_lines(text)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # Asking for the limit at once would set aside that much memory for every small file.
            data = file.read(_USUAL_BYTES)
            if len(data) == _USUAL_BYTES:
                data += file.read(limits.FILE_BYTES)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {limits.FILE_BYTES // limits.MB} MB for one file")
    return data


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def digest(*parts: object, length: int = 16) -> str:
    text = "\x00".join(map(str, parts))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


def slug(text: str) -> str:
    """A file name or anchor that is valid on every system. Distinct texts stay distinct."""
    safe = re.sub(r"[^A-Za-z0-9._-]+", "_", text).strip(".")[:80]
    if safe == text:
        return text
    return f"{safe}-{digest(text, length=6)}"


def unique(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))


def plural(count: int, noun: str, many: str | None = None) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {many or noun + 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    """Returns the likes of "a, b and 3 more"."""
    listed = ", ".join(names[:most])
    if len(names) > most:
        listed += f" and {len(names) - most:,} more"
    return listed


def shorten(text: str, width: int) -> str:
    """Cut at a word, and close a code span that the cut left open."""
    if len(text) <= width:
        return text
    cut = text[: width - 2].rsplit(" ", 1)[0].rstrip(" ,;:(")
    if cut.count("`") % 2:
        cut += "`"
    return f"{cut}…"


def suggest(word: str, choices: Iterable[str]) -> str:
    options = sorted(choices)
    if close := difflib.get_close_matches(word, options, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(options)}."


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def age(span: timedelta) -> str:
    for unit, seconds in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if span.total_seconds() >= seconds:
            return f"{plural(int(span.total_seconds() // seconds), unit)} ago"
    return "just now"
