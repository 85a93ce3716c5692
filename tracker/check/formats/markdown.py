"""The report as a comment for a pull request."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tracker.check.formats import links, next_steps, wording
from tracker.model.places import Place
from tracker.model.report import Blocker, Edit, Finding, Report
from tracker.notes.markup import CODE_SPAN
from tracker.util.text import printable

_MOST_PLACES, _MOST_KEYWORDS, _MOST_EDITS = 10, 40, 50


class Context(NamedTuple):
    """What the report itself does not know."""

    # From `links.commit_url`. Without it, places are not linked.
    commit_url: str | None = None
    fix_command: str = "tracker check --fix"


_PLAIN = Context()


def render(report: Report, context: Context = _PLAIN) -> str:
    lines = [f"## {escaped(wording.headline(report))}", "", wording.summary(report)]
    for title, items in _sections(report, context):
        if bullets := [f"- {item}" for item in items]:
            lines += ["", f"### {title}", "", *bullets]
    return "\n".join(lines)


def _sections(report: Report, context: Context) -> Iterator[tuple[str, Iterable[str]]]:
    yield "Blockers", [_blocker(report, context, blocker) for blocker in report.blockers]
    entries = wording.entries(report)
    for group, label in wording.LABELS.items():
        yield (
            label,
            [_entry(report, context, findings) for findings in entries if findings[0].change.group == group],
        )
    yield "May affect any code", map(escaped, wording.general_lines(report))
    yield f"Edits that `--fix` {'made' if report.edited else 'would make'}", _edits(report, context)
    yield "Other packages", map(escaped, wording.following(report))
    changes, elsewhere = wording.notices(report)
    notices = []
    for change in changes:
        notices.append(
            escaped(f"{wording.NOTICES[change.group]}, {change.package} {change.version}: {change.title}")
        )
    yield "Also worth knowing", notices + elsewhere
    yield "Security", map(escaped, wording.security(report))
    yield "Warnings", map(escaped, report.warnings)
    yield "Assumed", map(escaped, wording.assumptions(report))
    yield "Checked", map(escaped, [*wording.run_summary(report), *wording.scope(report)])
    yield "Not checked", map(escaped, wording.gaps(report.unchecked))
    yield "Next", map(_step, next_steps.of(report, context.fix_command))


def _step(step: next_steps.NextStep) -> str:
    return " ".join([escaped(step.text), *map(code, step.commands)])


def _linked(report: Report, context: Context, place: Place, text: str = "") -> str:
    label = code(text or str(place))
    if context.commit_url and (url := links.line_url(context.commit_url, report, place)):
        return f"[{label}]({url})"
    return label


def _blocker(report: Report, context: Context, blocker: Blocker) -> str:
    if not blocker.path:
        return escaped(blocker.message)
    place = Place(path=blocker.path, line=blocker.line or 1)
    return f"{escaped(blocker.message)} ({_linked(report, context, place)})"


def _edits(report: Report, context: Context) -> Iterator[str]:
    for edit in report.edits[:_MOST_EDITS]:
        yield f"{_linked(report, context, Place(path=edit.path, line=edit.line))}: {_edit(edit)}"
    if len(report.edits) > _MOST_EDITS:
        yield f"and {len(report.edits) - _MOST_EDITS} more"


def _edit(edit: Edit) -> str:
    return f"{code(edit.old)} → {code(edit.new)}"


def _finding(report: Report, context: Context, finding: Finding) -> str:
    # The path of a finding in a dependency is one in its wheel.
    place = code(finding.place)
    if not finding.pin:
        place = _linked(report, context, Place(path=finding.path, line=finding.line), finding.place)
    line = f"{place} ({finding.confidence} confidence): {escaped(wording.reason(finding))}"
    for edit in report.edits:
        is_for_it = edit.new == finding.replacement or edit.old == (finding.parameter or finding.symbol)
        if is_for_it and (edit.path, edit.line) == (finding.path, finding.line) and not report.edited:
            return f"{line}. `--fix` would change it: {_edit(edit)}"
    return line


def _entry(report: Report, context: Context, findings: list[Finding]) -> str:
    change = findings[0].change
    keywords = wording.lost_keywords(findings)
    source = escaped(f"{change.package} {wording.version(findings)}")
    if change.url:
        source = f"[{source}](<{re.sub(r'[<> ]', '', change.url)}>)"
    lines = [f"{source}: {escaped(keywords or change.title)}"]
    shown = findings[: _MOST_KEYWORDS if keywords else _MOST_PLACES]
    for finding in shown:
        line = _finding(report, context, finding)
        if keywords:
            line = f"{line}. {escaped(finding.advice or '')}".strip()
        lines.append(line)
    if len(findings) > len(shown):
        lines.append(f"and {len(findings) - len(shown)} more")
    lines += wording.folded(report, change)
    for measured in change.measurements[:1]:
        lines.append(
            f"Measured: {code(measured.snippet)} gave {code(measured.old)}, now {code(measured.new)}"
        )
    if not keywords:
        lines += map(escaped, wording.advice(shown))
    return "\n  - ".join(lines)


def escaped(text: str) -> str:
    """Returns upstream text as itself: no markup, no mention of a user, no link to the reader's issues."""
    pieces = []
    # Each stretch of plain text is followed by the pattern's two groups, one for each kind of code span.
    for number, part in enumerate(CODE_SPAN.split(" ".join(printable(text).split()))):
        if number % 3 == 0:
            inert = re.sub(r"([\\`*_\[\]<>|~&])", r"\\\1", part)
            pieces.append(re.sub(r"([@#])(?=\w)", "\\1\u200b", inert))
        elif part:
            pieces.append(code(part))
    return "".join(pieces)


def code(text: str) -> str:
    words = printable(text).replace("`", "'").split()
    return f"`{' '.join(words)}`"
