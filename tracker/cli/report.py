"""A check's report on a terminal."""

from typing import TypeVar

import typer

from tracker.check.formats import next_steps, wording
from tracker.cli import listing
from tracker.model.report import Finding, Report
from tracker.util.text import plural, printable, shorten

# What fits one screen. `--all` shows the rest.
_MOST_CHANGES, _MOST_PLACES, _MOST_KEYWORDS, _MOST_NOTICES, _MOST_GAPS = 12, 4, 16, 4, 6

T = TypeVar("T")


def _line(label: str, text: str, colour: str | None = None, dim: bool = False) -> None:
    listing.wrapped(f"{label:<{listing.LABEL_WIDTH}}", text, dim, colour)


def _detail(text: str, depth: int = 1, dim: bool = False) -> None:
    listing.wrapped(" " * (listing.LABEL_WIDTH + 2 * depth), text, dim)


def show(report: Report, everything: bool, fix_command: str) -> None:
    def fitting(items: list[T], most: int) -> tuple[list[T], int]:
        """Returns those to show, and how many are left out."""
        shown = items if everything else items[:most]
        return shown, len(items) - len(shown)

    _show_title(report)
    for edit in report.edits:
        _line("Edited", f"{edit.path}:{edit.line}  `{edit.old}` → `{edit.new}`: {edit.evidence}", "green")
    for blocker in report.blockers:
        _line("Blocked", f"{blocker.place or ''}   {blocker.message}".strip(), "red")
    entries, more = fitting(wording.entries(report), _MOST_CHANGES)
    for findings in entries:
        most = _MOST_KEYWORDS if wording.lost_keywords(findings) else _MOST_PLACES
        _show_entry(report, findings, *fitting(findings, most))
    if more:
        _line("", f"and {plural(more, 'more change')} (--all)", dim=True)
    if general := list(wording.general_lines(report)):
        heading = "These may affect any code, so we can name no line:"
        listing.labelled("Silent", [heading, *general], listing.COLOURS["silent"])
    notices, elsewhere = wording.notices(report, everything)
    notices, more = fitting(notices, _MOST_NOTICES)
    for change in notices:
        title = change.title if everything else shorten(change.title, 90)
        colour = listing.COLOURS.get(change.group, "cyan")
        _line(wording.NOTICES[change.group], f"{change.package} {change.version}  {title}", colour)
    if more:
        _line("", f"and {more} more like these (--all)", dim=True)
    for line in elsewhere:
        _line("Platform", line, dim=True)
    listing.labelled("Packages", wording.following(report), "cyan")
    listing.labelled("Security", wording.security(report), "red")
    listing.labelled("Warning", report.warnings, "yellow")
    if report.upgrades and (report.standing or report.blockers):
        typer.echo()
    listing.labelled("Assumed", wording.assumptions(report), "yellow")
    listing.labelled("Ran", wording.run_summary(report), "cyan")
    listing.labelled("Checked", wording.scope(report), "cyan")
    listing.labelled("Not checked", _gaps(report, everything), "yellow")
    listing.show_next_steps(next_steps.of(report, fix_command))


def _gaps(report: Report, everything: bool) -> list[str]:
    if everything:
        return [gap.message for gap in report.unchecked]
    gaps = wording.gaps(report.unchecked)
    if len(gaps) > _MOST_GAPS:
        gaps[_MOST_GAPS - 1 :] = [f"and {len(gaps) - _MOST_GAPS + 1} more (--all)"]
    return gaps


def _show_title(report: Report) -> None:
    if wording.has_verdict(report):
        listing.show_verdict(report.verdict, wording.title(report))
        listing.wrapped("", wording.summary(report))
    else:
        typer.secho(printable(wording.title(report)), bold=True)
    if report.upgrades or report.blockers or report.warnings:
        typer.echo()


def _show_entry(report: Report, findings: list[Finding], shown: list[Finding], more: int) -> None:
    change = findings[0].change
    version = wording.version(findings)
    if len({upgrade.package for upgrade in report.upgrades}) > 1:
        version = f"{change.package} {version}"
    keywords = wording.lost_keywords(findings)
    title = keywords or listing.titled(change)
    _line(wording.LABELS[change.group], f"{version}  {title}", listing.COLOURS[change.group])
    for finding in shown:
        _detail(f"{finding.place}  {wording.reason(finding)} ({finding.confidence} confidence)")
        if keywords and finding.advice:
            _detail(finding.advice, depth=2, dim=True)
    if more:
        _detail(f"and {plural(more, 'more place')} (--all)", dim=True)
    remarks = [*wording.folded(report, change), *listing.measured(change)]
    if not keywords:
        remarks += wording.advice(shown)
    for remark in remarks:
        _detail(remark, dim=True)
