"""The options of a run, which `compare` and `check --run` share."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

AllowBuild = Annotated[
    list[str] | None, typer.Option(metavar="PKG", help="Let uv build this package from source. May repeat.")
]
Share = Annotated[
    list[Path] | None,
    typer.Option(metavar="DIR", help="Do not copy this folder, which the runs only read. May repeat."),
]
AllowWrite = Annotated[
    list[Path] | None,
    typer.Option(metavar="DIR", help="Let every run write to this real folder. May repeat."),
]
InPlace = Annotated[
    bool, typer.Option("--in-place", help="Run in the real folder. The runs may change your files.")
]
Steps = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Stop each run after this many optimizer steps.")
]
Seconds = Annotated[
    float | None,
    typer.Option(
        metavar="N", min=0.1, max=1e6, help="Time limit of each run. [default: 120, or 1800 for pytest]"
    ),
]
Bisect = Annotated[
    str | None, typer.Option(metavar="PKG", help="Find the first release that changes the results.")
]


def end_children_on_signals() -> None:
    """Turns the signals into an exit, on the way to which a run and its children are ended."""
    for ending in signal.Signals:
        if ending.name in ("SIGTERM", "SIGHUP"):
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
