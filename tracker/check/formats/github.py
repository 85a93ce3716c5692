"""The report as the commands by which a GitHub workflow annotates lines."""

from tracker.check.formats import marks, wording
from tracker.model.report import Report
from tracker.util.text import printable, shorten

# GitHub drops a step's whole summary if it has more than 1 MiB.
_SUMMARY_BYTES = 1_000_000


def summary(text: str) -> str:
    """Returns as much of the report's Markdown as GitHub takes."""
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
    for mark in marks.of(report):
        if mark.rule in staying:
            continue
        place = {}
        if mark.place:
            place = {"file": mark.place.path, "line": str(mark.place.line or 1)}
        level = "notice" if mark.level == "note" else mark.level
        lines.append(command(level, mark.message, **place, title=shorten(mark.title, 120)))
    lines.append(command("notice", wording.headline(report)))
    return "\n".join(lines)


def command(name: str, message: str, **properties: str) -> str:
    pairs = []
    for key, value in properties.items():
        pairs.append(f"{key}={_data(value).replace(':', '%3A').replace(',', '%2C')}")
    return f"::{name} {','.join(pairs)}".rstrip() + f"::{_data(message)}"


def _data(text: str) -> str:
    """Upstream text can neither end the line nor start a command of its own."""
    return printable(text).replace("%", "%25").replace("\n", "%0A")
