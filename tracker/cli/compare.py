"""`tracker compare`."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from tracker.cli import listing
from tracker.cli.common import DataDir, Format, Formatted, Offline, Sources, app, print_json, workspace
from tracker.errors import InputError
from tracker.util.text import first_few, plural, printable

if TYPE_CHECKING:
    from tracker.model.runs import RunComparison, RunDifference

_USAGE = (
    "Write `tracker compare OLD_PYTHON NEW_PYTHON -- SCRIPT`, or `tracker compare --to PKG==V -- SCRIPT`."
)
_UNREPEATABLE = "Two runs of one version part here. Seed what is random, and let no run resume from another."
_COLOURS = {"differs": "red", "fails": "red", "unrepeatable": "yellow", "incomplete": "yellow"}
_MOST_PACKAGES, _LABEL = 4, 10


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
    steps: Annotated[int, typer.Option(min=1, help="Stop each run after so many optimizer steps.")] = 20,
    seconds: Annotated[float, typer.Option(min=0.1, max=1e6, help="Stop each run after so long.")] = 120,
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
        _show(trial, tracked)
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


def _show(trial: "RunComparison", tracked: set[str]) -> None:
    changed = [package for package in trial.packages if package.old and package.new]
    changed.sort(key=lambda package: package.package not in tracked)
    title = first_few(
        [f"{package.package} {package.old} → {package.new}" for package in changed], _MOST_PACKAGES
    )
    verdict = typer.style(trial.verdict.upper(), fg=_COLOURS.get(trial.verdict), bold=True)
    typer.echo(f"{typer.style(printable(title or 'No package has another version'), bold=True)}    {verdict}")
    for difference in trial.differences:
        typer.echo()
        _show_difference(difference, trial.verdict == "unrepeatable")
    typer.echo()
    if trial.verdict == "unrepeatable":
        listing.wrapped("", _UNREPEATABLE)
    counts = f"{plural(trial.operations, 'operation')} and {plural(trial.steps, 'optimizer step')}"
    listing.wrapped("", f"Compared {counts}, in {trial.runs} runs.")
    label = "Not checked: "
    for gap in trial.unchecked:
        listing.wrapped(label, gap.message, colour="yellow")
        label = " " * len(label)


def _show_difference(difference: "RunDifference", is_chance: bool) -> None:
    is_raised = difference.what in ("error", "warning")
    label = difference.what if is_raised else difference.pass_
    place = ":".join(map(str, filter(None, (difference.path, difference.line))))
    heading = f"{place}  `{difference.operation}`"
    if difference.within:
        heading += f" in `{difference.within}`"
    heading += f": {difference.message}"
    if difference.step:
        heading += f", at step {difference.step + 1}"
    colour = "yellow" if label == "warning" or is_chance else "red"
    listing.wrapped(label.capitalize().ljust(_LABEL), heading, colour=colour)
    indent = " " * _LABEL
    if is_raised:
        listing.wrapped(indent, difference.new)
    elif difference.old:
        first, second = ("one run", "another") if is_chance else ("old", "new")
        listing.wrapped(f"{indent}{first}  ", difference.old)
        listing.wrapped(f"{indent}{second}  ", difference.new)
    if change := difference.change:
        listing.wrapped(indent, f"{change.package} {change.version}: {listing.headline(change)}")
        for line in filter(None, (change.advice, change.url)):
            listing.wrapped(indent, line, dim=True)
    elif not is_chance:
        listing.wrapped(indent, "No stored change explains it.", dim=True)
