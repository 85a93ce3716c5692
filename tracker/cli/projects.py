"""`tracker projects`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import typer

from tracker.cli import check_options, listing
from tracker.cli.common import (
    DataDir,
    Format,
    Formatted,
    Offline,
    Sources,
    app,
    exit_if_incomplete,
    print_json,
    workspace,
)
from tracker.util.text import first_few, printable

if TYPE_CHECKING:
    from tracker.model.projects import PackageStatus, ProjectStatus

_LEGEND = (
    "Each cell shows the version in use (~ if assumed), how many releases it is behind (-N), "
    "the verdict on upgrading it, and its open security advisories (!N, or !? if unknown)."
)
_GAP = 3


@app.command()
def projects(
    to: check_options.To = None,
    format_: Formatted = Format.text,
    offline: Offline = False,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Check the projects under `watches` in sources.yaml, in a table."""
    from tracker.check.gaps import fails_the_gate

    with workspace(sources, data_dir, offline) as work:
        statuses = work.projects(to or ())
    if format_ is Format.json:
        print_json({"projects": statuses})
    else:
        named = {each.package for status in statuses for each in status.packages}
        _show(statuses, named if to else set(work.packages()), to or ())
    exit_if_incomplete(any(status.error or any(map(fails_the_gate, status.unchecked)) for status in statuses))


def _show(statuses: "Sequence[ProjectStatus]", wanted: set[str], to: Sequence[str]) -> None:
    from tracker.check.formats import projects as shared
    from tracker.check.formats.next_steps import NextStep

    statuses = shared.worst_first(statuses)
    packages = shared.columns(statuses, wanted)
    goal = ", ".join(to) or "the latest versions"
    typer.secho(printable(f"{shared.summary(statuses)}, on {goal}"), bold=True)
    columns = {package: [_cell(status.package(package)) for status in statuses] for package in packages}
    columns["Others"] = [_others(shared.others(status, packages)) for status in statuses]
    names = {"Project": [status.name for status in statuses]}
    start: Columns = names | {"Verdict": [str(status.verdict) for status in statuses]}
    for block in _blocks(start, names, columns, listing.width()):
        _show_block(block)
    typer.echo()
    if packages:
        listing.wrapped("", _LEGEND, dim=True)
    gaps = [f"{status.name}: {why}" for status in statuses if (why := _why_incomplete(status))]
    listing.labelled("Not checked", gaps, "yellow")
    step = "In a project's folder, `tracker check` shows its lines, and `tracker plan` the steps to take."
    listing.show_next_steps([NextStep(step)])


def _cell(status: "PackageStatus | None") -> str:
    if status is None:
        return ""
    parts = ["~" * status.assumed + status.version]
    if status.behind:
        parts.append(f"-{status.behind}")
    if status.verdict != "nothing-found":
        parts.append(status.verdict)
    if status.advisories is None:
        parts.append("!?")
    elif status.advisories:
        parts.append(f"!{len(status.advisories)}")
    return " ".join(parts)


def _others(troubled: "Sequence[PackageStatus]") -> str:
    return first_few([f"{each.package} {each.verdict}" for each in troubled], 2)


def _why_incomplete(status: "ProjectStatus") -> str:
    from tracker.check.gaps import fails_the_gate

    if status.error:
        return status.error.partition("\n")[0]
    gaps = [gap for gap in status.unchecked if fails_the_gate(gap)]
    if status.verdict == "incomplete":
        gaps += [gap for gap in status.unchecked if gap.incomplete and gap not in gaps]
    if len(gaps) > 1:
        return f"{gaps[0].message}; and {len(gaps) - 1} more"
    return gaps[0].message if gaps else ""


# The cells under each heading.
Columns = dict[str, list[str]]


def _blocks(start: Columns, names: Columns, columns: Columns, room: int) -> Iterator[Columns]:
    """Columns that do not fit go on below, with the projects' names again."""
    block = dict(start)
    for heading, cells in columns.items():
        if not any(cells):
            continue
        if sum(_widths(block | {heading: cells})) - _GAP > room and block != names:
            yield block
            block = dict(names)
        block[heading] = cells
    yield block


def _widths(block: Columns) -> list[int]:
    return [max(map(len, [heading, *cells])) + _GAP for heading, cells in block.items()]


def _show_block(block: Columns) -> None:
    widths = _widths(block)
    typer.secho("\n" + "".join(map(str.ljust, block, widths)).rstrip(), bold=True)
    for row in zip(*block.values(), strict=True):
        if any(row[1:]):
            words = printable("".join(map(str.ljust, row[1:], widths[1:])).rstrip()).split(" ")
            styled = map(_coloured, words)
            typer.echo(row[0].ljust(widths[0]) + " ".join(styled))


def _coloured(word: str) -> str:
    if word in listing.VERDICT_COLOURS:
        return typer.style(word, fg=listing.VERDICT_COLOURS[word])
    return word
