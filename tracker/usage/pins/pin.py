"""One statement of a package's version."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from tracker.model import versions

# Beside packages, a pin can be about these.
PYTHON, CUDA, PLATFORM = "python", "cuda", "<platform>"
NOT_PACKAGES = (PYTHON, CUDA, PLATFORM)


class Option(NamedTuple):
    """What is installed only on request: a whole file, or an extra or a group in it."""

    path: Path
    name: str = ""


@dataclass(frozen=True)
class Pin:
    """`specifier` is as PEP 440 writes it, and empty where no version is given or it cannot be read."""

    name: str
    specifier: str
    path: Path
    line: int | None = None
    # True for what is really installed: a lock file or an environment.
    locked: bool = False
    # As PEP 508 writes them: `[torch]`, and `sys_platform == "darwin"`.
    extras: str = ""
    marker: str = ""
    # Where it comes from, if not from the index: a repository or an image.
    address: str = ""
    # Whether it holds whatever other packages ask for.
    overrides: bool = False
    # Whether it asks nothing of other packages: a constraint, or what is installed with `--no-deps`.
    passive: bool = field(default=False, compare=False)
    # In one file, pins of different groups are never installed together: Docker's stages, exclusive extras.
    group: str = field(default="", compare=False)
    # None for what every installation has.
    option: Option | None = field(default=None, compare=False)
    # Whether it names a package of conda's, which need not be one of Python's.
    conda: bool = field(default=False, compare=False)
    # conda's build string, where it is given in full.
    build: str = field(default="", compare=False)

    @cached_property
    def version(self) -> str | None:
        """The exact version, if it is one."""
        found = re.search(r"(?:^|,)===?([^,*]+)(?:,|$)", self.specifier)
        if found and (parsed := versions.parse(found[1])):
            return versions.normalise(parsed)
        return None

    @property
    def public(self) -> str:
        """The specifier without a build's tag, which the index does not carry."""
        return f"=={self.version}" if self.version else self.specifier

    @property
    def floors(self) -> list[str]:
        """The versions in the lower bounds."""
        return [
            part.strip("<>=~.*") for part in self.specifier.split(",") if part.startswith((">", "~=", "=="))
        ]

    @property
    def native(self) -> bool:
        """Whether conda has built it without Python, as `zstd`. Others read `py311h6_0` or `pyhd8_0`."""
        return bool(self.build) and "py" not in self.build

    @property
    def cuda(self) -> str | None:
        return cuda_in(self.specifier.partition("+")[2])

    def admits(self, version: str) -> bool:
        return SpecifierSet(self.specifier).contains(version, prereleases=True)


def by_name(pins: Iterable[Pin]) -> defaultdict[str, list[Pin]]:
    """Groups pins by their package. Any other name has an empty list."""
    groups = defaultdict(list)
    for pin in pins:
        groups[pin.name].append(pin)
    return groups


def exact(pins: Iterable[Pin]) -> dict[tuple[str, str], Pin]:
    """Returns the pins that give one version, by their package and that version."""
    return {(pin.name, pin.version): pin for pin in pins if pin.version}


def versioned(pins: Iterable[Pin]) -> list[Pin]:
    """Returns the pins that are more than a bare name."""
    return [pin for pin in pins if pin.specifier]


def cuda_in(text: str) -> str | None:
    """Returns the version in `cu124`, `cuda12.4` or `cuda118`."""
    if found := re.search(r"(?<![a-z])(?:cu|cuda[:-]?)(1\d|9)\.?(\d)(?!\d)", text):
        return f"{found[1]}.{found[2]}"
    return None
