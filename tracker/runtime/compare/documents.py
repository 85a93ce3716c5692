"""Compares what two runs have printed, and the files that they have written."""

from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from tracker.runtime.compare import mismatches, reporting, texts
from tracker.runtime.compare.lineage import Lineage
from tracker.runtime.compare.mismatches import Mismatches
from tracker.runtime.compare.runs import Runs
from tracker.runtime.compare.texts import SteadyText, TextDifference
from tracker.runtime.compare.traces import Key, Observation, SourceLine
from tracker.runtime.recorder.origins import NOWHERE


class DocumentComparison(NamedTuple):
    document: Observation
    # The statements that it may come from.
    statements: list[Key]
    difference: TextDifference | None
    # Whether a part of it differs between two runs of one version.
    is_noisy: bool
    # Whether it differs in a way that may mean nothing: a binary file's bytes, or what looks like a time.
    is_doubtful: bool = False


class DocumentComparer:
    def __init__(self, runs: Runs, found: Mismatches, lineage: Lineage) -> None:
        self.runs, self.found, self.lineage = runs, found, lineage
        self._by_run = [{each.key: each for each in trace.documents} for trace in runs.all_four()]

    def compare(self, tests: Collection[str]) -> Iterator[DocumentComparison]:
        """Yields those that are not the same in every run."""
        old, new = self._by_run[:2]
        has_differing_line = False
        # The whole of standard output comes last, and tells only what no line of the user's has told.
        for key, document in sorted((old | new).items(), key=lambda item: item[1].name == "all"):
            versions = [run.get(key) for run in self._by_run]
            if document.test not in tests or all(
                each and each.outputs == document.outputs for each in versions
            ):
                continue
            if document.name == "all" and has_differing_line:
                continue
            if document.kind == "file" and self.runs.is_cut:
                continue
            has_differing_line |= document.kind == "output" and not self.runs.old.has_unseen_outcomes
            yield self._compare(document, versions)

    def _compare(self, document: Observation, versions: list[Observation | None]) -> DocumentComparison:
        if document.kind == "file" and document.at == NOWHERE:
            document.at = self._line_naming(PurePosixPath(document.name).name)
        statements = self._statements(document)
        drift = max((self.found.drifts.get(key, 0) for key in statements), default=0)
        tolerance = texts.Tolerance(mismatches.tolerance(drift), self.runs.versions)
        old, new, old_again, new_again = map(_text, versions)
        old_text, new_text = SteadyText(old, old_again), SteadyText(new, new_again)
        is_noisy = old_text.is_noisy or new_text.is_noisy
        difference = texts.compare(old_text, new_text, tolerance, self.runs.is_cut)
        result = DocumentComparison(document, statements, difference, is_noisy)
        if not difference or self.lineage.causes(statements):
            return result
        # What a test prints is for whoever debugs it.
        if difference.is_slight or document.test:
            return result._replace(difference=None)
        is_binary = all(each and each.outputs[""].dtype == "bytes" for each in versions)
        if is_binary and document.at != NOWHERE and self.lineage.form_origin(statements, document.at):
            return result
        if is_binary or (not is_noisy and self._follows_clock(statements)):
            return result._replace(difference=None, is_doubtful=True)
        return result

    def _line_naming(self, name: str) -> SourceLine:
        """Compiled code opens a file unseen. Returns the first of the lines that ran which holds its name."""
        lines = dict.fromkeys(key[1] for key in self.lineage.old)
        return next((at for at in lines if name in reporting.code(at)), NOWHERE)

    def _statements(self, document: Observation) -> list[Key]:
        if document.at == NOWHERE:
            return list(self.lineage.old)
        statements = self.lineage.at(document.test, document.at)
        if document.kind == "file":  # The line that opens a file is seldom the one that writes to it.
            return self.lineage.dependents(statements)
        return statements

    def _follows_clock(self, statements: list[Key]) -> bool:
        lines = {key[1] for key in statements}
        return len(lines) == 1 and any(
            self.found.clocks.intersection(self.lineage.sources(key)) for key in statements
        )


def _text(document: Observation | None) -> str:
    """A file's name is its first line."""
    if document is None:
        return ""
    if document.kind == "file":
        return f"{document.name}\n{document.outputs[''].text}"
    return document.outputs[""].text
