"""Applies splices to a file's bytes, and leaves every other byte as it is."""

import io
import json
import re
import tokenize
from collections import defaultdict
from collections.abc import Sequence

from tracker.check.fixing.splices import Splice
from tracker.usage.readers.python.source import Source

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_BYTE_ORDER_MARK = "\ufeff"


class _Mismatch(Exception):
    """The file's text is not what a splice was made for."""


def apply(data: bytes, splices: Sequence[Splice], source: Source | None) -> bytes | None:
    """Returns the edited file, or None where any splice cannot be made with certainty."""
    notebook = source if source and source.places else None
    encoding = _encoding(data, is_python=source is not None and notebook is None)
    try:
        text = data.decode(encoding, "surrogateescape")
        if text.encode(encoding, "surrogateescape") != data:
            return None
        body = text.removeprefix(_BYTE_ORDER_MARK)
        edited = text.removesuffix(body) + _edit_text(body, splices, notebook)
        return edited.encode(encoding, "surrogateescape")
    except (UnicodeError, _Mismatch):
        return None


def _encoding(data: bytes, is_python: bool) -> str:
    """Returns an encoding that keeps a byte order mark as a character."""
    encoding = json.detect_encoding(data)
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-le" if data.startswith(b"\xff") else "-be")
    if is_python and encoding == "utf-8":
        return tokenize.detect_encoding(io.BytesIO(data.decode(errors="replace").encode()).readline)[0]
    return encoding.removesuffix("-sig")


def _edit_text(text: str, splices: Sequence[Splice], notebook: Source | None) -> str:
    rows: list[tuple[str, str]] = _LINE.findall(text)
    usual_ending = rows[0][1] or "\n"
    by_line = defaultdict(list)
    for splice in splices:
        by_line[splice.line].append(splice)
    for line, on_line in by_line.items():
        index = (notebook.places[line - 1][0] if notebook else line) - 1
        content, ending = rows[index]
        if notebook:
            code = notebook.lines[line - 1]
            content = _replace_in_json(content, code, _edit_line(code, on_line))
        else:
            content = _edit_line(content, on_line)
        if content.strip():
            rows[index] = content.replace("\n", ending or usual_ending), ending
        else:
            rows[index] = "", ""
    return "".join(content + ending for content, ending in rows)


def _edit_line(line: str, splices: list[Splice]) -> str:
    """Only deletions may overlap."""
    edited, position = "", 0
    for column, old, new in sorted({(splice.column, splice.old, splice.new) for splice in splices}):
        if not line.startswith(old, column) or (column < position and new):
            raise _Mismatch
        edited += line[position:column] + new
        position = max(position, column + len(old))
    return edited + line[position:]


def _replace_in_json(row: str, old: str, new: str) -> str:
    """Replaces a line of a cell, in the row of the notebook's JSON that holds it."""

    def escape(code: str) -> str:
        return json.dumps(code, ensure_ascii=row.isascii())[1:-1]

    parts = re.split(rf"""(?:(?<=")|(?<=\\n)){re.escape(escape(old))}(?=\\[nr]|")""", row)
    if len(parts) != 2:
        raise _Mismatch
    head, tail = parts
    # Where each line of a cell has a line of the file, so does one that is added.
    separator = f'\\n",\n{head}' if head.strip() == '"' else "\\n"
    return head + separator.join(map(escape, new.split("\n"))) + tail
