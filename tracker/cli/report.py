"""A check's report on a terminal."""

from collections.abc import Iterable
from typing import TypeVar

import typer

from tracker.check.formats import wording
from tracker.cli import listing
from tracker.model.report import Finding, Report
from tracker.util.text import plural, printable, shorten

# What fits one screen. `--all` shows the rest.
_MOST_CHANGES, _MOST_PLACES, _MOST_KEYWORDS, _MOST_NOTICES, _MOST_GAPS = 12, 4, 16, 4, 6
_VERDICT_COLOURS = {"blocked": "red", "breaks": "red", "review": "yellow", "incomplete": "yellow"}
_LABEL = 11

T = TypeVar("T")


def _line(label: str, text: str, colour: str | None = None, dim: bool = False) -> None:
    listing.wrapped(f"{label:<{_LABEL}}", text, dim, colour)


def _labelled(label: str, lines: Iterable[str], colour: str) -> None:
    for line in lines:
        _line(label, line, colour)
        label = ""


def show(report: Report, everything: bool) -> None:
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
    if report.settle:
        _line("Silent", "Applies to all code:", listing.COLOURS["silent"])
    for line in wording.general_lines(report):
        _line("", f"  {line}")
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
    _labelled("Moves", wording.following(report), "cyan")
    _labelled("Security", wording.security(report), "red")
    _labelled("Warning", report.warnings, "yellow")
    if closing := " ".join(wording.closing(report)):
        typer.echo()
        listing.wrapped("", closing)
    gaps = [gap.message for gap in report.unchecked]
    if not everything and len(gaps) > _MOST_GAPS:
        gaps[_MOST_GAPS - 1 :] = [f"and {len(gaps) - _MOST_GAPS + 1} more (--all)"]
    label = "Not checked: "
    for gap in gaps:
        listing.wrapped(label, gap, colour="yellow")
        label = " " * len(label)


def _show_title(report: Report) -> None:
    title = typer.style(printable(wording.title(report)), bold=True)
    if wording.has_verdict(report):
        verdict = typer.style(report.verdict.upper(), fg=_VERDICT_COLOURS.get(report.verdict), bold=True)
        title = f"{title}    {verdict}    {wording.summary(report)}".rstrip()
    typer.echo(title)
    if report.upgrades or report.blockers or report.warnings:
        typer.echo()


def _show_entry(report: Report, findings: list[Finding], shown: list[Finding], more: int) -> None:
    change = findings[0].change
    version = wording.version(findings)
    if len({upgrade.package for upgrade in report.upgrades}) > 1:
        version = f"{change.package} {version}"
    keywords = wording.lost_keywords(findings)
    title = keywords or listing.headline(change)
    _line(wording.LABELS[change.group], f"{version}  {title}", listing.COLOURS[change.group])
    for finding in shown:
        _line("", f"  {finding.place}  {finding.confidence}: {wording.reason(finding)}")
        if keywords and finding.advice:
            _line("", f"    {finding.advice}", dim=True)
    if more:
        _line("", f"  and {plural(more, 'more place')} (--all)", dim=True)
    remarks = [*wording.folded(report, change), *listing.measured(change)]
    if not keywords:
        remarks += wording.advice(shown)
    for remark in remarks:
        _line("", f"  {remark}", dim=True)
