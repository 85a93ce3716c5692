"""What a Python has installed."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.model.runs import Installed
from tracker.runtime.process import interpreter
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


def survey(given: str) -> Environment:
    python = interpreter(given)
    try:
        done = subprocess.run(
            [python, "-B", "-c", _SURVEY],
            input=b"",
            env=child_environment(),
            capture_output=True,
            timeout=120,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"{given}: it cannot be run ({error})") from error
    try:
        found, path, site_packages, local = json.loads(decode(done.stdout).strip().rpartition("\n")[2])
    except (ValueError, TypeError) as error:
        said = shorten(decode(done.stderr).strip().rpartition("\n")[2], 200)
        raise InputError(f"{given}: this is not a Python that can be used. {said}") from error
    packages = {canonical(name): version for name, version in found if name and version}
    return Environment(
        python, packages, path, Path(site_packages), {canonical(name) for name in local if name}
    )


def differing(old: Environment, new: Environment) -> list[Installed]:
    names = sorted({*old.packages, *new.packages})
    pairs = (Installed(package=n, old=old.packages.get(n), new=new.packages.get(n)) for n in names)
    return [pair for pair in pairs if pair.old != pair.new]


def libraries(own: Environment, other: Environment) -> list[str]:
    """The folders on its path that hold packages, and not the user's code, which both have."""
    folders = (Path(entry) for entry in own.path if Path(entry) != Path.cwd())
    return [
        str(folder)
        for folder in folders
        if not (folder / "os.py").exists()
        and (str(folder) not in other.path or any(folder.glob("*.dist-info")))
    ]
