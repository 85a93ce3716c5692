"""Counts the errors whose cause `search` has among its first three.

python benchmarks/errors.py DATA/tracker.db

DATA is the data folder of a run on the corpus. The causes in `errors.tsv` and `tracebacks.json` are
model-labelled.
"""

import argparse
import csv
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tracker.store import database, search

HERE = Path(__file__).resolve().parent
FIRST = 3


def told_by(db: database.Database, labelled: list[str]) -> set[str]:
    """A label's change may since have been merged into another, or have become a part of one."""
    sql = "SELECT id, part_of FROM change_rows WHERE id = ? OR instr(aliases, ?)"
    return {id_ for one in labelled for row in db.execute(sql, [one, f'"{one}"']) for id_ in row if id_}


def cases(upgrades: Path, labels: Path) -> Iterator[dict[str, Any]]:
    errors = {case["id"]: case.get("error") for case in json.loads(upgrades.read_text("utf-8"))}
    for row in csv.DictReader(labels.read_text("utf-8").splitlines(), delimiter="\t"):
        error = row["error"] or errors[row["case"]]
        yield {
            "set": row["set"],
            "id": row["case"],
            "changes": (row["changes"] or "").split(),
            "error": error,
        }
    yield from json.loads((HERE / "tracebacks.json").read_text("utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="the database of a run on the corpus")
    parser.add_argument("--cases", type=Path, default=HERE / "cases" / "upgrades.json")
    parser.add_argument("--labels", type=Path, default=HERE / "errors.tsv")
    parser.add_argument("--misses", action="store_true", help="list what is not found")
    args = parser.parse_args()
    found, stored = Counter(), Counter()
    with database.connect(args.database) as db:
        for case in (case for case in cases(args.cases, args.labels) if case["changes"]):
            first = search.search(db, case["error"], search.Filters(), FIRST)
            is_found = not told_by(db, case["changes"]).isdisjoint(change.id for change in first)
            found[case["set"]] += is_found
            stored[case["set"]] += 1
            if args.misses and not is_found:
                last = case["error"].splitlines()[-1]
                print(case["id"], last, *(f"  {change.id} {change.title}" for change in first), sep="\n")
    for name, count in stored.items():
        print(name, found[name], count, sep="\t")


if __name__ == "__main__":
    main()
