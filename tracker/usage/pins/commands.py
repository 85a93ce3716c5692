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
# The installers have far more options with a value than without, and keep adding them. So we list the others.
_SWITCH = re.compile(
    r"-[Uqvyde]+|-I|--(?:no-(?!binary|.*-package)[\w-]+|(?:force|ignore|break|disable|prefer|require)-[\w-]+"
    r"|upgrade|reinstall|pre|user|system|editable|quiet|verbose|yes|dev|frozen|locked|pypi|override-channels"
    r"|compile(?:-bytecode)?|strict-channel-priority|freeze-installed|use-pep517)?"
)
# Their values may look like a package with a version, as in `-C jobs=4`.
_TAKES_A_SETTING = re.compile(r"-[CP]|--config-settings?|--[\w-]+-package")


def installs(line: str, path: Path, number: int) -> Iterator[Pin]:
    """Yields what a line of shell installs. A file that it names is left to be found where it lies."""
    for tool, arguments in _INSTALL.findall(line):
        try:
            words = shlex.split(arguments)
        except ValueError:
            words = arguments.split()
        is_passive = "--no-deps" in words
        for before, word in pairwise(["", *words]):
            if tool in ("conda", "mamba", "micromamba", "pixi"):
                pins = list(conda_spec(word, path, number))
            else:
                pins = [replace(pin, passive=is_passive) for pin in requirement(word, path, number)]
            if not word.startswith("-") and not _is_a_value(before, pins):
                yield from pins
            elif "://" in word:
                yield from cuda_pin(word, path, number)


def _is_a_value(before: str, pins: list[Pin]) -> bool:
    """Whether a word, which reads as `pins`, belongs to the option before it."""
    if not before.startswith("-") or "=" in before or _SWITCH.fullmatch(before):
        return False
    # An option that we do not know may be a switch too, and must not hide a version.
    has_version = any(pin.specifier or pin.address for pin in pins)
    return not has_version or bool(_TAKES_A_SETTING.fullmatch(before))
