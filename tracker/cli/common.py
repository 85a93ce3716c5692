"""What the commands share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from tracker import __version__
from tracker.addresses import hide_secrets
from tracker.cli import progress
from tracker.cli.help import GroupedCommands
from tracker.errors import InputError
from tracker.util.text import printable, suggest

if TYPE_CHECKING:
    from tracker.config.settings import Settings
    from tracker.workspace import Workspace

INCOMPLETE = 3

app = typer.Typer(
    cls=GroupedCommands,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class Format(StrEnum):
    text = "text"
    json = "json"


Sources = Annotated[Path | None, typer.Option("--sources", metavar="FILE", help="The sources.yaml to use.")]
DataDir = Annotated[
    Path | None, typer.Option("--data-dir", metavar="DIR", help="Where the database and the site are.")
]
Offline = Annotated[bool, typer.Option("--offline", help="Fetch nothing.")]
Formatted = Annotated[Format, typer.Option("--format", help="How to print the result.")]

Kinds = Annotated[
    list[str] | None,
    typer.Option("--kind", metavar="KIND", help="Only this kind, such as breaking. May repeat."),
]
Effects = Annotated[
    list[str] | None,
    typer.Option("--effect", metavar="EFFECT", help="Only silent, error or platform. May repeat."),
]


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"tracker {__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Finds the breaking changes in PyTorch and other Python packages, and where they affect your code.

    Start with `tracker run` for feeds and a site, or with `tracker check` in your project's folder.
    `tracker COMMAND --help` shows a command's options.
    """


def warn(message: str, label: str = "Warning") -> None:
    colour = "red" if label in ("Error", "Failed") else "yellow"
    heading = typer.style(f"{label}:", fg=colour, bold=True)
    typer.echo(f"{heading} {printable(hide_secrets(message))}", err=True)


def exit_if_incomplete(is_incomplete: object) -> None:
    if is_incomplete:
        raise typer.Exit(INCOMPLETE)


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, default=lambda record: record.model_dump(mode="json")))


@contextmanager
def workspace(
    sources: Path | None,
    data_dir: Path | None,
    offline: bool = False,
    base_url: str | None = None,
    logs_progress: bool = True,
) -> Iterator["Workspace"]:
    from tracker.workspace import Workspace

    with progress.shown(logs_progress):
        yield Workspace(load_settings(sources, data_dir, offline, base_url), warn=warn)


def load_settings(
    sources: Path | None, data_dir: Path | None, offline: bool, base_url: str | None
) -> "Settings":
    from tracker.config import settings

    loaded = settings.load(sources, data_dir, offline, base_url)
    if path := settings.overlooked_sources(loaded):
        warn(f"{path} is ignored, and the default packages are used. Add `tracker: 1` as its first line.")
    return loaded


def check_filters(kinds: list[str] | None, effects: list[str] | None) -> None:
    from tracker.model.changes import Effect, Kind

    for flag, given, allowed in (("--kind", kinds, get_args(Kind)), ("--effect", effects, get_args(Effect))):
        for value in given or ():
            if value not in allowed:
                raise InputError(f"{flag}: '{value}' is not known. {suggest(value, allowed)}")
