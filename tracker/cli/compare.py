"""`tracker compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from tracker.cli import run_options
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
            help="Two interpreters, or their environments' folders. SCRIPT may be `pytest` or `-m MODULE`.",
        ),
    ] = None,
    to: Annotated[
        list[str] | None,
        typer.Option(metavar="PKG==V", help="Make the new environment from the project's. May repeat."),
    ] = None,
    env: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The project's environment, for --to.")
    ] = None,
    allow_build: run_options.AllowBuild = None,
    share: run_options.Share = None,
    allow_write: run_options.AllowWrite = None,
    in_place: run_options.InPlace = False,
    steps: run_options.Steps = None,
    seconds: run_options.Seconds = None,
    bisect: run_options.Bisect = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For Python, NumPy and torch.")] = 0,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show what the script prints, on standard error.")
    ] = False,
    format_: Formatted = Format.text,
    offline: Offline = False,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Run your code under two versions, and show what differs.

    Your code runs two to six times, each time in a fresh copy of the project. Side effects such as
    network requests happen in every run.
    """
    from tracker.cli import run_report
    from tracker.pipeline.running import RunRequest
    from tracker.runtime.compare import commands
    from tracker.runtime.compare.runs import Script
    from tracker.runtime.isolation.project_copy import Isolation

    old, new = _environments(pythons or [], to or [], env)
    echo = (lambda line: typer.echo(line, err=True)) if verbose else Script.echo
    isolation = None if in_place else Isolation(share or (), allow_write or ())
    script = Script(commands.parse(context.meta["script"], Path()), steps, seconds, seed, echo, isolation)
    run_options.end_children_on_signals()
    with workspace(sources, data_dir, offline) as work:
        comparison = work.compare(old, new, RunRequest(script, allow_build or (), bisect))
        tracked = set(work.packages())
    if format_ is Format.json:
        print_json(comparison)
    else:
        run_report.show(comparison, tracked)
    raise typer.Exit(comparison.exit_status())


def _environments(pythons: list[str], to: list[str], env: Path | None) -> tuple[str, str | list[str]]:
    from tracker.usage.project import options, project

    if len(pythons) == 2 and not to and not env:
        return pythons[0], pythons[1]
    if not to or len(pythons) + bool(env) > 1:
        raise InputError(_USAGE)
    if not pythons:
        pythons = [str(env or project.usual_environment(Path.cwd(), "--to"))]
    return pythons[0], [options.target(text) for text in to]
