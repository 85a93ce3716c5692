"""The commands that a report suggests running next."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tracker.check.planning.plan import Span
from tracker.model.report import Finding, Upgrade
from tracker.usage.project.project import Project
from tracker.util.text import unique

_NO_SCRIPT = re.compile(r"(?:^|/)(?:setup|conftest|__init__)\.py$")
_USUAL_SCRIPT = re.compile(r"(?:^|/)(?:main|train|run|app)\.py$")


def check_with_run(project: Project, upgrades: Sequence[Upgrade]) -> str:
    """The same check with `--run`: of the tests, or else of the likeliest script."""
    files = sorted(map(project.tree.relative, project.tree.code), key=lambda path: (path.count("/"), path))
    scripts = [path for path in files if path.endswith(".py") and not _NO_SCRIPT.search(path)]
    has_tests = any(PurePosixPath(path).name.startswith("test_") for path in files)
    script = next(filter(_USUAL_SCRIPT.search, scripts), next(iter(scripts), None))
    words = ["tracker", "check", _root(project)]
    if project.options.base:
        words += ["--base", project.options.base]
    for upgrade in () if project.options.base else upgrades:
        if not upgrade.pins or project.options.from_:
            words += ["--from", f"{upgrade.package}=={upgrade.from_}"]
        words += ["--to", f"{upgrade.package}=={upgrade.to}"]
    return shlex.join(
        [*words, "--run", "pytest" if has_tests or not script else shlex.join(["python", script])]
    )


def compare(shown: list[Finding], spans: list[Span], base: str | None) -> str | None:
    unsure = {finding.change.package for finding in shown if finding.change.effect == "silent"}
    targets = unique(f"--to {span.package}=={span.new}" for span in spans if span.package in unsure)
    if not targets:
        return None
    if base:
        # On a branch, the project's environment may be the new one already.
        return "tracker compare OLD_PYTHON NEW_PYTHON -- SCRIPT"
    return f"tracker compare {' '.join(targets)} -- SCRIPT"


def plan(project: Project, upgrades: Sequence[Upgrade]) -> str:
    """The plan for the same targets. After `--base`, it is for where the pins are the old ones."""
    options = project.options
    if options.base:
        targets = unique(f"{upgrade.package}=={upgrade.to}" for upgrade in upgrades if upgrade.pins)
        options = replace(options, base=None, to=targets)
    return shlex.join(["tracker", "plan", _root(project), *replace(options, environment=None).arguments()])


def _root(project: Project) -> str:
    root, here = project.tree.root, Path.cwd()
    return (root.relative_to(here) if root.is_relative_to(here) else root).as_posix()
