"""A check's report on a terminal."""

import typer

from tracker.check.formats import wording
from tracker.cli import listing
from tracker.model.report import Finding, Report
from tracker.util.text import plural, printable, shorten

# What fits one screen. `--all` shows the rest.
_MOST_CHANGES, _MOST_PLACES, _MOST_KEYWORDS, _MOST_NOTICES, _MOST_GAPS = 12, 4, 16, 4, 6
_VERDICT_COLOURS = {"blocked": "red", "breaks": "red", "review": "yellow", "incomplete": "yellow"}
_LABEL = 11


def _line(label: str, text: str, colour: str | None = None, dim: bool = False) -> None:
    listing.wrapped(f"{label:<{_LABEL}}", text, dim, colour)


def show(report: Report, brief: int | None) -> None:
    verdict = typer.style(report.verdict.upper(), fg=_VERDICT_COLOURS.get(report.verdict), bold=True)
    title = typer.style(printable(wording.title(report)), bold=True)
    typer.echo(
        f"{title}    {verdict}    {wording.summary(report)}".rstrip()
        if wording.has_verdict(report)
        else title
    )
    if report.upgrades or report.blockers or report.warnings:
        typer.echo()
    for edit in report.edits:
        _line("Edited", f"{edit.path}:{edit.line}  `{edit.old}` → `{edit.new}`: {edit.evidence}", "green")
    for blocker in report.blockers:
        place = ":".join(str(part) for part in (blocker.path, blocker.line) if part)
        _line("Blocked", f"{place}   {blocker.message}".strip(), "red")
    groups = wording.entries(report)
    for findings in groups[: brief and _MOST_CHANGES]:
        _show_findings(report, findings, brief)
    if brief and groups[_MOST_CHANGES:]:
        _line("", f"and {plural(len(groups) - _MOST_CHANGES, 'more change')} (--all)", dim=True)
    notices, elsewhere = wording.notices(report, everything=not brief)
    for change in notices[: brief and _MOST_NOTICES]:
        title = shorten(change.title, 90) if brief else change.title
        _line(
            wording.NOTICES[change.group],
            f"{change.package} {change.version}  {title}",
            listing.COLOURS.get(change.group, "cyan"),
        )
    if brief and notices[_MOST_NOTICES:]:
        _line("", f"and {len(notices) - _MOST_NOTICES} more like these (--all)", dim=True)
    for line in elsewhere:
        _line("Platform", line, dim=True)
    for line in wording.following(report):
        _line("Moves", line, "cyan")
    for label, lines in (("Security", wording.security(report)), ("Warning", list(report.warnings))):
        for number, line in enumerate(lines):
            _line("" if number else label, line, "red" if label == "Security" else "yellow")
    if closing := wording.closing(report):
        typer.echo()
        listing.wrapped("", " ".join(closing))
    gaps = [gap.message for gap in report.unchecked]
    gaps = (
        gaps
        if not brief or len(gaps) <= _MOST_GAPS
        else [*gaps[: _MOST_GAPS - 1], f"and {len(gaps) - _MOST_GAPS + 1} more (--all)"]
    )
    for number, gap in enumerate(gaps):
        listing.wrapped(" " * 13 if number else "Not checked: ", gap, colour="yellow")


def _show_findings(report: Report, findings: list[Finding], brief: int | None) -> None:
    change, several = findings[0].change, len({upgrade.package for upgrade in report.upgrades}) > 1
    version = f"{change.package} {wording.version(findings)}" if several else wording.version(findings)
    together = wording.lost(findings)
    title = together or listing.headline(change)
    _line(wording.LABELS[change.group], f"{version}  {title}", listing.COLOURS[change.group])
    shown = findings[: brief and (_MOST_KEYWORDS if together else _MOST_PLACES)]
    for finding in shown:
        _line("", f"  {finding.place}  {finding.confidence}: {finding.reason}")
        if together and finding.advice:
            _line("", f"    {finding.advice}", dim=True)
    if len(shown) < len(findings):
        _line("", f"  and {plural(len(findings) - len(shown), 'more place')} (--all)", dim=True)
    advice = [] if together else wording.advice(shown)
    for text in (*wording.folded(report, change), *listing.measured(change), *advice):
        _line("", f"  {text}", dim=True)
