"""Finds an environment's Python, and lists what it has installed."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.model.runs import PackageVersions
from tracker.util.children import child_environment
from tracker.util.text import decode, shorten

_SURVEY = """
import sys
assert sys.version_info >= (3, 9), "it needs Python 3.9 or newer"
del sys.path[: sys.path[0] == ""]
import importlib.metadata, json, sysconfig
found = [(d.metadata.get("Name"), d.metadata.get("Version")) for d in importlib.metadata.distributions()]
local = [d.metadata.get("Name") for d in importlib.metadata.distributions() if d.read_text("direct_url.json")]
print("\\n" + json.dumps([found[::-1], sys.path, sysconfig.get_path("purelib"), local]))
"""


@dataclass(frozen=True)
class Environment:
    python: str
    packages: dict[str, str]
    path: list[str]
    site_packages: Path
    # The packages that were installed from a path, a repository or an address.
    local: set[str]


def find_interpreter(given: str) -> str:
    """Takes an interpreter, or an environment's folder, and returns the interpreter's absolute path."""
    for name in ("bin/python", "Scripts/python.exe", "python.exe"):
        if Path(given, name).is_file():
            return str(Path(given, name).absolute())
    if found := shutil.which(given):
        return str(Path(found).absolute())
    raise InputError(f"{given}: there is no such Python. Give an environment's interpreter, or its folder.")


def survey(given: str) -> Environment:
    python = find_interpreter(given)
    command = [python, "-B", "-c", _SURVEY]
    try:
        done = subprocess.run(command, input=b"", env=child_environment(), capture_output=True, timeout=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"{given}: it cannot be run ({error})") from error
    try:
        installed, path, site_packages, local = json.loads(_last_line(done.stdout))
    except (ValueError, TypeError) as error:
        cause = shorten(_last_line(done.stderr), 200)
        raise InputError(f"{given}: this is not a Python that can be used. {cause}") from error
    packages = {canonical(name): version for name, version in installed if name and version}
    return Environment(
        python, packages, path, Path(site_packages), {canonical(name) for name in local if name}
    )


def _last_line(output: bytes) -> str:
    return decode(output).strip().rpartition("\n")[2]


def differing_packages(old: Environment, new: Environment) -> list[PackageVersions]:
    differing = []
    for name in sorted(old.packages | new.packages):
        versions = PackageVersions(package=name, old=old.packages.get(name), new=new.packages.get(name))
        if versions.old != versions.new:
            differing.append(versions)
    return differing


def library_folders(environment: Environment, other: Environment) -> list[str]:
    """Returns the folders on the path that hold packages. The user's code is on both paths."""
    folders = []
    for folder in map(Path, environment.path):
        if folder == Path.cwd() or (folder / "os.py").exists():
            continue
        if str(folder) not in other.path or any(folder.glob("*.dist-info")):
            folders.append(str(folder))
    return folders
