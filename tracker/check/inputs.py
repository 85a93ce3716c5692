"""Digests of all that a check depends on, which are far quicker to get than the check."""

import hashlib
import platform
from collections.abc import Iterable
from pathlib import Path

import tracker
from tracker.check import gaps, pipeline, security
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Plan, Span, available
from tracker.errors import InputError
from tracker.model.report import Report
from tracker.usage.project.project import Project
from tracker.util.fingerprint import code_version
from tracker.util.text import digest, read_bytes


def of_project(project: Project, lookups: Lookups, plan: Plan) -> str:
    """`plan` has the upgrades that are asked for, before any is lowered to what installs."""
    tree = project.tree
    ours = code_version(tracker), platform.python_version(), lookups.config.packages, lookups.offline
    settings = project.options, project.pins.all(), project.team, project.rules, project.unchecked
    files = sorted({*tree.code, *tree.configs, *tree.compiled, *project.pins.files})
    return digest(ours, settings, plan, files, *map(_content, files))


def _content(file: Path) -> str:
    try:
        return hashlib.sha256(read_bytes(file)).hexdigest()
    except InputError as error:
        return str(error)


def of_upgrades(lookups: Lookups, report: Report) -> str:
    """Brings what is known of a report's packages up to date, as its check would."""
    spans = [Span(upgrade.package, upgrade.from_, upgrade.to) for upgrade in report.upgrades]
    lookups.history.update({span.package: span.new for span in spans})
    lookups.history.find_notes(pipeline.untracked(lookups, spans))
    return digest(*(_known(lookups, span) for span in spans))


def _known(lookups: Lookups, span: Span) -> Iterable[object]:
    package = span.package
    if package in lookups.config.packages:
        return lookups.history.stamp(package), list(gaps.stale_sources(lookups, package))
    # Its stamp also changes when another project asks for the notes of other versions.
    return available(lookups, package), lookups.history.changes(*span), security.gather(lookups, [package])
