"""The report as the commands by which a GitHub workflow annotates lines."""

from tracker.check.formats import markdown, marks, wording
from tracker.model.report import Report
from tracker.util.text import printable, shorten

# GitHub drops a step's whole summary if it has more than 1 MiB.
_SUMMARY_BYTES = 1_000_000


def summary(report: Report) -> str:
    text = markdown.render(report)
    data = text.encode()
    if len(data) <= _SUMMARY_BYTES:
        return text
    kept = data[:_SUMMARY_BYTES].decode(errors="ignore").rpartition("\n")[0]
    return f"{kept}\n\nThe report is cut here. `tracker check --format markdown` prints all of it."


def render(report: Report) -> str:
    lines = []
    # GitHub shows only the first ten of each level, so what was not checked goes first.
    if gaps := [gap.message for gap in report.unchecked if gap.incomplete]:
        lines.append(command("warning", "Not checked: " + "; ".join(gaps), title="The check is incomplete"))
    staying = {advisory.id for advisory in report.advisories if not advisory.introduced}
    for mark in (mark for mark in marks.of(report) if mark.rule not in staying):
        place = {"file": mark.place.path, "line": str(mark.place.line or 1)} if mark.place else {}
        level = "notice" if mark.level == "note" else mark.level
        lines.append(command(level, mark.message, **place, title=shorten(mark.title, 120)))
    verdict = f": {report.verdict}" if wording.has_verdict(report) else ""
    return "\n".join([*lines, command("notice", wording.title(report) + verdict)])


def command(name: str, message: str, **properties: str) -> str:
    stated = (
        f"{key}={_data(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    return f"::{name} {','.join(stated)}".rstrip() + f"::{_data(message)}"


def _data(text: str) -> str:
    """Upstream text can neither end the line nor start a command of its own."""
    return printable(text).replace("%", "%25").replace("\n", "%0A")
