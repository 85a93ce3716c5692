"""What a project declares: pyproject.toml, Pipfile, setup.cfg, setup.py and .python-version."""

import ast
import configparser
import re
import tomllib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tracker.check.project.pins.pin import PYTHON, Pin, line_of, requirement, specifier
from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.util.text import read_text


def load_toml(path: Path) -> tuple[dict[str, Any], str]:
    text = read_text(path)
    try:
        return tomllib.loads(text), text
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


_LISTS = [
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "tool.uv.dev-dependencies",
    "tool.uv.constraint-dependencies",
    "tool.uv.override-dependencies",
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
    for stated in dig(data, "project", "requires-python"):
        yield Pin(PYTHON, specifier(str(stated)), path, line_of(text, "requires-python"))
    for stated in dig(data, "requires", "python_version"):
        yield Pin(PYTHON, specifier(f"=={stated}.*"), path, line_of(text, "python_version"))
    for keys in _LISTS:
        for stated in dig(data, *keys.split("."), "*"):
            if isinstance(stated, str):
                yield from requirement(stated, path, line_of(text, f'"{stated}') or line_of(text, stated))
    for table in (
        table for keys in _TABLES for table in dig(data, *keys.split(".")) if isinstance(table, dict)
    ):
        for name, value in table.items():
            line = next(
                (
                    n
                    for n, row in enumerate(text.split("\n"), 1)
                    if re.match(rf'"?{re.escape(name)}"?\s*=', row)
                ),
                None,
            )
            for one in value if isinstance(value, list) else [value]:
                stated = (
                    one
                    if not isinstance(one, dict)
                    else one.get("version") or one.get("url") or one.get("path")
                )
                from_file = requirement(str(stated), path, line) if str(stated).endswith(".whl") else []
                yield from from_file or [Pin(canonical(name), _poetry(str(stated or "")), path, line)]


def _poetry(text: str) -> str:
    """Poetry's `^2.4`, `~2.4` and `2.4.1` as PEP 440 writes them."""
    parts = []
    for sign, number in re.findall(r"(\^|~=|~|[<>!=]=?=?)?\s*v?(\d[\w.*+]*)", text.split("||")[0]):
        digits = [int(n) for n in re.findall(r"\d{1,9}", number)[:3]]
        if sign in ("^", "~"):
            last = len(digits) - 1
            place = (
                min(1, last) if sign == "~" else next((n for n, digit in enumerate(digits) if digit), last)
            )
            parts.append(f">={number},<{'.'.join(map(str, [*digits[:place], digits[place] + 1]))}")
        else:
            parts.append(f"{'==' if sign in ('', '=') else sign}{number}")
    return specifier(",".join(parts))


def setup_cfg(path: Path) -> Iterator[Pin]:
    text, parser = read_text(path), configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise InputError(f"{path}: not a valid setup.cfg: {error.message.splitlines()[0]}") from error
    if stated := parser.get("options", "python_requires", fallback=""):
        yield Pin(PYTHON, specifier(stated), path, line_of(text, "python_requires"))
    extras = (
        dict(parser.items("options.extras_require")) if parser.has_section("options.extras_require") else {}
    )
    for stated in "\n".join([parser.get("options", "install_requires", fallback=""), *extras.values()]).split(
        "\n"
    ):
        yield from requirement(stated, path, line_of(text, stated))


def setup_py(path: Path) -> Iterator[Pin]:
    """It is never run, so only requirements that stand in a list as plain text are seen."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(read_text(path))))
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in nodes:
        if (
            isinstance(node, ast.keyword)
            and node.arg == "python_requires"
            and isinstance(node.value, ast.Constant)
        ):
            yield Pin(PYTHON, specifier(str(node.value.value)), path, node.lineno)
        for item in node.elts if isinstance(node, ast.List | ast.Tuple) else ():
            if isinstance(item, ast.Constant) and isinstance(item.value, str):
                yield from (pin for pin in requirement(item.value, path, item.lineno) if pin.specifier)


def python_version(path: Path) -> Iterator[Pin]:
    if found := re.search(r"(?m)^[^#\n]*?\b(3\.\d+)(?:\.\d+)?(t?)", read_text(path)):
        # A free-threaded build is written as a local version, since PEP 440 has no place for it.
        yield Pin(PYTHON, f"=={found[1]}+t" if found[2] else f"=={found[1]}.*", path, 1, locked=True)
