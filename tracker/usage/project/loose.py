"""Bumps in files that are not known to hold pins: tox.ini, deps.txt, a workflow, an f-string of setup.py.

Such a file may name a version for any reason, so only one that differs from the base counts.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.usage.pins.pin import NOT_PACKAGES, Pin, specifier
from tracker.usage.pins.requirements import logical_lines
from tracker.usage.project import configs
from tracker.usage.project.files import Tree
from tracker.usage.project.revision import Revision
from tracker.usage.project.scopes import Scopes
from tracker.util.text import decode, read_text

_LISTS = (".txt", ".in", ".pip", ".list", ".deps")
_SCRIPTS = ("setup.py", "noxfile.py")
_NUMBER = r"\d+\.\d[\w.+*]*"
_NAME = r"(?<![\w.$-])([A-Za-z][\w.-]*+)(?:\[[\w, -]*\])?"
_SIGN = r"(?:===?|[~<>!]=|[<>])"
_STATED = re.compile(rf"{_NAME} ?({_SIGN} ?\d[\w.+*]*(?: ?, ?{_SIGN} ?\d[\w.+*]*)*)")
# The version is filled in: `torch=={VERSION}`, `torch==$VERSION`, `"torch==" + VERSION`.
_COMPUTED = re.compile(rf"""{_NAME}(==|[~>]=|<=?)(?=((?:[{{%]|["']?\$|["'] *\+).{{0,200}}))""")
_ASSIGNED = re.compile(rf"""\b(\w++)["']?(?:: str)? *[:?]?[:=] *(?:["']?v?({_NUMBER})|\[([^\]]*+)\])""")
# A variable that is worth looking for in other files.
_DISTINCT = re.compile(r"[A-Z][A-Z\d_]{2,}|\w+_version")

Text = Callable[[Path], str]


@dataclass
class Loose:
    """What one file names now, and what it named at the base."""

    now: list[Pin]
    before: list[Pin]
    # Those whose version is computed from something that we cannot find, and may have changed.
    unknown: list[Pin] = field(default_factory=list)


def read(tree: Tree, revision: Revision, now: Scopes, before: Scopes) -> Iterator[Loose]:
    @cache
    def text_now(file: Path) -> str:
        with suppress(InputError):
            return read_text(file)
        return ""

    @cache
    def text_before(file: Path) -> str:
        if revision.has_same(file, file):
            return text_now(file)
        return decode(revision.content(file) or b"")

    candidates = list(_candidates(tree, now))
    sources = [*candidates, *(file for file in tree.others if "version" in file.name.lower()), *tree.code]
    for file in candidates:
        if revision.has_same(file, file) and not _COMPUTED.search(text_now(file)):
            continue
        stated = list(_pins(file, text_now, sources, now))
        if not stated:
            continue
        earlier = list(_pins(file, text_before, sources, before))
        loose = Loose([pin for pin in stated if pin.specifier], [pin for pin in earlier if pin.specifier])
        if _numbers(text_now(file)) != _numbers(text_before(file)):
            loose.unknown = [pin for pin in stated if not pin.specifier]
        yield loose


def _numbers(text: str) -> list[str]:
    """Without those of a workflow's actions, which change often."""
    lines = (line for _, line in logical_lines(text) if "uses:" not in line)
    return re.findall(_NUMBER, "\n".join(lines))


def _candidates(tree: Tree, now: Scopes) -> Iterator[Path]:
    yield from (file for file in tree.code if file.name in _SCRIPTS)
    lists, _, _ = configs.sort((file for file in tree.others if file.suffix in _LISTS), tree.root)
    settings = [file for file in tree.configs if configs.family(file) != "json"]
    unreadable = {file for file, _ in now.problems}
    for file in dict.fromkeys([*lists, *settings]):
        if file not in unreadable and not any(pin.locked for pin in now.by_file.get(file, ())):
            yield file


def _pins(file: Path, text: Text, sources: list[Path], scopes: Scopes) -> Iterator[Pin]:
    """Without those that a reader of pins has seen."""
    seen = scopes.by_path.get(file, [])
    for number, line in logical_lines(text(file)):
        found = [(name, specifier(stated)) for name, stated in _STATED.findall(line) if specifier(stated)]
        for name, sign, rest in _COMPUTED.findall(line):
            numbers = _values(rest, file, text, sources)
            found += [(name, specifier(sign + number)) for number in numbers] or [(name, "")]
        for name, stated in found:
            pin = Pin(scopes.spelled(canonical(name)), stated, file, number)
            same = [other for other in seen if other.name == pin.name and other.specifier]
            if pin.name not in NOT_PACKAGES and not any(stated in ("", other.specifier) for other in same):
                yield pin


def _values(expression: str, file: Path, text: Text, sources: list[Path]) -> list[str]:
    """The versions that the first variable of an expression is set to, in its own file or else in another."""
    words = re.findall(r"[A-Za-z_]\w*", expression)[:3]
    for word in words:
        if numbers := _assigned(word, text(file)):
            return numbers
    for word in filter(_DISTINCT.fullmatch, words):
        for source in sources:
            if numbers := _assigned(word, text(source)):
                return numbers
    return []


def _assigned(word: str, text: str) -> list[str]:
    if word not in text:
        return []
    values = [single or listed for name, single, listed in _ASSIGNED.findall(text) if name == word]
    return re.findall(_NUMBER, " ".join(values))
