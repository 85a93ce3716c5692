"""Where GitHub shows a line of the checked commit."""

import os
from collections.abc import Mapping
from urllib.parse import quote

from tracker.check.formats import marks
from tracker.model.places import Place
from tracker.model.report import Report

# GitHub renders these, and then has no lines to point at.
_RENDERED = (".ipynb", ".md", ".rst")


def commit_url(variables: Mapping[str, str]) -> str | None:
    """Returns the address that a workflow's files are under, or None outside a workflow."""
    server, repository, commit = (
        variables.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "SHA")
    )
    if not server or not repository or not commit:
        return None
    return quote(f"{server.rstrip('/')}/{repository}/blob/{commit}", safe=":/")


def line_url(commit: str, report: Report, place: Place) -> str | None:
    """Returns None for a place outside the repository."""
    found = marks.in_repository(report, place)
    if found is None:
        return None
    query = "?plain=1" if found.path.lower().endswith(_RENDERED) else ""
    return f"{commit}/{quote(os.fsencode(found.path))}{query}#L{found.line or 1}"
