"""`tracker changes`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli import listing
from tracker.cli.common import (
    DataDir,
    Effects,
    Kinds,
    Sources,
    app,
    check_filters,
    exit_if_incomplete,
    print_json,
    warn,
    workspace,
)
from tracker.cli.notes import Everything
from tracker.util.text import first_few, plural, printable

if TYPE_CHECKING:
    from tracker.model.changes import ChangeList

_MOST_REQUIREMENTS = 6


class RangeFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


@app.command()
def changes(
    package: Annotated[str, typer.Argument(metavar="PACKAGE")],
    span: Annotated[
        str, typer.Argument(metavar="FROM..TO", help="Such as 2.13.0..2.14.1. Either end may be left out.")
    ],
    kind: Kinds = None,
    effect: Effects = None,
    everything: Everything = False,
    format_: Annotated[
        RangeFormat, typer.Option("--format", help="How to print the result. markdown is the short list.")
    ] = RangeFormat.text,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """List the changes between two versions of a package.

    It covers the releases after the first version, up to and including the second. It exits with 3 if
    release notes are missing.
    """
    from tracker.config.tracked import canonical
    from tracker.model import versions

    after, upto = versions.parse_range(span)
    check_filters(kind, effect)
    with workspace(sources, data_dir) as work:
        result = work.changes(package, after, upto, private=everything)
    result = _filtered(result, kind or [], effect or [])
    subject = f"{canonical(package)} {after or 'start'} → {upto or 'latest'}"
    if format_ is RangeFormat.json:
        print_json(result)
    elif format_ is RangeFormat.markdown:
        typer.echo(printable(_as_markdown(subject, result)))
    else:
        _show(subject, result, everything or bool(kind))
    if result.possibly_cut:
        cut = versions.as_ranges(result.possibly_cut, result.releases)
        warn(f"the notes of {cut} may be cut short: they reach GitHub's length limit, or a part failed.")
    exit_if_incomplete(result.missing)


def _filtered(result: "ChangeList", kinds: list[str], effects: list[str]) -> "ChangeList":
    """Advisories are of the kind `security`, and requirements are breaking changes of the platform."""

    def is_wanted(kind: str, effect: str | None) -> bool:
        return (not kinds or kind in kinds) and (not effects or effect in effects)

    kept = {
        "changes": tuple(change for change in result.changes if is_wanted(change.kind, change.effect)),
        "advisories": result.advisories if is_wanted("security", None) else (),
        "requirements": result.requirements if is_wanted("breaking", "platform") else (),
    }
    return result.model_copy(update=kept)


def _show(subject: str, result: "ChangeList", everything: bool) -> None:
    from tracker.brief import ranges

    listing.show_summary(subject, result.changes, incomplete=bool(result.missing))
    lines = ranges.short_list(result.changes)
    listing.show_short_list(lines)
    if result.requirements:
        typer.secho("\nRequirements", bold=True)
        most = len(result.requirements) if everything else _MOST_REQUIREMENTS
        listing.wrapped("  ", first_few(list(map(str, result.requirements)), most))
    listing.show_groups(result.changes, everything)
    if result.advisories:
        typer.secho(f"\nFixes {plural(len(result.advisories), 'advisory', 'advisories')}", bold=True)
        listing.show_advisories(result.advisories, "  ")
    if result.missing:
        listing.wrapped("", f"{_incomplete(result)} `tracker sync` fetches any that exist.")
    if result.baseline:
        typer.secho(f"Includes built-in data from {result.baseline}.", dim=True)


def _incomplete(result: "ChangeList") -> str:
    from tracker.model import versions

    return f"Incomplete: there are no notes for {versions.as_ranges(result.missing, result.releases)}."


def _as_markdown(subject: str, result: "ChangeList") -> str:
    from tracker.brief import ranges
    from tracker.check.formats.markdown import escaped
    from tracker.model.changes import LABELS

    rows = [f"### {subject}", ""]
    for line in ranges.short_list(result.changes):
        rows.append(f"- **{LABELS[line.group]}** ({line.change.version}): {escaped(line.title)}")
    if result.requirements:
        needs = first_few([f"`{change}`" for change in result.requirements], _MOST_REQUIREMENTS)
        rows.append(f"- **Requirements:** {needs}")
    if result.advisories:
        rows.append(f"- **Security:** fixes {plural(len(result.advisories), 'advisory', 'advisories')}")
    if result.missing:
        rows += ["", _incomplete(result)]
    return "\n".join(rows)
