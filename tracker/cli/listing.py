"""Changes and tables in a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import typer

from tracker.util.text import first_few, plural, printable

if TYPE_CHECKING:
    from tracker.brief import Line
    from tracker.check.formats.next_steps import NextStep
    from tracker.model.advisories import Advisory
    from tracker.model.changes import Change

_SNIPPET_WIDTH = 200
LABEL_WIDTH = 13
VERDICT_COLOURS = {
    "blocked": "red",
    "breaks": "red",
    "differs": "red",
    "fails": "red",
    "review": "yellow",
    "incomplete": "yellow",
    "unrepeatable": "yellow",
}
COLOURS = {
    "silent": "magenta",
    "error": "red",
    "platform": "blue",
    "deprecation": "yellow",
    "security": "red",
}


def width() -> int:
    """Output that goes to a program is not wrapped, so that it can be searched line by line."""
    if not sys.stdout.isatty():
        return 10_000
    return max(min(shutil.get_terminal_size().columns, 120), 40)


def wrapped(prefix: str, text: str, dim: bool = False, colour: str | None = None) -> None:
    """`text` after `prefix`, with its further lines under itself."""
    lines = textwrap.wrap(
        printable(text), max(width() - len(prefix), 20), break_long_words=False, break_on_hyphens=False
    )
    start = typer.style(printable(prefix), fg=colour, bold=bool(colour))
    for line in lines:
        typer.echo(start + typer.style(line, dim=dim))
        start = " " * len(prefix)


def labelled(label: str, lines: Iterable[str], colour: str) -> None:
    for line in lines:
        wrapped(label.ljust(LABEL_WIDTH), line, colour=colour)
        label = ""


def show_verdict(verdict: str, subject: str) -> None:
    styled = typer.style(f"{verdict.upper()}:", fg=VERDICT_COLOURS.get(verdict), bold=True)
    typer.echo(f"{styled} {typer.style(printable(subject), bold=True)}")


def show_next_steps(steps: Sequence["NextStep"]) -> None:
    if steps:
        typer.secho("\nNext", bold=True)
    for number, step in enumerate(steps, 1):
        wrapped(f"{number}. ", step.text)
        for command in step.commands:
            # It is not wrapped, so that it can be pasted.
            typer.secho(f"   {printable(command)}", fg="cyan")


def titled(change: "Change") -> str:
    if change.refs:
        return f"{change.title} #{change.refs[0]}"
    return change.title


def headline(change: "Change") -> str:
    text = titled(change)
    if remarks := _remarks(change):
        text += f" ({'; '.join(remarks)})"
    return text


def _remarks(change: "Change") -> list[str]:
    remarks = []
    if change.kind in ("breaking", "deprecation") and change.confidence != "high":
        remarks.append(f"{change.confidence} confidence")
    if change.undocumented:
        remarks.append("not in the notes")
    if change.restored_in:
        remarks.append(
            f"{'back' if change.aspect in ('name', 'parameter') else 'undone'} in {change.restored_in}"
        )
    if change.private:
        remarks.append("private")
    if len(change.evidence) > 1:
        remarks.append(f"evidence: {', '.join(change.evidence)}")
    return remarks


def measured(change: "Change") -> list[str]:
    if not change.measurements:
        return []
    first = change.measurements[0]
    old, new = first.difference()
    call = first.snippet
    if len(call) >= _SNIPPET_WIDTH:
        call = f"… {call.rpartition('; ')[2]}"
    return [f"Measured: {call}  gave {old}, now {new}"]


def show_change(change: "Change", prefix: str, colour: str | None = None) -> None:
    wrapped(prefix, headline(change), colour=colour)
    unnamed = [symbol for symbol in change.symbols if symbol not in change.title]
    if unnamed and change.kind in ("breaking", "deprecation"):
        wrapped(" " * len(prefix), first_few(unnamed, 6), dim=True)
    for line in measured(change):
        wrapped(" " * len(prefix), line, dim=True)


def show_summary(subject: str, changes: Sequence["Change"], incomplete: bool = False) -> None:
    from tracker.model.changes import tally

    summary = tally(change for change in changes if change.notable)
    if incomplete:
        summary = "; ".join(filter(None, [summary, "incomplete"]))
    summary = summary or "no breaking change or deprecation found"
    typer.echo(f"{typer.style(printable(subject), bold=True)}: {summary}")


def show_short_list(lines: Sequence["Line"]) -> None:
    from tracker.model.changes import LABELS

    labels = max((len(LABELS[line.group]) for line in lines), default=0)
    column = max((len(line.change.version) for line in lines), default=0)
    if lines:
        typer.secho("\nWhat matters most", bold=True)
    for line in lines:
        prefix = f"  {LABELS[line.group]:<{labels}}  {line.change.version:<{column}}  "
        wrapped(prefix, line.title, colour=COLOURS.get(line.group))


def show_advisories(advisories: Sequence["Advisory"], indent: str = "") -> None:
    for advisory in advisories:
        wrapped(f"{indent}{advisory.id} ({advisory.severity})  ", advisory.summary, colour="red")


def show_groups(
    changes: Sequence["Change"], everything: bool, versions: bool = True, most_undocumented: int | None = 10
) -> None:
    """Takes changes in order of urgency. Of those that only a wheel shows, a major release has thousands."""
    from tracker.model.changes import GROUPS

    shown = [change for change in changes if everything or change.notable]
    column = max((len(change.version) for change in shown), default=0)
    for group, heading in GROUPS.items():
        members = [change for change in shown if change.group == group]
        if members:
            typer.secho(f"\n{heading}", fg=COLOURS.get(group), bold=True)
        unnoted = left_out = 0
        for change in members:
            if not everything and change.evidence == ("wheel",) and change.effect != "platform":
                unnoted += 1
                if most_undocumented is not None and unnoted > most_undocumented:
                    left_out += 1
                    continue
            show_change(change, f"  {change.version:<{column}}  " if versions else "  - ")
        if left_out:
            typer.secho(f"  and {left_out:,} more that we found only by comparing the code (--all)", dim=True)
    if hidden := len(changes) - len(shown):
        typer.secho(f"\n{plural(hidden, 'other entry', 'other entries')} (--all).", dim=True)


def show_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: object) -> Text:
        return Text() if value is None else Text(printable(str(value)))

    table = Table(box=None, pad_edge=False)
    for head in heads:
        table.add_column(cell(head), overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    console = Console(width=None if sys.stdout.isatty() else width())
    with console.capture() as captured:
        console.print(table)
    typer.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
