"""From detections to findings: one for each line and change, with the team's ignores applied."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from tracker.check.detectors.base import Detection
from tracker.model import versions
from tracker.model.confidence import CONFIDENCE_RANK, Doubt, Match
from tracker.model.report import Finding
from tracker.usage.project.ignores import Ignore
from tracker.usage.project.project import Project

# A change that merely may touch this many lines shows them all.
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
_TEST_PATH = re.compile(r"(?:^|[/_])tests?[/_.]")
# A test that merely calls what has changed will tell by itself whether that matters.
_IN_A_TEST = Match("it is in a test", Doubt.RARELY_MATTERS)


@dataclass
class Findings:
    found: list[Finding] = field(default_factory=list)
    # What a later change on the same line makes no news. It still stands in the way of the versions between.
    overtaken: list[Finding] = field(default_factory=list)
    # For each change, how many of its findings gave way to likelier ones.
    folded: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


@dataclass
class _Candidate:
    """A finding, while its detection is still needed to weigh it."""

    finding: Finding
    detection: Detection

    @property
    def is_shown(self) -> bool:
        return self.finding.confidence != "low" and not self.finding.ignored_because

    @property
    def is_in_a_test(self) -> bool:
        return _TEST_PATH.search(self.finding.path) is not None

    @property
    def is_removal(self) -> bool:
        change, symbol = self.finding.change, self.finding.symbol
        if change.kind != "breaking" or self.finding.confidence != "high":
            return False
        return any(trigger.when == "used" and trigger.symbol == symbol for trigger in change.triggers)

    @property
    def is_vague(self) -> bool:
        """Whether nothing is wrong with the line itself, and it only runs something that has changed."""
        if self.finding.confidence != "medium" or self.finding.ignored_because:
            return False
        when = self.detection.trigger.when
        return when == "gradient" or (
            when in ("called", "omitted") and self.finding.change.effect == "silent"
        )

    @property
    def line_and_symbol(self) -> tuple[str, int, str]:
        return self.finding.path, self.finding.line, self.finding.symbol

    @property
    def condition(self) -> tuple[object, ...]:
        """What a statement does, and in which version that comes to matter."""
        trigger = self.detection.trigger
        return (
            self.finding.path,
            self.finding.line,
            trigger.when,
            trigger.parameter,
            self.finding.change.version,
        )

    def subject(self, parameter: str | None) -> tuple[object, ...]:
        """Identifies a name or one of its parameters in a statement, however a change spells the name."""
        detection = self.detection
        return (
            detection.path,
            detection.reference.span,
            detection.trigger.symbol.rpartition(".")[2],
            parameter,
        )

    def weaken(self, match: Match) -> None:
        self.finding = self.finding.model_copy(
            update={"confidence": match.confidence, "reason": match.reason}
        )


def collect(project: Project, detections: Iterable[Detection]) -> Findings:
    surest: dict[tuple[object, ...], Detection] = {}
    for detection in detections:
        key = detection.path, detection.line, detection.change.id
        surest[key] = min(surest.get(key, detection), detection, key=_rank)
    result = Findings()
    candidates = []
    for detection in surest.values():
        finding = _with_ignores(project, detection, _finding(project, detection), result.warnings)
        candidates.append(_Candidate(finding, detection))
    candidates, result.overtaken = _split_overtaken(candidates)
    for candidate in candidates:
        if candidate.detection.trigger.when == "called" and candidate.is_vague and candidate.is_in_a_test:
            candidate.weaken(candidate.detection.match.weakened_by(_IN_A_TEST))
    candidates.sort(key=_likeliest_first)
    result.folded = _fold(candidates)
    result.found = [candidate.finding for candidate in candidates]
    return result


def _rank(detection: Detection) -> tuple[bool, int, bool]:
    """What the versions themselves show outranks a stored difference, but not a rule."""
    is_only_stored = not detection.api_change and "rule" not in detection.change.evidence
    return is_only_stored, CONFIDENCE_RANK[detection.confidence], detection.is_minor


def _likeliest_first(candidate: _Candidate) -> tuple[object, ...]:
    detection, finding = candidate.detection, candidate.finding
    rank = CONFIDENCE_RANK[detection.confidence]
    return rank, detection.is_minor, candidate.is_in_a_test, finding.path, finding.line


def _finding(project: Project, detection: Detection) -> Finding:
    trigger = detection.trigger
    is_about_a_keyword = trigger.when == "passed" and not trigger.value
    return Finding(
        path=project.tree.relative(detection.path),
        line=detection.line,
        cell=detection.reference.cell,
        confidence=detection.confidence,
        change=detection.change,
        reason=detection.match.reason,
        symbol=detection.symbol,
        advice=detection.advice,
        spot=detection.spot,
        parameter=trigger.parameter if is_about_a_keyword else None,
        replacement=detection.successor.new if detection.successor else None,
        is_renamed=bool(detection.successor and detection.successor.proven),
        pin=project.place(detection.pin) if detection.pin else None,
        mended_by=detection.mended_by,
    )


def _with_ignores(project: Project, detection: Detection, finding: Finding, warnings: list[str]) -> Finding:
    """An ignore in the code takes precedence over one in the team's settings."""
    reason = project.team.reason(detection.path, finding)
    for named, inline_reason in detection.reference.ignores:
        if not Ignore(inline_reason, named).covers(finding):
            continue
        if inline_reason:
            reason = inline_reason
        else:
            warnings.append(f"{finding.place}: an ignore needs a reason after it, so it is not applied.")
    if not reason:
        return finding
    return finding.model_copy(update={"ignored_because": reason})


