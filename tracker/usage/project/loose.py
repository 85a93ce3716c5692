"""Bumps in files that are not known to hold pins: tox.ini, deps.txt, a workflow, an f-string of setup.py.

Such a file may name a version for any reason, so only one that differs from the base counts.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tracker.config.tracked import canonical
from tracker.usage.pins.pin import NOT_PACKAGES, Pin, versioned
from tracker.usage.pins.syntax import logical_lines, specifier
from tracker.usage.project import configs, kinds
from tracker.usage.project.files import Tree
from tracker.usage.project.revision import Revision
from tracker.usage.project.scopes import Scopes
from tracker.util.text import decode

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


class LoosePins(NamedTuple):
    """What one file names now, and what it named at the base."""

    now: list[Pin]
    before: list[Pin]
    # Those whose version is computed from something that we cannot find, and may have changed.
    unknown: list[Pin]


def read(tree: Tree, revision: Revision, now: Scopes, before: Scopes) -> Iterator[LoosePins]:
    candidates = _candidates(tree, now)
    version_files = [file for file in tree.others if "version" in file.name.lower()]
    sources = candidates + version_files + tree.code
    current = _Snapshot(cache(kinds.text_of), now, sources)
    earlier = _Snapshot(lambda file: decode(revision.content(file) or b""), before, sources)
    for file in candidates:
        if revision.has_same(file, file) and not _COMPUTED.search(current.text(file)):
            continue
        known, unknown = current.pins(file)
        if unknown and current.numbers(file) == earlier.numbers(file):
            unknown = []
        if known or unknown:
            yield LoosePins(known, earlier.pins(file)[0], unknown)


def _candidates(tree: Tree, now: Scopes) -> list[Path]:
    found = configs.sort((file for file in tree.others if file.suffix in _LISTS), tree.root).readable
    found += (file for file in tree.configs if configs.family(file) != "json")
    found += (file for file in tree.code if file.name in _SCRIPTS)
    passed_over = {pin.path for pin in now.all() if pin.locked} | dict(now.problems).keys()
    return [file for file in dict.fromkeys(found) if file not in passed_over]


@dataclass
class _Snapshot:
    """The project's files, now or at the base."""

    text: Callable[[Path], str]
    scopes: Scopes
    # Where a variable may be set.
    sources: list[Path]

    def numbers(self, file: Path) -> list[str]:
        """Returns the versions in a file, without those of a workflow's actions, which change often."""
        found = []
        for _, line in logical_lines(self.text(file)):
            if "uses:" not in line:
                found += re.findall(_NUMBER, line)
        return found

    def pins(self, file: Path) -> tuple[list[Pin], list[Pin]]:
        """Returns the pins that no reader has seen: those with a version, and those without."""
        seen = {(pin.name, pin.specifier) for pin in versioned(self.scopes.all()) if pin.path == file}
        known, unknown = [], []
        for number, line in logical_lines(self.text(file)):
            for written, stated in self._mentions(line, file):
                pin = Pin(self.scopes.tracked_name(canonical(written)), stated, file, number)
                if pin.name in NOT_PACKAGES or (pin.name, stated) in seen:
                    continue
                if stated:
                    known.append(pin)
                elif pin.name not in dict(seen):
                    unknown.append(pin)
        return known, unknown

    def _mentions(self, line: str, file: Path) -> Iterator[tuple[str, str]]:
        """Yields each name with its specifier, which is empty where it cannot be worked out."""
        for name, text in _STATED.findall(line):
            if stated := specifier(text):
                yield name, stated
        for name, sign, expression in _COMPUTED.findall(line):
            for version in self._values(expression, file) or [""]:
                yield name, specifier(sign + version)

    def _values(self, expression: str, file: Path) -> list[str]:
        """Returns the versions of an expression's first variable, from its own file or else from another."""
        variables = re.findall(r"[A-Za-z_]\w*", expression)[:3]
        for variable in variables:
            if found := _assigned(variable, self.text(file)):
                return found
        for variable in filter(_DISTINCT.fullmatch, variables):
            for source in self.sources:
                if found := _assigned(variable, self.text(source)):
                    return found
        return []


def _assigned(variable: str, text: str) -> list[str]:
    if variable not in text:
        return []
    found = []
    for name, single, listed in _ASSIGNED.findall(text):
        if name == variable:
            found += re.findall(_NUMBER, single or listed)
    return found
