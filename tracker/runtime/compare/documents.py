"""Compares what two runs have printed, and the files that they have written."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from tracker.runtime.compare import mismatches, reporting, texts
from tracker.runtime.compare.lineage import Lineage
from tracker.runtime.compare.mismatches import Mismatches
from tracker.runtime.compare.runs import Runs
from tracker.runtime.compare.texts import SteadyText, TextDifference
from tracker.runtime.compare.traces import Key, Observation, SourceLine, TracedValue
from tracker.runtime.recorder.origins import NOWHERE
from tracker.runtime.recorder.sketches import OPAQUE

_FILE_CLASS = re.compile("^Buffered|File|IO")


class DocumentComparison(NamedTuple):
    document: Observation
    # The statements that it may come from.
    statements: list[Key]
    difference: TextDifference | None
    # Whether a part of it differs between two runs of one version.
    is_noisy: bool
    # Whether it differs in a way that may mean nothing: a binary file's bytes, or what looks like a time.
    is_doubtful: bool = False
    # Whether that is a file which was written from something that we cannot read, so that nothing is known.
    is_undecided: bool = False


class DocumentComparer:
    def __init__(self, runs: Runs, found: Mismatches, lineage: Lineage) -> None:
        self.runs, self.found, self.lineage = runs, found, lineage
        self._by_run = [{each.key: each for each in trace.documents} for trace in runs.all_four()]

    def compare(self, tests: Collection[str]) -> Iterator[DocumentComparison]:
        """Yields those that are not the same in every run."""
        old, new = self._by_run[:2]
        is_output_told = False
        # The whole of standard output comes last, and tells only what no line of the user's has told.
        for key, document in sorted((old | new).items(), key=lambda item: item[1].name == "all"):
            versions = [run.get(key) for run in self._by_run]
            if document.test not in tests or all(
                each and each.outputs == document.outputs for each in versions
            ):
                continue
            if (document.name == "all" and is_output_told) or (document.kind == "file" and self.runs.is_cut):
                continue
            result = self._compare(document, versions)
            is_output_told |= document.kind == "output" and bool(result.difference or result.is_doubtful)
            yield result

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
        if all(each and each.outputs[""].dtype == "bytes" for each in versions):
            return self._judge_binary(result, old, new)
        if not difference or self.lineage.causes(statements):
            return result
        # What a test prints is for whoever debugs it.
        if difference.is_slight or document.test:
            return result._replace(difference=None)
        if not is_noisy and self._follows_clock(statements):
            return result._replace(difference=None, is_doubtful=True)
        return result

    def _judge_binary(self, result: DocumentComparison, old: str, new: str) -> DocumentComparison:
        """Many formats hold a date or their writer's version, so only what was written to one can tell."""
        at, statements = result.document.at, result.statements
        if old == new:
            return result
        if self.lineage.causes(statements) or (at != NOWHERE and self.lineage.form_origin(statements, at)):
            return result._replace(
                difference=TextDifference(old.splitlines()[-1], new.splitlines()[-1], 1, False)
            )
        if not result.difference:
            return result
        is_read = at != NOWHERE and self._shows_data(statements)
        return result._replace(difference=None, is_doubtful=True, is_undecided=not is_read)

    def _shows_data(self, statements: list[Key]) -> bool:
        """Whether some statements leave arrays or containers, and no object that we cannot read."""
        values: list[TracedValue] = []
        for key in statements:
            if key in self.lineage.old:
                values += self.lineage.old[key].outputs.values()
        is_hidden = any(value.dtype == OPAQUE and not _FILE_CLASS.search(value.kind) for value in values)
        return not is_hidden and any(value.shape or value.dtype == "keys" for value in values)

    def _line_naming(self, name: str) -> SourceLine:
        """Compiled code opens a file unseen. Returns the first of the lines that ran which holds its name."""
        lines = dict.fromkeys(key[1] for key in self.lineage.old)
        return next((at for at in lines if name in reporting.code(at)), NOWHERE)

    def _statements(self, document: Observation) -> list[Key]:
        if document.at == NOWHERE:
            return list(self.lineage.old)
        statements = self.lineage.at(document.test, document.at)
        # A line that only opens a file leaves the writing to later ones.
        if document.kind == "file" and not self._shows_data(statements):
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
