"""The one check, which the command, the API and the watches all run."""

from collections.abc import Iterator

from tracker.check import environment, findings, readers, scenes
from tracker.check.assess import Assessment
from tracker.check.blockers import Surroundings
from tracker.check.detectors import DETECTORS
from tracker.check.detectors.base import Hit, Scene
from tracker.check.knowledge import Knowledge
from tracker.check.project.plan import BEGINNING, Planner, Span
from tracker.check.project.project import Project
from tracker.check.report import Report, Unchecked
from tracker.errors import InputError, SourceError
from tracker.evidence.merge import Merger
from tracker.model import versions
from tracker.model.changes import ChangeList


def check(project: Project, knowledge: Knowledge) -> Report:
    plan = Planner(project, knowledge).make()
    around = Surroundings(project, knowledge, plan.steps)
    spans = list(dict.fromkeys(step.span for step in plan.steps))
    notes = [note for step in plan.steps for note in around.examine(step)]
    notes += [gap for span in spans for gap in _compare_wheels(knowledge, span)]
    lists = {span: _changes(project, knowledge, span) for span in spans}

    knowledge.progress("Reading the code")
    interest = scenes.interest(knowledge.config, {span: one.changes for span, one in lists.items()})
    own = readers.scan(project.tree.code, interest)
    scanned = own + environment.installed(project, interest)
    results: list[Hit | Unchecked] = []
    for together, files in scenes.group(project, plan.steps, scanned).items():
        scene = Scene(project, knowledge, {span: lists[span].changes for span in together}, files, own)
        results += (result for detect in DETECTORS for result in detect(scene))

    notes += [result for result in results if isinstance(result, Unchecked)]
    found = findings.collect(project, (result for result in results if isinstance(result, Hit)))
    imported = {module for file in own for module in file.imported}
    return Assessment(plan, around, lists, notes, found).report(scanned, imported)


def _compare_wheels(knowledge: Knowledge, span: Span) -> Iterator[Unchecked]:
    package, old, new = span
    if old in (new, BEGINNING):
        return
    try:
        messages = [f"{path} in {package}'s wheel" for path in knowledge.compare_wheels(package, old, new)]
    except (SourceError, InputError) as error:
        messages = [f"the wheels of {package} {old} and {new} against each other ({error})"]
    for message in messages:
        yield Unchecked(kind="wheels", package=package, message=message, incomplete=False)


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
