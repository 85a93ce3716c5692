"""What to do after a check, which ends its report."""

from collections.abc import Iterator
from typing import NamedTuple

from tracker.check.formats import wording
from tracker.model.report import Report
from tracker.util.text import first_few, plural

_MOST_PACKAGES = 3


class NextStep(NamedTuple):
    text: str
    commands: tuple[str, ...] = ()


def of(report: Report, fix_command: str) -> list[NextStep]:
    """Returns the steps, the most urgent first."""
    if not report.upgrades:
        return []
    if wording.has_no_upgrade(report):
        return [NextStep("To check an upgrade that you have already made, add `--base main` or `--from`.")]
    steps = [*_unblock(report), *_edit(report, fix_command), *_verify(report), *_read(report)]
    if report.verdict == "nothing-found":
        steps.append(NextStep("Upgrade, and run your tests."))
        return steps
    if report.verdict == "incomplete":
        steps.append(
            NextStep('Look at what is listed under "Not checked". Then upgrade, and run your tests.')
        )
    return [*steps, *_stop_earlier(report)]


def _unblock(report: Report) -> Iterator[NextStep]:
    if any(gap.unfetched for gap in report.unchecked):
        yield NextStep("Make sure that both versions exist, and that the package index can be reached.")
    if report.plan:
        where = f"On {report.base}, find" if report.base else "Find"
        yield NextStep(f"{where} versions that install together:", (report.plan,))


def _edit(report: Report, fix_command: str) -> Iterator[NextStep]:
    own = [finding for finding in report.standing if not finding.pin]
    may_be_fixed = report.edits or any(finding.is_renamed for finding in own)
    if may_be_fixed and not report.edited:
        yield NextStep("Apply the automatic fixes:", (fix_command,))
    if any(finding.change.effect == "error" for finding in own):
        yield NextStep('Edit the lines listed under "Error", and check again.')
    elif any(finding.change.kind == "deprecation" for finding in own):
        yield NextStep("Replace what is deprecated before a later release removes it.")
    if len(own) < len(report.standing):
        yield NextStep("Upgrade or replace the dependencies that have a finding.")


def _verify(report: Report) -> Iterator[NextStep]:
    """Reading shows that results may change, and only a run shows whether they do."""
    silent = [finding for finding in report.standing if finding.change.effect == "silent"]
    has_tried_a_run = any(gap.kind == "run" for gap in report.unchecked)
    if report.with_run and not has_tried_a_run:
        text = "See whether your results change, by running your tests or a script under both versions:"
        yield NextStep(text, (report.with_run,))
        return
    if any(finding.run == "confirmed" for finding in silent):
        yield NextStep("Your results change. Edit the lines above to keep the old ones, or accept the new.")
    if any(finding.run != "confirmed" for finding in silent):
        yield NextStep("Review the silent changes that the run could not decide, or add a test for them.")
    if has_tried_a_run and not report.run:
        yield NextStep('Fix what stopped the run (see "Not checked"), and try it again.')


def _read(report: Report) -> Iterator[NextStep]:
    upgrades = [upgrade for upgrade in report.upgrades if upgrade.unmatchable]
    if not upgrades:
        return
    upgrades.sort(key=lambda upgrade: -upgrade.unmatchable)
    count = plural(sum(upgrade.unmatchable for upgrade in upgrades), "breaking change")
    packages = first_few([upgrade.package for upgrade in upgrades], _MOST_PACKAGES)
    commands = [f"tracker changes {each.package} {each.from_}..{each.to}" for each in upgrades]
    yield NextStep(
        f"Read the {count} of {packages} that we could not check, since their notes name no function:",
        tuple(commands[:_MOST_PACKAGES]),
    )


def _stop_earlier(report: Report) -> Iterator[NextStep]:
    earlier = []
    for upgrade in report.upgrades:
        if upgrade.reachable not in (None, upgrade.to):
            earlier.append(f"{upgrade.package} {upgrade.reachable}")
    if earlier:
        yield NextStep(
            f"Or stop at the newest version with no finding, if upgraded alone: {', '.join(earlier)}."
        )
