"""Scores `check --fix` on real upgrades that broke a project.

It runs twice, and the second run must change nothing. The result is compared with the project's own fix as
syntax trees.
"""

import ast
import difflib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from scoring import upgrades
from scoring.cases import Options, Result, upgrade_pins, write_project
from tracker import Tracker

_RENAMINGS = ("moved-name", "renamed-parameter")
_MENDED = "mended as the project did"


def meaning(name: str, text: str) -> str:
    return ast.dump(ast.parse(text)) if name.endswith(".py") else text


def fix(tracker: Tracker, case: dict, files: dict[str, str]) -> dict[str, str]:
    old, new = upgrade_pins(case)
    with tempfile.TemporaryDirectory() as folder:
        tracker.check(write_project(files, Path(folder)), from_=[old], to=[new], fix=True)
        return {name: Path(folder, name).read_text("utf-8") for name in files}


def outcome(tracker: Tracker, case: dict, edited: dict[str, str]) -> str:
    if edited == case["files"]:
        return "untouched"
    if fix(tracker, case, edited) != edited:
        return "edited again by a second run"
    for name, text in edited.items():
        if meaning(name, text) != meaning(name, case["fixed_files"].get(name, "")):
            return "edited otherwise"
    return _MENDED


def score(options: Options) -> Iterator[Result]:
    with upgrades.tracker_for(options) as tracker:
        for case in upgrades.chosen(options):
            edited = fix(tracker, case, case["files"])
            patch = []
            for name, text in case["files"].items():
                before, after = text.splitlines(), edited[name].splitlines()
                patch += difflib.unified_diff(before, after, name, name, n=0, lineterm="")
            summary = outcome(tracker, case, edited)
            group = "moved or renamed" if case["kind"] in _RENAMINGS else "other"
            yield Result(case["id"], summary == _MENDED, summary, group, patch)
