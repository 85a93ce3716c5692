"""Says what a comparison has not seen."""

from collections.abc import Iterator, Sequence

from tracker.model.runs import RunGap
from tracker.runtime.compare.documents import DocumentComparison
from tracker.runtime.compare.mismatches import Mismatches
from tracker.runtime.compare.reporting import location
from tracker.runtime.compare.suites import PairedTest
from tracker.runtime.compare.traces import SourceLine, Trace
from tracker.util.text import first_few, plural, printable


def recorded(old: Trace, new: Trace) -> Iterator[RunGap]:
    """Yields each gap that the recorder has noted once, with the first line at which it occurs."""
    first_lines = {}
    for gap in old.gaps[::-1] + new.gaps[::-1]:
        first_lines[gap["gap"], gap["what"]] = gap["at"]
    for (kind, what), at in first_lines.items():
        yield _gap(kind, what, at)


def _gap(kind: str, what: str, at: SourceLine) -> RunGap:
    if not at[0]:
        return RunGap.model_validate({"kind": kind, "message": printable(what)})
    message = printable(f"{what} ({at[0]}:{at[1]})")
    return RunGap.model_validate({"kind": kind, "message": message, **location(at, "")})


def of_document(compared: DocumentComparison) -> RunGap:
    document = compared.document
    subject = f"the file `{document.name}`" if document.kind == "file" else "the output"
    what = f"{subject}, which differs though the values behind it are the same"
    if compared.is_undecided:
        what = f"{subject}, whose bytes differ. We cannot read what was written to it, so compare it yourself"
    elif not compared.is_doubtful:
        what = f"the parts of {subject} that differ from run to run"
    return _gap("values", what, document.at)


def of_tests(tests: Sequence[PairedTest], chance: Mismatches) -> Iterator[RunGap]:
    unsteady = {test for test, _, _ in chance.by_statement}
    groups = {
        "whose result differs from run to run": [test for test in tests if test.is_flaky],
        "failing under both versions": [test for test in tests if test.always_fails and not test.is_flaky],
        "that only one of the runs has": [test for test in tests if not test.old or not test.new],
        "with some values that differ from run to run": [
            test for test in tests if test.id in unsteady and test.always_passes
        ],
    }
    for reason, members in groups.items():
        if members:
            names = first_few([test.id for test in members], 2)
            yield RunGap(kind="tests", message=printable(f"{plural(len(members), 'test')} {reason}: {names}"))
