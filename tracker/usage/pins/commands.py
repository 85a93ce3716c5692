"""Commands that install packages, as Dockerfiles and notebooks hold them."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from tracker.usage.pins import conda, requirements
from tracker.usage.pins.pin import Pin

_INSTALL = re.compile(
    r"\b(pip[\d.]*|conda|mamba|micromamba|uv|poetry|pdm|pipenv|pixi)"
    r"(?: +-\S+){0,9} +(?:install|add|create)\b([^&;|]*)"
)


def installs(line: str, path: Path, number: int) -> Iterator[Pin]:
    for tool, arguments in _INSTALL.findall(line):
        try:
            words = shlex.split(arguments)
        except ValueError:
            words = arguments.split()
        if tool in ("conda", "mamba", "micromamba", "pixi"):
            named = [
                word for before, word in zip(["", *words], words, strict=False) if before not in ("-c", "-n")
            ]
            yield from (pin for word in named for pin in conda.spec(word, path, number))
        else:
            yield from (pin for pin in requirements.arguments(words, path, number) if isinstance(pin, Pin))
