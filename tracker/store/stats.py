"""The daily series of repository figures."""

from datetime import date

from tracker.model.updates import RepoStats
from tracker.store.database import Database, rows, touch


def save(db: Database, package: str, day: date, stats: RepoStats) -> None:
    record = {"package": package, "date": day.isoformat(), **stats.model_dump(mode="json")}
    if rows(db, "SELECT * FROM stats_rows WHERE package = ? AND date = ?", package, record["date"]) != [
        record
    ]:
        db.utils.table("stats_rows").upsert(record, pk=("package", "date"))
        touch(db, package, "stats")


def series(db: Database, package: str) -> list[tuple[date, RepoStats]]:
    found = rows(db, "SELECT * FROM stats_rows WHERE package = ? ORDER BY date", package)
    return [(date.fromisoformat(row["date"]), RepoStats.model_validate(row)) for row in found]
