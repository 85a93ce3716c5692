"""Runs uv on the user's indexes, with our network and cache. uv decides which index a package comes from."""

import json
import re
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tracker.addresses import hide_secrets
from tracker.config.indexes import Index
from tracker.config.settings import Settings
from tracker.errors import SourceError, TrackerError
from tracker.sources.network import Network
from tracker.util.children import child_environment
from tracker.util.scratch import scratch_folder
from tracker.util.text import decode, printable

_CLEANING_SECONDS = 60
WITH_PINS = "--group=pyproject.toml:pinned"
# A file on an index never changes, though many mirrors do not say so.
_CACHE_CONTROL = 'cache-control = { files = "max-age=365000000, immutable" }'


@dataclass(frozen=True)
class Uv:
    settings: Settings
    network: Network
    indexes: Sequence[Index]
    # The labels of the builds that are installed, such as `cpu` or `cu126`.
    builds: frozenset[str] = frozenset()

    @property
    def pinned(self) -> set[str]:
        """The packages that `[tool.uv.sources]` ties to an index."""
        packages: set[str] = set()
        for index in self.indexes:
            packages.update(pin.package for pin in index.pins)
        return packages

    def resolve(
        self, arguments: list[str], folder: Path, seconds: float | None, wanted: Iterable[str]
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs a command that only resolves, with the project's `[tool.uv.sources]`.

        uv applies those only to what a `pyproject.toml` lists. So we write one with the packages that are
        `wanted`, and again with any that turn out to be needed. The command has to have the flag WITH_PINS.
        """
        direct = self.pinned.intersection(wanted)
        while True:
            (folder / "pyproject.toml").write_text(self._project(direct), "utf-8")
            done = self.run(arguments, folder, seconds)
            needed = self.pinned.intersection(re.findall(r"[\w-]+", decode(done.stdout + done.stderr)))
            if needed <= direct:
                return done
            direct |= needed

    def run(
        self, arguments: list[str], folder: Path, seconds: float | None
    ) -> subprocess.CompletedProcess[bytes]:
        from uv import find_uv_bin

        (folder / "uv.toml").write_text(self._index_tables("index"), "utf-8")
        flags = ["--config-file=uv.toml", "--no-progress", "--no-python-downloads", "--color=never"]
        try:
            return subprocess.run(
                [find_uv_bin(), *arguments, *flags],
                cwd=folder,
                env=self._environment(folder),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise SourceError(f"uv did not finish within the limit of {seconds} s") from error
        except OSError as error:
            raise SourceError(f"uv cannot be started: {error}") from error

    def _environment(self, folder: Path) -> dict[str, str]:
        """Logins go into variables, so that none is written to disk."""
        variables = {name: value for name, value in child_environment().items() if not name.startswith("UV_")}
        variables |= self.network.for_uv(folder) | {
            "UV_HTTP_TIMEOUT": str(max(int(self.settings.timeout), 1)),
            "UV_HTTP_RETRIES": "1",
            "UV_NO_WRAP": "1",
            "MACOSX_DEPLOYMENT_TARGET": "26.0",
        }
        # uv's cache holds addresses. Where a path may hold a token, that stays in the user's own cache of uv.
        if all(hide_secrets(index.url) == index.url for index in self.indexes):
            variables["UV_CACHE_DIR"] = str(self.settings.cache_dir / "uv")
        for number, index in enumerate(self.indexes):
            if index.login:
                variables[f"UV_INDEX_INDEX{number}_USERNAME"] = index.login.user
                variables[f"UV_INDEX_INDEX{number}_PASSWORD"] = index.login.password
        return variables

    def _index_tables(self, table: str) -> str:
        lines = []
        for number, index in enumerate(self.indexes):
            keys: dict[str, object] = {"name": f"index{number}", "url": index.url}
            keys |= {"default": index.is_default, "explicit": index.is_explicit}
            if index.is_flat:
                keys["format"] = "flat"
            if index.ignored_statuses:
                keys["ignore-error-codes"] = index.ignored_statuses
            lines += [f"[[{table}]]", _CACHE_CONTROL]
            lines += [f"{key} = {_toml(value)}" for key, value in keys.items()]
        return "\n".join(lines)

    def _project(self, packages: set[str]) -> str:
        """A group needs no project's name, which uv would put into its explanations."""
        lines = [
            "[dependency-groups]",
            f"pinned = {_toml(sorted(packages))}",
            self._index_tables("tool.uv.index"),
        ]
        for package in sorted(packages):
            lines += self._sources(package)
        return "\n".join(lines)

    def _sources(self, package: str) -> list[str]:
        """Where extras choose among indexes, take the one with the installed build, or else the first."""
        pins = []
        for number, index in enumerate(self.indexes):
            pins += [(pin, number) for pin in index.pins if pin.package == package]
        extra = pins[0][0].extra
        for pin, number in pins:
            if self.indexes[number].url.split("/")[-1] in self.builds:
                extra = pin.extra
                break
        lines = []
        for pin, number in pins:
            if pin.extra == extra:
                lines += [f"[[tool.uv.sources.{_toml(package)}]]", f'index = "index{number}"']
                if pin.marker:
                    lines.append(f"marker = {_toml(pin.marker)}")
        return lines


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """uv's error message, on one line and without secrets."""
    message = printable(decode(done.stderr)).partition("error: ")[2]
    return hide_secrets(" ".join(message.split()))


def _toml(value: object) -> str:
    """For strings, numbers, booleans and lists of them, JSON is TOML."""
    return json.dumps(value, ensure_ascii=False)


def empty_cache(settings: Settings) -> None:
    """Another uv at work keeps it."""
    with suppress(OSError, TrackerError), scratch_folder() as folder:
        clean = ["cache", "clean", f"--cache-dir={settings.cache_dir / 'uv'}"]
        Uv(settings, Network(), []).run(clean, folder, _CLEANING_SECONDS)
