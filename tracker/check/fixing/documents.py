"""Applies splices to a file's bytes, and leaves every other byte as it is."""

import io
import json
import re
import tokenize
from collections import defaultdict
from collections.abc import Sequence

from tracker.check.fixing.splices import Splice, spliced
from tracker.usage.readers.python.source import Source

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_MARK = "\ufeff"


def apply(data: bytes, splices: Sequence[Splice], source: Source | None) -> bytes | None:
    """None where any of them cannot be made with certainty."""
    encoding = _encoding(data, is_python=source is not None and not source.places)
    try:
        text = data.decode(encoding, "surrogateescape")
        mark = _MARK if text.startswith(_MARK) else ""
        edited = _edited(text.removeprefix(mark), splices, source)
        if edited is None or text.encode(encoding, "surrogateescape") != data:
            return None
        return (mark + edited).encode(encoding, "surrogateescape")
    except UnicodeError:
        return None


def _encoding(data: bytes, is_python: bool) -> str:
    """One that keeps a byte order mark as a character."""
    encoding = json.detect_encoding(data)
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-le" if data.startswith(b"\xff") else "-be")
    if is_python and encoding == "utf-8":
        return tokenize.detect_encoding(io.BytesIO(data.decode(errors="replace").encode()).readline)[0]
    return encoding.removesuffix("-sig")


def _edited(text: str, splices: Sequence[Splice], source: Source | None) -> str | None:
    rows = [list(row) for row in _LINE.findall(text)]
    by_line = defaultdict(list)
    for splice in splices:
        by_line[splice.line].append(splice)
    for line, some in by_line.items():
        in_notebook = source is not None and bool(source.places)
        row = rows[(source.places[line - 1][0] if source and in_notebook else line) - 1]
        old = source.lines[line - 1] if source and in_notebook else row[0]
        new = spliced(old, some)
        if new is None:
            return None
        if in_notebook:
            escaped = _in_json(row[0], old, new)
            if escaped is None:
                return None
            row[0] = escaped.replace("\n", row[1])
        elif new.strip():
            row[0] = new.replace("\n", row[1] or rows[0][1] or "\n")
        else:
            row[:] = "", ""
    return "".join(content + ending for content, ending in rows)


def _in_json(row: str, old: str, new: str) -> str | None:
    before, *after = (json.dumps(part, ensure_ascii=row.isascii())[1:-1] for part in (old, *new.split("\n")))
    whole = list(re.finditer(rf"""(?:(?<=")|(?<=\\n)){re.escape(before)}(?=\\[nr]|")""", row))
    if len(whole) != 1:
        return None
    head, tail = row[: whole[0].start()], row[whole[0].end() :]
    # Where each line of a cell has a line of the file, so does one that is added.
    between = f'\\n",\n{head}' if head.strip() == '"' else "\\n"
    return head + between.join(after) + tail
