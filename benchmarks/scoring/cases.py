"""Reading cases, and the result of scoring one."""

import ast
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker import Finding, Report

FOLDER = Path(__file__).resolve().parents[1] / "cases"


@dataclass(frozen=True)
class Options:
    only: str
    cases: Path | None
    wheels: Path
    data: Path
    synced: Path | None

    def path(self, default: str) -> Path:
        return self.cases or FOLDER / default

    def load(self, default: str) -> list[dict]:
        return json.loads(self.path(default).read_text("utf-8"))

    def chooses(self, case_id: str) -> bool:
        return bool(re.search(self.only, case_id))


@dataclass(frozen=True)
class Result:
    id: str
    passed: bool
    summary: str
    group: str = ""
    details: Sequence[str] = ()


def write_project(files: dict[str, str], folder: Path) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def upgrade_pins(case: dict) -> tuple[str, str]:
    return f"{case['package']}=={case['last_good']}", f"{case['package']}=={case['first_bad']}"


def statement_lines(case: dict) -> range:
    """Returns the lines of the statement that breaks, without any body."""
    line = case["line"]
    lines = range(line, line + 1)
    if not case["path"].endswith(".py"):
        return lines
    for node in ast.walk(ast.parse(case["files"][case["path"]])):
        if not isinstance(node, ast.stmt):
            continue
        end = node.end_lineno
        if hasattr(node, "body"):
            end = max(node.body[0].lineno - 1, node.lineno)
        if node.lineno <= line <= end:
            lines = range(node.lineno, end + 1)
    return lines


def breaking(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.change.kind == "breaking"]


def describe(label: str, report: Report) -> list[str]:
    lines = [f"{label}: {report.verdict}"]
    for blocker in report.blockers:
        lines.append(f"  blocked: {blocker.message}")
    for finding in report.findings:
        lines.append(f"  {finding.place} {finding.confidence} {finding.change.title} ({finding.reason})")
    for gap in report.unchecked:
        if gap.incomplete and gap.kind not in ("notes", "source"):
            lines.append(f"  not checked: {gap.message}")
    return lines
