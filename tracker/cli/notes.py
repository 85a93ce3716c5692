"""Commands for release notes: classify and changes."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tracker.cli import listing
from tracker.cli.common import (
    DataDir,
    Effects,
    Format,
    Formatted,
    Kinds,
    Sources,
    app,
    check_filters,
    exit_if_incomplete,
    print_json,
    warn,
    workspace,
)
from tracker.errors import InputError
from tracker.util.text import decode, read_text

Everything = Annotated[
    bool, typer.Option("--all", help="Also list fixes, features and low-confidence changes.")
]


@app.command()
def classify(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="One release's notes, in Markdown; - is standard input.")
    ],
    package: Annotated[
        str, typer.Option(help="The package, so that bare names can be qualified.")
    ] = "unknown",
    version: Annotated[str | None, typer.Option(help="The version. [default: from the file's name]")] = None,
    everything: Everything = False,
    format_: Formatted = Format.text,
    sources: Sources = None,
) -> None:
    """Classify one release's notes. Stores nothing."""
    from tracker.config import settings
    from tracker.config import tracked as config
    from tracker.model import versions
    from tracker.pipeline import reading
    from tracker.util import limits

    if file == "-":
        source, text = "standard input", decode(sys.stdin.buffer.read(limits.FILE_BYTES))
    else:
        source, text = file, read_text(Path(file))
    loaded, name = settings.load(sources).config, config.canonical(package)
    if tagged := versions.from_tag(version or Path(file).name.removesuffix(".md"), name):
        version = tagged.version
    try:
        if "\x00" in text[:1000] and text.count("\x00") > 20:
            raise InputError("this is not a text file")
        found = reading.classify(loaded, name, version or "unknown", text)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    if not found:
        warn(f"{file}: no entries found. Is this a release's notes?")
    if format_ is Format.json:
        print_json({"changes": found})
    elif found:
        listing.show_summary(file, found)
        listing.show_groups(sorted(found, key=lambda change: change.urgency()), everything, versions=False)


@app.command()
def changes(
    package: Annotated[str, typer.Argument(metavar="PACKAGE")],
    span: Annotated[
        str, typer.Argument(metavar="FROM..TO", help="Such as 2.13.0..2.14.1. Either end may be left out.")
    ],
    kind: Kinds = None,
    effect: Effects = None,
    everything: Everything = False,
    format_: Formatted = Format.text,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """List what changes between two versions.

    That is after the first, up to and including the second. Exits with 3 if notes are missing.
    """
    from tracker.model import versions
    from tracker.store import ranges

    after, upto = versions.parse_range(span)
    check_filters(kind, effect)
    with workspace(sources, data_dir) as work:
        name = work.settings.config.tracked(package)
        with work.open([name]) as db:
            result = ranges.between(db, work.settings.config, name, after, upto, private=everything)
    found = [c for c in result.changes if (not kind or c.kind in kind) and (not effect or c.effect in effect)]
    if format_ is Format.json:
        print_json(result.model_copy(update={"changes": tuple(found)}))
    else:
        listing.show_summary(
            f"{name} {after or 'start'} → {upto or 'latest'}", found, incomplete=bool(result.missing)
        )
        listing.show_groups(listing.show_brief(found), everything or bool(kind))
        if result.missing:
            listing.wrapped(
                "",
                f"Incomplete: there are no notes for {', '.join(result.missing)}. `tracker sync` fetches "
                "any that exist.",
            )
        if result.baseline:
            typer.secho(f"Includes the shipped baseline of {result.baseline}.", dim=True)
    if result.possibly_cut:
        cut = ", ".join(result.possibly_cut)
        warn(f"the notes of {cut} may be cut short: they reach GitHub's length limit, or a part is unread.")
    exit_if_incomplete(result.missing)
