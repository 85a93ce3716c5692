"""Scores `check --fix` on real upgrades that broke a project. docs/accuracy.md describes the method."""

import argparse
import ast
import difflib
import json
import os
import re
import runpy
import tempfile
from collections import Counter
from pathlib import Path

from upgrades import SHARED, write

from tracker import Tracker

RENAMINGS = ("moved-name", "renamed-parameter")


def meaning(name: str, text: str) -> str:
    return ast.dump(ast.parse(text)) if name.endswith(".py") else text


def fixed(tracker: Tracker, case: dict, files: dict[str, str]) -> dict[str, str]:
    old, new = (f"{case['package']}=={case[end]}" for end in ("last_good", "first_bad"))
    with tempfile.TemporaryDirectory() as folder:
        tracker.check(write(files, Path(folder)), from_=[old], to=[new], fix=True)
        return {name: (Path(folder) / name).read_text("utf-8") for name in files}


def outcome(tracker: Tracker, case: dict) -> str:
    """An edit that is not the project's own is printed, for a reader to judge."""
    before, theirs = case["files"], case["fixed_files"]
    ours = fixed(tracker, case, before)
    if ours == before:
        return "untouched"
    if fixed(tracker, case, ours) != ours:
        return "edited again by a second run"
    if all(meaning(name, ours[name]) == meaning(name, theirs.get(name, "")) for name in ours):
        return "mended as the project did"
    for name in ours:
        lines = difflib.unified_diff(before[name].splitlines(), ours[name].splitlines(), n=0, lineterm="")
        print(*(f"    {line}\n" for line in list(lines)[2:]), sep="", end="")
    return "edited otherwise"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", type=Path, help="a folder with the cases' wheels")
    parser.add_argument("data", type=Path, help="a data folder, which may be used again")
    parser.add_argument("--cases", type=Path, default=SHARED / "upgrades.json")
    parser.add_argument("--only", default="", help="a pattern of ids")
    args = parser.parse_args()
    cases = [case for case in json.loads(args.cases.read_text("utf-8")) if re.search(args.only, case["id"])]
    totals: Counter[tuple[str, str]] = Counter()
    with runpy.run_path(str(SHARED / "upstream.py"))["Upstream"](wheels=args.wheels) as server:
        os.environ.update(server.env)
        tracker = Tracker(data_dir=args.data)
        for case in cases:
            result, is_renaming = outcome(tracker, case), case["kind"] in RENAMINGS
            totals["moved or renamed" if is_renaming else "other", result] += 1
            if is_renaming or result != "untouched":
                print(f"{case['id']}: {result}", flush=True)
    for (kind, result), count in sorted(totals.items()):
        print(kind, result, count, sep="\t")


if __name__ == "__main__":
    main()
