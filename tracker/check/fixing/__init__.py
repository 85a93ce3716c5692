"""`--fix`: renames what the wheels prove to be renamed, and keeps the edits that a second check bears out.

`proving` turns detections into renames, `python` and `settings` turn those into splices of lines,
`documents` applies the splices to a file's bytes, and `writing` saves the result or makes a patch of it.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tracker.check import pipeline
from tracker.check.fixing import documents, proving, python, settings
from tracker.check.fixing.splices import Rename
from tracker.check.lookups import Lookups
from tracker.check.pipeline import Examination
from tracker.errors import InputError
from tracker.model.report import Edit, Report
from tracker.usage import readers
from tracker.usage.project.project import Project
from tracker.util import progress
from tracker.util.text import read_bytes

# One edit can bring another to light, as a moved module does a renamed name in it.
_ROUNDS = 5


@dataclass
class Fixed:
    before: Report
    after: Report
    # Each edited file's content, before and after.
    files: dict[Path, tuple[bytes, bytes]] = field(default_factory=dict)
    edits: list[Edit] = field(default_factory=list)


class _Draft(NamedTuple):
    original: bytes
    content: bytes
    renames: list[Rename]


def fix(project: Project, lookups: Lookups, examined: Examination | None = None) -> Fixed:
    """Returns the edits, and the reports with and without them. Writes nothing."""
    current = examined or pipeline.examine(project, lookups)
    fixed = Fixed(current.report, current.report)
    warnings = {}
    for _ in range(_ROUNDS):
        drafts = _drafts(current)
        for path in _linked_from_outside(project, set(drafts)):
            del drafts[path]
            name = project.tree.relative(path)
            warnings[path] = f"{name} is not edited: a link leads out of the project, to {path.resolve()}."
        current, drafts = _verify(current, lookups, drafts)
        if not drafts:
            break
        for path, draft in drafts.items():
            original, _ = fixed.files.get(path, (draft.original, b""))
            fixed.files[path] = original, draft.content
            fixed.edits += dict.fromkeys(_edit(project, rename) for rename in draft.renames)
    fixed.edits.sort(key=lambda edit: (edit.path, edit.line))
    fixed.before = _with_warnings(fixed.before, warnings)
    fixed.after = _with_warnings(current.report, warnings)
    return fixed


def proven(examination: Examination) -> list[Edit]:
    """Returns the first round's edits, without the second check."""
    renames = [rename for draft in _drafts(examination).values() for rename in draft.renames]
    return list(dict.fromkeys(_edit(examination.project, rename) for rename in renames))


def _with_warnings(report: Report, warnings: dict[Path, str]) -> Report:
    return report.model_copy(update={"warnings": (*report.warnings, *sorted(warnings.values()))})


def _linked_from_outside(project: Project, paths: set[Path]) -> set[Path]:
    """A link may lead only to a file that the project also holds under its own name."""
    tree, root = project.tree, project.tree.root.resolve()
    inside = {root / tree.relative(path) for path in (*tree.code, *tree.configs)}
    return {path for path in paths if path.resolve() not in inside}


def _drafts(examination: Examination) -> dict[Path, _Draft]:
    project, report = examination.project, examination.report
    shown = {(finding.path, finding.line) for finding in report.findings if finding.confidence != "low"}
    shown -= {(finding.path, finding.line) for finding in report.ignored}
    own_files = {*project.tree.code, *project.tree.configs}
    by_file: dict[Path, list[Rename]] = defaultdict(list)
    places = set()
    for context, detections in examination.editable:
        prover = proving.Prover(context)
        for detection in progress.counting("Finding the automatic fixes", detections):
            path, line = detection.path, detection.line
            if path not in own_files or (project.tree.relative(path), line) not in shown:
                continue
            if rename := prover.rename(detection):
                by_file[path].append(rename)
                places.add((path, line))
    drafts = {}
    for path, renames in progress.counting("Writing the edits", by_file.items()):
        if draft := _draft(project, path, renames, places):
            drafts[path] = draft
    return drafts


def _draft(project: Project, path: Path, renames: list[Rename], places: settings.Places) -> _Draft | None:
    try:
        data = project.drafts.get(path) or read_bytes(path)
        source = readers.source_of(path, data) if path in project.tree.code else None
    except (InputError, SyntaxError, ValueError, RecursionError):
        return None
    splices, in_python = [], []
    for rename in renames:
        if not rename.detection.in_settings:
            in_python.append(rename)
        elif splice := settings.splice(project, data, source, rename, places):
            splices.append(splice)
    if source and in_python:
        splices += python.PythonEditor(project, path, source).splices(in_python)
    content = documents.apply(data, splices, source)
    if content is None or content == data:
        return None
    return _Draft(data, content, [splice.rename for splice in splices if splice.rename])


def _verify(
    before: Examination, lookups: Lookups, drafts: dict[Path, _Draft]
) -> tuple[Examination, dict[Path, _Draft]]:
    """Drops drafts until a check bears out the rest. Returns that check, and those drafts."""
    project = before.project
    while drafts:
        contents = {path: draft.content for path, draft in drafts.items()}
        with progress.stage("Checking the edits"):
            after = pipeline.examine(replace(project, drafts=project.drafts | contents), lookups)
        refuted = _refuted(project, drafts, before.report, after.report)
        if not refuted:
            return after, drafts
        drafts = {path: draft for path, draft in drafts.items() if path not in refuted}
    return before, {}


def _refuted(project: Project, drafts: dict[Path, _Draft], before: Report, after: Report) -> set[Path]:
    """Returns the files in which what was mended is not gone, or something new has come."""
    old_counts, new_counts = _count_problems(before), _count_problems(after)
    paths = {project.tree.relative(path): path for path in drafts}
    refuted = set()
    for name, _ in new_counts - old_counts:
        if name not in paths:
            return set(drafts)  # It is in another file, and we cannot tell through which edit.
        refuted.add(paths[name])
    for name, path in paths.items():
        for rename in drafts[path].renames:
            key = name, rename.detection.change.id
            if 0 < old_counts[key] <= new_counts[key]:
                refuted.add(path)
    return refuted


def _count_problems(report: Report) -> Counter[tuple[str, str]]:
    counts = Counter((gap.path, str(gap.kind)) for gap in report.unchecked if gap.path and gap.incomplete)
    for finding in report.findings:
        if finding.confidence != "low":
            counts[finding.path, finding.change.id] += 1
    return counts


def _edit(project: Project, rename: Rename) -> Edit:
    path, line = project.tree.relative(rename.detection.path), rename.detection.line
    return Edit(path=path, line=line, old=rename.old, new=rename.new, evidence=rename.evidence)
