"""The report as SARIF 2.1.0, for code scanning. That would show an ignored finding, so none is in it."""

import os
from typing import Any
from urllib.parse import quote

from tracker import __version__
from tracker.check.formats import marks
from tracker.check.formats.marks import Mark
from tracker.model.report import Report


def render(report: Report) -> dict[str, Any]:
    found = list(marks.of(report))
    rules = {mark.rule: _rule(mark) for mark in found}
    notifications = [
        {"level": "warning" if gap.incomplete else "note", "message": _message(f"Not checked: {gap.message}")}
        for gap in report.unchecked
    ]
    # Code scanning refuses a whole file for one result with no place.
    notifications += [
        {"level": mark.level, "message": _message(mark.message)} for mark in found if not mark.place
    ]
    run = {
        "tool": {
            "driver": {"name": "ml-release-tracker", "version": __version__, "rules": list(rules.values())}
        },
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(mark) for mark in found if mark.place],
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
        rule |= {"helpUri": change.url} if change.url else {}
    return rule


def _result(mark: Mark) -> dict[str, Any]:
    assert mark.place
    file, region = {"uri": quote(os.fsencode(mark.place.path))}, {"startLine": mark.place.line or 1}
    return {
        "ruleId": mark.rule,
        "level": mark.level,
        "message": _message(mark.message),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
    }
