"""Scores `compare` and `check` on programs whose behaviour an upgrade changes, and on controls.

A change is noticed if the verdict is `differs` or `fails` for more than a warning. It is located if the first
difference, or its origin, is at the statement at fault or on a line that the fixed program rewrites. A
control passes if it is `same`. `behaviour-exit-status` compares the exit statuses of plain runs, and
`behaviour-check` looks for a breaking finding on those lines with no run.
"""

import difflib
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_name

from scoring import services, upgrades
from scoring.cases import Options, Result, breaking, describe, statement_lines, upgrade_pins, write_project
from tracker.runtime.environments import find_interpreter

_UV = [sys.executable, "-m", "uv", "--quiet"]


def chosen(options: Options) -> list[dict]:
    return [case for case in options.load("behaviour.json") if options.chooses(case["id"])]


def new_pins(case: dict) -> list[str]:
    pins = {}
    for pin in [*case["pins"].split(), upgrade_pins(case)[1], *case["new_pins"].split()]:
        pins[canonicalize_name(pin.partition("==")[0])] = pin
    return list(pins.values())


def changed_lines(case: dict) -> set[int]:
    """Returns the lines of the statement at fault, and those that the mended program rewrites."""
    lines = set(statement_lines(case))
    before, after = case["files"][case["path"]], case["fixed_files"][case["path"]]
    matcher = difflib.SequenceMatcher(None, before.splitlines(), after.splitlines())
    for action, start, stop, _, _ in matcher.get_opcodes():
        if action != "equal":
            lines.update(range(start + 1, stop + 1))
    return lines


def is_at_fault(case: dict, place: dict | None) -> bool:
    return place is not None and place["path"] == case["path"] and place["line"] in changed_lines(case)


def environment(folder: Path, pins: list[str], needs_torch: bool) -> Path:
    """Makes a virtual environment, unless an earlier run finished one with these pins."""
    stamp = folder / "pins.txt"
    if stamp.exists() and stamp.read_text().split() == pins:
        return folder
    subprocess.run([*_UV, "venv", "--clear", "--python", sys.executable, folder], check=True)
    install = [*_UV, "pip", "install", "--python", folder]
    if needs_torch:  # pip's settings may offer a CPU build, which uv would not see.
        install = [sys.executable, "-m", "pip", "--python", folder, "install", "--quiet"]
    subprocess.run([*install, *pins], check=True)
    stamp.write_text("\n".join(pins))
    return folder


def environments(options: Options, case: dict) -> tuple[Path, Path]:
    folder = options.data / "environments" / case["id"]
    old = environment(folder / "old", case["pins"].split(), case["needs_torch"])
    return old, environment(folder / "new", new_pins(case), case["needs_torch"])


def judge(case: dict, trial: dict) -> Result:
    differences = [difference for difference in trial["differences"] if difference["what"] != "warning"]
    details = [f"{found['path']}:{found['line']} {found['message']}" for found in trial["differences"]]
    is_noticed = trial["verdict"] in ("differs", "fails") and bool(differences)
    if case.get("line") is None:
        summary = "FALSE ALARM" if is_noticed else "quiet"
        passed = trial["verdict"] == "same"
        return Result(case["id"], passed, f"{summary}\t{trial['verdict']}", "controls", details)
    summary = "missed"
    if is_noticed:
        first = differences[0]
        is_located = is_at_fault(case, first) or is_at_fault(case, first.get("origin"))
        summary = "located" if is_located else "noticed"
    return Result(case["id"], is_noticed, f"{summary}\t{trial['verdict']}", "changes", details)


def score_compare(options: Options) -> Iterator[Result]:
    for case in chosen(options):
        old, new = environments(options, case)
        command = [sys.executable, "-m", "tracker", "compare", old, new, "--format", "json"]
        command += ["--sources", services.SOURCES, "--data-dir", options.data, "--", "main.py"]
        with services.tracker_with_wheels(options, set(), set()), tempfile.TemporaryDirectory() as scratch:
            project = write_project(case["files"], Path(scratch))
            done = subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8")
        if done.stdout:
            yield judge(case, json.loads(done.stdout))
        else:
            yield Result(case["id"], False, "error", "errors", done.stderr.splitlines())


def score_exit_status(options: Options) -> Iterator[Result]:
    """The plain way: run the program under both versions, and compare its exit status."""
    for case in chosen(options):
        statuses = []
        for python in map(find_interpreter, map(str, environments(options, case))):
            with tempfile.TemporaryDirectory() as scratch:
                project = write_project(case["files"], Path(scratch))
                statuses.append(
                    subprocess.run([python, "main.py"], cwd=project, capture_output=True).returncode
                )
        is_noticed = statuses[0] != statuses[1]
        if case.get("line") is None:
            yield Result(case["id"], not is_noticed, "FALSE ALARM" if is_noticed else "quiet", "controls")
        else:
            yield Result(case["id"], is_noticed, "noticed" if is_noticed else "missed", "changes")


def score_check(options: Options) -> Iterator[Result]:
    """`check` reads the program, with the old pins as its requirements, and runs nothing."""
    for case in chosen(options):
        pins = {*case["pins"].split(), *new_pins(case)}
        with services.tracker_with_wheels(options, pins, set()) as tracker:
            report = upgrades.check(tracker, case, case["files"] | {"requirements.txt": case["pins"]})
        details, changes = describe("verdict", report), f"{len(report.by_change())} changes\t{report.verdict}"
        if case.get("line") is None:
            yield Result(case["id"], report.verdict != "breaks", changes, "controls", details)
            continue
        is_found = any(is_at_fault(case, finding.model_dump()) for finding in breaking(report))
        yield Result(
            case["id"], is_found, f"{'found' if is_found else 'missed'}\t{changes}", "changes", details
        )
