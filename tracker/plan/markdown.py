"""A plan as a ticket."""

from collections.abc import Iterable, Iterator, Sequence

from tracker.check.formats.markdown import code, escaped
from tracker.model.plans import PinChanges, PlannedStep, UpgradePlan
from tracker.model.report import Finding
from tracker.plan import wording
from tracker.util.text import first_few, unique

_MOST_PLACES = 8


def render(plan: UpgradePlan, check: Sequence[str], apply: str) -> str:
    """`check` is the words of the project's check, and `apply` the command that writes the first step."""
    blocks = [f"## {wording.title(plan)}"]
    steps = [step for step in plan.steps if step.upgrades]
    if steps and not plan.steps[0].upgrades:
        blocks.append(wording.NO_FIRST_STEP)
    for number, step in enumerate(steps, 1):
        is_first = step is plan.steps[0]
        packages = first_few(unique(upgrade.package for upgrade in step.upgrades), 4)
        blocks += [f"### Step {number}: {escaped(packages)}", f"{escaped(wording.work(step))}.", _table(step)]
        if step.follows:
            blocks.append(escaped(f"Also upgraded: {', '.join(wording.moves(step.follows))}."))
        blocks += map(escaped, wording.security(step))
        tasks = _pin_tasks(plan.pins, apply) if is_first else _tasks(step, wording.check_command(step, check))
        blocks.append("\n".join(f"- [ ] {task}" for task in tasks))
    blocks += _section("Held back", wording.held(plan))
    blocks += _section("Warnings", [*plan.warnings, *wording.assumptions(plan)])
    blocks += _section("Not checked", wording.gaps(plan))
    return "\n\n".join(blocks)


def _section(title: str, items: Iterable[str]) -> list[str]:
    bullets = "\n".join(f"- {escaped(item)}" for item in items)
    return [f"### {title}", bullets] if bullets else []


def _table(step: PlannedStep) -> str:
    rows = ["| Package | From | To |", "| --- | --- | --- |"]
    for upgrade in step.upgrades:
        rows.append(f"| {' | '.join(map(escaped, (upgrade.package, upgrade.from_, upgrade.to)))} |")
    return "\n".join(rows)


def _pin_tasks(pins: PinChanges, apply: str) -> Iterator[str]:
    if pins.edits:
        yield f"Write the pins: {code(apply)}"
    for place in dict.fromkeys(pins.by_hand):
        yield f"Change {code(str(place))} by hand"
    for command in pins.commands:
        yield f"Update the lock file: {code(command)}"
    yield "Run the tests"


def _tasks(step: PlannedStep, command: str) -> Iterator[str]:
    yield f"Run {code(command)}"
    edited = {(edit.path, edit.line) for edit in step.edits}
    for findings in wording.by_change(step.errors):
        is_fixed = all((finding.path, finding.line) in edited for finding in findings)
        yield _task("Edit, by `--fix`" if is_fixed else "Edit", findings)
    for change in step.silent:
        if findings := [finding for finding in step.findings if finding.change.id == change.id]:
            yield _task("Verify", findings)
        else:
            yield f"Verify, since it may affect any code: {escaped(change.title)}"
    yield "Raise the pins, and run the tests"


def _task(verb: str, findings: list[Finding]) -> str:
    places = first_few([code(place) for place in unique(finding.place for finding in findings)], _MOST_PLACES)
    advice = next((finding.advice for finding in findings if finding.advice), "")
    return f"{verb}: {escaped(findings[0].change.title)} ({places}). {escaped(advice)}".strip()
