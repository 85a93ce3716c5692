"""Lists releases and downloads wheels through pip and uv, so that their settings for mirrors apply."""

import json
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote
from urllib.request import urlretrieve

from packaging.utils import parse_wheel_filename
from packaging.version import Version

_PIP = [sys.executable, "-m", "pip"]
_PYTHONS = [f"3.{minor}" for minor in range(7, 16)]
# Wheels for macOS are a fraction of the size of those for Linux, and hold the same Python files.
# They are asked for alone, since pip would rank an old wheel for Linux above them.
_PLATFORMS = [["macosx_15_0_arm64"], ["manylinux_2_31_x86_64", "manylinux2014_x86_64"]]


def versions(package: str) -> list[str]:
    found = set()
    for python in ("3.9", "3.11", "3.13"):
        options = ["--json", "--only-binary=:all:", "--ignore-requires-python", "--python-version", python]
        done = subprocess.run([*_PIP, "index", "versions", *options, package], capture_output=True, text=True)
        found |= set(json.loads(done.stdout)["versions"] if done.returncode == 0 else ())
    if not found:
        raise SystemExit(f"pip lists no version of {package}. It must be pip 25.1 or newer.\n{done.stderr}")
    return sorted((version for version in found if not Version(version).local), key=Version)


def _files(package: str, version: str) -> list[dict]:
    """The oldest Python for which a version resolves is the one that it requires."""
    for python in _PYTHONS:
        options = [
            "--no-deps",
            "--universal",
            "--only-binary=:all:",
            "--format=pylock.toml",
            "--python-version",
            python,
        ]
        command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--no-python-downloads", *options]
        done = subprocess.run(command, input=f"{package}=={version}", capture_output=True, text=True)
        if done.returncode == 0:
            return [
                {
                    "filename": unquote(wheel["url"].rpartition("/")[2]),
                    "uploaded_at": wheel["upload-time"].isoformat(),
                    "requires_python": None if python == _PYTHONS[0] else f">={python}",
                }
                for wheel in tomllib.loads(done.stdout)["packages"][0]["wheels"]
            ]
    print(f"{package} {version} has no wheel that uv can list", file=sys.stderr)
    return []


def listing(package: str, cache: Path, skipped: set[str]) -> list[dict]:
    """Every wheel of every release that is not yanked or `skipped`."""
    saved = cache / f"{package}.json"
    known = json.loads(saved.read_text()) if saved.exists() else {}
    wanted = [version for version in versions(package) if version not in {*known, *skipped}]
    with ThreadPoolExecutor(3) as pool:
        known |= dict(zip(wanted, pool.map(lambda version: _files(package, version), wanted), strict=True))
    saved.write_text(json.dumps(known))
    return [file for version in known.keys() - skipped for file in known[version]]


def find_wheel(package: str, version: str, cache: Path) -> Path | None:
    for file in sorted(cache.glob("*.whl")):
        if parse_wheel_filename(file.name)[:2] == (package, Version(version)):
            return file
    return None


def wheel(package: str, version: str, cache: Path) -> Path:
    """Returns the wheel in `cache`, after downloading it if it is not there."""
    if file := find_wheel(package, version, cache):
        return file
    command = [*_PIP, "download", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
    command += ["--dest", str(cache), f"{package}=={version}"]
    for platforms in _PLATFORMS:
        for python in ("3.11", "3.10", "3.13"):
            options = [f"--python-version={python}", *(f"--platform={name}" for name in platforms)]
            done = subprocess.run([*command, *options], capture_output=True, text=True)
            if file := find_wheel(package, version, cache):
                return file
    raise SystemExit(f"pip cannot download {package} {version}:\n{done.stderr}")


def source_archive(package: str, version: str, cache: Path) -> Path | None:
    """Downloads it without building it, which `pip download` would do."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--no-deps", "--format=pylock.toml"]
    done = subprocess.run(command, input=f"{package}=={version}", capture_output=True, text=True)
    sdist = tomllib.loads(done.stdout)["packages"][0].get("sdist") if done.returncode == 0 else None
    if sdist is None:
        return None
    file = cache / sdist["url"].rpartition("/")[2]
    if not file.exists():
        urlretrieve(sdist["url"], file)
    return file
