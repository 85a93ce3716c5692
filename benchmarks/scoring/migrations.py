"""Scores `check` on real repositories, before and after the commit that adapted each to an upgrade.

A change is found if a breaking finding lies within three lines of every line that it forced the project to
edit. A lost base class may be reported anywhere in its file. The default cases have five repositories, and
`cases/more-migrations.json` has eight more.
"""

import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from scoring import services
from scoring.cases import Options, Result, breaking, describe
from tracker import Finding, Report, Tracker

_NEAR = 3


def check_out(repo: str, commit: str, folder: Path) -> None:
    """`repo` is `owner/name` on GitHub, or the path of a repository."""
    address = repo if Path(repo).is_absolute() else f"https://github.com/{repo}"
    folder.mkdir()
    for arguments in (["init"], ["fetch", "--depth=1", address, commit], ["checkout", commit]):
        subprocess.run(["git", "-C", folder, arguments[0], "--quiet", *arguments[1:]], check=True)


def upgrade_pins(case: dict) -> tuple[str, str]:
    return f"{case['package']}=={case['from']}", f"{case['package']}=={case['to']}"


def check(tracker: Tracker, case: dict, checkout: Path) -> Report:
    old, new = upgrade_pins(case)
    project = checkout / case["subdir"]
    if case["pins"]:
        (project / "requirements.txt").write_text(case["pins"], "utf-8")
    return tracker.check(project, from_=[old], to=[new])


def findings_at(case: dict, mend: dict, report: Report) -> list[Finding]:
    """A lost base class may be reported anywhere in its file."""
    found = []
    for finding in breaking(report):
        is_near = "base" in mend["kind"] or abs(finding.line - mend["line"]) <= _NEAR
        if is_near and Path(mend["path"]) in (Path(finding.path), Path(case["subdir"], finding.path)):
            found.append(finding)
    return found


def judge(case: dict, before: Report, after: Report) -> Iterator[Result]:
    changes = defaultdict(list)
    for mend in case["mends"]:
        changes[mend["what"]].append(mend)
    details = describe("before", before) + describe("after", after)
    for what, mends in changes.items():
        located = 0
        change_ids = set()
        for mend in mends:
            findings = findings_at(case, mend, before)
            located += bool(findings)
            change_ids.update(finding.change.id for finding in findings)
        left = [finding.confidence for finding in breaking(after) if finding.change.id in change_ids]
        is_found = located == len(mends)
        summary = f"{'found' if is_found else 'missed'}\t{located} of {len(mends)} lines"
        summary += f"\t{len(left)} left after, {left.count('high')} high"
        yield Result(f"{case['repo']} {what}", is_found, summary, mends[0]["kind"], details)
        details = []


def score(options: Options) -> Iterator[Result]:
    for case in options.load("migrations.json"):
        if not options.chooses(case["repo"]):
            continue
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            for end in ("before", "after"):
                check_out(case["repo"], case[end], Path(scratch, end))
            with services.tracker_with_wheels(options, set(upgrade_pins(case)), set()) as tracker:
                before = check(tracker, case, Path(scratch, "before"))
                after = check(tracker, case, Path(scratch, "after"))
        yield from judge(case, before, after)
