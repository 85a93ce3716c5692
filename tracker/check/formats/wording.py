"""The sentences that the terminal and the Markdown report share."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from tracker.evidence import vulnerabilities
from tracker.model import versions
from tracker.model.changes import Change, tally
from tracker.model.report import AdvisoryStatus, Finding, Report, Unchecked, Upgrade
from tracker.util.text import first_few, plural, unique

LABELS = {"silent": "Silent", "error": "Error", "platform": "Platform", "deprecation": "Deprecated"}
NOTICES = {"platform": "Platform", "wrong-results": "Fixed bug", "regression": "Known bug"}
_ADVISORIES = {
    "introduced": "Upgrading introduces",
    "fixed": "Upgrading fixes",
    "open": "Still open:",
    "unknown": "Affected versions unknown:",
}
_MEANINGS = {
    "blocked": "This upgrade is blocked",
    "breaks": "This upgrade breaks your code or changes its results",
    "review": "This upgrade may affect your code",
    "incomplete": "We found nothing, but could not check everything",
    "nothing-found": "We found nothing that affects your code",
}
_MOST_UPGRADES, _MOST_ADVISORIES, _MOST_CLEARED, _MOST_NOTES_GAPS = 6, 5, 5, 2


def entries(report: Report) -> list[list[Finding]]:
    """Returns the findings of each change. The keywords that one callable has lost are one entry."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for findings in report.by_change():
        change, symbol = findings[0].change, findings[0].symbol
        is_one_callables = all(finding.parameter and finding.symbol == symbol for finding in findings)
        if is_one_callables and change.kind == "breaking" and change.effect == "error":
            groups[change.package, symbol] += findings
        else:
            groups[change.id] += findings
    for findings in filter(lost_keywords, groups.values()):
        findings.sort(key=lambda finding: (finding.path, finding.line))
    return list(groups.values())


def lost_keywords(findings: list[Finding]) -> str | None:
    """Returns the title of an entry that holds several keywords."""
    keywords = {finding.parameter for finding in findings}
    if len(keywords) < 2 or None in keywords or findings[0].change.effect != "error":
        return None
    return f"`{findings[0].symbol}` no longer takes {len(keywords)} of the keywords that it is given"


def reason(finding: Finding) -> str:
    if finding.run == "not-reached":
        return f"{finding.reason}; the run did not reach it"
    return finding.reason


def advice(findings: list[Finding]) -> tuple[str, ...]:
    return unique(finding.advice for finding in findings if finding.advice)


def title(report: Report) -> str:
    if not report.upgrades:
        return f"No package is upgraded since {report.base}"
    upgrades = list(report.upgrades)
    if len(upgrades) > _MOST_UPGRADES:
        troubled = {finding.change.package for finding in report.standing}
        troubled.update(blocker.package for blocker in report.blockers)
        upgrades.sort(key=lambda upgrade: upgrade.package not in troubled)
    return first_few(list(map(_heading, upgrades)), _MOST_UPGRADES)


def has_verdict(report: Report) -> bool:
    """Where nothing was to be checked, "nothing-found" would claim too much."""
    return bool(report.upgrades) or report.verdict != "nothing-found"


def has_no_upgrade(report: Report) -> bool:
    """In an incomplete check, the versions may be the same only because no newer one could be seen."""
    is_same = all(upgrade.from_ == upgrade.to for upgrade in report.upgrades)
    return is_same and report.verdict == "nothing-found"


def headline(report: Report) -> str:
    if has_verdict(report):
        return f"{report.verdict.upper()}: {title(report)}"
    return title(report)


def following(report: Report) -> Iterator[str]:
    moves = []
    for move in report.moves:
        if not move.blocks:
            moves.append(f"{move.package} {move.from_} → {move.to}")
    if moves:
        yield f"Also upgraded: {', '.join(unique(moves))}."


def summary(report: Report) -> str:
    """What the verdict means, in a sentence."""
    if not has_verdict(report):
        return ""
    counts = []
    if report.blockers:
        counts.append(plural(len(report.blockers), "blocker"))
    if changes := tally(findings[0].change for findings in entries(report)):
        counts.append(changes)
    if count := len(general(report)):
        counts.append(f"{plural(count, 'change')} that may affect any code")
    sentence = _MEANINGS[report.verdict]
    if has_no_upgrade(report):
        sentence = "You already use this version, so nothing was compared"
    if counts:
        sentence += f": {', '.join(counts)}"
    if report.incomplete and report.verdict != "incomplete":
        sentence += ". The check is incomplete"
    if any(gap.unfetched for gap in report.unchecked):
        sentence += ". We could not fetch the code of both versions"
    return f"{sentence}."


def _heading(upgrade: Upgrade) -> str:
    if upgrade.from_ == upgrade.to:
        return f"{upgrade.package} {upgrade.from_} (no upgrade)"
    return f"{upgrade.package} {upgrade.from_} → {upgrade.to}"


def version(findings: list[Finding]) -> str:
    """Of a change that is made on the spot, we know only that the target has it."""
    named = {finding.change.version for finding in findings}
    if len(named) > 1 or findings[0].change.id == findings[0].spot:
        return f"{max(named, key=versions.sort_key)} or earlier"
    return findings[0].change.version


def folded(report: Report, change: Change) -> Iterator[str]:
    for count in report.folded:
        if count.change == change.id:
            yield f"{plural(count.places, 'more place')} that it may affect (--all)"


def general(report: Report) -> list[Change]:
    """The changes that apply to all code, unless a run has shown what they do to this."""
    if report.run:
        return []
    return _all_general(report)


