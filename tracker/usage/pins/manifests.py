"""What a project declares: pyproject.toml, Pipfile, setup.cfg, setup.py and .python-version."""

import ast
import configparser
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.model import machines
from tracker.usage.pins.pin import PLATFORM, PYTHON, Pin, line_of, requirement, specifier
from tracker.util.syntax import parse
from tracker.util.text import read_text


def load_toml(path: Path) -> tuple[dict[str, Any], str]:
    text = read_text(path)
    return parse_toml(text, path), text


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error


def dig(data: object, *keys: str) -> Iterator[Any]:
    """The values under a path of keys, where `*` is any key or item. Other shapes are passed over."""
    if not keys:
        yield data
    elif keys[0] == "*" and isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from dig(value, *keys[1:])
    elif isinstance(data, dict) and keys[0] in data:
        yield from dig(data[keys[0]], *keys[1:])


_OVERRIDES, _CONSTRAINTS = "tool.uv.override-dependencies", "tool.uv.constraint-dependencies"
_LISTS = [
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "tool.uv.dev-dependencies",
    _CONSTRAINTS,
    _OVERRIDES,
    "tool.pdm.dev-dependencies.*",
    "tool.hatch.envs.*.dependencies",
]
_TABLES = [
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.*.dependencies",
    "packages",
    "dev-packages",
]


def toml(path: Path) -> Iterator[Pin]:
    data, text = load_toml(path)
    return declared(data, path, text)


def declared(data: object, path: Path, text: str) -> Iterator[Pin]:
    for stated in dig(data, "project", "requires-python"):
        yield Pin(PYTHON, specifier(str(stated)), path, line_of(text, "requires-python"))
    for stated in dig(data, "requires", "python_version"):
        yield Pin(PYTHON, specifier(f"=={stated}.*"), path, line_of(text, "python_version"))
    for key in ("environments", "required-environments"):
        for stated in dig(data, "tool", "uv", key, "*"):
            if platform := machines.first_for(str(stated)):
                yield Pin(PLATFORM, "", path, line_of(text, key), address=platform)
    groups = _exclusive(data)
    for keys in _LISTS:
        for stated in (one for one in dig(data, *keys.split("."), "*") if isinstance(one, str)):
            for pin in requirement(stated, path, line_of(text, f'"{stated}') or line_of(text, stated)):
                passive, group = keys == _CONSTRAINTS, groups.get(stated, "")
                yield replace(pin, overrides=keys == _OVERRIDES, passive=passive, group=group)
    for keys in _TABLES:
        for entries in dig(data, *keys.split(".")):
            yield from table(entries, path, text)


def _exclusive(data: object) -> dict[str, str]:
    """For each requirement of an extra or a group that uv is told to keep apart from others: its name."""
    tables = {"extra": ("project", "optional-dependencies"), "group": ("dependency-groups",)}
    return {
        str(stated): str(name)
        for kind, keys in tables.items()
        for name in dig(data, "tool", "uv", "conflicts", "*", "*", kind)
        for stated in dig(data, *keys, str(name), "*")
    }


def table(entries: object, path: Path, text: str) -> Iterator[Pin]:
    """Poetry's and Pipenv's form: for each name a version, a table, or a list of those."""
    for name, value in entries.items() if isinstance(entries, dict) else ():
        line = line_of_key(text, name)
        alternatives = value if isinstance(value, list) else [value]
        for stated in alternatives:
            yield from _entry(name, stated, path, line)


def line_of_key(text: str, key: str) -> int | None:
    for number, row in enumerate(text.split("\n"), 1):
        if re.match(rf'"?{re.escape(key)}"?\s*=', row):
            return number
    return None


def _entry(name: str, stated: object, path: Path, line: int | None) -> list[Pin]:
    fields = stated if isinstance(stated, dict) else {"version": stated}
    text = str(fields.get("version") or fields.get("url") or fields.get("path") or "")
    if text.endswith(".whl") and (from_file := requirement(text, path, line)):
        return [replace(pin, marker=_marker(fields)) for pin in from_file]
    address = " ".join(str(fields[key]) for key in ("git", "rev", "tag", "ref", "branch") if key in fields)
    return [Pin(canonical(name), _poetry(text), path, line, marker=_marker(fields), address=address)]


def _marker(fields: dict[str, Any]) -> str:
    parts = [f"({fields['markers']})"] if "markers" in fields else []
    if "platform" in fields:
        parts.append(f"sys_platform == '{fields['platform']}'")
    if "sys_platform" in fields:
        parts.append(f"sys_platform {fields['sys_platform']}")
    for sign, number in re.findall(r"([<>=!~]+)([^,]+)", _poetry(str(fields.get("python", "")))):
        parts.append(f"python_version {sign} '{number}'")
    return " and ".join(parts)


def _poetry(text: str) -> str:
    """Poetry's `^2.4`, `~2.4` and `2.4.1` as PEP 440 writes them."""
    parts = []
    for sign, number in re.findall(r"(\^|~=|~|[<>!=]=?=?)?\s*v?(\d[\w.*+]*)", text.split("||")[0]):
        if sign in ("^", "~"):
            parts.append(f">={number},<{_ceiling(sign, number)}")
        elif sign in ("", "="):
            parts.append(f"=={number}")
        else:
            parts.append(f"{sign}{number}")
    return specifier(",".join(parts))


def _ceiling(sign: str, number: str) -> str:
    """`~` holds the minor version, and `^` the first part that is not zero."""
    digits = [int(n) for n in re.findall(r"\d{1,9}", number)[:3]]
    last = len(digits) - 1
    first_nonzero = next((n for n, digit in enumerate(digits) if digit), last)
    place = min(1, last) if sign == "~" else first_nonzero
    return ".".join(map(str, [*digits[:place], digits[place] + 1]))


def setup_cfg(path: Path) -> Iterator[Pin]:
    text, parser = read_text(path), configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise InputError(f"{path}: not a valid setup.cfg: {error.message.splitlines()[0]}") from error
    if stated := parser.get("options", "python_requires", fallback=""):
        yield Pin(PYTHON, specifier(stated), path, line_of(text, "python_requires"))
    lists = [parser.get("options", "install_requires", fallback="")]
    if parser.has_section("options.extras_require"):
        lists += [extra for _, extra in parser.items("options.extras_require")]
    for stated in "\n".join(lists).split("\n"):
        yield from requirement(stated, path, line_of(text, stated))


def setup_py(path: Path) -> Iterator[Pin]:
    """It is never run, so only requirements that stand in a list as plain text are seen."""
    try:
        nodes = list(ast.walk(parse(read_text(path))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Reading it as code reports that.
    for node in nodes:
        if (
            isinstance(node, ast.keyword)
            and node.arg == "python_requires"
            and isinstance(node.value, ast.Constant)
        ):
            yield Pin(PYTHON, specifier(str(node.value.value)), path, node.lineno)
        if not isinstance(node, ast.List | ast.Tuple):
            continue
        for item in node.elts:
            if isinstance(item, ast.Constant) and isinstance(item.value, str):
                yield from (pin for pin in requirement(item.value, path, item.lineno) if pin.specifier)


def python_version(path: Path) -> Iterator[Pin]:
    if found := re.search(r"(?m)^[^#\n]*?\b(3\.\d+)(?:\.\d+)?(t?)", read_text(path)):
        # A free-threaded build is written as a local version, since PEP 440 has no place for it.
        yield Pin(PYTHON, f"=={found[1]}+t" if found[2] else f"=={found[1]}.*", path, 1, locked=True)
