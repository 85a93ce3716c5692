"""Commands that look beyond the notes: inspect and probe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli import listing, progress
from tracker.cli.common import DataDir, Format, Formatted, Sources, app, print_json, warn, workspace
from tracker.errors import InputError
from tracker.util.text import plural

if TYPE_CHECKING:
    from tracker.model.changes import Change
    from tracker.model.comparisons import Comparison


@app.command()
def inspect(
    first: Annotated[str, typer.Argument(metavar="OLD.whl|PACKAGE")],
    second: Annotated[str, typer.Argument(metavar="NEW.whl|FROM..TO")],
    everything: Annotated[
        bool, typer.Option("--all", help="Also list private names and low-confidence changes.")
    ] = False,
    format_: Formatted = Format.text,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Compare the APIs of two wheels, without importing them.

    Given a package and two versions, it fetches the wheels and stores what it finds.
    """
    from tracker.evidence import merge, support
    from tracker.model import versions
    from tracker.pipeline import inspection

    if first.endswith(".whl") or second.endswith(".whl") or Path(first).is_file():
        with progress.shown():
            comparison = inspection.compare_files(Path(first), Path(second))
        if set(support.platforms(Path(first).name)).isdisjoint(support.platforms(Path(second).name)):
            warn("these wheels are for different platforms, which alone can make names differ.")
        if versions.sort_key(comparison.since) > versions.sort_key(comparison.version):
            warn("the first wheel is the newer one, so this shows what a downgrade takes away.")
        found = merge.alone(comparison)
    else:
        old, new = versions.parse_range(second)
        if not old or not new or old == new:
            raise InputError(f"'{second}' needs two versions. Write it like 2.13.0..2.14.0.")
        with workspace(sources, data_dir) as work:
            comparison, found = work.inspect(work.settings.config.tracked(first), old, new)
    for path, cause in sorted(comparison.details["causes"].items()):
        warn(f"{path} could not be parsed ({cause}), so nothing is claimed about it.")
    _show(comparison, found, everything, format_)


@app.command()
def probe(
    old_python: Annotated[
        str, typer.Argument(metavar="OLD_PYTHON", help="An interpreter, or an environment's folder.")
    ],
    new_python: Annotated[str, typer.Argument(metavar="NEW_PYTHON")],
    timeout: Annotated[
        float, typer.Option(min=0.1, metavar="SECONDS", help="How long one operator may take.")
    ] = 60,
    adapter: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What to run, for a package other than torch.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also list what differs only on NaN or infinity.")
    ] = False,
    format_: Formatted = Format.text,
    sources: Sources = None,
    data_dir: DataDir = None,
) -> None:
    """Run torch's operators under two versions, and store what differs.

    Both environments need torch, and the old one also `expecttest` and `numpy`.
    """
    from tracker.evidence import facts
    from tracker.runtime import probe as prober

    with workspace(sources, data_dir) as work:
        work.status()  # A database that we cannot use is better known before the run.
        comparison = prober.probe(old_python, new_python, adapter or prober.TORCH, timeout)
        stored = work.keep(comparison)
    details = comparison.details
    ran = f"Ran {plural(details['cases'], 'case')} of {plural(details['operators'], 'operator')}"
    summary = f"{ran}; skipped {len(details['skipped'])}."
    if not stored:
        summary += " Nothing was stored."
    typer.echo(summary, err=True)
    _show(comparison, [change for change, _ in facts.to_changes(comparison)], everything, format_)


def _show(comparison: "Comparison", found: list["Change"], everything: bool, format_: Format) -> None:
    found.sort(key=lambda change: change.urgency())
    if format_ is Format.json:
        print_json({"changes": found, **comparison.details})
    else:
        listing.show_summary(f"{comparison.package} {comparison.since} → {comparison.version}", found)
        listing.show_groups(found, everything, versions=False, most_undocumented=None)
