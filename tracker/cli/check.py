"""`tracker check`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli import listing
from tracker.cli.common import DataDir, Offline, Sources, app, print_json, workspace
from tracker.util.text import plural, printable, shorten

if TYPE_CHECKING:
    from tracker.check.report import Finding, Report

# What fits one screen. `--all` shows the rest.
_MOST_CHANGES, _MOST_PLACES, _MOST_NOTICES, _MOST_GAPS = 12, 4, 4, 6
_VERDICT_COLOURS = {"blocked": "red", "breaks": "red", "review": "yellow", "incomplete": "yellow"}
_LABEL = 11


class ReportFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    sarif = "sarif"


class FailOn(StrEnum):
    blocked = "blocked"
    breaks = "breaks"
    review = "review"
    never = "never"


@app.command()
def check(
    path: Annotated[Path, typer.Argument(metavar="[PATH]", help="A project's folder, or one file.")] = Path(),
    from_: Annotated[
        list[str] | None,
        typer.Option("--from", metavar="PKG==V", help="What you use, in place of the pins. May repeat."),
    ] = None,
    to: Annotated[
        list[str] | None,
        typer.Option("--to", metavar="PKG==V", help="The target, in place of the latest. May repeat."),
    ] = None,
    python: Annotated[str | None, typer.Option(metavar="VERSION", help="The Python that you run.")] = None,
    cuda: Annotated[str | None, typer.Option(metavar="VERSION", help="The CUDA build that you need.")] = None,
    env: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Take the versions from this environment.")
    ] = None,
    deps: Annotated[
        bool, typer.Option("--deps", help="Also scan the environment's installed packages.")
    ] = False,
    rules: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Your own rules. May repeat.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every finding, those of low confidence too.")
    ] = False,
    fail_on: Annotated[FailOn, typer.Option(help="The verdict from which to exit with 1.")] = FailOn.breaks,
    format_: Annotated[
        ReportFormat, typer.Option("--format", help="How to print the report.")
    ] = ReportFormat.text,
    offline: Offline = False,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Show what an upgrade does to a project."""
    from tracker.check.project.options import Options

    options = Options(from_ or (), to or (), python, cuda, env, deps, everything, rules or ())
    with workspace(sources, data_dir, offline) as work:
        report = work.check(path, options)
    if format_ is ReportFormat.json:
        print_json(report)
    elif format_ is ReportFormat.sarif:
        from tracker.check.formats import sarif

        print_json(sarif.render(report))
    elif format_ is ReportFormat.markdown:
        from tracker.check.formats import markdown

        typer.echo(markdown.render(report))
    else:
        _show(report, None if everything else 1)
    raise typer.Exit(report.exit_status(fail_on))


def _line(label: str, text: str, colour: str | None = None, dim: bool = False) -> None:
    listing.wrapped(f"{label:<{_LABEL}}", text, dim, colour)


def _show(report: "Report", brief: int | None) -> None:
    from tracker.check.formats import wording

    verdict = typer.style(report.verdict.upper(), fg=_VERDICT_COLOURS.get(report.verdict), bold=True)
    upgrades = typer.style(printable(", ".join(map(wording.heading, report.upgrades))), bold=True)
    typer.echo(f"{upgrades}    {verdict}    {wording.summary(report)}".rstrip() + "\n")
    for blocker in report.blockers:
        place = ":".join(str(part) for part in (blocker.path, blocker.line) if part)
        _line("Blocked", f"{place}   {blocker.message}".strip(), "red")
    groups = report.by_change()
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
    for label, lines in (("Security", wording.security(report)), ("Warning", list(report.warnings))):
        for number, line in enumerate(lines):
            _line("" if number else label, line, "red" if label == "Security" else "yellow")
    typer.echo()
    listing.wrapped("", " ".join(wording.closing(report)))
    gaps = [gap.message for gap in report.unchecked]
    gaps = (
        gaps
        if not brief or len(gaps) <= _MOST_GAPS
        else [*gaps[: _MOST_GAPS - 1], f"and {len(gaps) - _MOST_GAPS + 1} more (--all)"]
    )
    for number, gap in enumerate(gaps):
        listing.wrapped(" " * 13 if number else "Not checked: ", gap, colour="yellow")


def _show_findings(report: "Report", findings: list["Finding"], brief: int | None) -> None:
    from tracker.check.formats import wording

    change, several = findings[0].change, len({upgrade.package for upgrade in report.upgrades}) > 1
    version = f"{change.package} {wording.version(findings)}" if several else wording.version(findings)
    _line(
        wording.LABELS[change.group], f"{version}  {listing.headline(change)}", listing.COLOURS[change.group]
    )
    shown = findings[: brief and _MOST_PLACES]
    for finding in shown:
        _line("", f"  {finding.place}  {finding.confidence}: {finding.reason}")
    if len(shown) < len(findings):
        _line("", f"  and {plural(len(findings) - len(shown), 'more place')} (--all)", dim=True)
    for text in (*wording.folded(report, change), *listing.measured(change), findings[0].advice):
        if text:
            _line("", f"  {text}", dim=True)
