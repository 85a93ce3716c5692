"""Where each package's notes were found."""

from tracker.model.discoveries import Discovery
from tracker.store import database
from tracker.store.database import Database

_PREFIX = "discovery/"


def stored(db: Database) -> dict[str, Discovery]:
    rows = db.execute("SELECT key, value FROM meta WHERE key GLOB ? ORDER BY key", [f"{_PREFIX}*"])
    return {key.removeprefix(_PREFIX): Discovery.model_validate_json(value) for key, value in rows}


def save(db: Database, package: str, discovery: Discovery) -> None:
    database.put(db, _PREFIX + package, discovery.model_dump_json(exclude_defaults=True))
