"""Reads a pasted traceback or log, as Python, Jupyter, rich and pytest print them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tracker.util.text import printable, unique

_LONGEST_LINE = 20_000
_LONGEST_MESSAGE = 1_000
_MOST_MESSAGES = 6
_MOST_LINES = 8
# What launchers and loggers put before a line: `[rank0]:`, `(Worker pid=7)`, a level, a time, `web-1 |`.
_PREFIX = re.compile(
    r"(?:\s{0,8}(?:\[[^\]\n]{0,80}\]:?|\([^()\n]{0,60}pid=\d[^()\n]{0,40}\)|[│|](?=\s|$)"
    r"|[\w.-]{1,40} +\|(?= )|(?:ERROR|WARNING|INFO|CRITICAL)\b:?|E(?=\s)"
    r"|\d[\d:.,/TZ+-]{3,34}(?=\s)|\d{1,4}:(?=\s))){0,10}"
)
_RAISED = re.compile(
    r"(?<![\w.'\"`])(?<!except )((?:\w{1,60}\.){0,8}\w{0,60}(?:Error|Exception|Warning)|error"
    r"|^(?:\w{1,60}\.){1,8}[A-Z]\w{0,60}):\s+(?=\S)"
)
_BARE = re.compile(r"(?:\w+\.)*\w*(?:Error|Exception):?")
_FRAME = re.compile(
    r"(?<![^\s\"'])([^\s\"']{1,400})\.py(?:\", line \d+, in |:\d+[,:]? in | in (?=\w+\()|:\d+: )([\w.]*)"
)
_INSTALLED = re.compile(r"(?:site|dist)-packages/(\w+)")
_BOUNDARY = re.compile(r"Traceback \(most|During handling of|The above exception|^-{9}|^Cell In|^File \"")
_MARKED = re.compile(r"-*> *\d* |❱")
_CALL = re.compile(r"(?<!\w)([A-Za-z_]\w{0,80})\(")


class ErrorMessage(NamedTuple):
    text: str
    # The exception's or the warning's class. Empty where the text names none.
    raised: str = ""

    @property
    def warns(self) -> bool:
        return self.raised.endswith("Warning")


@dataclass(frozen=True)
class Traceback:
    # The last exception first, and warnings after all exceptions.
    messages: tuple[ErrorMessage, ...]
    # The top-level modules that the frames lie in.
    modules: tuple[str, ...] = ()
    # The functions of the frames, and those that their lines call.
    functions: tuple[str, ...] = ()


def read(text: str) -> Traceback:
    """Text that is no traceback is its one message."""
    lines = [_without_prefix(line) for line in _unwrapped(printable(text)).split("\n")]
    modules: list[str] = []
    functions: list[str] = []
    follows_frame = False
    for line in lines:
        frames = _FRAME.findall(line) if ".py" in line else []
        for path, function in frames:
            modules += _modules(path.replace("\\", "/"))
            functions += function.split(".")
        if _MARKED.match(line) or (follows_frame and not _RAISED.search(line)):
            functions += _CALL.findall(line)
        follows_frame = bool(frames) or line.startswith('File "')
    found = dict.fromkeys(reversed(list(_messages(lines))))
    messages = sorted(found, key=lambda message: message.warns)[:_MOST_MESSAGES]
    if not messages:
        # A few words may look like a prefix, so only a text of several lines loses those.
        whole = " ".join(lines) if "\n" in text.strip() else printable(text)
        messages = [ErrorMessage(" ".join(whole.split())[:_LONGEST_MESSAGE])]
    return Traceback(tuple(messages), unique(reversed(modules)), unique(filter(None, reversed(functions))))


def _unwrapped(text: str) -> str:
    """rich breaks a long path where its box ends."""
    return re.sub(r"(│ (?:[/~]|\w:\\)\S{30,400}) │\n[^│\n]{0,60}│ (?=\S)", r"\1", text)


def _without_prefix(line: str) -> str:
    return _PREFIX.sub("", line[:_LONGEST_LINE], count=1).strip(" \t│")


def _modules(path: str) -> list[str]:
    """Outside an environment, as in a checkout, any folder may be the package."""
    return _INSTALLED.findall(path)[-1:] or path.split("/")[:-1]


def _messages(lines: list[str]) -> Iterator[ErrorMessage]:
    for number, line in enumerate(lines):
        following = lines[number + 1 : number + _MOST_LINES]
        if _BARE.fullmatch(line) and len(lines) > 1:
            yield ErrorMessage(_continued("", following), line.rstrip(":"))
            continue
        _, *pieces = _RAISED.split(line)
        for raised, text in zip(pieces[::2], pieces[1::2], strict=True):
            # What follows a warning is its source line.
            is_last = text is pieces[-1] and not raised.endswith("Warning")
            yield ErrorMessage(_continued(_BOUNDARY.split(text)[0], following if is_last else []), raised)


def _continued(text: str, following: list[str]) -> str:
    for line in following:
        if not line or _BOUNDARY.search(line) or _RAISED.match(line) or _FRAME.search(line):
            break
        text += f" {line}"
    return " ".join(text.split())[:_LONGEST_MESSAGE]
