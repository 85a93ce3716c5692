"""The sentences that the terminal and the Markdown report share."""

from tracker.check.report import AdvisoryStatus, Finding, Report, Upgrade
from tracker.evidence import flaws
from tracker.model.changes import Change, tally
from tracker.util.text import plural

LABELS = {"silent": "Silent", "error": "Error", "platform": "Platform", "deprecation": "Deprecated"}
NOTICES = {"platform": "Platform", "wrong-results": "Fixes", "regression": "Known bug"}


def summary(report: Report) -> str:
    parts = [
        plural(len(report.blockers), "blocker") if report.blockers else "",
        tally(findings[0].change for findings in report.by_change()).replace(", ", " · "),
        "incomplete" if report.incomplete and report.verdict != "incomplete" else "",
    ]
    return " · ".join(filter(None, parts))


def heading(upgrade: Upgrade) -> str:
    same = upgrade.from_ == upgrade.to
    return f"{upgrade.package} {upgrade.from_}" + (" (no upgrade)" if same else f" → {upgrade.to}")


def version(findings: list[Finding]) -> str:
    """Of a change that is made on the spot, we know only that the target has it."""
    change = findings[0].change
    return f"by {change.version}" if change.id == findings[0].spot else change.version


def folded(report: Report, change: Change) -> list[str]:
    counts = (one.places for one in report.folded if one.change == change.id)
    return [f"{plural(count, 'more place')} that it may touch (--all)" for count in counts]


def notices(report: Report, everything: bool = False) -> tuple[list[Change], list[str]]:
    """Those to show, the most urgent first, and one line in the place of the rest."""
    elsewhere = set() if everything else {id_ for upgrade in report.upgrades for id_ in upgrade.elsewhere}
    changes = {change.id: change for upgrade in report.upgrades for change in upgrade.notices}
    shown = sorted(
        (c for c in changes.values() if c.id not in elsewhere), key=lambda change: change.urgency()
    )
    rest = f"{plural(len(elsewhere), 'note')} on other platforms, builds and minimum versions (--all)"
    return shown, [rest] if elsewhere else []


def _advisory(advisory: AdvisoryStatus) -> str:
    if advisory.status != "open":
        return f"{advisory.id} ({advisory.severity})"
    until = f"until {advisory.fixed_in}" if advisory.fixed_in else "no fix yet"
    return f"{advisory.id} ({advisory.severity}, {until})"


def security(report: Report) -> list[str]:
    """Serious advisories are named, and the others counted."""
    lines = []
    for status, verb in (
        ("fixed", "Upgrading fixes"),
        ("open", "Still open:"),
        ("unknown", "Affected versions unknown:"),
    ):
        chosen = [advisory for advisory in report.advisories if advisory.status == status]
        serious = [advisory for advisory in chosen if advisory.severity in flaws.SERIOUS][:5]
        named = list(map(_advisory, serious))
        rest = [advisory.severity for advisory in chosen if advisory not in serious]
        counted = ", ".join(
            f"{rest.count(s)} {'of unknown severity' if s == 'unknown' else s}"
            for s in flaws.SEVERITIES
            if s in rest
        )
        if chosen:
            lines.append(f"{verb} {', '.join(named)}{'; also ' if named and rest else ''}{counted}.")
    for package, version in {
        u.package: u.without_serious_advisories for u in reversed(report.upgrades)
    }.items():
        if any(a.package == package and a.severity in flaws.SERIOUS for a in report.advisories):
            lines.append(
                f"The oldest {package} with no advisory rated high or critical is {version}."
                if version
                else f"Every known {package} from here on has an advisory rated high or critical."
            )
    return lines


def closing(report: Report) -> list[str]:
    lines = [f"Assumed: {upgrade.assumed}." for upgrade in report.upgrades if upgrade.assumed]
    lines += [
        f"The newest {u.package} that you can reach with no finding is {u.reachable}."
        for u in report.upgrades
        if u.reachable and u.reachable != u.to
    ]
    lines += [
        f"{plural(u.unmatchable, 'breaking change')} could not be held against code, for lack of a symbol: "
        f"read `tracker changes {u.package} {u.from_}..{u.to}`."
        for u in report.upgrades
        if u.unmatchable
    ]
    counts = [
        f"{plural(report.files, 'file')} read",
        f"{plural(sum(u.unmatched - u.unmatchable for u in report.upgrades), 'other breaking change')} "
        "matched nothing",
        f"{plural(report.hidden, 'doubtful finding')} hidden (--all)" if report.hidden else "",
        f"{len(report.ignored)} ignored" if report.ignored else "",
    ]
    baseline = [f"Includes the shipped baseline of {report.baseline}."] if report.baseline else []
    return [*lines, "; ".join(filter(None, counts)) + ".", *baseline]
