"""A comparison of two runs on a terminal: what came out otherwise, where the runs part, and why."""

import typer

from tracker.check.formats.next_steps import NextStep
from tracker.cli import listing
from tracker.model.runs import RunComparison, RunDifference
from tracker.util.text import first_few, plural

_MEANINGS = {
    "same": "The results are the same under both versions.",
    "differs": "The new version gives different results, or a new warning.",
    "fails": "Your code fails under the new version only.",
    "unrepeatable": "Two runs of the same version differ, so the versions cannot be compared.",
    "incomplete": "We found no difference, but could not compare everything.",
}
_NEXT_STEPS = {
    "same": "Upgrade. For the code that this run did not reach, use `tracker check`.",
    "differs": "Edit the lines above to keep the old results, or accept the new ones.",
    "fails": "Fix the errors above and compare again, since an error can hide later changes.",
    "unrepeatable": "Seed your random generators, do not resume from an earlier run, and compare again.",
    "incomplete": 'Fix what is listed under "Not checked", and compare again.',
}
_LABELS = {"error": "Error", "output": "Output", "file": "File", "outcome": "Tests", "warning": "Warning"}
_MOST_PACKAGES, _MOST_ENTRIES, _MOST_WARNINGS, _MOST_HARMLESS, _MOST_TESTS = 4, 20, 5, 3, 1
_INDENT, _EARLIER = " " * listing.LABEL_WIDTH, "  earlier".ljust(listing.LABEL_WIDTH)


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
    summary = [comparison.extent()]
    if comparison.bisection:
        summary.append(comparison.bisection.sentence())
    listing.labelled("Ran", summary, "cyan")
    listing.labelled("Not checked", [gap.message for gap in comparison.unchecked], "yellow")
    listing.show_next_steps([NextStep(_NEXT_STEPS[comparison.verdict])])


def _show_title(comparison: RunComparison, tracked: set[str]) -> None:
    changed = [package for package in comparison.packages if package.old and package.new]
    changed.sort(key=lambda package: package.package not in tracked)
    moves = [f"{package.package} {package.old} → {package.new}" for package in changed]
    title = first_few(moves, _MOST_PACKAGES) or "both environments have the same versions"
    listing.show_verdict(comparison.verdict, title)
    listing.wrapped("", _MEANINGS[comparison.verdict])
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
            listing.wrapped(_EARLIER, f"{each.origin} created an object that this line uses")
    if difference.tests:
        verb = {"error": "newly failing", "outcome": "in all"}.get(
            difference.what, "passing with different values"
        )
        tests = f"{plural(len(difference.tests), 'test')} {verb}: {first_few(difference.tests, _MOST_TESTS)}"
        listing.wrapped(_INDENT, tests)
    if difference.old_warning:
        listing.wrapped(_INDENT, f"The old version warns: {difference.old_warning}")
    if change := difference.change:
        listing.wrapped(_INDENT, f"{change.package} {change.version}: {listing.titled(change)}")
        for line in filter(None, (change.advice, change.url)):
            listing.wrapped(_INDENT, line, dim=True)
    elif not is_chance and difference.is_explicable and not difference.old_warning:
        listing.wrapped(_INDENT, "No change that we know of explains it.", dim=True)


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
    label = "No effect"
    for each in sorted(harmless, key=lambda each: each.what == "dtype")[:_MOST_HARMLESS]:
        text = f"{each.place}  {each.message} ({each.old} → {each.new}), but no result depends on that"
        listing.wrapped(label.ljust(len(_INDENT)), text, dim=True)
        label = ""
    if harmless[_MOST_HARMLESS:]:
        listing.wrapped(_INDENT, "and more (--format json)", dim=True)
