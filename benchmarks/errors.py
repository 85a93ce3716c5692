"""Counts the errors whose cause `search` has among its first three. docs/accuracy.md describes the method."""

import argparse
import csv
import json
from collections import Counter
from pathlib import Path

from tracker.store import database, search

HERE = Path(__file__).resolve().parent
FIRST = 3


def told_by(db: database.Database, labelled: list[str]) -> set[str]:
    """A label's change may since have been merged into another, or have become a part of one."""
    sql = "SELECT id, part_of FROM change_rows WHERE id = ? OR instr(aliases, ?)"
    return {id_ for one in labelled for row in db.execute(sql, [one, f'"{one}"']) for id_ in row if id_}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="the database of a run on the corpus")
    parser.add_argument("--cases", type=Path, default=HERE.parents[1] / "shared" / "upgrades.json")
    parser.add_argument("--labels", type=Path, default=HERE / "errors.tsv")
    parser.add_argument("--misses", action="store_true", help="list what is not found")
    args = parser.parse_args()
    errors = {case["id"]: case.get("error") for case in json.loads(args.cases.read_text("utf-8"))}
    labels = csv.DictReader(args.labels.read_text("utf-8").splitlines(), delimiter="\t")
    found, stored = Counter(), Counter()
    with database.connect(args.database) as db:
        for label in (label for label in labels if label["changes"]):
            error = label["error"] or errors[label["case"]]
            first = search.search(db, error, search.Filters(), FIRST)
            is_found = not told_by(db, label["changes"].split()).isdisjoint(change.id for change in first)
            found[label["set"]] += is_found
            stored[label["set"]] += 1
            if args.misses and not is_found:
                print(label["case"], error, *(f"  {change.id} {change.title}" for change in first), sep="\n")
    for name, count in stored.items():
        print(name, found[name], count, sep="\t")
    print("all", found.total(), stored.total(), sep="\t")


if __name__ == "__main__":
    main()
