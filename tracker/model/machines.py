"""Where a project runs: a platform and a Python."""

import re
from functools import lru_cache
from typing import NamedTuple

from packaging.markers import Marker

from tracker.model.releases import Listing


class _Platform(NamedTuple):
    sys_platform: str
    system: str
    machine: str
    # As uv names it. The newest C library, so that no wheel is refused for a system that we only guess at.
    triple: str


# The first is where most of these packages are deployed.
PLATFORMS = {
    "linux-x86_64": _Platform("linux", "Linux", "x86_64", "x86_64-manylinux_2_40"),
    "macos-arm64": _Platform("darwin", "Darwin", "arm64", "aarch64-apple-darwin"),
    "linux-aarch64": _Platform("linux", "Linux", "aarch64", "aarch64-manylinux_2_40"),
    "windows-x86_64": _Platform("win32", "Windows", "AMD64", "x86_64-pc-windows-msvc"),
    "macos-x86_64": _Platform("darwin", "Darwin", "x86_64", "x86_64-apple-darwin"),
}
_SYSTEMS = {"linux": "linux", "macos": "macos|osx|darwin", "windows": "windows|win"}
_MACHINES = {"x86_64": "x86_64|amd64|64", "arm64": "arm64|aarch64", "aarch64": "arm64|aarch64"}
_ANY_PYTHON = [f"3.{minor}" for minor in range(8, 16)]


class Machine(NamedTuple):
    platform: str = next(iter(PLATFORMS))
    # Such as "3.12" or "3.13t". None stands for any.
    python: str | None = None

    def __str__(self) -> str:
        return f"Python {self.python} on {self.platform}" if self.python else self.platform

    def meets(self, marker: str) -> bool:
        """A marker that cannot be read counts as met."""
        pythons = [self.python.rstrip("t")] if self.python else _ANY_PYTHON
        return not marker or any(_evaluate(marker, self.platform, python) for python in pythons)

    def has_wheel(self, listing: Listing) -> bool:
        return "any" in listing.wheels or self.platform in listing.wheels


@lru_cache(maxsize=4096)
def _evaluate(marker: str, platform: str, python: str) -> bool:
    known = PLATFORMS[platform]
    environment = {
        "sys_platform": known.sys_platform,
        "platform_system": known.system,
        "platform_machine": known.machine,
        "os_name": "nt" if known.system == "Windows" else "posix",
        "python_version": python,
        "python_full_version": f"{python}.99",
    }
    try:
        return Marker(marker).evaluate(environment)
    except (ValueError, KeyError):
        return True


def named(text: str) -> str | None:
    """Returns our name for a platform, also from Docker's or conda's. A system means its usual machine."""
    for platform in PLATFORMS:
        system, machine = platform.split("-")
        if re.fullmatch(rf"(?:{_SYSTEMS[system]})(?:[-/](?:{_MACHINES[machine]})(?:/v8)?)?", text.lower()):
            return platform
    return None


def marker(text: str) -> str:
    """Returns the marker for a named platform or system alone, or else ""."""
    platform = named(text)
    if platform is None:
        return ""
    known = PLATFORMS[platform]
    system = f"sys_platform == '{known.sys_platform}'"
    if text.isalpha():
        return system
    return f"{system} and platform_machine == '{known.machine}'"


def first_for(marker: str) -> str | None:
    """Returns the first platform on which a marker holds."""
    for platform in PLATFORMS:
        if Machine(platform).meets(marker):
            return platform
    return None
