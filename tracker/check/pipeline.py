"""The one check, which the command, the API and the watches all run."""

from itertools import chain

from tracker.check import advising, environment, findings, grouping, opening
from tracker.check.assess import Assessment
from tracker.check.detectors import DETECTORS
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.installing.installer import Installer
from tracker.check.lookups import Lookups
from tracker.check.planning.make import make_plan
from tracker.check.planning.plan import Span
from tracker.check.version_pair import VersionPair
from tracker.evidence.merge import Merger
from tracker.model import versions
from tracker.model.changes import ChangeList
from tracker.model.report import Report
from tracker.usage import readers
from tracker.usage.modules import ProjectModules
from tracker.usage.project.import_graph import ImportGraph
from tracker.usage.project.project import Project
from tracker.usage.readers.base import ScannedFile
from tracker.util import parallel


def check(project: Project, lookups: Lookups) -> Report:
    return examine(project, lookups)[0]


@parallel.collector_paused()
def examine(project: Project, lookups: Lookups) -> tuple[Report, list[tuple[CheckContext, list[Detection]]]]:
    """The report, and the hits that may be edited."""
    plan = make_plan(project, lookups)
    around = Installer(project, lookups, plan)
    around.examine()
    spans, notes = list(dict.fromkeys(step.span for step in plan.steps)), list(around.notes)
    if not spans and project.before:
        return Assessment(plan, around, {}, notes, findings.Findings()).report([], set()), []
    opened = opening.open_all(project, lookups, spans)
    lists = {span: _changes(project, lookups, span) for span in spans}
    changes = {span: listed.changes for span, listed in lists.items()}

    lookups.progress("Reading the code")
    scan_filter = grouping.scan_filter(project, lookups.config, changes, opened)
    own = readers.scan(project.tree.code, scan_filter)
    scanned = own + environment.installed(project, scan_filter)
    modules = ProjectModules(project.tree.root, own)
    notes += opened.gaps
    played, all_hits = [], []
    # What is looked for in these depends on the wheels, so their detector reads them.
    unread = [ScannedFile(path) for path in project.tree.configs]
    graph = ImportGraph(project)
    for group, governed in grouping.group(project, plan.steps, scanned + unread).items():
        shared = graph.reached({file.path for file in governed})
        files = governed + [file for file in own if file.path in shared]
        # Of a package that just follows, the version that stays behind is of no interest.
        following = {move.package for move in around.moves.values() if not move.blocks}
        pins = {name: pin for name, pin in project.exact_pins(group.folder).items() if name not in following}
        moving = {pair: span for span in group.spans for pair in opened.pairs.get(span, ())}
        apis = VersionPair(lookups, moving, pins, modules) if moving else None
        context = CheckContext(
            project,
            lookups,
            {span: changes[span] for span in group.spans},
            files,
            own,
            scan_filter,
            pins,
            apis,
        )
        results = list(chain.from_iterable(detect(context) for detect in DETECTORS))
        notes += [result for result in results if not isinstance(result, Detection)]
        notes += apis.gaps() if apis else ()
        hits = list(advising.advise(context, (result for result in results if isinstance(result, Detection))))
        all_hits += hits
        # Shared code also runs under its own pins, which an edit for these could break.
        played.append((context, [hit for hit in hits if hit.path not in shared]))

    found = findings.collect(project, all_hits)
    imported = {module for file in own for module in file.imported}
    return Assessment(plan, around, lists, notes, found).report(scanned, imported), played


def _changes(project: Project, lookups: Lookups, span: Span) -> ChangeList:
    """The stored changes, with the team's rules merged in."""
    stored = lookups.history.changes(*span)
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
