"""From the detectors' hits to findings: one for each line and change, with the team's ignores applied."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from tracker.check.detectors.base import Detection
from tracker.model import versions
from tracker.model.changes import CONFIDENCE_RANK
from tracker.model.report import Finding
from tracker.usage.project.ignores import Ignore
from tracker.usage.project.project import Project

_Pairs = list[tuple[Finding, Detection]]
_FEW = 2
# Once the sources show one of these, stored changes to the same name or parameter add nothing.
_SETTLING = (
    "module-removed",
    "name-removed",
    "only-raises",
    "parameter-removed",
    "parameter-moved",
    "keyword-ignored",
)


@dataclass
class Findings:
    found: list[Finding] = field(default_factory=list)
    # What a later change on the same line makes no news. It still stands in the way of the versions between.
    overtaken: list[Finding] = field(default_factory=list)
    # For each change, how many of its findings gave way to likelier ones.
    folded: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


def collect(project: Project, hits: Iterable[Detection]) -> Findings:
    surest: dict[tuple[object, ...], Detection] = {}
    for hit in hits:
        key = hit.path, hit.line, hit.change.id
        surest[key] = min(surest.get(key, hit), hit, key=_doubt)
    result = Findings()
    pairs = [(_finding(project, hit, result.warnings), hit) for hit in surest.values()]
    _fold([_unless_only_tested(*pair) for pair in _without_overtaken(pairs, result)], result)
    return result


def _doubt(hit: Detection) -> tuple[bool, int, bool]:
    """What the versions themselves show outranks a stored difference, but not a rule."""
    return not (hit.direct or "rule" in hit.change.evidence), CONFIDENCE_RANK[hit.confidence], hit.minor


def _finding(project: Project, hit: Detection, warnings: list[str]) -> Finding:
    reference = hit.reference
    finding = Finding(
        path=project.tree.relative(hit.path),
        line=hit.line,
        cell=reference.cell,
        confidence=hit.confidence,
        change=hit.change,
        reason=hit.match.reason,
        symbol=hit.symbol,
        advice=hit.advice,
        spot=hit.spot,
        parameter=hit.trigger.parameter if hit.trigger.when == "passed" and not hit.trigger.value else None,
        replacement=hit.successor.new if hit.successor else None,
        pin=project.place(hit.pin) if hit.pin else None,
    )
    reason = project.team.reason(hit.path, finding)
    for why in (why for named, why in reference.ignores if Ignore(why, named).covers(finding)):
        reason = why or reason
        if not why:
            warnings.append(f"{finding.place}: an ignore needs a reason after it, so it is not applied.")
    return finding.model_copy(update={"ignored_because": reason}) if reason else finding


def _without_overtaken(pairs: _Pairs, result: Findings) -> _Pairs:
    """Where a name is gone by the end, or a default changes again, what came before is no news."""
    gone = {(f.path, f.line, f.symbol) for f, _ in pairs if _is_removal(f)}
    settled = {_subject(hit) for f, hit in pairs if hit.direct and hit.trigger.what in _SETTLING}
    left_out = {_subject(hit) for f, hit in pairs if hit.trigger.when == "omitted" and _is_shown(f)}
    last_versions: dict[tuple[object, ...], str] = {}
    kept = []
    for f, hit in sorted(pairs, key=lambda pair: versions.sort_key(pair[0].change.version), reverse=True):
        overtaken = (f.path, f.line, f.symbol) in gone and not _is_removal(f)
        if not hit.direct and hit.trigger.when != "used":
            overtaken |= (*_subject(hit)[:-1], None) in settled
        if not hit.direct and hit.trigger.when in ("used", "passed", "positional"):
            overtaken |= _subject(hit) in settled and not (
                "rule" in f.change.evidence and f.change.kind == "breaking"
            )
        # The argument that avoids the first change avoids this one, too.
        avoided_by = (hit.trigger.unless_passed or "").partition("=")[0]
        overtaken |= avoided_by != hit.trigger.parameter and (*_subject(hit)[:-1], avoided_by) in left_out
        if hit.trigger.when == "omitted" and f.change.aspect == "default" and not f.ignored_because:
            same = f.path, f.line, f.symbol, hit.trigger.parameter, f.change.group, f.confidence
            overtaken |= last_versions.setdefault(same, f.change.version) != f.change.version
        if overtaken:
            result.overtaken.append(f)
        else:
            kept.append((f, hit))
    return kept


def _is_shown(finding: Finding) -> bool:
    return finding.confidence != "low" and not finding.ignored_because


def _subject(hit: Detection) -> tuple[object, ...]:
    return hit.path, hit.reference.span, hit.trigger.symbol.rpartition(".")[2], hit.trigger.parameter


def _is_removal(finding: Finding) -> bool:
    removes = any(t.when == "used" and t.symbol == finding.symbol for t in finding.change.triggers)
    return removes and finding.change.kind == "breaking" and finding.confidence == "high"


def _unless_only_tested(finding: Finding, hit: Detection) -> tuple[Finding, Detection]:
    """A test that merely calls what has changed will tell by itself whether that matters."""
    if hit.trigger.when == "called" and _is_vague(finding, hit) and _in_a_test(finding):
        reason = f"{finding.reason}; it is in a test"
        return finding.model_copy(update={"confidence": "low", "reason": reason}), hit
    return finding, hit


def _fold(pairs: _Pairs, result: Findings) -> None:
    """Where a change merely may touch many lines, it shows the likeliest, and counts the rest.

    It stays in the report whatever this hides, so the verdict is the same.
    """
    places = Counter(finding.change.id for finding, hit in pairs if _is_vague(finding, hit))
    told: dict[str, set[str]] = defaultdict(set)
    for finding, hit in sorted(
        pairs, key=lambda pair: (*_doubt(pair[1])[1:], _in_a_test(pair[0]), pair[0].path, pair[0].line)
    ):
        id_ = finding.change.id
        many = hit.trigger.when == "gradient" or places[id_] > _FEW
        if _is_vague(finding, hit) and many and ("medium" in told[id_] or (told[id_] and hit.minor)):
            finding = finding.model_copy(update={"confidence": "low"})
            result.folded[id_] += 1
        elif _is_shown(finding):
            told[id_].add(finding.confidence)
        result.found.append(finding)


def _is_vague(finding: Finding, hit: Detection) -> bool:
    """Whether nothing is wrong with the line itself, and it only runs something that has changed."""
    runs = hit.trigger.when == "gradient" or (
        hit.trigger.when in ("called", "omitted") and finding.change.effect == "silent"
    )
    return runs and finding.confidence == "medium" and not finding.ignored_because


def _in_a_test(finding: Finding) -> bool:
    return re.search(r"(?:^|[/_])tests?[/_.]", finding.path) is not None
