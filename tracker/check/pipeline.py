"""The one check, which the command, the API and the watches all run. Start reading here."""

from collections.abc import Sequence
from typing import NamedTuple

from tracker.check import advising, environment, findings, grouping, opening, running
from tracker.check.assess import Assessment
from tracker.check.detectors import DETECTORS
from tracker.check.detectors.base import CheckContext, Detection, Detector
from tracker.check.installing.installer import Installer
from tracker.check.lookups import Lookups
from tracker.check.planning.make import make_plan
from tracker.check.planning.plan import Span
from tracker.check.running import Runner
from tracker.check.version_pair import VersionPair
from tracker.evidence.merge import Merger
from tracker.model import versions
from tracker.model.changes import ChangeList
from tracker.model.report import Report, Unchecked
from tracker.model.versions import Window
from tracker.usage import readers
from tracker.usage.modules import ProjectModules
from tracker.usage.pins.pin import Pin
from tracker.usage.project.project import Project
from tracker.util import parallel, progress
from tracker.util.grouping import group_by


class Examination(NamedTuple):
    project: Project
    report: Report
    # What `--fix` may edit, for each group of upgrades.
    editable: list[tuple[CheckContext, list[Detection]]]


def check(project: Project, lookups: Lookups, runner: Runner | None = None) -> Report:
    return examine(project, lookups, runner).report


def examine(project: Project, lookups: Lookups, runner: Runner | None = None) -> Examination:
    return examine_code(prepare(project, lookups), runner)


@parallel.collector_paused()
def prepare(project: Project, lookups: Lookups) -> Installer:
    # 1. Which upgrades are meant, and can they be installed?
    progress.report("Finding the upgrades")
    installer = Installer(project, lookups, make_plan(project, lookups))
    installer.examine()
    return installer


@parallel.collector_paused()
def examine_code(installer: Installer, runner: Runner | None = None) -> Examination:
    project, lookups, plan = installer.project, installer.lookups, installer.plan
    notes = list(installer.notes)
    spans = list(dict.fromkeys(step.span for step in plan.steps))
    if not spans and project.base:  # A branch that raises no pin.
        report = Assessment(plan, installer, {}, notes, findings.Findings()).report([], set())
        return Examination(project, report, [])

    # 2. What do they change? The wheels of both ends tell, and so do the stored notes and rules.
    wheels = opening.open_all(project, lookups, spans)
    notes += wheels.gaps
    lookups.history.find_notes(untracked(lookups, spans))
    change_lists = {span: _stored_changes(project, lookups, span) for span in spans}
    changes = {span: listed.changes for span, listed in change_lists.items()}

    # 3. What does the project use?
    scan_filter = grouping.scan_filter(project, lookups.config, changes, wheels)
    own_files = readers.scan(project.tree.code, scan_filter, lookups.cache)
    all_files = own_files + environment.installed(project, scan_filter, lookups.cache)
    modules = ProjectModules(project.tree.root, own_files)

    # 4. Where does a use meet a change? Parts of a project that have other pins are checked apart.
    detections, editable = [], []
    for group in grouping.group(project, plan.steps, all_files):
        pins = _pins(project, installer, group)
        moving = wheels.moving(group.spans)
        context = CheckContext(
            project,
            lookups,
            changes={span: changes[span] for span in group.spans},
            files=group.files,
            own=own_files,
            scan_filter=scan_filter,
            pins=pins,
            apis=VersionPair(lookups, moving, pins, modules) if moving else None,
        )
        detected, detector_notes = detect(context)
        progress.report("Looking for replacements")
        advising.advise(context, detected)
        notes += detector_notes
        detections += detected
        # Shared code also runs under its own pins, which an edit for these could break.
        editable.append((context, [each for each in detected if each.path not in group.shared]))

    # 5. If the project is to be run: which findings does that bear out, and what else does it show?
    collected, run = findings.collect(project, detections), None
    if runner:
        run, run_gaps = running.run(runner, project, spans, collected, notes)
        notes += run_gaps

    # 6. What is worth telling, and what is the verdict?
    assessment = Assessment(plan, installer, change_lists, notes, collected, run)
    imported = set().union(*(file.imported for file in own_files))
    return Examination(project, assessment.report(all_files, imported), editable)


def untracked(lookups: Lookups, spans: list[Span]) -> dict[str, Window]:
    """Returns the versions that are in question of each public package that sources.yaml does not list."""
    windows = {}
    for package, own in group_by(spans, lambda span: span.package).items():
        if package in lookups.config.packages or lookups.index.why_bypassed(package):
            continue
        oldest = min((span.old for span in own), key=versions.sort_key)
        newest = max((span.new for span in own), key=versions.sort_key)
        if versions.within(newest, oldest, None):
            windows[package] = Window(oldest, newest)
    return windows


def _stored_changes(project: Project, lookups: Lookups, span: Span) -> ChangeList:
    """Returns the stored changes of an upgrade, with the team's rules merged in."""
    stored = lookups.history.changes(*span)
    rules = [
        rule
        for rule in project.rules
        if rule.package == span.package and versions.within(rule.version, span.old, span.new)
    ]
    if not rules:
        return stored
    merger = Merger(stored.changes)
    for rule in rules:
        merger.add(rule)
    merged = {change.id: change for change in stored.changes} | merger.changed
    return stored.model_copy(update={"changes": tuple(merged.values())})


def _pins(project: Project, installer: Installer, group: grouping.Group) -> dict[str, Pin]:
    """Returns a group's exact pins, but for packages that just follow: their old versions do not stay."""
    following = {move.package for move in installer.moves.values() if not move.blocks}
    return {name: pin for name, pin in project.exact_pins(group.folder).items() if name not in following}


def detect(
    context: CheckContext, detectors: Sequence[Detector] = DETECTORS
) -> tuple[list[Detection], list[Unchecked | str]]:
    """Returns what the detectors find, and their gaps and warnings."""
    detections, notes = [], []
    for detector in detectors:
        for result in detector(context):
            if isinstance(result, Detection):
                detections.append(result)
            else:
                notes.append(result)
    if context.apis:
        notes += context.apis.gaps()
    return detections, notes
