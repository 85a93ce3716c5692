"""`tracker compare`."""

import signal
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from tracker.cli.common import DataDir, Format, Formatted, Offline, Sources, app, print_json, workspace
from tracker.errors import InputError

_USAGE = (
    "Write `tracker compare OLD_PYTHON NEW_PYTHON -- SCRIPT`, or `tracker compare --to PKG==V -- SCRIPT`."
)


class _Split(TyperCommand):
    """What follows `--` is the script's. The parser would drop the mark, and mix the two."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["script"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


@app.command(cls=_Split)
def compare(
    context: typer.Context,
    pythons: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[OLD_PYTHON NEW_PYTHON] -- SCRIPT [ARGS]",
            help="Two interpreters, or their environments' folders. `-m MODULE` may stand for SCRIPT.",
        ),
    ] = None,
    to: Annotated[
        list[str] | None,
        typer.Option(metavar="PKG==V", help="Make the new environment from the project's. May repeat."),
    ] = None,
    env: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The project's environment, for --to.")
    ] = None,
    allow_build: Annotated[
        list[str] | None,
        typer.Option(metavar="PKG", help="Let --to build this package from source. May repeat."),
    ] = None,
    share: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Do not copy this folder, which the script only reads. May repeat."),
    ] = None,
    allow_write: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Let every run write to this real folder. May repeat."),
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Run in the real folder. The script may change your files.")
    ] = False,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Compare only so many optimizer steps, and stop each run there.")
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(min=0.1, max=1e6, help="Stop each run after so long: 120 by default, 1800 for pytest."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For Python, NumPy and torch.")] = 0,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show what the script prints, on standard error.")
    ] = False,
    format_: Formatted = Format.text,
    offline: Offline = False,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Run your script under two versions, and name the first operation that differs.

    It runs the script more than once: two times, or four where the runs part. Each run has its own copy
    of the project. Whatever the script sends, it sends each time.
    """
    from tracker.runtime.compare.runs import Script
    from tracker.runtime.isolation.project_copy import Isolation

    old, new = _environments(pythons or [], to or [], env)
    echo = (lambda line: typer.echo(line, err=True)) if verbose else Script.echo
    command = _command(context.meta["script"])
    # So that the script and its children are ended, too.
    for ending in signal.Signals:
        if ending.name in ("SIGTERM", "SIGHUP"):
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    with workspace(sources, data_dir, offline) as work:
        # SQLite keeps two files beside the database while it is open.
        database = [Path(f"{work.settings.database}{ending}") for ending in ("", "-wal", "-shm")]
        isolation = Isolation(share or (), allow_write or (), [work.settings.cache_dir, *database])
        script = Script(command, steps, seconds, seed, echo, None if in_place else isolation)
        trial = work.compare(old, new, script, allow_build or ())
        tracked = set(work.packages())
    if format_ is Format.json:
        print_json(trial)
    else:
        from tracker.cli import run_report

        run_report.show(trial, tracked)
    raise typer.Exit(trial.exit_status())


def _environments(pythons: list[str], to: list[str], env: Path | None) -> tuple[str, str | list[str]]:
    from tracker.usage.project import options, project

    if len(pythons) == 2 and not to and not env:
        return pythons[0], pythons[1]
    if not to or len(pythons) + bool(env) > 1:
        raise InputError(_USAGE)
    if not pythons:
        pythons = [str(env or project.usual_environment(Path.cwd(), "--to"))]
    return pythons[0], [options.target(text) for text in to]


def _command(words: list[str]) -> list[str]:
    if words and words[0] in ("python", "python3") and not Path(words[0]).exists():
        words = words[1:]
    if words in ([], ["-m"]):
        raise InputError(f"There is no script to run. {_USAGE}")
    if words[0] != "-m" and not Path(words[0]).is_file():
        raise InputError(f"{words[0]}: there is no such file. Give a Python script, or `-m MODULE`.")
    return words
