"""Keeps a fault on the release, the package or the watch that it concerns."""

import sqlite3
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tracker.addresses import hide_secrets
from tracker.errors import StoreError, TrackerError
from tracker.model.faults import Fault
from tracker.store import database
from tracker.store.database import Database
from tracker.util.text import printable, shorten

_PLACE = "part = ? AND package = ? AND version = ?"
_MESSAGE_WIDTH = 400


def describe(error: Exception) -> str:
    """The message to store. A fault of the disk or the database is raised again, since nothing can go on."""
    is_of_sqlite = type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError)
    if is_of_sqlite or isinstance(error, StoreError | OSError):
        raise error
    message = str(error)
    if not isinstance(error, TrackerError):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        message = f"unexpected {type(error).__name__} in {Path(frame.filename).name}:{frame.lineno}: {error}"
    return shorten(printable(hide_secrets(message)), _MESSAGE_WIDTH)


@contextmanager
def contained(db: Database, part: str, package: str = "", version: str = "") -> Iterator[None]:
    """An exception inside ends the block and is stored. A block that ends well clears the stored one."""
    try:
        yield
    except Exception as error:
        save(db, Fault(part=part, package=package, version=version, message=describe(error)))
    else:
        clear(db, part, package, version)


def save(db: Database, fault: Fault, reader: str = "") -> None:
    """`reader` stands for the code and the settings that failed, where another try is costly."""
    values = [fault.part, fault.package, fault.version, fault.message, reader]
    if not db.value(f"SELECT 1 FROM fault_rows WHERE {_PLACE} AND message = ? AND reader = ?", *values):
        db.execute("INSERT OR REPLACE INTO fault_rows VALUES (?, ?, ?, ?, ?)", values)
        database.touch(db, fault.package)


def clear(db: Database, part: str, package: str = "", version: str = "") -> None:
    if db.value(f"SELECT 1 FROM fault_rows WHERE {_PLACE}", part, package, version):
        db.execute(f"DELETE FROM fault_rows WHERE {_PLACE}", [part, package, version])
        database.touch(db, package)


def stored(db: Database) -> list[Fault]:
    found = db.rows("SELECT * FROM fault_rows ORDER BY package, version, part")
    return [Fault.model_validate(row) for row in found]


def message(db: Database, part: str, package: str = "", version: str = "") -> str | None:
    text: str | None = db.value(f"SELECT message FROM fault_rows WHERE {_PLACE}", part, package, version)
    return text


def readers(db: Database, part: str, package: str) -> dict[str, str]:
    """For each version with a fault in that part, the reader that failed."""
    sql = "SELECT version, reader FROM fault_rows WHERE part = ? AND package = ?"
    return dict(db.execute(sql, [part, package]))
