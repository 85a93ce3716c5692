"""The report as a comment for a pull request."""

import re

from tracker.check.formats import wording
from tracker.model.report import Finding, Report
from tracker.notes.markup import CODE_SPAN
from tracker.util.text import printable

_MOST_PLACES, _MOST_KEYWORDS = 10, 40


def _text(text: str) -> str:
    """Upstream text as itself: no markup, no mention of a user, no link to the reader's own issues."""
    parts = CODE_SPAN.split(" ".join(printable(text).split()))
    plain = [re.sub(r"([\\`*_\[\]<>|~&])", r"\\\1", part) for part in parts[::3]]
    plain = [re.sub(r"([@#])(?=\w)", "\\1\u200b", part) for part in plain]
    code = [_code(double or single) for double, single in zip(parts[1::3], parts[2::3], strict=True)]
    return "".join(piece for pair in zip(plain, [*code, ""], strict=True) for piece in pair)


def _code(text: str) -> str:
    return f"`{' '.join(printable(text).replace('`', chr(39)).split())}`"


def _entry(report: Report, findings: list[Finding]) -> str:
    change, together = findings[0].change, wording.lost(findings)
    name = _text(f"{change.package} {wording.version(findings)}")
    source = f"[{name}](<{re.sub(r'[<> ]', '', change.url)}>)" if change.url else name
    shown = findings[: _MOST_KEYWORDS if together else _MOST_PLACES]
    details = [f"{_code(f.place)} ({f.confidence}): {_text(f.reason)}" for f in shown]
    if together:
        details = [f"{line}. {_text(f.advice or '')}".strip() for line, f in zip(details, shown, strict=True)]
    details += [f"and {len(findings) - len(shown)} more"] * (len(findings) > len(shown))
    details += wording.folded(report, change)
    details += [
        f"Measured: {_code(m.snippet)} gave {_code(m.old)}, now {_code(m.new)}"
        for m in change.measurements[:1]
    ]
    details += [] if together else map(_text, wording.advice(shown))
    return "\n  - ".join([f"{source}: {_text(together or change.title)}", *details])


def render(report: Report) -> str:
    lines = [
        f"## {_text(wording.title(report))}" + (f": {report.verdict}" if wording.has_verdict(report) else ""),
        "",
        wording.summary(report),
    ]

    def section(title: str, items: list[str]) -> None:
        lines.extend(["", f"### {title}", "", *(f"- {item}" for item in items)] if items else [])

    section(
        "Blockers",
        [
            _text(b.message) + (f" ({_code(f'{b.path}:{b.line or 1}')})" if b.path else "")
            for b in report.blockers
        ],
    )
    entries = wording.entries(report)
    for group, label in wording.LABELS.items():
        section(label, [_entry(report, some) for some in entries if some[0].change.group == group])
    section(
        "Edits", [f"{_code(f'{e.path}:{e.line}')}: {_code(e.old)} → {_code(e.new)}" for e in report.edits]
    )
    section("Other pins", list(map(_text, wording.following(report))))
    notices, elsewhere = wording.notices(report)
    section(
        "Also worth knowing",
        [_text(f"{wording.NOTICES[c.group]}, {c.package} {c.version}: {c.title}") for c in notices]
        + elsewhere,
    )
    section("Security", list(map(_text, wording.security(report))))
    section("Warnings", list(map(_text, report.warnings)))
    section("Not checked", [_text(gap.message) for gap in report.unchecked])
    return "\n".join([*lines, "", " ".join(map(_text, wording.closing(report)))])
