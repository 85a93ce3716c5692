"""The form that Poetry, Pipenv and Pixi share: for each name a version, a table, or a list of those."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tracker.config.tracked import canonical
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import PinFile
from tracker.usage.pins.syntax import entries, requirement, specifier


def read(file: PinFile, data: object, *routes: str) -> Iterator[Pin]:
    for name, value in entries(data, *routes):
        alternatives = value if isinstance(value, list) else [value]
        for fields in alternatives:
            if not isinstance(fields, dict):
                fields = {"version": fields}
            yield _pin(file, name, fields)


def _pin(file: PinFile, name: str, fields: dict[str, Any]) -> Pin:
    line = file.line_of_key(name)
    text = str(fields.get("version") or fields.get("url") or fields.get("path") or "")
    if text.endswith(".whl") and (wheel := requirement(text, file.path, line)):
        return replace(wheel[0], marker=_marker(fields))
    address = " ".join(str(fields[key]) for key in ("git", "rev", "tag", "ref", "branch") if key in fields)
    return Pin(canonical(name), _pep440(text), file.path, line, marker=_marker(fields), address=address)


def _marker(fields: dict[str, Any]) -> str:
    parts = []
    for key, form in (
        ("markers", "({})"),
        ("platform", "sys_platform == '{}'"),
        ("sys_platform", "sys_platform {}"),
    ):
        if key in fields:
            parts.append(form.format(fields[key]))
    for sign, number in re.findall(r"([<>=!~]+)([^,]+)", _pep440(str(fields.get("python", "")))):
        parts.append(f"python_version {sign} '{number}'")
    return " and ".join(parts)


def _pep440(text: str) -> str:
    """Returns Poetry's `^2.4`, `~2.4` and `2.4.1` as PEP 440 writes them."""
    parts = []
    for sign, number in re.findall(r"(\^|~=|~|[<>!=]=?=?)?\s*v?(\d[\w.*+]*)", text.split("||")[0]):
        if sign in ("^", "~"):
            parts.append(f">={number},<{_ceiling(sign, number)}")
        elif sign in ("", "="):
            parts.append(f"=={number}")
        else:
            parts.append(sign + number)
    return specifier(",".join(parts))


def _ceiling(sign: str, number: str) -> str:
    """`~` holds the minor version, and `^` the first part that is not zero."""
    kept = []
    for part in map(int, re.findall(r"\d{1,9}", number)[:3]):
        kept.append(part)
        if (sign == "^" and part) or (sign == "~" and len(kept) == 2):
            break
    kept[-1] += 1
    return ".".join(map(str, kept))
