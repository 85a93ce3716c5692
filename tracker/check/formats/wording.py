"""The sentences that the terminal and the Markdown report share."""

from tracker.evidence import vulnerabilities
from tracker.model import versions
from tracker.model.changes import Change, tally
from tracker.model.report import AdvisoryStatus, Finding, Report, Upgrade
from tracker.util.text import plural, unique

LABELS = {"silent": "Silent", "error": "Error", "platform": "Platform", "deprecation": "Deprecated"}
_MOST_UPGRADES = 6
NOTICES = {"platform": "Platform", "wrong-results": "Fixes", "regression": "Known bug"}


def entries(report: Report) -> list[list[Finding]]:
    """The findings of each change. Those of the keywords that one callable has lost stand together."""
    groups: dict[object, list[Finding]] = {}
    for findings in report.by_change():
        change, symbols = findings[0].change, {finding.symbol for finding in findings}
        is_keyword = all(finding.parameter for finding in findings) and change.kind == "breaking"
        is_lost = is_keyword and change.effect == "error" and len(symbols) == 1
        groups.setdefault((change.package, *symbols) if is_lost else change.id, []).extend(findings)
    return [sorted(some, key=lambda f: (f.path, f.line)) if lost(some) else some for some in groups.values()]


def lost(findings: list[Finding]) -> str | None:
    """The title of an entry that holds several keywords."""
    keywords = {finding.parameter for finding in findings}
    if len(keywords) < 2 or None in keywords or findings[0].change.effect != "error":
        return None
    return f"`{findings[0].symbol}` no longer takes {len(keywords)} of the keywords that it is given"


def advice(findings: list[Finding]) -> list[str]:
    return list(unique(finding.advice for finding in findings if finding.advice))


def title(report: Report) -> str:
    if not report.upgrades:
        return f"No package is upgraded since {report.base}"
    named = [heading(upgrade) for upgrade in report.upgrades]
    if len(named) <= _MOST_UPGRADES:
        return ", ".join(named)
    telling = {f.change.package for f in report.findings} | {blocker.package for blocker in report.blockers}
    first = [heading(u) for u in sorted(report.upgrades, key=lambda u: u.package not in telling)]
    return f"{', '.join(first[:_MOST_UPGRADES])} and {len(named) - _MOST_UPGRADES} more"


def has_verdict(report: Report) -> bool:
    """Where nothing was to be checked, "nothing-found" would claim too much."""
    return bool(report.upgrades) or report.verdict != "nothing-found"


def following(report: Report) -> list[str]:
    moves = unique(f"{move.package} {move.from_} → {move.to}" for move in report.moves if not move.blocks)
    return [f"With it: {', '.join(moves)}."] if moves else []


def summary(report: Report) -> str:
    parts = [
        plural(len(report.blockers), "blocker") if report.blockers else "",
        tally(findings[0].change for findings in entries(report)).replace(", ", " · "),
        "incomplete" if report.incomplete and report.verdict != "incomplete" else "",
    ]
    return " · ".join(filter(None, parts))


def heading(upgrade: Upgrade) -> str:
    same = upgrade.from_ == upgrade.to
    return f"{upgrade.package} {upgrade.from_}" + (" (no upgrade)" if same else f" → {upgrade.to}")


def version(findings: list[Finding]) -> str:
    """Of a change that is made on the spot, we know only that the target has it."""
    change = findings[0].change
    if len({finding.change.version for finding in findings}) > 1:
        return f"by {max((finding.change.version for finding in findings), key=versions.sort_key)}"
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
        ("introduced", "Upgrading introduces"),
        ("fixed", "Upgrading fixes"),
        ("open", "Still open:"),
        ("unknown", "Affected versions unknown:"),
    ):
        chosen = [
            one for one in report.advisories if ("introduced" if one.introduced else one.status) == status
        ]
        serious = [
            advisory
            for advisory in chosen
            if advisory.severity in vulnerabilities.SERIOUS or advisory.introduced
        ][:5]
        named = list(map(_advisory, serious))
        rest = [advisory.severity for advisory in chosen if advisory not in serious]
        counted = ", ".join(
            f"{rest.count(s)} {'of unknown severity' if s == 'unknown' else s}"
            for s in vulnerabilities.SEVERITIES
            if s in rest
        )
        if chosen:
            lines.append(f"{verb} {', '.join(named)}{'; also ' if named and rest else ''}{counted}.")
    for package, version in {
        u.package: u.without_serious_advisories for u in reversed(report.upgrades)
    }.items():
        if any(a.package == package and a.severity in vulnerabilities.SERIOUS for a in report.advisories):
            lines.append(
                f"The oldest {package} with no advisory rated high or critical is {version}."
                if version
                else f"Every known {package} from here on has an advisory rated high or critical."
            )
    return lines


def trying(report: Report) -> str:
    return f"To see whether your results change, run `{report.compare}`."


def closing(report: Report) -> list[str]:
    if not report.upgrades:
        return []
    lines = [f"Assumed: {upgrade.assumed}." for upgrade in report.upgrades if upgrade.assumed]
    lines += [
        f"The newest {u.package} that you can reach with no finding is {u.reachable}."
        for u in report.upgrades
        if u.reachable and u.reachable != u.to and report.verdict != "nothing-found"
    ]
    lines += [
        f"{plural(u.unmatchable, 'breaking change')} could not be held against code, for lack of a symbol: "
        f"read `tracker changes {u.package} {u.from_}..{u.to}`."
        for u in report.upgrades
        if u.unmatchable
    ]
    lines += [trying(report)] if report.compare else []
    if len(report.upgrades) > _MOST_UPGRADES:
        lines.append(f"Checked: {', '.join(map(heading, report.upgrades))}.")
    counts = [
        f"{plural(report.files, 'file')} read",
        f"{plural(sum(u.unmatched - u.unmatchable for u in report.upgrades), 'other breaking change')} "
        "matched nothing",
        f"{plural(report.hidden, 'doubtful finding')} hidden (--all)" if report.hidden else "",
        f"{len(report.ignored)} ignored" if report.ignored else "",
    ]
    baseline = [f"Includes the shipped baseline of {report.baseline}."] if report.baseline else []
    return [*lines, "; ".join(filter(None, counts)) + ".", *baseline]
