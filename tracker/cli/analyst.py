"""Commands for the history: search, history, sql, stats, edits and browse."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from tracker.cli import listing, run_options
from tracker.cli.common import (
    DataDir,
    Effects,
    Format,
    Formatted,
    Kinds,
    Sources,
    app,
    check_filters,
    print_json,
    warn,
    workspace,
)
from tracker.errors import InputError
from tracker.util.dotted import last_part
from tracker.util.text import decode, plural, printable

if TYPE_CHECKING:
    from tracker.model.changes import Change
    from tracker.model.updates import RepoStats

_LONGEST_PASTE = 2_000_000
Packages = Annotated[
    list[str] | None, typer.Option("--package", metavar="PKG", help="Only this package. May repeat.")
]


class TableFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


class _TakesTracebacks(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Jupyter's tracebacks start with a row of dashes, which is no option."""
        return super().parse_args(ctx, [re.sub(r"^(?=---|-.*\n)", " ", arg) for arg in args])


def _pasted() -> str:
    if sys.stdin and sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        typer.echo(f"Paste the traceback, then press {end}.", err=True)
    data = sys.stdin.buffer.read() if sys.stdin else b""
    # A log's end is what tells why it stopped.
    if not (text := decode(data)[-_LONGEST_PASTE:]).strip():
        raise InputError("there is nothing to search for. Give words, or a traceback on standard input.")
    return text


@app.command(cls=_TakesTracebacks)
def search(
    text: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TEXT",
            help="Words, a name, or a whole traceback. With none, or -, reads standard input.",
        ),
    ] = None,
    package: Packages = None,
    kind: Kinds = None,
    effect: Effects = None,
    span: Annotated[
        str, typer.Option("--versions", metavar="FROM..TO", help="After one version, up to another.")
    ] = "..",
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many changes to show.")] = 20,
    format_: Formatted = Format.text,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Search the changes by words, an API name or a traceback."""
    from tracker.model import versions
    from tracker.store import search as index

    check_filters(kind, effect)
    after, upto = versions.parse_range(span)
    query = " ".join(text) if text and text != ["-"] else _pasted()
    with workspace(sources, data_dir) as work, work.open(package or ()) as db:
        modules = {name: work.settings.config.module(name) for name in work.packages(package or ())}
        filters = index.Filters(list(modules), kind or (), effect or (), after, upto, modules)
        found = index.search(db, query, filters, limit)
        named = index.advisories_named(db, query, filters)
        release = index.release_named(db, query, filters)
    if format_ is Format.json:
        print_json({"changes": found, "advisories": named})
        return
    listing.show_advisories(named)
    if release:
        typer.secho(printable(f"The release {' '.join(release)}, with what matters most first:"), bold=True)
    if found or not named:
        _show_changes(found, [change.group for change in found], query)


@app.command()
def history(
    symbol: Annotated[str, typer.Argument(metavar="SYMBOL", help="Such as torch.qr, qr or weights_only.")],
    package: Packages = None,
    format_: Formatted = Format.text,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Show the history of one function, class or parameter."""
    with workspace(sources, data_dir) as work:
        story, advisories = work.history(printable(symbol), package or ())
    found = [step.change for step in story.steps]
    if format_ is Format.json:
        print_json({"changes": found, "advisories": advisories, "deprecations": story.deprecations})
        return
    summary = story.summary()
    has_several_packages = len({change.package for change in found}) > 1
    for name, sentence in summary.items():
        subject = f"{symbol} in {name}" if has_several_packages else symbol
        listing.wrapped(f"{subject}: ", f"{sentence}.")
    if advice := story.advice():
        listing.wrapped("What to do: ", advice)
    if summary:
        typer.echo()
    _show_changes(found, [step.label for step in story.steps], symbol)
    listing.show_advisories(advisories)


def _show_changes(found: Sequence["Change"], labels: Sequence[str], asked: str) -> None:
    if not found:
        warn("nothing stored matches. `tracker status` shows what has been fetched.", "Note")
    words = set(re.findall(r"\w+", asked))
    heads = [f"{change.package} {change.version}" for change in found]
    for change, head, label in zip(found, heads, labels, strict=True):
        # Only the first few symbols are shown, so those that were asked about lead, the shortest first.
        symbols = sorted(change.symbols, key=lambda symbol: (last_part(symbol) not in words, len(symbol)))
        shown = change.model_copy(update={"symbols": tuple(symbols)})
        listing.show_change(shown, f"{head:<{max(map(len, heads))}}  {label:<{max(map(len, labels))}}  ")


