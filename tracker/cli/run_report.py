"""A comparison of two runs on a terminal: what came out otherwise, where the runs part, and why."""

import typer

from tracker.cli import listing
from tracker.model.runs import RunComparison, RunDifference
from tracker.util.text import first_few, plural, printable

_UNREPEATABLE = "Two runs of one version part here. Seed what is random, and let no run resume from another."
_COLOURS = {"differs": "red", "fails": "red", "unrepeatable": "yellow", "incomplete": "yellow"}
_LABELS = {"error": "Error", "output": "Output", "file": "File", "outcome": "Tests", "warning": "Warning"}
_MOST_PACKAGES, _MOST_ENTRIES, _MOST_WARNINGS, _MOST_HARMLESS, _MOST_TESTS = 4, 20, 5, 3, 1
_INDENT, _EARLIER = " " * 10, " earlier  "


def show(comparison: RunComparison, tracked: set[str]) -> None:
    _show_title(comparison, tracked)
    warnings = [each for each in comparison.differences if each.what == "warning"]
    others = [each for each in comparison.differences if each.what != "warning"]
    others.sort(key=lambda each: each.what not in _LABELS)
    for entries, most, noun in ((others, _MOST_ENTRIES, "difference"), (warnings, _MOST_WARNINGS, "warning")):
        for difference in entries[:most]:
            typer.echo()
            _show_entry(difference, comparison.verdict == "unrepeatable")
        if entries[most:]:
            typer.echo()
            listing.wrapped(
                _INDENT, f"and {plural(len(entries) - most, f'more {noun}')} (--format json)", dim=True
            )
    typer.echo()
    _show_harmless(comparison.harmless)
    if comparison.verdict == "unrepeatable":
        listing.wrapped("", _UNREPEATABLE)
    if comparison.bisection:
        listing.wrapped("", comparison.bisection.sentence())
    listing.wrapped("", comparison.extent())
    label = "Not checked: "
    for gap in comparison.unchecked:
        listing.wrapped(label, gap.message, colour="yellow")
        label = " " * len(label)


def _show_title(comparison: RunComparison, tracked: set[str]) -> None:
    changed = [package for package in comparison.packages if package.old and package.new]
    changed.sort(key=lambda package: package.package not in tracked)
    moves = [f"{package.package} {package.old} → {package.new}" for package in changed]
    title = printable(first_few(moves, _MOST_PACKAGES) or "No package has another version")
    verdict = typer.style(comparison.verdict.upper(), fg=_COLOURS.get(comparison.verdict), bold=True)
    typer.echo(f"{typer.style(title, bold=True)}    {verdict}")
    if comparison.tests:
        listing.wrapped("", comparison.tally())


def _show_entry(difference: RunDifference, is_chance: bool) -> None:
    label = _LABELS.get(difference.what, "Value")
    if label == "Value" and difference.pass_ != "forward":
        label = difference.pass_.capitalize()
    colour = "yellow" if label == "Warning" or is_chance else "red"
    listing.wrapped(label.ljust(len(_INDENT)), _heading(difference), colour=colour)
    _show_values(difference, ("one run", "another") if is_chance else ("old", "new"))
    for earlier in difference.chain()[1:]:
        listing.wrapped(_EARLIER, _heading(earlier))
        _show_values(earlier, ("old", "new"))
    for each in difference.chain():
        if each.makers:
            listing.wrapped(_EARLIER, f"{each.origin} made an object that it uses")
    if difference.tests:
        verb = {"error": "newly failing", "outcome": "in all"}.get(
            difference.what, "passing with other values"
        )
        tests = f"{plural(len(difference.tests), 'test')} {verb}: {first_few(difference.tests, _MOST_TESTS)}"
        listing.wrapped(_INDENT, tests)
    if difference.old_warning:
        listing.wrapped(_INDENT, f"The old version warns: {difference.old_warning}")
    if change := difference.change:
        listing.wrapped(_INDENT, f"{change.package} {change.version}: {listing.headline(change)}")
        for line in filter(None, (change.advice, change.url)):
            listing.wrapped(_INDENT, line, dim=True)
    elif not is_chance and difference.is_explicable and not difference.old_warning:
        listing.wrapped(_INDENT, "No stored change explains it.", dim=True)


def _heading(difference: RunDifference) -> str:
    heading = f"{difference.place}  `{difference.operation}`"
    if difference.within:
        heading += f" in `{difference.within}`"
    heading += f": {difference.message}"
    if difference.step:
        heading += f", at step {difference.step + 1}"
    return heading


def _show_values(difference: RunDifference, names: tuple[str, str]) -> None:
    if difference.what in ("error", "warning"):
        listing.wrapped(_INDENT, difference.new)
    elif difference.old:
        listing.wrapped(f"{_INDENT}{names[0]}  ", difference.old)
        listing.wrapped(f"{_INDENT}{names[1]}  ", difference.new)


def _show_harmless(harmless: tuple[RunDifference, ...]) -> None:
    """Other contents come before other types."""
    label = "Reaching no result: "
    for each in sorted(harmless, key=lambda each: each.what == "dtype")[:_MOST_HARMLESS]:
        listing.wrapped(label, f"{each.place}  {each.message} ({each.old} → {each.new})", dim=True)
        label = " " * len(label)
    if harmless[_MOST_HARMLESS:]:
        listing.wrapped(label, "and more (--format json)", dim=True)
