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
    *(".cache", "Library/Caches", "AppData/Local", ".triton", ".nv", ".keras", ".cupy"),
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
    """Of the project around the current folder. Every run has it at the same path, under `scratch`."""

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
        """An argument or a variable, in which absolute paths into the project now lead into the copy."""
        return re.sub(rf"(?:^|(?<=[=,{os.pathsep}]))(?:[A-Za-z]:)?[/\\][^=,{os.pathsep}]*", self._moved, text)

    def _moved(self, match: re.Match[str]) -> str:
        path = Path(os.path.normpath(match[0]))
        for above in reversed((path, *path.parents)):
            # By any of its names: the way to the project may lead through a link.
            if Path(os.path.realpath(above)) == self.real_root:
                rest = path.relative_to(above)
                if any(map(rest.is_relative_to, self._files.outer_links)):
                    break
                return str(self.root / rest) + os.sep * match[0].endswith(os.sep)
        return match[0]

    def outside(self, text: str) -> str:
        """What a run has said, with the paths that the user knows."""
        return text.replace(str(self.root), str(self.real_root))

    @contextmanager
    def fresh(self, variables: Mapping[str, str]) -> Iterator[dict[str, str]]:
        """Makes the copy, and gives the environment for a Python that starts in `start`."""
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
        """The project's real files that are not as they were. A log that another process has open is none."""
        paths = [self.real_root / path for path in self._files.changed()]
        if not paths:
            return []
        processes = psutil.process_iter(["open_files"])
        held = {file.path for process in processes for file in process.info["open_files"] or ()}
        return [os.path.relpath(path, self._real_start) for path in paths if str(path) not in held]

    def _link_neighbours(self) -> None:
        for real, copied in list(zip(self.real_root.parents, self.root.parents, strict=False))[
            :_LEVELS_ABOVE
        ]:
            for neighbour in real.glob("*"):
                with suppress(OSError):  # One of them is the copy.
                    target = Path(self.inside(os.path.realpath(neighbour)))
                    link(copied / neighbour.name, target, neighbour.is_dir())

    def _variables(self, given: Mapping[str, str], log: Path) -> dict[str, str]:
        variables = {name: self.inside(value) for name, value in given.items()}
        linked = [(self.real_root / path) for path in self._files.folders]
        linked = [path.resolve() for path in linked if path.is_symlink()]
        rules = {
            "project": str(self.real_root),
            "copy": str(self.root),
            "scratch": str(self._scratch),
            "linked": [str(self.real_root / path) for path in self._files.outer_links],
            "left_out": [str(path) for path in self._left_out],
            "writable": [str(path) for path in (*_caches(variables), *self._writable, self._scratch)],
            "protected": [
                str(path) for path in (self.real_root, Path.home().resolve(), *linked, *self._shared)
            ],
            "log": str(log),
        }
        (self._scratch / "rules.json").write_text(json.dumps(rules), "utf-8")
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


def _caches(variables: Mapping[str, str]) -> list[Path]:
    """Temporary and cache folders."""
    named = [Path(value) for name, value in variables.items() if _CACHE_VARIABLE.fullmatch(name)]
    named = [folder for folder in named if folder.is_absolute()]
    cache = Path.home() / ".cache"
    for folder in (cache, *named):
        if not folder.suffix:
            with suppress(OSError):  # Landlock can only allow what exists.
                folder.mkdir(parents=True, exist_ok=True)
    # A cache of models is often a link to a larger disk.
    named += [path for path in (*cache.glob("*"), *cache.glob("huggingface/*")) if os.path.islink(path)]  # noqa: PTH114
    usual = [
        Path(tempfile.gettempdir()),
        *map(Path, _SYSTEM_FOLDERS),
        *(Path.home() / name for name in _HOME_CACHES),
    ]
    return [folder.resolve() for folder in (*usual, *named) if os.path.lexists(folder)]
