"""The report as SARIF 2.1.0, for code scanning. That would show an ignored finding, so none is in it."""

import os
from typing import Any
from urllib.parse import quote

from tracker import __version__
from tracker.check.formats import marks
from tracker.check.formats.marks import Mark
from tracker.model.places import Place
from tracker.model.report import Report


def render(report: Report) -> dict[str, Any]:
    rules, results, notifications = {}, [], []
    for gap in report.unchecked:
        level = "warning" if gap.incomplete else "note"
        notifications.append({"level": level, "message": _message(f"Not checked: {gap.message}")})
    for mark in marks.of(report):
        rules[mark.rule] = _rule(mark)
        result: dict[str, Any] = {"level": mark.level, "message": _message(mark.message)}
        if mark.place:
            results.append({"ruleId": mark.rule, **result, "locations": [_location(mark.place)]})
        else:
            # Code scanning refuses a whole file for one result with no place.
            notifications.append(result)
    driver = {"name": "ml-release-tracker", "version": __version__, "rules": list(rules.values())}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": results,
        "properties": {"verdict": report.verdict},
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, square brackets would make a link."""
    return {"text": text.replace("[", "\\[").replace("]", "\\]")}


def _rule(mark: Mark) -> dict[str, Any]:
    rule: dict[str, Any] = {"id": mark.rule, "shortDescription": {"text": mark.title}}
    if change := mark.change:
        rule |= {"help": {"text": change.body}, "properties": {"tags": [change.package, change.group]}}
        if change.url:
            rule["helpUri"] = change.url
    return rule


def _location(place: Place) -> dict[str, Any]:
    file = {"uri": quote(os.fsencode(place.path))}
    return {"physicalLocation": {"artifactLocation": file, "region": {"startLine": place.line or 1}}}
