"""Lists a project's files, and copies them."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from tracker.errors import InputError
from tracker.util import limits
from tracker.util.text import plural, printable

_NAMED = 5


def project_root(start: Path) -> Path:
    """Returns the repository, or else the nearest folder with a manifest. A home folder is no project."""
    home = Path.home().resolve()
    folders = [folder for folder in (start, *start.parents) if not home.is_relative_to(folder)]
    for marks in ([".git"], ["pyproject.toml", "setup.py"]):
        for folder in folders:
            if any(os.path.lexists(folder / mark) for mark in marks):
                return folder
    return start


class ProjectFiles:
    """Paths are relative to `root`. A link out of the project is replaced by a copy of its target."""

    def __init__(self, root: Path, shared: Collection[Path], left_out: Collection[Path]) -> None:
        self.root = root
        self._shared = shared
        self._left_out = left_out
        self.folders: list[Path] = []
        self.files: dict[Path, os.stat_result] = {}
        # Links within the project, and links that lead out of the copy: to what is shared, or to nothing.
        self.inner_links: dict[Path, Path] = {}
        self.outer_links: dict[Path, Path] = {}
        self._git_objects: list[Path] = []
        self._list(Path(), (root,))

    def _list(self, folder: Path, above: tuple[Path, ...]) -> None:
        self.folders.append(folder)
        try:
            entries = sorted(above[-1].iterdir())
        except PermissionError:
            return  # Nor could the script read it.
        for entry in entries:
            if entry.name != "__pycache__":
                self._add(folder / entry.name, above)

    def _add(self, path: Path, above: tuple[Path, ...]) -> None:
        """`above` are the real folders that lead to `path`, which tell a link that makes a loop."""
        real = above[-1] / path.name
        if real.is_symlink():
            real = Path(os.path.realpath(real))
        if real in self._left_out:
            return
        if real.is_relative_to(self.root) and real != self.root / path:
            self.inner_links[path] = real.relative_to(self.root)
        elif path.name == "objects" and ".git" in path.parts:
            self._git_objects.append(path)
        elif self._is_shared(real) or any(folder.is_relative_to(real) for folder in above):
            self.outer_links[path] = real
        elif os.path.isdir(real):  # noqa: PTH112 - it never raises.
            self._list(path, (*above, real))
        elif os.path.isfile(real) and os.access(real, os.R_OK):  # noqa: PTH113
            self.files[path] = real.stat()
        else:
            self.outer_links[path] = real

    def _is_shared(self, real: Path) -> bool:
        is_environment = os.path.lexists(real / "pyvenv.cfg") or os.path.lexists(real / "conda-meta")
        return is_environment or real in self._shared

    def require_small(self, start: Path) -> None:
        sizes = {path: stat.st_size for path, stat in self.files.items()}
        if sum(sizes.values()) <= limits.COPY_BYTES and len(sizes) <= limits.COPY_FILES:
            return
        lines, flags = [], []
        for part in _largest_parts(sizes, start.relative_to(self.root)):
            name = printable(os.path.relpath(self.root / part, start))
            part_sizes = [size for path, size in sizes.items() if path.is_relative_to(part)]
            lines.append(f"  {name}  ({_amount(part_sizes)})")
            flags.append(f'--share "{name}"' if " " in name else f"--share {name}")
        raise InputError(
            f"{self.root}: the project is too large to copy for each run ({_amount(sizes.values())}; the "
            f"limits are {limits.COPY_BYTES // limits.MB:,} MB and {limits.COPY_FILES:,} files). "
            "Its largest parts are:\n" + "\n".join(lines) + "\n"
            f"Share those that the script only reads, as in: {' '.join(flags)}\n"
            "Or add --in-place, which lets the script change your files."
        )

    def copy_to(self, target: Path) -> None:
        try:
            for folder in self.folders:
                (target / folder).mkdir(parents=True, exist_ok=True)
            for path in self.files:
                with suppress(FileNotFoundError):
                    shutil.copy2(self.root / path, target / path)
            for path, inner in self.inner_links.items():
                link(target / path, target / inner, (self.root / inner).is_dir())
            for path, real in self.outer_links.items():
                link(target / path, real, real.is_dir())
            for objects in self._git_objects:
                # git reads the history from there, and writes new objects here.
                (target / objects / "info").mkdir(parents=True)
                (target / objects / "info/alternates").write_bytes(bytes(self.root / objects))
        except OSError as error:
            raise InputError(
                f"{self.root}: the project cannot be copied. {error}. Share large folders with --share DIR, "
                "or name a folder with more room in TMPDIR."
            ) from error

    def changed(self) -> list[Path]:
        """Returns the real files that were written, made or removed since they were listed."""
        now = ProjectFiles(self.root, self._shared, self._left_out)
        before, after = _stamps(self.files), _stamps(now.files)
        return sorted({path for path, _, _ in before ^ after})


def link(path: Path, target: Path, is_folder: bool) -> None:
    if os.name == "nt" and is_folder:
        import _winapi

        # A symbolic link would need a privilege.
        _winapi.CreateJunction(str(target), str(path))  # type: ignore[attr-defined,unused-ignore]
    else:
        path.symlink_to(target)


def _stamps(files: dict[Path, os.stat_result]) -> set[tuple[Path, int, int]]:
    return {(path, stat.st_size, stat.st_mtime_ns) for path, stat in files.items()}


def _amount(sizes: Collection[int]) -> str:
    return f"{sum(sizes) // limits.MB:,} MB in {plural(len(sizes), 'file')}"


def _largest_parts(sizes: dict[Path, int], start: Path) -> list[Path]:
    """Returns as few parts as bring the rest under the limits. None holds the folder `start`."""
    holding_start = {start, *start.parents}
    weights: dict[Path, float] = defaultdict(float)
    for path, size in sizes.items():
        part = next(part for part in (*reversed(path.parents), path) if part not in holding_start)
        weights[part] += size / limits.COPY_BYTES + 1 / limits.COPY_FILES
    rest, parts = sum(weights.values()), []
    for part in sorted(weights, key=weights.__getitem__, reverse=True)[:_NAMED]:
        if rest > 1:
            parts.append(part)
            rest -= weights[part]
    return parts
