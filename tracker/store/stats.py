"""The daily series of repository figures."""

from datetime import date

from tracker.model.updates import RepoStats
from tracker.store.database import Database, touch


def save(db: Database, package: str, day: date, stats: RepoStats) -> None:
    key = {"package": package, "date": day.isoformat()}
    figures = stats.model_dump(mode="json")
    if key | figures not in db.rows("SELECT * FROM stats_rows WHERE package = ? AND date = ?", *key.values()):
        db.upsert("stats_rows", key, **figures)
        touch(db, package, "stats")


def series(db: Database, package: str) -> list[tuple[date, RepoStats]]:
    found = db.rows("SELECT * FROM stats_rows WHERE package = ? ORDER BY date", package)
    return [(date.fromisoformat(row["date"]), RepoStats.model_validate(row)) for row in found]
