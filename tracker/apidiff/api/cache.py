"""The cache of unpacked sources. An entry appears whole or not at all. The least recently used go first."""

import shutil
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tracker.apidiff.api.archive import Member
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.outline import Outline
from tracker.errors import InputError, StoreError
from tracker.model.record import Record
from tracker.util import limits
from tracker.util.text import slug

# Another check may be reading what was used this recently.
_IN_USE_SECONDS = 900


class _Entry(Record):
    outline: Outline
    paths: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    size: int = 0


@dataclass(frozen=True)
class SourceCache:
    folder: Path
    # Stands for the indexes that are asked, since a private package may have a public namesake.
    origin: str = ""

    def outline(self, name: str, version: str) -> Outline | None:
        entry = _use(self._place(name, version, "outline"))
        return entry.outline if entry else None

    def distribution(self, name: str, version: str) -> Distribution | None:
        place = self._place(name, version, "api")
        entry = _use(place)
        if entry is None:
            return None
        return Distribution(entry.outline, place / "files", entry.paths, entry.unread)

    def store(self, outline: Outline, sources: Iterable[Member] | None = None) -> None:
        """The outline has an entry of its own, since most packages are asked for nothing more."""
        self._store(outline, (), "outline")
        if sources is not None:
            self._store(outline, sources, "api")
            self._trim()

    def _place(self, name: str, version: str, kind: str) -> Path:
        return self.folder / slug(f"{name}-{version}-{self.origin}-{kind}")

    def _store(self, outline: Outline, members: Iterable[Member], kind: str) -> None:
        place = self._place(outline.name, outline.version, kind)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as scratch:
                partial = Path(scratch, "entry")
                _write(outline, members, partial)
                if _use(place) is None:
                    shutil.rmtree(place, ignore_errors=True)
                    partial.rename(place)
        except OSError as error:
            if _use(place) is None:  # Else another check has just stored the same.
                raise StoreError(f"{self.folder}: {error.strerror or error}") from error

    def _trim(self) -> None:
        room = limits.CACHE_BYTES
        with suppress(OSError):  # Another check is trimming it too.
            ages = [(time.time() - place.stat().st_mtime, place) for place in self.folder.iterdir()]
            for age, place in sorted(ages):
                entry = _read(place)
                if entry:
                    room -= entry.size
                if (room < 0 or entry is None) and age > _IN_USE_SECONDS:
                    (place / "entry.json").unlink(missing_ok=True)
                    shutil.rmtree(place, ignore_errors=True)


def _read(place: Path) -> _Entry | None:
    try:
        return _Entry.model_validate_json((place / "entry.json").read_bytes())
    except (OSError, ValueError):
        return None


def _use(place: Path) -> _Entry | None:
    """Returns an entry and marks it as used, unless it is missing or damaged.

    A crash, a cleaner or a partly restored cache can leave the record without its files.
    """
    entry = _read(place)
    if entry is None:
        return None
    with suppress(OSError):
        place.touch()
    with suppress(OSError):
        if entry.size == _size_on_disk(place, entry.paths, entry.unread):
            return entry
    return None


def _size_on_disk(place: Path, paths: Iterable[str], unread: Iterable[str]) -> int:
    return sum((place / "files" / path).stat().st_size for path in set(paths).difference(unread))


def _write(outline: Outline, members: Iterable[Member], place: Path) -> None:
    (place / "files").mkdir(parents=True)
    paths, unread, size = [], [], 0
    for path, content in members:
        paths.append(path)
        if content is None:
            unread.append(path)
            continue
        size += len(content)
        if size > limits.WHEEL_SOURCE_BYTES:
            most = limits.WHEEL_SOURCE_BYTES // limits.MB
            raise InputError(
                f"{outline.name} {outline.version} holds more Python source than the limit of {most} MB"
            )
        file = place / "files" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    # Two members may be one file here, as on a disk that ignores case.
    size = _size_on_disk(place, paths, unread)
    entry = _Entry(outline=outline, paths=tuple(paths), unread=tuple(unread), size=size)
    (place / "entry.json").write_text(entry.model_dump_json(), "utf-8")
