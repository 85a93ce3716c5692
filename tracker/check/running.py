"""The step of a check that runs the project. What keeps it from running is a gap, and no error."""

import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from tracker.check.confirming import Confirmation
from tracker.check.findings import Findings
from tracker.check.installing.blockers import Note
from tracker.check.planning.plan import Span
from tracker.errors import InputError, SourceError
from tracker.model.report import Blocker, Unchecked, Upgrade
from tracker.model.runs import RunComparison
from tracker.usage.project.project import Project

_NO_SCRIPT = re.compile(r"(?:^|/)(?:setup|conftest|__init__)\.py$")
_USUAL_SCRIPT = re.compile(r"(?:^|/)(?:main|train|run|app)\.py$")


# Takes the upgrades, and the files that have findings.
Runner = Callable[[Project, Sequence[Span], Sequence[str]], RunComparison]


def run(
    runner: Runner, project: Project, spans: Sequence[Span], findings: Findings, notes: Sequence[Note]
) -> tuple[RunComparison | None, list[Unchecked]]:
    """Marks the findings, and returns the comparison with its gaps."""
    spans = [span for span in spans if span.old != span.new]
    if not spans:
        return None, []
    if any(isinstance(note, Blocker) and note.kind == "malware" for note in notes):
        return None, [Unchecked(kind="run", message="the run, since we install no malware")]
    try:
        comparison = runner(project, spans, sorted({finding.path for finding in findings.found}))
    except (InputError, SourceError) as error:
        return None, [Unchecked(kind="run", message=f"the run: {error}")]
    findings.found = Confirmation(project, spans, comparison).apply(findings.found)
    gaps = []
    if comparison.verdict == "incomplete":
        gaps.append(Unchecked(kind="run", message="all of the run, which was cut short or showed us nothing"))
    if comparison.verdict == "unrepeatable":
        message = f"the run, since two runs of one version part at {comparison.differences[0].place}"
        gaps.append(Unchecked(kind="run", message=message))
    for gap in comparison.unchecked:
        if gap.kind != "notes":
            gaps.append(Unchecked(kind="run", message=f"in the run, {gap.message}", incomplete=False))
    return comparison, gaps


def command(project: Project, upgrades: Sequence[Upgrade]) -> str:
    """The same check with `--run`: of the tests, or else of the likeliest script."""
    files = sorted(map(project.tree.relative, project.tree.code), key=lambda path: (path.count("/"), path))
    scripts = [path for path in files if path.endswith(".py") and not _NO_SCRIPT.search(path)]
    has_tests = any(PurePosixPath(path).name.startswith("test_") for path in files)
    script = next(filter(_USUAL_SCRIPT.search, scripts), next(iter(scripts), None))
    root, here = project.tree.root, Path.cwd()
    words = ["tracker", "check", (root.relative_to(here) if root.is_relative_to(here) else root).as_posix()]
    if project.options.base:
        words += ["--base", project.options.base]
    for upgrade in () if project.options.base else upgrades:
        if not upgrade.pins or project.options.from_:
            words += ["--from", f"{upgrade.package}=={upgrade.from_}"]
        words += ["--to", f"{upgrade.package}=={upgrade.to}"]
    return shlex.join(
        [*words, "--run", "pytest" if has_tests or not script else shlex.join(["python", script])]
    )
