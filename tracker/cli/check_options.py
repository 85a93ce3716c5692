"""The options that say which upgrade of a project is meant, which several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from tracker.usage.project.options import Options

From = Annotated[
    list[str] | None,
    typer.Option(
        "--from", metavar="PKG==V", help="Your current version, instead of the pinned one. May repeat."
    ),
]
To = Annotated[
    list[str] | None,
    typer.Option("--to", metavar="PKG==V", help="The version to upgrade to, if not the latest. May repeat."),
]
Python = Annotated[str | None, typer.Option(metavar="VERSION", help="The Python that you run.")]
Cuda = Annotated[str | None, typer.Option(metavar="VERSION", help="The CUDA build that you need.")]
Platform = Annotated[
    str | None, typer.Option(metavar="NAME", help="Where you run, such as linux-aarch64 or macos-arm64.")
]
Rules = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Your own rules. May repeat.")]


def command(name: str, paths: Sequence[Path], options: "Options", sources: Path | None) -> list[str]:
    """Returns the words of a command, with the arguments that decide its result."""
    words = ["tracker", name, *map(str, paths), *options.arguments()]
    return [*words, "--sources", str(sources)] if sources else words
