"""Changes and tables in a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import typer

from tracker.util.text import plural, printable

if TYPE_CHECKING:
    from tracker.model.changes import Change

_SNIPPET_WIDTH = 200
COLOURS = {
    "silent": "magenta",
    "error": "red",
    "platform": "blue",
    "deprecation": "yellow",
    "security": "red",
}


def width() -> int:
    """Output that goes to a program is not wrapped, so that it can be searched line by line."""
    return max(min(shutil.get_terminal_size().columns, 120), 40) if sys.stdout.isatty() else 10_000


def wrapped(prefix: str, text: str, dim: bool = False, colour: str | None = None) -> None:
    """`text` after `prefix`, with its further lines under itself."""
    lines = textwrap.wrap(
        printable(text), max(width() - len(prefix), 20), break_long_words=False, break_on_hyphens=False
    )
    for number, line in enumerate(lines):
        start = " " * len(prefix) if number else typer.style(printable(prefix), fg=colour, bold=bool(colour))
        typer.echo(start + typer.style(line, dim=dim))


def headline(change: "Change") -> str:
    reference = f" #{change.refs[0]}" if change.refs else ""
    if remarks := _remarks(change):
        return f"{change.title}{reference} ({'; '.join(remarks)})"
    return change.title + reference


def _remarks(change: "Change") -> list[str]:
    remarks = []
    if change.kind in ("breaking", "deprecation") and change.confidence != "high":
        remarks.append(f"{change.confidence} confidence")
    if change.undocumented:
        remarks.append("undocumented")
    if change.private:
        remarks.append("private")
    if len(change.evidence) > 1:
        remarks.append(" + ".join(change.evidence))
    return remarks


def measured(change: "Change") -> list[str]:
    if not change.measurements:
        return []
    first = change.measurements[0]
    old, new = first.difference()
    call = first.snippet if len(first.snippet) < _SNIPPET_WIDTH else f"… {first.snippet.rpartition('; ')[2]}"
    return [f"Measured: {call}  gave {old}, now {new}"]


def show_change(change: "Change", prefix: str, colour: str | None = None) -> None:
    wrapped(prefix, headline(change), colour=colour)
    unnamed = [symbol for symbol in change.symbols if symbol not in change.title]
    if unnamed and change.kind in ("breaking", "deprecation"):
        more = f" and {len(unnamed) - 6} more" if unnamed[6:] else ""
        wrapped(" " * len(prefix), ", ".join(unnamed[:6]) + more, dim=True)
    for line in measured(change):
        wrapped(" " * len(prefix), line, dim=True)


def show_summary(subject: str, changes: Sequence["Change"], incomplete: bool = False) -> None:
    from tracker.model.changes import tally

    counted = tally(change for change in changes if change.notable)
    if incomplete:
        summary = f"{counted}; incomplete" if counted else "incomplete"
    else:
        summary = counted or "no breaking change or deprecation found"
    typer.echo(f"{typer.style(printable(subject), bold=True)}: {summary}")


def show_brief(changes: Sequence["Change"]) -> list["Change"]:
    """Returns the changes that it has not shown."""
    from tracker import brief
    from tracker.model.changes import LABELS

    lines = brief.of(change for change in changes if change.notable).lines
    labels = max((len(LABELS[line.group]) for line in lines), default=0)
    column = max((len(line.change.version) for line in lines), default=0)
    if lines:
        typer.secho("\nWhat matters most", bold=True)
    for line in lines:
        prefix = f"  {LABELS[line.group]:<{labels}}  {line.change.version:<{column}}  "
        if line.size > 1:
            wrapped(prefix, line.title, colour=COLOURS.get(line.group))
        else:
            show_change(line.change, prefix, COLOURS.get(line.group))
    # A line that only counts some of its names leaves them to the lists below.
    shown = {change.id for line in lines for change in line.named}
    return [change for change in changes if change.id not in shown]


def show_groups(
    changes: Sequence["Change"], everything: bool, versions: bool = True, most_undocumented: int | None = 10
) -> None:
    """Takes changes in order of urgency. Of those that only a wheel shows, a major release has thousands."""
    from tracker.model.changes import GROUPS

    shown = [change for change in changes if everything or change.notable]
    column = max((len(change.version) for change in shown), default=0)
    for group, heading in GROUPS.items():
        members = [change for change in shown if change.group == group]
        unnoted = [
            change.id for change in members if change.evidence == ("wheel",) and change.effect != "platform"
        ]
        left_out = set() if everything or most_undocumented is None else set(unnoted[most_undocumented:])
        if members:
            typer.secho(f"\n{heading}", fg=COLOURS.get(group), bold=True)
        for change in members:
            if change.id not in left_out:
                show_change(change, f"  {change.version:<{column}}  " if versions else "  - ")
        if left_out:
            typer.secho(f"  and {len(left_out):,} more that only the wheels show (--all)", dim=True)
    if hidden := len(changes) - len(shown):
        typer.secho(f"\n{plural(hidden, 'other entry', 'other entries')} (--all).", dim=True)


def show_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for head in heads:
        table.add_column(Text(printable(head)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable("" if cell is None else str(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else width())
    with console.capture() as captured:
        console.print(table)
    typer.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
