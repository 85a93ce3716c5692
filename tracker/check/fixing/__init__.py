"""The edits that are proven: each has evidence of a renaming, and a check afterwards bears it out."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.check import pipeline
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.fixing import documents, proving, python, settings
from tracker.check.lookups import Lookups
from tracker.errors import InputError
from tracker.model.report import Edit, Report
from tracker.usage import readers
from tracker.usage.project.project import Project
from tracker.util.text import read_bytes

# One edit can bring another to light, as a moved module does a renamed name in it.
_ROUNDS = 5


@dataclass
class Fixed:
    before: Report
    after: Report
    # For each file: what it holds, and what it would.
    files: dict[Path, tuple[bytes, bytes]] = field(default_factory=dict)
    edits: list[Edit] = field(default_factory=list)


@dataclass
class _Draft:
    original: bytes
    content: bytes
    hits: list[Detection]


def fix(project: Project, lookups: Lookups) -> Fixed:
    """Writes nothing."""
    report, played = pipeline.examine(project, lookups)
    fixed = Fixed(report, report)
    outside: set[Path] = set()
    for _ in range(_ROUNDS):
        drafts = _drafts(project, fixed.after, played)
        outside |= _linked_from_outside(project, drafts)
        drafts = {path: draft for path, draft in drafts.items() if path not in outside}
        while drafts:
            lookups.progress("Checking the edits")
            trial = replace(project, drafts=project.drafts | {path: d.content for path, d in drafts.items()})
            report, again = pipeline.examine(trial, lookups)
            refuted = _refuted(project, drafts, fixed.after, report)
            if not refuted:
                project, played, fixed.after = trial, again, report
                break
            drafts = {path: draft for path, draft in drafts.items() if path not in refuted}
        if not drafts:
            break
        for path, draft in drafts.items():
            fixed.files[path] = fixed.files.get(path, (draft.original,))[0], draft.content
            fixed.edits += dict.fromkeys(_edit(project, hit) for hit in draft.hits)
    fixed.edits.sort(key=lambda edit: (edit.path, edit.line))
    left = [
        f"{project.tree.relative(path)} is not edited: a link leads out of the project, to {path.resolve()}."
        for path in sorted(outside)
    ]
    fixed.before = fixed.before.model_copy(update={"warnings": (*fixed.before.warnings, *left)})
    fixed.after = fixed.after.model_copy(update={"warnings": (*fixed.after.warnings, *left)})
    return fixed


def _linked_from_outside(project: Project, paths: Iterable[Path]) -> set[Path]:
    """A link may lead only to a file that the project also holds under its own name."""
    tree, root = project.tree, project.tree.root.resolve()
    held = {root / tree.relative(path) for path in (*tree.code, *tree.configs)}
    return {path for path in paths if path.resolve() not in held}


def _drafts(
    project: Project, report: Report, played: list[tuple[CheckContext, list[Detection]]]
) -> dict[Path, _Draft]:
    shown = {(finding.path, finding.line) for finding in report.findings if finding.confidence != "low"}
    shown -= {(finding.path, finding.line) for finding in report.ignored}
    own = {*project.tree.code, *project.tree.configs}
    by_file: dict[Path, list[Detection]] = defaultdict(list)
    for context, hits in played:
        wanted = (
            hit for hit in hits if hit.path in own and (project.tree.relative(hit.path), hit.line) in shown
        )
        for hit in proving.proven(context, list(wanted)):
            by_file[hit.path].append(hit)
    places = {(hit.path, hit.line) for hits in by_file.values() for hit in hits}
    drafts = {path: _draft(project, path, hits, places) for path, hits in by_file.items()}
    return {path: draft for path, draft in drafts.items() if draft}


def _draft(project: Project, path: Path, hits: list[Detection], places: settings.Places) -> _Draft | None:
    try:
        data = project.drafts.get(path) or read_bytes(path)
        source = readers.source_of(path, data) if path in project.tree.code else None
    except (InputError, SyntaxError, ValueError, RecursionError):
        return None
    splices = list(settings.splices(project, data, source, [h for h in hits if h.in_settings], places))
    if source:
        splices += python.splices(project, path, source, [hit for hit in hits if not hit.in_settings])
    content = documents.apply(data, splices, source)
    if content is None or content == data:
        return None
    return _Draft(data, content, [splice.hit for splice in splices if splice.hit])


def _refuted(project: Project, drafts: dict[Path, _Draft], before: Report, after: Report) -> set[Path]:
    """The files in which what was mended is not gone, or something new has come."""
    was, now = _tally(before), _tally(after)
    paths = {project.tree.relative(path): path for path in drafts}
    worse = {paths.get(place) for place, _ in now - was}
    if None in worse:
        # In another file, and we cannot tell through which edit.
        return set(drafts)
    mended = {(place, hit.change.id) for place, path in paths.items() for hit in drafts[path].hits}
    still = {paths[key[0]] for key in mended if was[key] and now[key] >= was[key]}
    return {path for path in worse if path} | still


def _tally(report: Report) -> Counter[tuple[str, str]]:
    found = Counter((one.path, one.change.id) for one in report.findings if one.confidence != "low")
    return found + Counter((gap.path, gap.kind) for gap in report.unchecked if gap.path and gap.incomplete)


def _edit(project: Project, hit: Detection) -> Edit:
    assert hit.successor
    old, new, evidence = hit.successor[:3]
    return Edit(path=project.tree.relative(hit.path), line=hit.line, old=old, new=new, evidence=evidence)
