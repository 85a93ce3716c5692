"""The report as a comment for a pull request."""

import re
from collections.abc import Iterable, Iterator

from tracker.check.formats import wording
from tracker.model.report import Blocker, Edit, Finding, Report
from tracker.notes.markup import CODE_SPAN
from tracker.util.text import printable

_MOST_PLACES, _MOST_KEYWORDS = 10, 40


def render(report: Report) -> str:
    lines = [
        f"## {escaped(wording.title(report))}{wording.verdict_suffix(report)}",
        "",
        wording.summary(report),
    ]
    for title, items in _sections(report):
        if bullets := [f"- {item}" for item in items]:
            lines += ["", f"### {title}", "", *bullets]
    return "\n".join([*lines, "", " ".join(map(escaped, wording.closing(report)))])


def _sections(report: Report) -> Iterator[tuple[str, Iterable[str]]]:
    yield "Blockers", map(_blocker, report.blockers)
    entries = wording.entries(report)
    for group, label in wording.LABELS.items():
        yield label, [_entry(report, findings) for findings in entries if findings[0].change.group == group]
    yield "Applies to all code", map(escaped, wording.general_lines(report))
    yield "Edits", map(_edit, report.edits)
    yield "Other pins", map(escaped, wording.following(report))
    changes, elsewhere = wording.notices(report)
    notices = []
    for change in changes:
        notices.append(
            escaped(f"{wording.NOTICES[change.group]}, {change.package} {change.version}: {change.title}")
        )
    yield "Also worth knowing", notices + elsewhere
    yield "Security", map(escaped, wording.security(report))
    yield "Warnings", map(escaped, report.warnings)
    yield "Not checked", [escaped(gap.message) for gap in report.unchecked]


def _blocker(blocker: Blocker) -> str:
    if not blocker.path:
        return escaped(blocker.message)
    return f"{escaped(blocker.message)} ({_code(f'{blocker.path}:{blocker.line or 1}')})"


def _edit(edit: Edit) -> str:
    return f"{_code(f'{edit.path}:{edit.line}')}: {_code(edit.old)} → {_code(edit.new)}"


def _entry(report: Report, findings: list[Finding]) -> str:
    change = findings[0].change
    keywords = wording.lost_keywords(findings)
    source = escaped(f"{change.package} {wording.version(findings)}")
    if change.url:
        source = f"[{source}](<{re.sub(r'[<> ]', '', change.url)}>)"
    lines = [f"{source}: {escaped(keywords or change.title)}"]
    shown = findings[: _MOST_KEYWORDS if keywords else _MOST_PLACES]
    for finding in shown:
        line = f"{_code(finding.place)} ({finding.confidence}): {escaped(wording.reason(finding))}"
        if keywords:
            line = f"{line}. {escaped(finding.advice or '')}".strip()
        lines.append(line)
    if len(findings) > len(shown):
        lines.append(f"and {len(findings) - len(shown)} more")
    lines += wording.folded(report, change)
    for measured in change.measurements[:1]:
        lines.append(
            f"Measured: {_code(measured.snippet)} gave {_code(measured.old)}, now {_code(measured.new)}"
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
            pieces.append(_code(part))
    return "".join(pieces)


def _code(text: str) -> str:
    words = printable(text).replace("`", "'").split()
    return f"`{' '.join(words)}`"
