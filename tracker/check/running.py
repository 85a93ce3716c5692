"""The step of a check that runs the project. What keeps it from running is a gap, and no error."""

from collections.abc import Callable, Sequence

from tracker.check.confirming import Confirmation
from tracker.check.findings import Findings
from tracker.check.installing.blockers import Note
from tracker.check.planning.plan import Span
from tracker.errors import InputError, SourceError
from tracker.model.report import Blocker, Unchecked
from tracker.model.runs import RunComparison
from tracker.usage.project.project import Project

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
        gaps.append(
            Unchecked(kind="run", message="the whole run, which was cut short or gave no results to compare")
        )
    if comparison.verdict == "unrepeatable":
        message = f"the run, since two runs of the same version differ at {comparison.differences[0].place}"
        gaps.append(Unchecked(kind="run", message=message))
    for gap in comparison.unchecked:
        if gap.kind != "notes":
            gaps.append(Unchecked(kind="run", message=f"in the run, {gap.message}", incomplete=False))
    return comparison, gaps
