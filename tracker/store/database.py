"""Opening, migrating, locking and copying the database."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracker.errors import StoreError
from tracker.store import schema
from tracker.util import progress
from tracker.util.text import timestamp

if TYPE_CHECKING:
    import sqlite_utils

_BUSY_SECONDS = 30
_LOCK_SECONDS = 900


class Database:
    """A connection on which a statement outside `atomic` commits by itself."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.conn = connection

    @cached_property
    def utils(self) -> "sqlite_utils.Database":
        """Imported on first use, because that takes longer than most commands that only read."""
        import sqlite_utils

        return sqlite_utils.Database(self.conn, execute_plugins=False)

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> sqlite3.Cursor:
        return self.conn.execute(sql, parameters)

    def rows(self, sql: str, *parameters: object) -> Iterator[dict[str, Any]]:
        cursor = self.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None where there is no row."""
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def upsert(self, table: str, key: dict[str, str], **columns: object) -> None:
        """Columns that are not named keep their values."""
        for name, value in columns.items():
            if isinstance(value, datetime):
                columns[name] = timestamp(value)
        self.utils.table(table).upsert({**key, **columns}, pk=tuple(key))

    def atomic(self) -> AbstractContextManager[object]:
        return self.utils.atomic()


@contextmanager
def connect(path: Path) -> Iterator[Database]:
    """The database in today's format, created if need be. A file that is not ours is left untouched."""
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path = _in_use(path)
        outdated = _format_of(path) < len(schema.MIGRATIONS)
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as connection:
            db = Database(connection)
            if outdated:
                with writing(path):
                    _migrate(db, path)
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("PRAGMA cache_size = -16000")
            yield db


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError, BrokenPipeError):
        raise
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {error}. What was stored before is kept.") from error
    except OSError as error:
        raise StoreError(f"{error.filename or path.parent}: {error.strerror or error}") from error


def is_sound(path: Path) -> bool:
    """Whether it is missing, or is undamaged and in a format that we know."""
    try:
        if _format_of(path):
            with closing(_reader(path)) as connection:
                return connection.execute("PRAGMA quick_check").fetchall() == [("ok",)]
    except (StoreError, sqlite3.Error):
        return False
    return True


def is_writable(path: Path) -> bool:
    return all(os.access(place, os.W_OK) for place in (path.parent, path) if place.exists())


def require_writable(path: Path) -> None:
    if not is_writable(path):
        raise StoreError(f"{path}: it or its folder is read-only, so nothing can be stored.")


def _in_use(path: Path) -> Path:
    """The file to open: a copy where we cannot write, since even a reader may have to update derived data."""
    if is_writable(path):
        return path
    files = (path, path.with_name(f"{path.name}-wal"))
    changed_at = tuple(file.stat().st_mtime_ns for file in files if file.exists())
    return Path(_copy(path, changed_at).name, path.name)


@lru_cache(maxsize=4)
def _copy(path: Path, _changed_at: tuple[int, ...]) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    if _format_of(path):
        _write_copy(path, Path(folder.name, path.name))
    return folder


def read_only(path: Path) -> sqlite3.Connection:
    return _reader(_in_use(path))


def _reader(path: Path) -> sqlite3.Connection:
    # Even to read, SQLite makes files beside it, unless a writer has them there already.
    is_alone = not is_writable(path) and not path.with_name(f"{path.name}-shm").exists()
    uri = f"{path.absolute().as_uri()}?mode=ro&immutable={int(is_alone)}"
    return sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)


def _format_of(path: Path) -> int:
    if not path.exists() or path.stat().st_size == 0:
        return 0
    foreign = StoreError(
        f"{path} is not this program's database, and was left as it is. Choose another --data-dir."
    )
    with path.open("rb") as file:
        if file.read(16) != b"SQLite format 3\0":
            raise foreign
    with closing(_reader(path)) as connection:
        owner, found, objects = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    if owner != schema.APPLICATION_ID and (owner or found or objects):
        raise foreign
    if found > len(schema.MIGRATIONS):
        raise StoreError(
            f"{path} is in format {found}, newer than this tracker's {len(schema.MIGRATIONS)}, "
            "and was left as it is. Upgrade the tracker."
        )
    return int(found)


def _migrate(db: Database, path: Path) -> None:
    found = _format_of(path)  # Another process may have done it while we waited for the lock.
    if 0 < found < len(schema.MIGRATIONS):
        backup(path, path.with_name(f"{path.name}.format-{found}.bak"))
    db.utils.enable_wal()
    for number, script in enumerate(schema.MIGRATIONS[found:], found + 1):
        with db.atomic():
            db.utils.executescript(script)
            db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {number}")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Makes this the only writer. Readers go on meanwhile, and the lock dies with its process."""
    import filelock

    lock = filelock.FileLock(_in_use(path).with_suffix(".lock"), is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        progress.report("Waiting for another run to finish")
        try:
            lock.acquire(timeout=_LOCK_SECONDS)
        except filelock.Timeout as error:
            raise StoreError(f"{path}: another run has been writing for over {_LOCK_SECONDS} s.") from error
    try:
        yield
    finally:
        lock.release()


def is_busy(path: Path) -> bool:
    import filelock

    try:
        with filelock.FileLock(_in_use(path).with_suffix(".lock"), is_singleton=True).acquire(blocking=False):
            return False
    except filelock.Timeout:
        return True


def backup(path: Path, target: Path) -> None:
    """A consistent copy in one file, even while a run is writing."""
    partial = target.with_name(f"{target.name}.partial")
    with _explained(target):
        try:
            partial.unlink(missing_ok=True)
            _write_copy(path, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def has_releases(path: Path) -> bool:
    with _explained(path), closing(sqlite3.connect(path)) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'releases'").fetchone():
            return False
        return connection.execute("SELECT 1 FROM releases LIMIT 1").fetchone() is not None


def _write_copy(path: Path, target: Path) -> None:
    with closing(_reader(path)) as source, closing(sqlite3.connect(target)) as copy:
        source.backup(copy)


def get(db: Database, key: str) -> str | None:
    value: str | None = db.value("SELECT value FROM meta WHERE key = ?", key)
    return value


def put(db: Database, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])


def touch(db: Database, package: str, subject: str = "changes") -> None:
    """Records that what is published about a package is out of date."""
    put(db, f"stamp/{package}/{subject}", str(int(stamp(db, package, subject)) + 1))


def stamp(db: Database, package: str, subject: str = "changes") -> str:
    return get(db, f"stamp/{package}/{subject}") or "0"
