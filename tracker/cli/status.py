"""`tracker status`."""

from collections import Counter
from collections.abc import Container
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli import listing
from tracker.cli.common import (
    DataDir,
    Format,
    Formatted,
    Sources,
    app,
    exit_if_incomplete,
    print_json,
    workspace,
)
from tracker.util.text import age, timestamp

if TYPE_CHECKING:
    from tracker.model.deliveries import ChannelStatus
    from tracker.model.discoveries import NotesLocation
    from tracker.model.faults import Fault
    from tracker.model.updates import SourceStatus
    from tracker.sources.trying import ConnectionReport


@app.command()
def status(
    connect: Annotated[
        bool, typer.Option("--connect", help="Test the connection to each service instead.")
    ] = False,
    format_: Formatted = Format.text,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Show which sources and chat channels work, and which fail."""
    if connect:
        with workspace(sources, data_dir) as work:
            connections = work.connections()
        _show_connections(connections, format_)
        return
    with workspace(sources, data_dir) as work:
        statuses, channels, now = work.status(), work.channel_status(), work.clock()
        faults, locations = work.faults(), work.locations()
    limit = work.settings.config.stale_after
    entries: list[SourceStatus | ChannelStatus] = [*statuses, *channels]
    stale = [entry for entry in entries if entry.stale(now, limit)]
    if format_ is Format.json:
        print_json(
            {
                "sources": [s.model_dump(mode="json") | {"stale": s in stale} for s in statuses],
                "channels": [c.model_dump(mode="json") | {"stale": c in stale} for c in channels],
                "faults": faults,
                "notes": locations,
            }
        )
    else:
        _show_locations(locations)
        _show_sources(statuses, stale, now)
        _show_channels(channels, now)
        _show_faults(faults)
        typer.echo(f"\nSettings: {work.settings.sources_path}\nDatabase: {work.settings.database}")
    exit_if_incomplete(stale)


def _show_sources(statuses: "list[SourceStatus]", stale: Container[object], now: datetime) -> None:
    """Those with a problem come last, where a terminal still shows them."""
    rows = []
    for status in sorted(statuses, key=lambda status: (bool(status.error), bool(status.note))):
        state = _state(status, status in stale)
        message = status.error or status.note
        rows.append((status.package, status.source, state, _last_success(status, now), message))
    typer.echo()
    listing.show_table(("Package", "Source", "State", "Last success", "Message"), rows)
    states = Counter(row[2] for row in rows)
    typer.secho(f"Sources: {', '.join(f'{count} {state}' for state, count in states.items())}.", bold=True)


def _show_locations(locations: "list[NotesLocation]") -> None:
    rows = []
    for location in locations:
        name = location.package if location.tracked else f"{location.package} (for a check)"
        places = "; ".join(location.places) or "none found"
        rows.append((name, location.github, places, ", ".join(location.guessed)))
    listing.show_table(("Package", "Repository", "Where its notes are", "Keys that we guessed"), rows)
    if any(location.guessed or not location.places for location in locations):
        typer.echo(
            "To correct a guess, give that key for the package in sources.yaml, like\n"
            '  NAME: {github: owner/name, changelog: docs/changes/v*.rst, tags: "py-{version}"}'
        )


def _show_channels(channels: "list[ChannelStatus]", now: datetime) -> None:
    if not channels:
        return
    typer.echo()
    listing.show_table(
        ("Channel", "State", "Waiting", "Last sent", "Message"),
        ((c.channel, _channel_state(c), c.waiting, _last_success(c, now), c.error) for c in channels),
    )


def _show_faults(faults: "list[Fault]") -> None:
    if not faults:
        return
    typer.echo("\nThese could not be read. They are tried again when they or the tracker change.")
    listing.show_table(
        ("Package", "Version", "Part", "Cause"),
        ((fault.package, fault.version, fault.part, fault.message) for fault in faults),
    )


def _channel_state(status: "ChannelStatus") -> str:
    if status.error:
        return "failing"
    if not status.last_success:
        return "not used yet"
    return "ok"


def _state(status: "SourceStatus", stale: bool) -> str:
    if status.error:
        return "failing"
    if not status.last_success:
        return "not run"
    if stale:
        return "stale"
    return "ok"


def _last_success(status: "SourceStatus | ChannelStatus", now: datetime) -> str:
    if not status.last_success:
        return "never"
    return f"{timestamp(status.last_success)} ({age(now - status.last_success)})"


def _show_connections(connections: "list[ConnectionReport]", format_: Format) -> None:
    if format_ is Format.json:
        print_json({"connections": connections})
    else:
        for connection in connections:
            _show_connection(connection)
    exit_if_incomplete(any(connection.error for connection in connections))


def _show_connection(connection: "ConnectionReport") -> None:
    listing.wrapped(f"{connection.service:<8}", f"{connection.address} ({connection.setting})", colour="cyan")
    listing.wrapped("  Proxy         ", connection.proxy or "none")
    listing.wrapped("  Certificates  ", "; ".join(connection.certificates) or "none, since it is not https")
    listing.wrapped(
        "  Credentials   ", f"from {connection.credentials}" if connection.credentials else "none"
    )
    if connection.error:
        listing.wrapped("  Failed        ", connection.error, colour="red")
    else:
        listing.wrapped("  Works         ", "yes", colour="green")
