"""Scores `check` on real upgrades that broke a project. docs/accuracy.md describes the method."""

import argparse
import ast
import json
import os
import re
import runpy
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import ty_alone

from tracker import Finding, Report, Tracker, TrackerError
from tracker.config.tracked import canonical

SHARED = Path(__file__).resolve().parents[2] / "shared"
OF_A_DEPENDENCY = ("inside-dependency", "dependency-conflict")


def statement(case: dict) -> range:
    """The lines of the statement that breaks, without any body, and one line more on each side."""
    text, first, last = case["files"][case["path"]], case["line"], case["line"]
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(text if case["path"].endswith(".py") else "")):
            if isinstance(node, ast.stmt):
                end = max(node.body[0].lineno - 1, node.lineno) if hasattr(node, "body") else node.end_lineno
                if node.lineno <= case["line"] <= end:
                    first, last = node.lineno, end
    return range(first - 1, last + 2)


def about_the_dependency(case: dict, report: Report) -> set[str]:
    line = case["files"][case["path"]].split("\n")[case["line"] - 1]
    name = canonical(re.match(r"[\w.-]*", line.strip())[0])
    texts = {f.change.id: f"{f.path} {f.change.title}" for f in breaking(report)}
    texts |= {blocker.message: blocker.message for blocker in report.blockers}
    return {key for key, text in texts.items() if name in canonical(text)}


def breaking(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.change.kind == "breaking"]


def score(case: dict, broken: Report, fixed: Report) -> tuple[bool, bool]:
    """Whether it is found, and whether the mended project raises a false alarm."""
    if case["kind"] in OF_A_DEPENDENCY:
        found, left = about_the_dependency(case, broken), about_the_dependency(case, fixed)
    else:
        found = {
            f.change.id for f in breaking(broken) if f.path == case["path"] and f.line in statement(case)
        }
        left = {f.change.id for f in breaking(fixed)}
    if case["effect"] == "silent":
        return bool(found), False
    return bool(found - left), fixed.verdict in ("breaks", "blocked")


def write(files: dict[str, str], folder: Path) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def run(tracker: Tracker, case: dict, key: str) -> Report:
    old, new = (f"{case['package']}=={case[end]}" for end in ("last_good", "first_bad"))
    with tempfile.TemporaryDirectory() as folder:
        return tracker.check(write(case[key], Path(folder)), from_=[old], to=[new])


def ty_finds(case: dict, wheels: Path) -> bool:
    """Any diagnostic at the statement that the old version does not give, whatever it says."""
    prefix = case["package"].replace("-", "_")
    with tempfile.TemporaryDirectory() as folder:
        code = write(case["files"], Path(folder))
        old, new = (
            ty_alone.diagnostics(code, next(wheels.glob(f"{prefix}-{case[end]}-*.whl")))
            for end in ("last_good", "first_bad")
        )
    return any(path == case["path"] and line in statement(case) for path, line, _ in new - old)


def show(label: str, report: Report) -> None:
    print(f"  {label}: {report.verdict}", *(blocker.message for blocker in report.blockers))
    for finding in report.findings:
        print(f"    {finding.place} {finding.confidence} {finding.change.title[:90]} ({finding.reason})")
    for gap in report.unchecked:
        if gap.incomplete and gap.kind not in ("notes", "source"):
            print(f"    not checked: {gap.message}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", type=Path, help="a folder with the cases' wheels")
    parser.add_argument("data", type=Path, help="a data folder, which may be used again")
    parser.add_argument("--cases", type=Path, default=SHARED / "upgrades.json")
    parser.add_argument("--only", default="", help="a pattern of ids")
    parser.add_argument("--show", choices=["nothing", "ids", "misses", "all"], default="ids")
    parser.add_argument("--ty", action="store_true", help="also score ty alone")
    args = parser.parse_args()
    cases = [case for case in json.loads(args.cases.read_text("utf-8")) if re.search(args.only, case["id"])]
    totals: Counter[tuple[str, str]] = Counter()
    with runpy.run_path(str(SHARED / "upstream.py"))["Upstream"](wheels=args.wheels) as server:
        os.environ.update(server.env)
        tracker = Tracker(data_dir=args.data)
        for case in cases:
            totals[case["kind"], "cases"] += 1
            try:
                broken, fixed = run(tracker, case, "files"), run(tracker, case, "fixed_files")
            except TrackerError as error:
                print(f"{case['id']}: {error}")
                continue
            found, alarm = score(case, broken, fixed)
            totals[case["kind"], "found"] += found
            totals[case["kind"], "false alarms"] += alarm
            totals[case["kind"], "nothing-found"] += broken.verdict == "nothing-found"
            totals[case["kind"], "ty alone"] += args.ty and ty_finds(case, args.wheels)
            if args.show == "all" or (args.show != "nothing" and (alarm or not found)):
                print(case["id"], "found" if found else "missed", "false alarm" if alarm else "", flush=True)
                if args.show != "ids":
                    show("broken", broken)
                    show("fixed", fixed)
    columns = ("cases", "found", "false alarms", "nothing-found", *["ty alone"] * args.ty)
    print("kind", *columns, sep="\t")
    for kind in sorted({kind for kind, _ in totals}):
        print(kind, *(totals[kind, column] for column in columns), sep="\t")
    print("all", *(sum(n for (_, of), n in totals.items() if of == column) for column in columns), sep="\t")


if __name__ == "__main__":
    main()
