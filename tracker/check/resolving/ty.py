"""Runs the type checker ty on a copy of the project, with our own settings. Nothing is imported or run."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ty import find_ty_bin

from tracker.check.resolving.version_pair import Api
from tracker.errors import TrackerError
from tracker.usage.modules import ProjectModules
from tracker.util.children import child_environment
from tracker.util.text import decode, printable

# ty renames its rules between releases, so a test holds these to the version that is installed.
RULES = (
    "missing-attribute",
    "missing-module-member",
    "missing-union-attribute",
    "unknown-argument",
    "missing-argument",
    "too-many-positional-arguments",
    "positional-only-parameter-as-kwarg",
    "parameter-already-assigned",
)
_PYTHON = "3.14"
_SECONDS = 900
_STEERING = ("TY_", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "CI_PROJECT_DIR")
# A project's own word to ty: an ignore, or the header that would make a script a project of its own.
_DIRECTIVE = re.compile(r"#[ \t]*(?:(?:ty|type):[ \t]*ignore|/// script)")


class CheckerError(TrackerError):
    """ty is missing, or did not finish."""


class Diagnostic(NamedTuple):
    path: Path
    line: int
    rule: str
    message: str


@contextmanager
def checker(own: ProjectModules) -> Iterator["Checker"]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        one = Checker(own, Path(folder).resolve())
        try:
            yield one
        finally:
            one.stop()


class Checker:
    def __init__(self, own: ProjectModules, folder: Path) -> None:
        self._folder, self._copies = folder, {}
        self._asked: dict[str, Path] = {}
        self._running: subprocess.Popen[bytes] | OSError | None = None
        top = Path("code", own.root.name or "root")
        starts = {own.root, own.root / "src"}
        for path, file in own.files.items():
            copy = top / path.relative_to(own.root)
            self._copies[path] = copy if path.suffix == ".py" else copy.with_name(f"{copy.name}.py")
            (folder / copy).parent.mkdir(parents=True, exist_ok=True)
            (folder / self._copies[path]).write_text(_DIRECTIVE.sub("#", file.code), "utf-8", "replace")
            if path.name == "__init__.py":
                starts.add(own.start(path))
        inside = (
            folder / top / start.relative_to(own.root)
            for start in sorted(starts)
            if start.is_relative_to(own.root)
        )
        self._roots = [str(start) for start in inside if start.is_dir()]
        if own.root / "__init__.py" in own.files:
            # The folder that was named is a package itself, and is imported under its name.
            self._roots.append(str(folder / "code"))
        # An empty environment, so that ty looks at no other.
        for packages in (f"lib/python{_PYTHON}/site-packages", "Lib/site-packages"):
            (folder / "empty" / packages).mkdir(parents=True, exist_ok=True)

    def start(self, api: Api, paths: Iterable[Path]) -> None:
        self._asked = {self._copies[path].as_posix(): path for path in paths if path in self._copies}
        self._running = None
        if not self._asked:
            return
        options = ["--config-file", "ty.toml", "--output-format", "gitlab", "--exit-zero", "@arguments"]
        environment = {
            name: value for name, value in child_environment().items() if not name.startswith(_STEERING)
        }
        try:
            self._configure(api, self._asked)
            with (self._folder / "out").open("wb") as out, (self._folder / "errors").open("wb") as errors:
                command = [find_ty_bin(), "check", *options]
                self._running = subprocess.Popen(
                    command, cwd=self._folder, env=environment, stdout=out, stderr=errors
                )
        except OSError as error:
            self._running = error

    def wait(self) -> list[Diagnostic]:
        found = []
        for one in self._output():
            rule, place = one["check_name"], one["location"]
            path = self._asked.get(Path(place["path"]).as_posix())
            if path and rule in RULES:
                message = one["description"].removeprefix(f"{rule}: ")
                found.append(Diagnostic(path, place["positions"]["begin"]["line"], rule, message))
        return found

    def stop(self) -> None:
        if isinstance(self._running, subprocess.Popen):
            self._running.kill()
            self._running.wait()

    def _configure(self, api: Api, files: Iterable[str]) -> None:
        """A JSON string or list of them is one in TOML too."""
        packages = [str(one.root.resolve()) for one in api.distributions.values()]
        settings = {
            "environment.root": self._roots,
            "environment.extra-paths": packages,
            "environment.python": str(self._folder / "empty"),
            "environment.python-version": _PYTHON,
            "environment.python-platform": "linux",
            "src.respect-ignore-files": False,
            "rules.all": "ignore",
            **{f"rules.{rule}": "error" for rule in RULES},
        }
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items())
        (self._folder / "ty.toml").write_text("".join(lines), "utf-8", "replace")
        (self._folder / "arguments").write_text("\n".join(files), "utf-8", "replace")

    def _output(self) -> list[dict[str, Any]]:
        if self._running is None:
            return []
        if isinstance(self._running, OSError):
            raise CheckerError(str(self._running))
        try:
            status = self._running.wait(_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise CheckerError(f"ty did not finish within {_SECONDS} s") from error
        if status != 0:
            said = decode((self._folder / "errors").read_bytes()).strip().split("\n")[-1]
            raise CheckerError(f"ty ended with status {status}: {printable(said)}")
        return list(json.loads((self._folder / "out").read_bytes() or "[]"))
