"""The one check, which the command, the API and the watches all run."""

from itertools import chain

from tracker.check import environment, findings, readers, scenes
from tracker.check.assess import Assessment
from tracker.check.blockers import Note, Surroundings
from tracker.check.detectors import DETECTORS
from tracker.check.detectors.base import Hit, Scene
from tracker.check.knowledge import Knowledge
from tracker.check.project.plan import Planner, Span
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


@parallel.collector_paused()
def check(project: Project, knowledge: Knowledge) -> Report:
    plan = Planner(project, knowledge).make()
    around = Surroundings(project, knowledge, plan.steps)
    spans = list(dict.fromkeys(step.span for step in plan.steps))
    notes = [note for step in plan.steps for note in around.examine(step)]
    opened = opening.open_all(project, knowledge, spans)
    lists = {span: _changes(project, knowledge, span) for span in spans}
    changes = {span: listed.changes for span, listed in lists.items()}

    knowledge.progress("Reading the code")
    knowledge.disconnect()
    interest = scenes.interest(project, knowledge.config, changes, opened)
    own = readers.scan(project.tree.code, interest)
    scanned = own + environment.installed(project, interest)
    modules = Own(project.tree.root, own)
    results: list[Hit | Note] = [*opened.gaps]
    # What is looked for in these depends on the wheels, so their detector reads them.
    unread = [Scanned(path) for path in project.tree.configs]
    for group, files in scenes.group(project, plan.steps, scanned + unread).items():
        pins = project.exact_pins(group.folder)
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
        results += chain.from_iterable([detect(scene) for detect in DETECTORS])
        results += sides.gaps() if sides else ()

    notes += [result for result in results if not isinstance(result, Hit)]
    found = findings.collect(project, (result for result in results if isinstance(result, Hit)))
    imported = {module for file in own for module in file.imported}
    return Assessment(plan, around, lists, notes, found).report(scanned, imported)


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
