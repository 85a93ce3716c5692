"""`tracker plan`."""

import shlex
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli import check_options, listing
from tracker.cli.common import DataDir, Sources, app, exit_if_incomplete, print_json, warn, workspace
from tracker.errors import InputError
from tracker.util.text import first_few, plural, printable, shorten, unique

if TYPE_CHECKING:
    from tracker.model.plans import PinChanges, PlannedStep, UpgradePlan

_MOST_CHANGES, _MOST_GAPS, _MOST_FOLLOWERS = 3, 4, 5
_INDENT = "   "
_MOST_COLUMNS = 120


class PlanFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


@app.command()
def plan(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A project's folder.")] = Path(),
    to: check_options.To = None,
    from_: check_options.From = None,
    python: check_options.Python = None,
    cuda: check_options.Cuda = None,
    platform: check_options.Platform = None,
    rules: check_options.Rules = None,
    diff: Annotated[
        bool, typer.Option("--diff", help="Print the pins that need no code edit, as a patch.")
    ] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Write the pins that need no code edit.")] = False,
    format_: Annotated[PlanFormat, typer.Option("--format", help="How to print the plan.")] = PlanFormat.text,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Split a project's upgrades into steps, the easiest first."""
    from dataclasses import replace

    from tracker.check.gaps import fails_the_gate
    from tracker.plan import markdown, wording
    from tracker.usage.project.options import Options

    if diff and apply:
        raise InputError("Give --diff to see the new pins, or --apply to write them, but not both.")
    options = Options(from_ or (), to or (), python, cuda, rules=rules or (), platform=platform)
    with workspace(sources, data_dir) as work:
        planned, patch = work.plan(path, options, apply)
    check = check_options.command("check", [path], replace(options, from_=(), to=()), sources)
    to_apply = shlex.join([*check_options.command("plan", [path], options, sources), "--apply"])
    if format_ is PlanFormat.json:
        print_json(planned)
    elif format_ is PlanFormat.markdown:
        typer.echo(markdown.render(planned, check, to_apply))
    elif diff:
        typer.echo(patch, nl=False)
        for line in _what_is_left(planned.pins) if planned.steps[0].upgrades else [wording.NO_FIRST_STEP]:
            typer.echo(printable(line), err=True)
        for warning in planned.warnings:
            warn(warning)
        for gap in filter(fails_the_gate, planned.unchecked):
            warn(gap.message, "Not checked")
    else:
        _show(planned, check, to_apply)
    if apply and not planned.steps[0].upgrades:
        warn("--apply wrote nothing. It only raises pins that need no code edit and no verifying.")
    exit_if_incomplete(any(map(fails_the_gate, planned.unchecked)))


def _show(planned: "UpgradePlan", check: Sequence[str], to_apply: str) -> None:
    from tracker.plan import wording

    typer.secho(wording.title(planned), bold=True)
    steps = [step for step in planned.steps if step.upgrades]
    if steps and not planned.steps[0].upgrades:
        typer.echo(wording.NO_FIRST_STEP)
    for number, step in enumerate(steps, 1):
        _show_step(number, step)
        if step is not planned.steps[0]:
            _show_command(wording.check_command(step, check))
            continue
        if planned.applied and planned.pins.edits:
            files = list(dict.fromkeys(edit.path for edit in planned.pins.edits))
            _show_command(
                f"Wrote {plural(len(planned.pins.edits), 'pin')} in {first_few(files, 4)}.", "green"
            )
        elif planned.pins.edits:
            _show_command(to_apply)
        for line in _what_is_left(planned.pins):
            _show_command(line)
    gaps = wording.gaps(planned)
    if len(gaps) > _MOST_GAPS:
        gaps[_MOST_GAPS - 2 : -1] = [f"{len(gaps) - _MOST_GAPS + 1} more (--format markdown)"]
    remarks = {
        "Held back": list(wording.held(planned)),
        "Warning": [*planned.warnings, *wording.assumptions(planned)],
        "Not checked": gaps,
    }
    if any(remarks.values()):
        typer.echo()
    for label, lines in remarks.items():
        listing.labelled(label, lines, "yellow")
    if steps:
        typer.echo()
        action = "install the new pins" if planned.applied and planned.pins.edits else "take step 1"
        listing.wrapped("Next: ", f"{action}, and run your tests. Reading code cannot show every change.")


def _show_step(number: int, step: "PlannedStep") -> None:
    from tracker.plan import wording

    colour = "yellow" if step.errors or step.silent else "green"
    typer.echo()
    typer.secho(f"Step {number}: {wording.work(step)}", fg=colour, bold=True)
    _columns(wording.moves(step.upgrades), min(listing.width(), _MOST_COLUMNS))
    if step.follows:
        listing.wrapped(
            _INDENT, f"Also upgraded: {first_few(wording.moves(step.follows), _MOST_FOLLOWERS)}.", dim=True
        )
    for line in wording.security(step):
        listing.wrapped(_INDENT, line)
    edits = [
        f"{findings[0].change.title} ({plural(len(findings), 'place')})"
        for findings in wording.by_change(step.errors)
    ]
    for label, titles in (("Edit", edits), ("Verify", [change.title for change in step.silent])):
        if len(titles) > _MOST_CHANGES:
            titles[_MOST_CHANGES - 1 :] = [f"and {len(titles) - _MOST_CHANGES + 1} more changes"]
        for title in titles:
            start = f"{_INDENT}{label:<8}"
            typer.echo(start + typer.style(printable(shorten(title, listing.width() - len(start))), dim=True))
            label = ""


def _columns(cells: Sequence[str], width: int) -> None:
    widest = max(map(len, cells)) + 3
    across = max((width - len(_INDENT)) // widest, 1)
    for start in range(0, len(cells), across):
        row = "".join(cell.ljust(widest) for cell in cells[start : start + across])
        typer.echo(_INDENT + printable(row.rstrip()))


def _show_command(text: str, colour: str = "cyan") -> None:
    """It is not wrapped, so that it can be pasted."""
    typer.secho(_INDENT + printable(text), fg=colour)


def _what_is_left(pins: "PinChanges") -> list[str]:
    lines = list(pins.commands)
    if pins.by_hand:
        lines.insert(0, f"Change by hand: {first_few(unique(map(str, pins.by_hand)), 6)}")
    return lines
