"""The report as SARIF 2.1.0, for code scanning."""

from typing import Any
from urllib.parse import quote

from tracker import __version__
from tracker.check.report import Finding, Report
from tracker.model.changes import Change


def render(report: Report) -> dict[str, Any]:
    findings = (*report.findings, *report.ignored)
    rules = {finding.change.id: _rule(finding.change) for finding in findings}
    results = list(map(_result, findings))
    pins = {upgrade.package: upgrade.pins[0] for upgrade in report.upgrades if upgrade.pins}

    def about_a_pin(
        rule: str, title: str, level: str, message: str, package: str, path: str | None, line: int | None
    ) -> None:
        place = (
            (path, line)
            if path
            else (pins[package].path, pins[package].line)
            if package in pins
            else (".", None)
        )
        rules[rule] = {"id": rule, "shortDescription": {"text": title}}
        results.append(
            {"ruleId": rule, "level": level, "message": _message(message), "locations": _locations(*place)}
        )

    for b in report.blockers:
        about_a_pin(
            f"blocker-{b.kind}",
            "The upgrade cannot be installed",
            "error",
            b.message,
            b.package,
            b.path,
            b.line,
        )
    for a in report.advisories:
        if a.status == "open":
            message = (
                f"{a.id} ({a.severity}) stays open in {a.package}; fixed in {a.fixed_in or 'no version yet'}"
            )
            about_a_pin(a.id, a.summary, "warning", message, a.package, None, None)
    notifications = [
        {"level": "warning" if gap.incomplete else "note", "message": _message(f"Not checked: {gap.message}")}
        for gap in report.unchecked
    ]
    run = {
        "tool": {
            "driver": {"name": "ml-release-tracker", "version": __version__, "rules": list(rules.values())}
        },
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": results,
        "properties": {"verdict": report.verdict},
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, square brackets would make a link."""
    return {"text": text.replace("[", "\\[").replace("]", "\\]")}


def _locations(path: str, line: int | None) -> list[dict[str, Any]]:
    return [
        {"physicalLocation": {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": line or 1}}}
    ]


def _rule(change: Change) -> dict[str, Any]:
    return {
        "id": change.id,
        "shortDescription": {"text": change.title},
        "help": {"text": change.body},
        "properties": {"tags": [change.package, change.group]},
    } | ({"helpUri": change.url} if change.url else {})


def _result(finding: Finding) -> dict[str, Any]:
    change = finding.change
    breaks = finding.confidence == "high" and change.kind == "breaking"
    text = (
        f"{change.package} {change.version}: {change.title} ({finding.reason}). {finding.advice or ''}"
    ).strip()
    suppressed = {"suppressions": [{"kind": "external", "justification": finding.ignored_because}]}
    return {
        "ruleId": change.id,
        "level": "error" if breaks else "note" if finding.confidence == "low" else "warning",
        "message": _message(text),
        "locations": _locations(finding.path, finding.line),
    } | (suppressed if finding.ignored_because else {})