@app.command()
def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    format_: Annotated[
        TableFormat, typer.Option("--format", help="How to print the rows.")
    ] = TableFormat.table,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Run a read-only SQL query."""
    import csv

    from tracker.store import query as queries

    with workspace(sources, data_dir) as work, work.open():
        names, rows = queries.run(work.settings.database, query)
    if format_ is TableFormat.json:
        print_json([dict(zip(names, row, strict=True)) for row in rows])
    elif format_ is TableFormat.csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows(map(_cell, row) for row in (names, *rows))
    else:
        listing.show_table(names, rows)


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    like_a_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("\t")
    if like_a_formula:
        return f"'{text}"
    return text


@app.command()
def stats(
    packages: Annotated[
        list[str] | None, typer.Argument(metavar="PACKAGE", help="Name one to see each day.")
    ] = None,
    days: Annotated[int, typer.Option(metavar="N", min=1, help="How many of the latest samples.")] = 30,
    format_: Formatted = Format.text,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Show stars, forks and open issues on GitHub, day by day."""
    from tracker.store import stats as figures

    with workspace(sources, data_dir) as work, work.open(packages or ()) as db:
        series = {name: figures.series(db, name)[-days:] for name in work.packages(packages or ())}
    samples = []
    rows: list[Sequence[object]] = []
    for name, daily in series.items():
        samples += [
            {"package": name, "date": str(day), **sample.model_dump(mode="json")} for day, sample in daily
        ]
        own = list(_stats_rows(name, daily))
        if len(packages or ()) != 1:
            own = own[-1:]
        rows += own
    if format_ is Format.json:
        print_json({"stats": samples})
    elif rows:
        heads = "Package", "Date", "Stars", "Gained", "Trend", "Forks", "Watchers", "Open issues", "Licence"
        listing.show_table(heads, rows)
    else:
        warn("no statistics are stored yet. `tracker sync` takes one sample a day.", "Note")


def _stats_rows(package: str, daily: "list[tuple[date, RepoStats]]") -> Iterator[Sequence[object]]:
    stars = []
    for day, sample in daily:
        stars.append(sample.stars)
        trend = f"{sample.stars:,}", f"{sample.stars - stars[0]:+,}", _sparkline(stars)
        yield (
            package,
            day,
            *trend,
            f"{sample.forks:,}",
            sample.watchers,
            f"{sample.open_issues:,}",
            sample.license,
        )


def _sparkline(values: list[int]) -> str:
    low = min(values)
    spread = max(values) - low or 1
    shown = values[:: math.ceil(len(values) / 15)]
    return "".join("▁▂▃▄▅▆▇█"[7 * (value - low) // spread] for value in shown)


@app.command()
def edits(
    package: Annotated[str, typer.Argument(metavar="PACKAGE")],
    version: Annotated[str | None, typer.Argument(metavar="VERSION")] = None,
    format_: Formatted = Format.text,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Show how a package's release notes were edited afterwards."""
    from tracker.model import versions
    from tracker.store import releases

    with workspace(sources, data_dir) as work, work.open([package]) as db:
        name = work.settings.config.tracked(package)
        wanted = version
        if version and versions.parse(version) and not releases.stored(db, name, version):
            wanted = versions.require(version)
        if wanted:
            release = releases.stored(db, name, wanted)
            if not (release and release.revision_id):
                raise InputError(f"no notes of {name} {version} are stored.")
        found = [edit for edit in releases.edits(db, name) if wanted in (None, edit.version)]
    if format_ is Format.json:
        print_json({"edits": found})
        return
    typer.echo(f"{plural(len(found), 'edit')} seen since we first fetched the release notes.")
    for edit in found:
        typer.secho(printable(f"\n{name} {edit.version}, seen {edit.seen_at:%Y-%m-%d %H:%M} UTC"), bold=True)
        for line in edit.diff:
            typer.secho(printable(line), fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


@app.command()
def browse(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1.")] = 8001,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Browse the database in Datasette, if that is installed."""
    from tracker.serve import browse as datasette

    with workspace(sources, data_dir) as work, work.open():
        path = work.settings.database
    run_options.end_children_on_signals()
    if datasette.run(path, port):
        raise typer.Exit(2)
