"""The main job: run, sync, publish, notify, serve and backup."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli import progress
from tracker.cli.common import (
    DataDir,
    Offline,
    Sources,
    app,
    exit_if_incomplete,
    load_settings,
    warn,
    workspace,
)
from tracker.errors import InputError, TrackerError
from tracker.util.grouping import group_by
from tracker.util.text import first_few, plural, printable, unique

if TYPE_CHECKING:
    from tracker.pipeline.sync import Outcome
    from tracker.publish.delivery.sending import Delivery
    from tracker.workspace import Workspace

_MOST_CAUSES = 3

Packages = Annotated[list[str] | None, typer.Argument(metavar="PACKAGE", help="Only these packages.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with 3 if a source or a channel failed.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="Where the site is hosted.")]


@app.command()
def run(
    packages: Packages = None,
    strict: Strict = False,
    base_url: BaseUrl = None,
    offline: Offline = False,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Fetch new releases, write the feeds and the site, and notify."""
    # Under cron, `tracker run >/dev/null` asks to hear only of failures.
    logs_progress = not progress.is_output_discarded()
    with workspace(sources, data_dir, offline, base_url, logs_progress) as work:
        outcome = work.sync(work.sources(packages or ()))
        written = work.publish()
        deliveries = work.notify()
    _report(work, outcome)
    _report_site(work, written)
    _report_deliveries(deliveries)
    if outcome.news.imported:
        typer.echo("Next:  open the site in a browser, or run `tracker serve` to subscribe to the feeds.")
    failed = outcome.failed or any(delivery.error for delivery in deliveries)
    exit_if_incomplete(strict and failed)


@app.command()
def sync(
    packages: Packages = None,
    strict: Strict = False,
    offline: Offline = False,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Only fetch and store new releases: the first part of `run`."""
    with workspace(sources, data_dir, offline) as work:
        outcome = work.sync(work.sources(packages or ()))
    _report(work, outcome)
    exit_if_incomplete(strict and outcome.failed)


@app.command()
def publish(base_url: BaseUrl = None, sources: Sources = None, data_dir: DataDir = None) -> None:
    """Only write the feeds and the site: the second part of `run`."""
    with workspace(sources, data_dir, base_url=base_url) as work:
        written = work.publish()
    _report_site(work, written)


@app.command()
def notify(
    channels: Annotated[
        list[str] | None, typer.Argument(metavar="CHANNEL", help="Only these channels.")
    ] = None,
    test: Annotated[bool, typer.Option("--test", help="Send a test message instead.")] = False,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Only send new items to chat and mail: the last part of `run`."""
    with workspace(sources, data_dir) as work:
        if not work.channels():
            raise InputError(
                f"{work.settings.sources_path} has no channel. "
                "Add one, like 'notify: {team: {url_env: TEAM_URL, feeds: [releases]}}'."
            )
        if work.settings.offline:
            raise InputError("TRACKER_OFFLINE is set, so nothing can be sent.")
        deliveries = work.try_channels(channels or ()) if test else work.notify(channels or ())
    for delivery in deliveries:
        if test and delivery.error:
            warn(f"channel {delivery.channel}: {delivery.error}", "Failed")
        elif test:
            typer.echo(f"Sent a test message to {delivery.channel}.")
        elif delivery.sent or delivery.error:
            _report_deliveries([delivery])
        else:
            typer.echo(f"There is nothing to send to {delivery.channel}.")
    exit_if_incomplete(any(delivery.error for delivery in deliveries))


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on. [default: 127.0.0.1]")] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="0 takes any free port. [default: 8765]")
    ] = None,
    base_url: BaseUrl = None,
    offline: Offline = False,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Do `run` on a schedule, and serve the site and the feeds."""
    import gc
    import signal
    import threading
    from dataclasses import replace

    from tracker.serve import schedule, server
    from tracker.workspace import Workspace

    loaded = load_settings(sources, data_dir, offline, base_url)
    Workspace(loaded).status()  # A database that we cannot use is an error now, not on every run.
    host = host or loaded.config.site.host
    if port is None:
        port = loaded.config.site.port
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with server.serving(loaded.site_dir, host, port) as bound:
        url_host = f"[{host}]" if ":" in host else host
        address = f"http://{url_host}:{bound}"
        # An address that stands for every interface is none that a reader could follow.
        own_url = None if host in ("0.0.0.0", "::") else address
        work = Workspace(replace(loaded, base_url=loaded.base_url or own_url), warn=warn)
        typer.echo(f"Serving {loaded.site_dir} at {address}/")

        def cycle() -> None:
            try:
                with progress.shown():
                    outcome = work.sync(work.sources(), stop)
                    if not stop.is_set():
                        work.publish()
                if not stop.is_set():
                    _report(work, outcome)
                    _report_deliveries(work.notify(stop=stop))
            except TrackerError as error:
                warn(f"{error} The next run will try again.", "Error")
            # A run's TLS contexts are large, but count for so little with the collector that they pile up.
            gc.collect()

        schedule.run(cycle, loaded.config.schedule, stop)


@app.command()
def backup(
    target: Annotated[
        Path, typer.Argument(metavar="FILE", help="Where to write the copy. It must not exist.")
    ],
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Copy the database, also while a run is writing to it."""
    with workspace(sources, data_dir) as work:
        copy = work.backup(target)
    typer.echo(f"Copied {work.settings.database} to {copy}")


