"""One statement of a package's version, and the syntax that most files share."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tracker.config.tracked import canonical
from tracker.model import versions

# Beside packages, a pin can be about these.
PYTHON, CUDA, PLATFORM = "python", "cuda", "<platform>"
NOT_PACKAGES = (PYTHON, CUDA, PLATFORM)

_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(\[[^\]]*\])?\s*(.*)", re.S)
_ARCHIVE = re.compile(
    r"(?:^|[/\\])([A-Za-z][\w.]*)-(\d[\w.+!]*?)(?:-[^/\\]*\.whl|\.tar\.gz|\.zip)(?:[#?]|\s|$)"
)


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
    # Whether it names a package of conda's, which need not be one of Python's.
    conda: bool = field(default=False, compare=False)

    @property
    def version(self) -> str | None:
        """The exact version, if it is one."""
        exact = re.search(r"(?:^|,)===?([^,*]+)(?:,|$)", self.specifier)
        parsed = versions.parse(exact[1]) if exact else None
        return versions.normalise(parsed) if parsed else None

    @property
    def public(self) -> str:
        """Its specifier without a build's tag, which the index does not carry."""
        return f"=={self.version}" if self.version else self.specifier

    @property
    def floors(self) -> list[str]:
        """The versions in its lower bounds."""
        return [
            part.strip("<>=~.*") for part in self.specifier.split(",") if part.startswith((">", "~=", "=="))
        ]

    @property
    def cuda(self) -> str | None:
        return cuda_in(self.specifier.partition("+")[2])

    def admits(self, version: str) -> bool:
        return SpecifierSet(self.specifier).contains(version, prereleases=True)


def cuda_in(text: str) -> str | None:
    """From `cu124`, `cuda12.4` or `cuda118`."""
    found = re.search(r"(?<![a-z])(?:cu|cuda[:-]?)(1\d|9)\.?(\d)(?!\d)", text)
    return f"{found[1]}.{found[2]}" if found else None


def specifier(text: str) -> str:
    text = re.sub(r"\s+", "", text).strip("()")
    try:
        SpecifierSet(text)
    except InvalidSpecifier:
        return ""
    return text


def requirement(text: str, path: Path, line: int | None, locked: bool = False) -> list[Pin]:
    """A requirement as pip reads it: a name with versions or an address, or a wheel alone."""
    text, _, marker = re.sub(r"""^(['"])(.*)\1$""", r"\2", text.strip()).partition(";")
    pin = Pin("", "", path, line, locked, marker=marker.strip())
    if archive := _ARCHIVE.search(unquote(text)):
        return [replace(pin, name=canonical(archive[1]), specifier=specifier(f"=={archive[2]}"))]
    if "://" in text.partition("@")[0]:
        egg = re.search(r"#egg=([\w.-]+)", text)
        return [replace(pin, name=canonical(egg[1]), address=text)] if egg else []
    found = _REQUIREMENT.fullmatch(text.strip("'\""))
    if not found or (found[3] and found[3][0] not in "<>=!~@("):
        return []
    pin = replace(pin, name=canonical(found[1]), extras=found[2] or "")
    if found[3].startswith("@"):
        tag = re.search(r"\.git@v?(\d+\.\d+\.\d+)\b", found[3])
        return [replace(pin, specifier=f"=={tag[1]}" if tag else "", address=found[3])]
    return [replace(pin, specifier=specifier(re.sub(r"^=(?!=)", "==", found[3])))]


def line_of(text: str, *words: str) -> int | None:
    """The first line that has the first of the words, whole; then, from there on, the next."""
    position = 0
    for word in words:
        found = re.compile(rf"(?<![\w.-]){re.escape(word)}(?![\w-])").search(text, position)
        if found is None:
            return None
        position = found.start()
    return text.count("\n", 0, position) + 1
