"""The sentences that a plan's text and its Markdown share."""

import shlex
from collections.abc import Iterator, Sequence

from tracker.check.formats import wording
from tracker.model.plans import PlannedStep, UpgradePlan
from tracker.model.report import Finding, PlannedUpgrade
from tracker.util.grouping import group_by
from tracker.util.text import first_few, plural, unique

NO_FIRST_STEP = "Every upgrade needs a code edit, or has a silent change to verify."


def title(plan: UpgradePlan) -> str:
    steps = [step for step in plan.steps if step.upgrades]
    packages = unique(upgrade.package for step in steps for upgrade in step.upgrades)
    if not steps:
        return "Nothing can be upgraded" if plan.held else "Nothing to upgrade"
    return f"{plural(len(packages), 'package')} to upgrade, in {plural(len(steps), 'step')}"


def moves(upgrades: Sequence[PlannedUpgrade]) -> list[str]:
    return [f"{upgrade.package} {upgrade.from_} → {upgrade.to}" for upgrade in upgrades]


def work(step: PlannedStep) -> str:
    parts = []
    if places := {(finding.path, finding.line) for finding in step.errors}:
        files = {path for path, _ in places}
        fixed = len(places & {(edit.path, edit.line) for edit in step.edits})
        edits = f"{plural(len(places), 'line')} to edit in {plural(len(files), 'file')}"
        parts.append(f"{edits}, {fixed} of them by --fix" if fixed else edits)
    else:
        parts.append("No code edits")
    if step.silent:
        parts.append(f"{plural(len(step.silent), 'silent change')} to verify")
    if deprecations := {each.change.id for each in step.findings if each.change.kind == "deprecation"}:
        parts.append(plural(len(deprecations), "deprecation"))
    return " · ".join(parts)


def by_change(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Those with the most places first."""
    return sorted(group_by(findings, lambda finding: finding.change.id).values(), key=len, reverse=True)


def security(step: PlannedStep) -> Iterator[str]:
    for verb, introduced in (("Fixes", False), ("Introduces", True)):
        if advisories := [advisory for advisory in step.advisories if advisory.introduced == introduced]:
            yield f"{verb} {wording.name_advisories(advisories)}."


def held(plan: UpgradePlan) -> Iterator[str]:
    """Those that are held for one reason take one line."""
    for because, packages in group_by(plan.held, lambda each: each.because).items():
        yield f"{', '.join(f'{each.package} at {each.at}' for each in packages)}: {because}"


def check_command(step: PlannedStep, start: Sequence[str]) -> str:
    """`start` is the project's check, with no versions. It is for when the earlier steps are taken."""
    words = list(start)
    for upgrade in step.upgrades:
        if not upgrade.pins:
            words += ["--from", f"{upgrade.package}=={upgrade.from_}"]
    for target in unique(f"{upgrade.package}=={upgrade.to}" for upgrade in step.upgrades):
        words += ["--to", target]
    return shlex.join([*words, "--fix"] if step.edits else words)


def assumptions(plan: UpgradePlan) -> Iterator[str]:
    assumed: dict[str, str] = {}
    for step in reversed(plan.steps):
        assumed |= {upgrade.package: upgrade.from_ for upgrade in step.upgrades if upgrade.assumed}
    if assumed:
        named = [f"{package} {version}" for package, version in assumed.items()]
        yield f"No exact pin gives the version in use, so we assumed {first_few(named, 6)}."


def gaps(plan: UpgradePlan) -> list[str]:
    return wording.gaps([gap for gap in plan.unchecked if gap.incomplete or gap.kind == "notes"])
