"""Asks uv which versions go together. It reads metadata alone, and builds and installs nothing."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from tracker.config.settings import Settings
from tracker.errors import SourceError
from tracker.model.machines import PLATFORMS
from tracker.model.resolving import Answer, Conflict, Question
from tracker.sources.index_url import configured_index
from tracker.util import limits
from tracker.util.text import decode, printable, unique

_NAME = r"([a-z0-9][a-z0-9-]*)(?:\[[^\]]*\])?(?:\{[^}]*\})?"
_SPECIFIER = r"((?:[<>=!~]=?[\w.*+!]*[\w*](?:, ?(?=[<>=!~]))?)*)"
# uv explains itself only in prose. These are all that we take from it, and tests hold uv to them.
_ASKED = re.compile(rf"(?:you require|(?<=[\d*]) and(?! you )) {_NAME}{_SPECIFIER}")
_NEEDED = re.compile(rf"depends? on(?: one of:)? {_NAME}{_SPECIFIER}")
_PART = re.compile(rf"(?:require|depends? on|versions? of) {_NAME}|(?<![\w.-]){_NAME}(?=[<>=!~])")
_GONE = re.compile(rf"Failed to download `{_NAME}.*\b404\b")
# A file on an index never changes, though many mirrors do not say so.
_SETTINGS = """\
[[index]]
url = {url}
default = true
cache-control = {{ files = "max-age=365000000, immutable" }}
"""


def _index(settings: Settings) -> str:
    return settings.index_url or configured_index()


def resolve(settings: Settings, question: Question) -> Answer:
    """Raises SourceError where uv could not tell."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = _arguments(question, Path(folder))
        done = run(settings, ["pip", "compile", *arguments], Path(folder), limits.RESOLVER_SECONDS)
    if done.returncode == 0:
        return dict(re.findall(r"(?m)^([\w.-]+)==([^\s;+]+)", decode(done.stdout)))
    said = complaint(settings, done.stderr)
    if gone := _GONE.search(said):
        return Conflict(said, (gone[1],), gone=gone[1])
    if not said.startswith("No solution found"):
        raise SourceError(f"uv failed: {said}")
    said = said.partition("cause: ")[2].partition(" hint: ")[0]
    return Conflict(
        said,
        unique(one or other for one, other in _PART.findall(said)),
        tuple(_ASKED.findall(said)),
        tuple(_NEEDED.findall(said)),
    )


def _arguments(question: Question, folder: Path) -> list[str]:
    lists = {
        "": question.requirements,
        "--constraints=": question.constraints,
        "--overrides=": question.overrides,
        "--excludes=": question.excludes,
        # uv keeps what its output file has already.
        "--output-file=": question.preferences,
    }
    arguments = []
    for number, (flag, lines) in enumerate(lists.items()):
        if lines:
            (folder / f"{number}.txt").write_text("\n".join(lines), "utf-8")
            arguments.append(f"{flag}{number}.txt")
    python = (question.machine.python or "3.11").rstrip("t")
    return [
        *arguments,
        *("--no-build", "--no-header", "--no-annotate", f"--python={sys.executable}"),
        f"--python-version={python}.99",
        f"--python-platform={PLATFORMS[question.machine.platform].triple}",
        f"--resolution={'lowest-direct' if question.lowest else 'highest'}",
    ]


def run(
    settings: Settings, arguments: list[str], folder: Path, seconds: float | None
) -> subprocess.CompletedProcess[bytes]:
    """uv, on our index and with our cache, and deaf to the settings that would make it ask another."""
    from uv import find_uv_bin

    environment = {name: value for name, value in os.environ.items() if not name.startswith("UV_")} | {
        "UV_CACHE_DIR": str(settings.cache_dir / "uv"),
        "UV_HTTP_TIMEOUT": str(max(int(settings.timeout), 1)),
        "UV_HTTP_RETRIES": "1",
        "UV_NO_WRAP": "1",
        "MACOSX_DEPLOYMENT_TARGET": "26.0",
    }
    # In a file that only we can read, since the address may hold a password.
    (folder / "uv.toml").write_text(_SETTINGS.format(url=json.dumps(_index(settings))), "utf-8")
    flags = ["--config-file=uv.toml", "--no-progress", "--no-python-downloads", "--color=never"]
    try:
        return subprocess.run(
            [find_uv_bin(), *arguments, *flags],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise SourceError(f"uv did not finish within the limit of {seconds} s") from error
    except OSError as error:
        raise SourceError(f"uv cannot be started: {error}") from error


def complaint(settings: Settings, output: bytes) -> str:
    said = " ".join(printable(decode(output)).partition("error: ")[2].split())
    login = urlsplit(_index(settings)).netloc.rpartition("@")[0]
    return said.replace(login, "…") if login else said
