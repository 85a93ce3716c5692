"""Holds the findings against a run of the project: it confirms some, clears some, and adds its own."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from tracker.check.planning.plan import Span
from tracker.errors import InputError
from tracker.model.changes import Change, Effect
from tracker.model.report import Finding
from tracker.model.runs import RunComparison, RunDifference
from tracker.runtime.recorder import statements
from tracker.runtime.recorder.statements import Statement
from tracker.usage.project.project import Project
from tracker.util.text import digest, first_few, read_bytes, shorten

# The group of the changes that can explain a kind of difference. For any other kind it is "silent".
_GROUPS = {"error": "error", "warning": "deprecation"}
_EFFECTS: dict[str, Effect] = {"error": "error", "silent": "silent"}


class Confirmation:
    def __init__(self, project: Project, spans: Sequence[Span], comparison: RunComparison) -> None:
        self.project, self.spans, self.comparison = project, spans, comparison
        self._statements = cache(self._read_statements)

    def apply(self, findings: list[Finding]) -> list[Finding]:
        confirmed: dict[int, RunDifference] = {}
        added = []
        for difference in self._differences():
            if matching := self._matching(findings, difference):
                confirmed.update(dict.fromkeys(matching, difference))
            else:
                added.append(self._new_finding(difference))
        results = []
        for index, finding in enumerate(findings):
            if index in confirmed:
                reason = f"{finding.reason}; {_evidence(confirmed[index])}"
                update = {"run": "confirmed", "confidence": "high", "reason": reason}
                results.append(finding.model_copy(update=update))
            else:
                results.append(finding.model_copy(update={"run": self._result(finding)}))
        return [*results, *{(each.path, each.line, each.change.id): each for each in added}.values()]

    def _differences(self) -> Iterator[RunDifference]:
        """Output that differs is a finding only where no statement explains it."""
        if self.comparison.verdict not in ("differs", "fails"):
            return
        kinds = {difference.what for difference in self.comparison.differences}
        is_explained = bool(kinds - {"output", "file", "outcome", "warning"})
        for difference in self.comparison.differences:
            # Mended code may well fail under the old version.
            is_good_news = difference.what == "outcome" and difference.new in ("passed", "xpassed")
            if not is_good_news and not (is_explained and difference.what in ("output", "file")):
                yield difference

    def _read_statements(self, path: str) -> dict[int, Statement]:
        with suppress(InputError, SyntaxError, ValueError, RecursionError):
            if path.endswith(".py"):
                return statements.parse(read_bytes(self.project.tree.root / path))
        return {}

    def _statement(self, path: str, line: int | None) -> Statement | None:
        return self._statements(path).get(line or 0)

    def _matching(self, findings: list[Finding], difference: RunDifference) -> list[int]:
        """Returns the positions of the findings that tell of a difference, at its line or where it began."""
        chain = difference.chain()
        places = [each.place for each in chain] + [place for each in chain for place, _ in each.makers]
        own_statement = self._statement(difference.path, difference.line)
        found = {self._statement(place.path, place.line) for place in places}
        found.discard(None)
        named = set(
            re.findall(r"\w+", f"{difference.operation} {difference.new} {' '.join(chain[-1].calls)}")
        )
        ranks = {}
        for index, finding in enumerate(findings):
            statement, group = self._statement(finding.path, finding.line), finding.change.group
            expected = _GROUPS.get(difference.what, "silent") if statement is own_statement else "silent"
            is_cause = difference.change is not None and difference.change.id == finding.change.id
            if statement not in found or (group != expected and not is_cause) or finding.pin:
                continue
            is_named = finding.parameter in named or finding.symbol.rpartition(".")[2] in named
            if is_cause or finding.confidence != "low" or (is_named and group == "error"):
                ranks[index] = is_cause, is_named
        return [index for index, rank in ranks.items() if rank == max(ranks.values())]

    def _result(self, finding: Finding) -> str | None:
        """Returns None where the run cannot tell."""
        statement, change = self._statement(finding.path, finding.line), finding.change
        if statement is None or finding.pin or self.comparison.verdict == "unrepeatable":
            return None
        reach = self.comparison.reached.get((finding.path, statement.line))
        if reach is None:
            return "not-reached"
        # What is deprecated still works, and says nothing by working.
        if statement.is_conditional or change.kind != "breaking" or self.comparison.verdict == "incomplete":
            return None
        if change.effect == "error":
            return "cleared" if reach.ran_through else None
        if change.aspect == "gradient" and not reach.has_backward_pass:
            return None
        return "cleared" if reach.is_alike and change.effect == "silent" else None

    def _new_finding(self, difference: RunDifference) -> Finding:
        # An assertion only notices what has gone wrong before it.
        cause = difference
        if difference.at_origin and difference.new.startswith("AssertionError"):
            cause = difference.at_origin
        group, place = _GROUPS.get(cause.what, "silent"), cause.place
        change, spot = difference.change, None
        if change is None or change.group != group or not change.warns:
            change = self._change(cause, group)
            spot = change.id
        finding = Finding(
            path=place.path,
            line=place.line or 1,
            confidence="medium" if difference.what == "outcome" else "high",
            change=change,
            reason=_evidence(difference),
            symbol=difference.operation,
            advice=change.advice or difference.old_warning,
            run="confirmed",
            spot=spot,
        )
        reason = self.project.team.reason(self.project.tree.root / place.path, finding)
        return finding.model_copy(update={"ignored_because": reason})

    def _change(self, difference: RunDifference, group: str) -> Change:
        """Its id leaves the line out, so that it outlasts edits of the file."""
        text = f"{difference.operation} {difference.traceback} {difference.new} {' '.join(difference.calls)}"
        words = set(re.findall(r"\w+", text))
        module = self.project.pins.config.module
        span = next((span for span in self.spans if module(span.package) in words), self.spans[0])
        title = f"`{difference.operation}` gives a different result"
        if group != "silent":
            title = shorten(difference.new, 160)
        return Change(
            id=f"{span.package}-r{digest(difference.path, difference.operation, group, length=10)}",
            package=span.package,
            version=span.new,
            since=span.old,
            kind="deprecation" if group == "deprecation" else "breaking",
            effect=_EFFECTS.get(group),
            title=title,
            evidence=("run",),
        )


def _evidence(difference: RunDifference) -> str:
    """Says what the run has shown."""
    if difference.what == "warning":
        return "the run shows the warning"
    text = f"in the run, {difference.message} ({difference.old} → {difference.new})"
    if difference.what == "error":
        text = f"the run fails at {difference.place} ({shorten(difference.new, 200)})"
    if earlier := difference.at_origin:
        text += f"; at {earlier.place}, {earlier.message} ({earlier.old} → {earlier.new})"
    if difference.tests:
        text += f"; seen in {first_few(difference.tests, 1)}"
    return text