def _all_general(report: Report) -> list[Change]:
    return list({change.id: change for upgrade in report.upgrades for change in upgrade.general}.values())


def general_lines(report: Report) -> Iterator[str]:
    for change in general(report):
        text = f"{change.package} {change.version}: {change.title}. {change.advice or ''}"
        yield f"{text.strip()} (id {change.id})"


def notices(report: Report, everything: bool = False) -> tuple[list[Change], list[str]]:
    """Returns those to show, the most urgent first, and one line in the place of the rest."""
    changes = {}
    elsewhere: set[str] = set()
    for upgrade in report.upgrades:
        for change in upgrade.notices:
            changes[change.id] = change
        if not everything:
            elsewhere.update(upgrade.elsewhere)
    shown = sorted((change for change in changes.values() if change.id not in elsewhere), key=Change.urgency)
    if not elsewhere:
        return shown, []
    return shown, [
        f"{plural(len(elsewhere), 'note')} on other platforms, builds and minimum versions (--all)"
    ]


def security(report: Report) -> Iterator[str]:
    by_status: dict[str, list[AdvisoryStatus]] = defaultdict(list)
    serious = set()
    for advisory in report.advisories:
        by_status["introduced" if advisory.introduced else advisory.status].append(advisory)
        if advisory.severity in vulnerabilities.SERIOUS:
            serious.add(advisory.package)
    for status, verb in _ADVISORIES.items():
        if status in by_status:
            yield f"{verb} {name_advisories(by_status[status])}."
    oldest = {upgrade.package: upgrade.without_serious_advisories for upgrade in reversed(report.upgrades)}
    for package, secure in oldest.items():
        if package in serious and secure:
            yield f"The oldest {package} with no advisory rated high or critical is {secure}."
        elif package in serious:
            yield f"Every later {package} that we know also has an advisory rated high or critical."


def name_advisories(advisories: list[AdvisoryStatus]) -> str:
    """Serious advisories are named, and the others counted."""
    named: list[str] = []
    rest: Counter[str] = Counter()
    for advisory in advisories:
        is_serious = advisory.severity in vulnerabilities.SERIOUS or advisory.introduced
        if not is_serious or len(named) == _MOST_ADVISORIES:
            rest[advisory.severity] += 1
        else:
            named.append(_advisory(advisory))
    counts = [f"{rest[severity]} {severity}" for severity in vulnerabilities.SEVERITIES if severity in rest]
    counted = ", ".join(counts).replace("unknown", "of unknown severity")
    return "; also ".join(filter(None, (", ".join(named), counted)))


def _advisory(advisory: AdvisoryStatus) -> str:
    severity = advisory.severity.replace("unknown", "severity unknown")
    if advisory.status != "open":
        return f"{advisory.id} ({severity})"
    if advisory.fixed_in:
        return f"{advisory.id} ({severity}, until {advisory.fixed_in})"
    return f"{advisory.id} ({severity}, no fix yet)"


def compare_hint(report: Report) -> str:
    return f"To see whether your results change, run `{report.compare}`."


def run_summary(report: Report) -> Iterator[str]:
    if not report.run:
        return
    yield report.run.tally() if report.run.tests else report.run.extent()
    if cleared := [finding for finding in report.findings if finding.run == "cleared"]:
        yield f"The run cleared {plural(len(cleared), 'finding')}, though other data may give other results:"
    for finding in cleared[:_MOST_CLEARED]:
        yield f"{finding.place}: {finding.change.title}"
    if len(cleared) > _MOST_CLEARED:
        yield f"and {len(cleared) - _MOST_CLEARED} more (--format json)"
    if count := len(_all_general(report)):
        yield f"{plural(count, 'change')} that may affect any code: tested only as far as this run reached."
    if report.run.bisection:
        yield report.run.bisection.sentence()


def assumptions(report: Report) -> Iterator[str]:
    for upgrade in report.upgrades:
        if upgrade.assumed:
            yield f"{upgrade.assumed}."


def scope(report: Report) -> Iterator[str]:
    """How much was checked."""
    upgrades = report.upgrades
    if not upgrades:
        return
    if len(upgrades) > _MOST_UPGRADES:
        yield f"{', '.join(map(_heading, upgrades))}."
    unmatched = sum(upgrade.unmatched - upgrade.unmatchable for upgrade in upgrades)
    sentences = [f"{plural(report.files, 'file')}."]
    if unmatched:
        sentences.append(f"{plural(unmatched, 'other breaking change')} matched none of your code.")
    if report.hidden:
        sentences.append(f"{plural(report.hidden, 'low-confidence finding')} hidden (--all).")
    if report.ignored:
        sentences.append(f"{plural(len(report.ignored), 'finding')} ignored.")
    if report.baseline:
        sentences.append(f"Includes built-in data from {report.baseline}.")
    yield " ".join(sentences)


def gaps(unchecked: Sequence[Unchecked]) -> list[str]:
    """What was not checked. Where the notes of many packages are lacking, they share the last line."""
    notes = [gap for gap in unchecked if gap.kind == "notes" and gap.versions]
    if len(notes) <= _MOST_NOTES_GAPS:
        return [gap.message for gap in unchecked]
    lacking: Counter[str | None] = Counter()
    for gap in notes:
        lacking[gap.package] += len(gap.versions)
    counts = first_few([f"{package} ({count})" for package, count in lacking.most_common()], _MOST_UPGRADES)
    shared = f"the notes of {lacking.total()} releases, which are missing or cut short: {counts}"
    return [*(gap.message for gap in unchecked if gap not in notes), shared]
