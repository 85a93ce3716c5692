"""Scores `check` on real upgrades that broke a project.

The index holds both versions of every case, and each pinned dependency. A case is found if a breaking finding
lies within a line of the statement that fails, or names the dependency at fault, and if it is gone from the
fixed project. `breaks` or `blocked` on the fixed project is a false alarm. Silent changes are spared both
tests of the fixed project. Sets differ widely in how many changes of behaviour they hold, so the counts by
kind say more than the sum.
"""

import re
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from packaging.utils import canonicalize_name

from scoring import services, ty_alone
from scoring.cases import Options, Result, breaking, describe, statement_lines, upgrade_pins, write_project
from tracker import Report, Tracker, TrackerError

_OF_A_DEPENDENCY = ("inside-dependency", "dependency-conflict")


def chosen(options: Options) -> list[dict]:
    return [case for case in options.load("upgrades.json") if options.chooses(case["id"])]


def pins(cases: list[dict]) -> set[str]:
    """Returns both versions of each case, and the pinned dependencies of its projects."""
    found = set()
    for case in cases:
        found.update(upgrade_pins(case))
        for name, text in [*case["files"].items(), *case["fixed_files"].items()]:
            if "requirements" in name:
                found.update(word for word in text.split() if "==" in word)
    return found


def tracker_for(options: Options) -> AbstractContextManager[Tracker]:
    return services.tracker_with_wheels(options, pins(chosen(options)), pins(options.load("upgrades.json")))


def is_near(case: dict, path: str, line: int) -> bool:
    lines = statement_lines(case)
    return path == case["path"] and lines.start - 1 <= line <= lines.stop


def about_the_dependency(case: dict, report: Report) -> set[str]:
    line = case["files"][case["path"]].split("\n")[case["line"] - 1]
    name = canonicalize_name(re.match(r"[\w.-]*", line.strip())[0])
    texts = {finding.change.id: f"{finding.path} {finding.change.title}" for finding in breaking(report)}
    texts |= {blocker.message: blocker.message for blocker in report.blockers}
    return {key for key, text in texts.items() if name in canonicalize_name(text)}


def judge(case: dict, broken: Report, fixed: Report) -> tuple[bool, bool]:
    """Returns whether the break is found, and whether the mended project raises a false alarm."""
    if case["kind"] in _OF_A_DEPENDENCY:
        found, left = about_the_dependency(case, broken), about_the_dependency(case, fixed)
    else:
        found = {
            finding.change.id for finding in breaking(broken) if is_near(case, finding.path, finding.line)
        }
        left = {finding.change.id for finding in breaking(fixed)}
    if case["effect"] == "silent":
        return bool(found), False
    return bool(found - left), fixed.verdict in ("breaks", "blocked")


def check(tracker: Tracker, case: dict, files: dict[str, str]) -> Report:
    old, new = upgrade_pins(case)
    with tempfile.TemporaryDirectory() as folder:
        return tracker.check(write_project(files, Path(folder)), from_=[old], to=[new])


def score(options: Options) -> Iterator[Result]:
    with tracker_for(options) as tracker:
        for case in chosen(options):
            try:
                broken = check(tracker, case, case["files"])
                fixed = check(tracker, case, case["fixed_files"])
            except TrackerError as error:
                yield Result(case["id"], False, f"error: {error}", case["kind"])
                continue
            is_found, is_false_alarm = judge(case, broken, fixed)
            columns = ["found" if is_found else "missed", broken.verdict, f"mended: {fixed.verdict}"]
            if is_false_alarm:
                columns.append("FALSE ALARM")
            details = describe("broken", broken) + describe("mended", fixed)
            yield Result(
                case["id"], is_found and not is_false_alarm, "\t".join(columns), case["kind"], details
            )


def score_ty_alone(options: Options) -> Iterator[Result]:
    """Any diagnostic at the statement that the old version does not give counts, whatever it says."""
    for case in chosen(options):
        services.fetch_wheels(upgrade_pins(case), options.wheels)
        old, new = (services.find_wheel(pin, options.wheels) for pin in upgrade_pins(case))
        with tempfile.TemporaryDirectory() as folder:
            code = write_project(case["files"], Path(folder))
            added = ty_alone.diagnostics(code, new) - ty_alone.diagnostics(code, old)
        is_found = any(is_near(case, path, line) for path, line, _ in added)
        yield Result(case["id"], is_found, "found" if is_found else "missed", case["kind"])
