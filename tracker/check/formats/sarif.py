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

    def about_a_pin(
        rule: str, title: str, level: str, message: str, package: str, path: str | None, line: int | None
    ) -> None:
        place = (path, line) if path else _pinned_at(report, package)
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


def _pinned_at(report: Report, package: str) -> tuple[str, int | None]:
    pins = {upgrade.package: upgrade.pins[0] for upgrade in report.upgrades if upgrade.pins}
    if package not in pins:
        return ".", None
    return pins[package].path, pins[package].line


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, square brackets would make a link."""
    return {"text": text.replace("[", "\\[").replace("]", "\\]")}


def _locations(path: str, line: int | None) -> list[dict[str, Any]]:
    return [
        {"physicalLocation": {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": line or 1}}}
    ]


def _rule(change: Change) -> dict[str, Any]:
    rule: dict[str, Any] = {
        "id": change.id,
        "shortDescription": {"text": change.title},
        "help": {"text": change.body},
        "properties": {"tags": [change.package, change.group]},
    }
    if change.url:
        rule["helpUri"] = change.url
    return rule


def _level(finding: Finding) -> str:
    if finding.confidence == "high" and finding.change.kind == "breaking":
        return "error"
    if finding.confidence == "low":
        return "note"
    return "warning"


def _result(finding: Finding) -> dict[str, Any]:
    change = finding.change
    text = f"{change.package} {change.version}: {change.title} ({finding.reason}). {finding.advice or ''}"
    result: dict[str, Any] = {
        "ruleId": change.id,
        "level": _level(finding),
        "message": _message(text.strip()),
        "locations": _locations(finding.path, finding.line),
    }
    if finding.ignored_because:
        result["suppressions"] = [{"kind": "external", "justification": finding.ignored_because}]
    return result