def _split_overtaken(candidates: list[_Candidate]) -> tuple[list[_Candidate], list[Finding]]:
    """Where a name is gone by the end, or a default changes again, what came before is no news."""
    removed, settled, omitted, ruled = set(), set(), set(), set()
    for candidate in candidates:
        trigger = candidate.detection.trigger
        if "rule" in candidate.finding.change.evidence and trigger.when == "omitted":
            ruled.add(candidate.condition)
        if candidate.is_removal:
            removed.add(candidate.line_and_symbol)
        if candidate.detection.api_change and trigger.what in _SETTLING:
            settled.add(candidate.subject(trigger.parameter))
        if trigger.when == "omitted" and candidate.is_shown:
            omitted.add(candidate.subject(trigger.parameter))
    shown_otherwise = {
        each.subject(each.detection.trigger.parameter)
        for each in candidates
        if each.is_shown and each.detection.api_change and each.detection.trigger.what != "warning-expired"
    }
    last_versions: dict[tuple[object, ...], str] = {}
    kept, overtaken = [], []
    newest_first = sorted(
        candidates, key=lambda each: versions.sort_key(each.finding.change.version), reverse=True
    )
    for candidate in newest_first:
        finding, trigger = candidate.finding, candidate.detection.trigger
        changes_again = False
        if trigger.when == "omitted" and finding.change.aspect == "default" and not finding.ignored_because:
            default = candidate.line_and_symbol, trigger.parameter, finding.change.group, finding.confidence
            changes_again = (
                last_versions.setdefault(default, finding.change.version) != finding.change.version
            )
        is_gone = candidate.line_and_symbol in removed and not candidate.is_removal
        # The argument that avoids another change avoids this one, too.
        avoided_by = (trigger.unless_passed or "").partition("=")[0]
        is_avoided = avoided_by != trigger.parameter and candidate.subject(avoided_by) in omitted
        is_ruled = "rule" not in finding.change.evidence and candidate.condition in ruled
        # The sources' own word on a parameter says more than a warning of it that came and went.
        is_foretold = (
            trigger.what == "warning-expired" and candidate.subject(trigger.parameter) in shown_otherwise
        )
        if (
            changes_again
            or is_ruled
            or is_foretold
            or is_gone
            or is_avoided
            or _is_settled(candidate, settled)
        ):
            overtaken.append(finding)
        else:
            kept.append(candidate)
    return kept, overtaken


def _is_settled(candidate: _Candidate, settled: set[tuple[object, ...]]) -> bool:
    """Whether a stored change is about a name or a parameter that the sources show to be gone."""
    change, trigger = candidate.detection.change, candidate.detection.trigger
    if candidate.detection.api_change:
        return False
    if trigger.when != "used" and candidate.subject(None) in settled:
        return True
    if "rule" in change.evidence and change.kind == "breaking":
        return False
    return (
        trigger.when in ("used", "passed", "positional") and candidate.subject(trigger.parameter) in settled
    )


def _fold(candidates: list[_Candidate]) -> Counter[str]:
    """Where a change merely may touch many lines, hides all but the first. Returns how many are hidden.

    The change stays in the report whatever this hides, so the verdict is the same.
    """
    places = Counter(candidate.finding.change.id for candidate in candidates if candidate.is_vague)
    folded: Counter[str] = Counter()
    shown, shown_with_doubt = set(), set()
    for candidate in candidates:
        detection = candidate.detection
        id_ = detection.change.id
        has_many_places = detection.trigger.when == "gradient" or places[id_] > _FEW
        has_a_likelier = id_ in shown_with_doubt or (id_ in shown and detection.is_minor)
        if candidate.is_vague and has_many_places and has_a_likelier:
            candidate.weaken(Match(detection.match.reason, Doubt.RARELY_MATTERS))
            folded[id_] += 1
        elif candidate.is_shown:
            shown.add(id_)
            if detection.match.doubt:
                shown_with_doubt.add(id_)
    return folded
