"""The one check, which the command, the API and the watches all run."""

from itertools import chain

from tracker.check import advising, environment, findings, readers, scenes
from tracker.check.assess import Assessment
from tracker.check.detectors import DETECTORS
from tracker.check.detectors.base import Hit, Scene
from tracker.check.installing import together
from tracker.check.installing.installer import Installer
from tracker.check.knowledge import Knowledge
from tracker.check.project import forced
from tracker.check.project.bumps import Bumps
from tracker.check.project.import_graph import ImportGraph
from tracker.check.project.plan import Plan, Planner, Span
from tracker.check.project.project import Project
from tracker.check.readers.base import Scanned
from tracker.check.report import Report
from tracker.check.resolving import opening
from tracker.check.resolving.own import Own
from tracker.check.resolving.sides import Sides
from tracker.evidence.merge import Merger
from tracker.model import versions
from tracker.model.changes import ChangeList
from tracker.util import parallel


def check(project: Project, knowledge: Knowledge) -> Report:
    return examine(project, knowledge)[0]


@parallel.collector_paused()
def examine(project: Project, knowledge: Knowledge) -> tuple[Report, list[tuple[Scene, list[Hit]]]]:
    """The report, and the hits that may be edited."""
    plan = _plan(project, knowledge)
    plan.steps += list(forced.steps(project, knowledge, plan.steps))
    around = Installer(project, knowledge, plan)
    around.examine()
    spans, notes = list(dict.fromkeys(step.span for step in plan.steps)), list(around.notes)
    if not spans and project.before:
        return Assessment(plan, around, {}, notes, findings.Findings()).report([], set()), []
    opened = opening.open_all(project, knowledge, spans)
    lists = {span: _changes(project, knowledge, span) for span in spans}
    changes = {span: listed.changes for span, listed in lists.items()}

    knowledge.progress("Reading the code")
    knowledge.disconnect()
    interest = scenes.interest(project, knowledge.config, changes, opened)
    own = readers.scan(project.tree.code, interest)
    scanned = own + environment.installed(project, interest)
    modules = Own(project.tree.root, own)
    notes += opened.gaps
    played, all_hits = [], []
    # What is looked for in these depends on the wheels, so their detector reads them.
    unread = [Scanned(path) for path in project.tree.configs]
    graph = ImportGraph(project)
    for group, governed in scenes.group(project, plan.steps, scanned + unread).items():
        shared = graph.reached({file.path for file in governed})
        files = governed + [file for file in own if file.path in shared]
        # Of a package that just follows, the version that stays behind is of no interest.
        following = {move.package for move in around.moves.values() if not move.blocks}
        pins = {name: pin for name, pin in project.exact_pins(group.folder).items() if name not in following}
        moving = {pair: span for span in group.spans for pair in opened.pairs.get(span, ())}
        sides = Sides(knowledge, moving, pins, modules) if moving else None
        scene = Scene(
            project,
            knowledge,
            {span: changes[span] for span in group.spans},
            files,
            own,
            interest,
            pins,
            sides,
        )
        # All are started before any is read, so that one may work in the background.
        results = list(chain.from_iterable([detect(scene) for detect in DETECTORS]))
        notes += [result for result in results if not isinstance(result, Hit)]
        notes += sides.gaps() if sides else ()
        hits = list(advising.advise(scene, (result for result in results if isinstance(result, Hit))))
        all_hits += hits
        # Shared code also runs under its own pins, which an edit for these could break.
        played.append((scene, [hit for hit in hits if hit.path not in shared]))

    found = findings.collect(project, all_hits)
    imported = {module for file in own for module in file.imported}
    return Assessment(plan, around, lists, notes, found).report(scanned, imported), played


def _plan(project: Project, knowledge: Knowledge) -> Plan:
    if project.base:
        return Bumps(project, knowledge, project.base).make()
    plan = Planner(project, knowledge).make()
    return together.settle(project, knowledge, plan) if together.applies(project) else plan


def _changes(project: Project, knowledge: Knowledge, span: Span) -> ChangeList:
    """The stored changes, with the team's rules merged in."""
    stored = knowledge.changes(*span)
    rules = [
        r
        for r in project.rules
        if r.package == span.package and versions.within(r.version, span.old, span.new)
    ]
    if not rules:
        return stored
    merger = Merger(stored.changes)
    for rule in rules:
        merger.add(rule)
    merged = {change.id: change for change in stored.changes} | merger.changed
    return stored.model_copy(update={"changes": tuple(merged.values())})
