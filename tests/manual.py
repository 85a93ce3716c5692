"""Reads the manual's pages, and the steps that they ask a reader to take."""

import re
from pathlib import Path
from typing import NamedTuple

from conftest import ROOT

GUIDES = [ROOT / "README.md", *sorted((ROOT / "docs/guides").glob("*.md"))]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"(?ms)(?:[Ss]ave\s+this\s+as\s+`([^`]+)`:\n\n)?^```(\w+)\n(.*?)^```")


class Command(NamedTuple):
    text: str
    shown: str

    def matches(self, output: str) -> bool:
        """`…` stands for anything, also across lines. Line breaks and spacing do not count."""
        parts = [re.escape(" ".join(part.split())) for part in self.shown.split("…")]
        return bool(re.fullmatch(".*?".join(parts), " ".join(output.split())))


class File(NamedTuple):
    name: str
    content: str


def steps(page: Path) -> list[Command | File]:
    """Each `$` line of a console block, and each block that follows "save this as `NAME`:"."""
    found = []
    for name, language, code in _BLOCK.findall(page.read_text("utf-8")):
        if name:
            found.append(File(name, code))
        elif language == "console":
            found += [Command(*pair) for pair in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", code)]
    return found


def blocks(language: str, pages: list[Path] = PAGES) -> list[str]:
    found = [block for page in pages for block in _BLOCK.findall(page.read_text("utf-8"))]
    return [code for _, kind, code in found if kind == language]
