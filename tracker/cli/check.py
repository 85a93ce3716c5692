"""`tracker check`."""

import os
import shlex
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli import check_options, run_options
from tracker.cli.common import INCOMPLETE, DataDir, Offline, Sources, app, print_json, warn, workspace
from tracker.errors import InputError, SourceError
from tracker.util.text import plural, printable

if TYPE_CHECKING:
    from tracker.model.report import Report
    from tracker.workspace import Workspace


class ReportFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    sarif = "sarif"
    github = "github"


class FailOn(StrEnum):
    blocked = "blocked"
    breaks = "breaks"
    review = "review"
    never = "never"


@app.command()
def check(
    path: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH", help="A project's folder, or parts of one.")
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Check the version bumps since this git revision."),
    ] = None,
    from_: check_options.From = None,
    to: check_options.To = None,
    python: check_options.Python = None,
    cuda: check_options.Cuda = None,
    platform: check_options.Platform = None,
    env: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Take the versions from this environment.")
    ] = None,
    deps: Annotated[
        bool, typer.Option("--deps", help="Also scan the environment's installed packages.")
    ] = False,
    rules: check_options.Rules = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every finding, those of low confidence too.")
    ] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Print the automatic fixes as a patch.")] = False,
    fix: Annotated[
        bool, typer.Option("--fix", help="Apply the automatic fixes, and report what is left.")
    ] = False,
    run: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Also run `pytest …` or a script under both versions."),
    ] = None,
    bisect: run_options.Bisect = None,
    allow_build: run_options.AllowBuild = None,
    share: run_options.Share = None,
    allow_write: run_options.AllowWrite = None,
    in_place: run_options.InPlace = False,
    steps: run_options.Steps = None,
    seconds: run_options.Seconds = None,
    fail_on: Annotated[FailOn, typer.Option(help="The mildest verdict that exits with 1.")] = FailOn.breaks,
    allow_incomplete: Annotated[
        bool, typer.Option("--allow-incomplete", help="Exit with 0, not 3, where something was not checked.")
    ] = False,
    gate: Annotated[
        bool,
        typer.Option("--gate", help="Exit with 3 only where code was not compared. Missing notes pass."),
    ] = False,
    format_: Annotated[
        ReportFormat, typer.Option("--format", help="How to print the report.")
    ] = ReportFormat.text,
    comment: Annotated[
        int | None,
        typer.Option(metavar="NUMBER", help="In a workflow, post the report on this pull request."),
    ] = None,
    offline: Offline = False,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Find the lines of your project that an upgrade affects."""
    from tracker.usage.project.options import Options

    options = Options(from_ or (), to or (), python, cuda, env, deps, everything, rules or (), base, platform)
    if diff and fix:
        raise InputError("Give --diff to see the edits, or --fix to make them, but not both.")
    paths, patch, request = path or [Path()], b"", None
    if run is not None:
        from tracker.pipeline.running import RunRequest
        from tracker.runtime.compare import commands
        from tracker.runtime.compare.runs import Script
        from tracker.runtime.isolation.project_copy import Isolation

        isolation = None if in_place else Isolation(share or (), allow_write or ())
        script = Script(commands.split(run), steps, seconds, isolation=isolation)
        request = RunRequest(script, allow_build or (), bisect)
        run_options.end_children_on_signals()
    elif bisect or allow_build or share or allow_write or in_place or steps or seconds:
        raise InputError('The options of a run need a command to run, such as --run "pytest".')
    has_summary = format_ is ReportFormat.github and bool(os.environ.get("GITHUB_STEP_SUMMARY"))
    is_posted = has_summary or comment is not None
    with workspace(sources, data_dir, offline) as work:
        if diff or fix:
            report, patch = work.fix(paths, options, fix, request)
        else:
            report = work.check(paths, options, request, with_edits=is_posted)
    fix_command = shlex.join([*check_options.command("check", paths, options, sources), "--fix"])
    text = ""
    if is_posted or format_ is ReportFormat.markdown:
        text = _markdown(report, fix_command)
    if not diff and not fix:
        report = report.model_copy(update={"edits": ()})  # The other formats have them only on request.
    if diff and format_ is ReportFormat.text:
        typer.echo(patch, nl=False)
        for warning in report.warnings:
            typer.echo(f"Warning: {printable(warning)}", err=True)
        edits, found = plural(len(report.edits), "automatic edit"), plural(len(report.findings), "finding")
        typer.echo(f"The patch has {edits}. The check has {found}: {report.verdict.upper()}.", err=True)
    elif format_ is ReportFormat.text:
        from tracker.cli.report import show

        show(report, everything, fix_command)
    else:
        _print(report, text, format_)
    if comment is not None:
        _comment(work, comment, report, text, format_)
    status = report.exit_status(fail_on)
    if status != 1 and allow_incomplete:
        status = 0
    elif status != 1 and gate:
        status = _gate(report, fail_on, format_)
    raise typer.Exit(status)


def _gate(report: "Report", fail_on: FailOn, format_: ReportFormat) -> int:
    from tracker.check.gaps import fails_the_gate

    gaps = list(filter(fails_the_gate, report.unchecked))
    if not gaps or fail_on is FailOn.never:
        return 0
    more = f", and {len(gaps) - 1} more" if gaps[1:] else ""
    message = (
        f"The check fails because some code could not be compared. Not checked: {gaps[0].message}{more}. "
        "To pass anyway, add --allow-incomplete."
    )
    _announce(message, "Error", format_)
    return INCOMPLETE


def _announce(message: str, label: str, format_: ReportFormat) -> None:
    """In a workflow, few people read the log."""
    from tracker.check.formats import github

    if format_ is ReportFormat.github:
        typer.echo(github.command(label.lower(), message))
    else:
        warn(message, label)


def _markdown(report: "Report", fix_command: str) -> str:
    from tracker.check.formats import links, markdown

    return markdown.render(report, markdown.Context(links.commit_url(os.environ), fix_command))


def _print(report: "Report", markdown: str, format_: ReportFormat) -> None:
    from tracker.check.formats import github, sarif

    match format_:
        case ReportFormat.json:
            print_json(report)
        case ReportFormat.sarif:
            print_json(sarif.render(report))
        case ReportFormat.markdown:
            typer.echo(markdown)
        case ReportFormat.github:
            typer.echo(github.render(report))
            append_to("GITHUB_STEP_SUMMARY", github.summary(markdown))
            append_to(
                "GITHUB_OUTPUT", f"verdict={report.verdict}\nincomplete={str(report.incomplete).lower()}"
            )


def append_to(variable: str, text: str) -> None:
    if name := os.environ.get(variable):
        with Path(name).open("a", encoding="utf-8") as file:
            file.write(f"{text}\n")


def _comment(work: "Workspace", number: int, report: "Report", markdown: str, format_: ReportFormat) -> None:
    """A pull request from a fork has a token that cannot write, and that must not decide the check."""
    from tracker.check.formats import wording

    try:
        work.comment(number, markdown, only_update=not wording.has_verdict(report))
    except SourceError as error:
        message = f"The comment was not written: {error}"
        if error.status in (403, 404):
            message += (
                ". The workflow needs `permissions: pull-requests: write`, also for Dependabot. "
                "A pull request from a fork cannot have that."
            )
        _announce(message, "Warning", format_)
