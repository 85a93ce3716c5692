"""An analyst's own SQL, which can read and do nothing else."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tracker.errors import InputError
from tracker.store.database import read_only


def run(path: Path, sql: str) -> tuple[list[str], list[tuple[object, ...]]]:
    with closing(read_only(path)) as connection:
        connection.execute("PRAGMA query_only = ON")
        # A read-only connection could still write elsewhere, by ATTACH or by VACUUM INTO.
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        try:
            cursor = connection.execute(sql)
            found = cursor.fetchall()
        except (sqlite3.Error, ValueError) as error:
            raise InputError(f"the query failed: {error}.{_hint(connection, str(error))}") from error
    names: list[str] = []
    for name, *_ in cursor.description or ():
        while name in names:
            name += "_"
        names.append(name)
    return names, [tuple(map(_plain, row)) for row in found]


def _hint(connection: sqlite3.Connection, message: str) -> str:
    hint = ""
    if "no such table" in message:
        views = connection.execute("SELECT name FROM sqlite_master WHERE type = 'view'")
        hint += f" The views are {', '.join(name for (name,) in views)}."
    if any(word in message for word in ("readonly", "attached", "view")):
        hint += " This command only reads."
    return hint


def _plain(value: object) -> object:
    return value.hex() if isinstance(value, bytes) else value
