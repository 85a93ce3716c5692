"""The public Python API."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from tracker.config import settings
from tracker.config.settings import StrPath
from tracker.config.tracked import canonical
from tracker.model import versions
from tracker.model.changes import Change, ChangeList
from tracker.model.plans import UpgradePlan
from tracker.model.projects import ProjectStatus
from tracker.model.report import Report
from tracker.pipeline import reading
from tracker.usage.project.options import Options
from tracker.workspace import Workspace


class Tracker:
    """The tracker's data. Arguments that are left out default as they do on the command line."""

    def __init__(
        self, *, sources: StrPath | None = None, data_dir: StrPath | None = None, offline: bool = False
    ) -> None:
        self._workspace = Workspace(settings.load(sources, data_dir, offline))

    def sync(self, *packages: str) -> dict[str, list[str]]:
        """Fetches and stores. Returns each failure's message, with the sources that it hit."""
        return dict(self._workspace.sync(self._workspace.sources(packages)).failed)

    def publish(self) -> list[str]:
        """Writes the feeds and the site. Returns the warnings, as of a watch that cannot read its code."""
        warnings: list[str] = []
        replace(self._workspace, warn=warnings.append).publish()
        return warnings

    def classify(self, text: str, package: str = "unknown", version: str = "unknown") -> list[Change]:
        """Every entry of one release's notes. Stores nothing."""
        return reading.classify(self._workspace.settings.config, canonical(package), version, text)

    def changes(self, package: str, after: str | None = None, upto: str | None = None) -> ChangeList:
        """What changes after one version, up to and including another, the most urgent first."""
        after, upto = versions.parse_range(f"{after or ''}..{upto or ''}")
        return self._workspace.changes(package, after, upto)

    def check(
        self,
        path: StrPath | Sequence[StrPath],
        *,
        from_: Sequence[str] = (),
        to: Sequence[str] = (),
        python: str | None = None,
        cuda: str | None = None,
        env: StrPath | None = None,
        deps: bool = False,
        rules: Sequence[StrPath] = (),
        everything: bool = False,
        base: str | None = None,
        platform: str | None = None,
        diff: bool = False,
        fix: bool = False,
        run: Sequence[str] = (),
    ) -> Report:
        """What an upgrade does to a project. The arguments are those of `tracker check`.

        `run` is a command's words, such as `["pytest", "tests"]`.
        """
        from_, to = _listed(from_), _listed(to)
        if isinstance(path, str | PathLike):
            path = [path]
        environment = Path(env) if env else None
        files = list(map(Path, rules))
        options = Options(from_, to, python, cuda, environment, deps, everything, files, base, platform)
        paths = list(map(Path, path))
        request = None
        if run:
            from tracker.pipeline.running import RunRequest
            from tracker.runtime.compare import commands
            from tracker.runtime.compare.runs import Script

            request = RunRequest(Script(commands.split(run) if isinstance(run, str) else run))
        if diff or fix:
            return self._workspace.fix(paths, options, fix, request)[0]
        return self._workspace.check(paths, options, request)

    def plan(
        self,
        path: StrPath,
        *,
        from_: Sequence[str] = (),
        to: Sequence[str] = (),
        python: str | None = None,
        cuda: str | None = None,
        platform: str | None = None,
        rules: Sequence[StrPath] = (),
        apply: bool = False,
    ) -> UpgradePlan:
        """A project's upgrades, in steps. The arguments are those of `tracker plan`."""
        files = list(map(Path, rules))
        options = Options(_listed(from_), _listed(to), python, cuda, rules=files, platform=platform)
        return self._workspace.plan(Path(path), options, apply)[0]

    def projects(self, *, to: Sequence[str] = ()) -> list[ProjectStatus]:
        """Where the project of each watch stands, as `tracker projects` tells it."""
        return self._workspace.projects(_listed(to))


def _listed(requirements: Sequence[str]) -> Sequence[str]:
    return [requirements] if isinstance(requirements, str) else requirements
