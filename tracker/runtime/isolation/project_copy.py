"""Gives each run a fresh copy of the project, and the variables that start the write guard in it."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tracker.errors import InputError
from tracker.runtime.isolation.files import ProjectFiles, link, project_root
from tracker.util.scratch import remove_tree

STARTUP = Path(__file__).with_name("startup")
_SYSTEM_FOLDERS = ("/tmp", "/var/tmp", "/dev", "/proc")
_HOME_CACHES = (
    *("Library/Caches", "AppData/Local", ".triton", ".nv", ".keras", ".cupy"),
    *(".matplotlib", ".config/matplotlib", "scikit_learn_data"),
)
_CACHE_VARIABLE = re.compile(
    r".*CACHE(_?DIR|_HOME|_PATH|_ROOT|PREFIX)?|(HF|TORCH|KERAS|TRITON)_HOME|MPLCONFIGDIR|XDG_RUNTIME_DIR|TMPDIR|TE?MP"
)
# How far up `../data` can still be read.
_LEVELS_ABOVE = 2
# multiprocessing makes its sockets in TMPDIR, and a socket's path has only about 100 characters.
_LONGEST_TMPDIR = 70


@dataclass(frozen=True)
class Isolation:
    # Linked into the copy, and not copied. They can be read, and not written.
    shared: Sequence[Path] = ()
    # Real folders that every run may write to.
    writable: Sequence[Path] = ()
    # The tracker's own cache and database, which may lie in the project.
    left_out: Sequence[Path] = ()


class InPlace:
    """The real folder, with no guard."""

    refused: Sequence[str] = ()

    def __init__(self) -> None:
        self.root = self.start = Path.cwd()

    def inside(self, text: str) -> str:
        return text

    def outside(self, text: str) -> str:
        return text

    @contextmanager
    def fresh(self, variables: Mapping[str, str]) -> Iterator[dict[str, str]]:
        yield dict(variables)

    def changed(self) -> list[str]:
        return []


class ProjectCopy:
    """A copy of the project around the current folder. Every run has it at the same path, under `scratch`."""

    def __init__(self, isolation: Isolation, scratch: Path) -> None:
        for given in (*isolation.shared, *isolation.writable):
            if not given.exists():
                raise InputError(f"{given}: there is no such file or folder.")
            if Path.cwd().resolve().is_relative_to(given.resolve()):
                raise InputError(f"{given}: it holds the current folder. To run there, add --in-place.")
        self._scratch, self._real_start = scratch, Path.cwd().resolve()
        self.real_root = project_root(self._real_start)
        self.root = scratch.joinpath("files", *self.real_root.parts[1:][-_LEVELS_ABOVE - 1 :])
        self.start = self.root / self._real_start.relative_to(self.real_root)
        self._writable = [path.resolve() for path in isolation.writable]
        self._shared = [*self._writable, *(path.resolve() for path in isolation.shared)]
        self._left_out = [scratch, *(path.resolve() for path in isolation.left_out)]
        self._files = ProjectFiles(self.real_root, self._shared, self._left_out)
        self._files.require_small(self._real_start)
        # The paths that the last run was not allowed to write.
        self.refused: list[str] = []

    def inside(self, text: str) -> str:
        """Returns an argument or a variable in which absolute paths into the project lead into the copy."""
        return re.sub(rf"(?:^|(?<=[=,{os.pathsep}]))(?:[A-Za-z]:)?[/\\][^=,{os.pathsep}]*", self._moved, text)

    def _moved(self, match: re.Match[str]) -> str:
        path = Path(os.path.normpath(match[0]))
        for above in reversed((path, *path.parents)):
            # By any of its names: the way to the project may lead through a link.
            if Path(os.path.realpath(above)) == self.real_root:
                rest = path.relative_to(above)
                if any(map(rest.is_relative_to, self._files.outer_links)):
                    break
                if match[0].endswith(os.sep):
                    return str(self.root / rest) + os.sep
                return str(self.root / rest)
        return match[0]

    def outside(self, text: str) -> str:
        """Returns a run's output with the paths that the user knows."""
        return text.replace(str(self.root), str(self.real_root))

    @contextmanager
    def fresh(self, variables: Mapping[str, str]) -> Iterator[dict[str, str]]:
        """Makes the copy, and yields the environment for a Python that starts in `start`."""
        log = self._scratch / "refused"
        log.write_bytes(b"")
        try:
            self._files.copy_to(self.root)
            self._link_neighbours()
            yield self._variables(variables, log)
            self.refused = list(dict.fromkeys(map(json.loads, log.read_bytes().splitlines())))
        finally:
            remove_tree(self._scratch / "files")
            remove_tree(self._scratch / "tmp")

    def changed(self) -> list[str]:
        """Returns the project's real files that have changed, except logs that other processes have open."""
        paths = [self.real_root / path for path in self._files.changed()]
        if not paths:
            return []
        open_files: set[str] = set()
        for process in psutil.process_iter(["open_files"], ad_value=()):
            open_files.update(file.path for file in process.info["open_files"])
        return [os.path.relpath(path, self._real_start) for path in paths if str(path) not in open_files]

    def _link_neighbours(self) -> None:
        """Links what lies beside the project, so that a script can still read `../data`."""
        for real, copied in zip(self.real_root.parents[:_LEVELS_ABOVE], self.root.parents, strict=False):
            for neighbour in real.glob("*"):
                with suppress(OSError):  # One of them is the copy.
                    target = neighbour
                    if neighbour.is_symlink():
                        target = Path(self.inside(os.path.realpath(neighbour)))
                    link(copied / neighbour.name, target, neighbour.is_dir())

    def _variables(self, given: Mapping[str, str], log: Path) -> dict[str, str]:
        variables = {name: self.inside(value) for name, value in given.items()}
        protected = [self.real_root, Path.home().resolve(), *self._shared]
        for folder in self._files.folders:
            if (self.real_root / folder).is_symlink():
                protected.append((self.real_root / folder).resolve())
        rules = {
            "project": self.real_root,
            "copy": self.root,
            "scratch": self._scratch,
            "not_copied": [*map(self.real_root.joinpath, self._files.outer_links), *self._left_out],
            "writable": [*_cache_folders(variables), *self._writable, self._scratch],
            "protected": protected,
            "log": log,
        }
        (self._scratch / "rules.json").write_text(json.dumps(rules, default=str), "utf-8")
        temporary = self._scratch / "tmp"
        if len(str(temporary)) <= _LONGEST_TMPDIR or os.name == "nt":
            temporary.mkdir()
            variables["TMPDIR"] = str(temporary)
        python_path = filter(None, [str(STARTUP), variables.get("PYTHONPATH")])
        return variables | {
            "PWD": str(self.start),
            "PYTHONPATH": os.pathsep.join(python_path),
            # For what `.pth` files import before the guard starts. The guard turns it on again.
            "PYTHONDONTWRITEBYTECODE": "1",
            "TRACKER_GUARD_RULES": str(self._scratch / "rules.json"),
        }


def _cache_folders(variables: Mapping[str, str]) -> list[Path]:
    """Returns the temporary and cache folders, which a run may write to."""
    cache = Path.home() / ".cache"
    folders = [cache]
    for name, value in variables.items():
        if _CACHE_VARIABLE.fullmatch(name) and Path(value).is_absolute():
            folders.append(Path(value))
    for folder in folders:
        if not folder.suffix:
            with suppress(OSError):  # Landlock can only allow what exists.
                folder.mkdir(parents=True, exist_ok=True)
    # A cache of models is often a link to a larger disk.
    folders += filter(os.path.islink, [*cache.glob("*"), *cache.glob("huggingface/*")])
    folders += map(Path, [tempfile.gettempdir(), *_SYSTEM_FOLDERS])
    folders += map(Path.home().joinpath, _HOME_CACHES)
    return [folder.resolve() for folder in folders if os.path.lexists(folder)]
