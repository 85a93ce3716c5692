"""Commands that install packages, as Dockerfiles and notebooks hold them."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from tracker.usage.pins.pin import Pin
from tracker.usage.pins.syntax import conda_spec, cuda_pin, requirement

_INSTALL = re.compile(
    r"\b(pip[\d.]*|conda|mamba|micromamba|uv|poetry|pdm|pipenv|pixi)"
    r"(?: +-\S+){0,9} +(?:install|add|create)\b([^&;|]*)"
)
_TAKES_A_VALUE = re.compile(
    r"-[iftnrc]|--(?:(?:extra-)?index(?:-url)?|find-links|target|prefix|python|trusted-host|channel|name"
    r"|requirement|constraint)"
)


def installs(line: str, path: Path, number: int) -> Iterator[Pin]:
    """Yields what a line of shell installs. A file that it names is left to be found where it lies."""
    for tool, arguments in _INSTALL.findall(line):
        try:
            words = shlex.split(arguments)
        except ValueError:
            words = arguments.split()
        is_passive = "--no-deps" in words
        for before, word in pairwise(["", *words]):
            if word.startswith("-") or _TAKES_A_VALUE.fullmatch(before):
                if "://" in word:
                    yield from cuda_pin(word, path, number)
            elif tool in ("conda", "mamba", "micromamba", "pixi"):
                yield from conda_spec(word, path, number)
            else:
                for pin in requirement(word, path, number):
                    yield replace(pin, passive=is_passive)