def _report(work: "Workspace", outcome: "Outcome") -> None:
    from tracker.model.changes import tally

    _report_problems("Failed", outcome.failed)
    _report_problems("Incomplete", outcome.unfinished)
    news = outcome.news
    if news.imported:
        typer.echo(f"Stored the history of {plural(news.imported, 'release')}.")
    for label, releases in (("New", news.releases), ("Edited", news.edited)):
        for package, version in releases:
            line = printable(f"{label}: {package} {version}")
            if summary := tally(c for c in news.changes if (c.package, c.version) == (package, version)):
                line += f" ({summary})"
            typer.echo(line)
    failed = sum(map(len, outcome.failed.values()))
    if work.settings.offline:
        typer.echo("Offline: nothing was fetched.")
    elif failed:
        packages = unique(name.split()[0] for names in outcome.failed.values() for name in names)
        typer.echo(
            f"{plural(failed, 'source')} failed, so news of {first_few(sorted(packages), 4)} may be missing. "
            "See `tracker status`."
        )
    elif not (news.imported or news.releases or news.edited):
        typer.echo("Nothing new.")


def _report_problems(label: str, problems: Mapping[str, list[str]]) -> None:
    """Takes the sources that each message concerns. Messages that differ only in an address share a line."""
    alike = group_by(problems, lambda message: re.sub(r"\S*[/.]\w\S*", "", message))
    causes = sorted(alike.values(), key=lambda messages: -sum(len(problems[each]) for each in messages))
    for messages in causes[:_MOST_CAUSES]:
        line = f"{first_few(problems[messages[0]], 3)}: {messages[0]}"
        if others := sum(len(problems[message]) for message in messages[1:]):
            line += f" (and {plural(others, 'more source')} like this)"
        warn(line, label)
    if others := sum(len(problems[message]) for messages in causes[_MOST_CAUSES:] for message in messages):
        warn(f"{plural(others, 'more source')}, for other reasons. `tracker status` lists them.", label)


def _report_deliveries(deliveries: "list[Delivery]") -> None:
    for delivery in deliveries:
        if delivery.sent:
            typer.echo(f"Sent {plural(delivery.sent, 'item')} to {delivery.channel}.")
        if delivery.error:
            message = f"channel {delivery.channel}: {delivery.error}"
            if delivery.waiting:
                message += f" The next run tries {plural(delivery.waiting, 'item')} again."
            warn(message, "Failed")


def _report_site(work: "Workspace", written: int) -> None:
    site = work.settings.site_dir
    typer.echo(f"Site:  {site / 'index.html'} ({plural(written, 'file')} changed)\nFeeds: {site / 'feeds'}")
