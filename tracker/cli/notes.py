"""`tracker classify`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from tracker.cli import listing
from tracker.cli.common import (
    Format,
    Formatted,
    Sources,
    app,
    print_json,
    warn,
)
from tracker.errors import InputError
from tracker.util.text import decode, read_text

Everything = Annotated[
    bool, typer.Option("--all", help="Also list fixes, features and low-confidence changes.")
]


@app.command()
def classify(
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="One release's notes, in Markdown or .rst; - is standard input."),
    ],
    package: Annotated[
        str, typer.Option(help="The package, so that bare names can be qualified.")
    ] = "unknown",
    version: Annotated[str | None, typer.Option(help="The version. [default: from the file's name]")] = None,
    everything: Everything = False,
    format_: Formatted = Format.text,
    sources: Sources = None,
) -> None:
    """Classify the entries in a file of release notes."""
    from tracker.config import settings
    from tracker.config import tracked as config
    from tracker.model import versions
    from tracker.notes import files
    from tracker.pipeline import reading
    from tracker.util import limits

    if file == "-":
        source, text = "standard input", decode(sys.stdin.buffer.read(limits.FILE_BYTES))
    else:
        source, text = file, read_text(Path(file))
    loaded, name = settings.load(sources).config, config.canonical(package)
    if tagged := versions.from_tag(version or re.sub(r"\.(?:md|rst)$", "", Path(file).name), name):
        version = tagged.version
    try:
        if "\x00" in text[:1000] and text.count("\x00") > 20:
            raise InputError("this is not a text file")
        found = reading.classify(loaded, name, version or "unknown", files.as_markdown(file, text))
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    if not found:
        warn(f"{file}: no entries found. Is this a release's notes?")
    if format_ is Format.json:
        print_json({"changes": found})
    elif found:
        listing.show_summary(file, found)
        listing.show_groups(sorted(found, key=lambda change: change.urgency()), everything, versions=False)
