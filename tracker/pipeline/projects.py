"""Checks the projects of the watches. They share downloads, and an unchanged one is not checked again."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.check import inputs, pipeline, standing
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Plan, index_lacks
from tracker.check.planning.planner import Planner, unknown_package
from tracker.config import bypasses, indexes, patterns
from tracker.config.settings import Settings
from tracker.config.tracked import Watch
from tracker.errors import InputError
from tracker.model.faults import Fault
from tracker.model.projects import KeptReport, ProjectStatus
from tracker.model.report import Report
from tracker.pipeline import lookups
from tracker.pipeline.runner import Runner
from tracker.store import faults
from tracker.store.database import Database
from tracker.usage.project import project as projects
from tracker.usage.project.options import Options, parse
from tracker.usage.project.project import Project
from tracker.usage.project.scopes import Scopes
from tracker.util import progress
from tracker.util.text import digest


@contextmanager
def checker(runner: Runner, db: Database, syncs: bool) -> Iterator["Checker"]:
    with ExitStack() as stack:
        yield Checker(runner, db, syncs, stack)


@dataclass
class Checker:
    runner: Runner
    db: Database
    syncs: bool
    stack: ExitStack
    # Projects that name other indexes must not share answers.
    _lookups: dict[str, Lookups] = field(default_factory=dict)

    def each(self) -> Iterator[tuple[str, Watch]]:
        """Yields the watches that have a `path`, and shows how far it has come."""
        watches = [(name, watch) for name, watch in self.runner.settings.config.watches.items() if watch.path]
        for done, (name, watch) in enumerate(watches):
            with progress.stage(f"Checking {name}", done, len(watches)):
                yield name, watch

    def for_feed(self, name: str, watch: Watch) -> Report | Fault:
        """A feed tells of every release, whether or not it installs, and of packages that are not pinned."""
        try:
            project, known = self._read(watch, Options(assume_oldest=True))
            report = self._report(project, known, Planner(project, known).make())
        except Exception as error:
            fault = Fault(part=f"watch {name}", message=self._describe(watch, error))
            faults.save(self.db, fault)
            return fault
        faults.clear(self.db, f"watch {name}")
        return report

    def status(self, name: str, watch: Watch, to: Sequence[str] = ()) -> ProjectStatus:
        """The verdict is that of `tracker check`, for those of the targets that the project is behind."""
        try:
            project, known = self._read(watch, Options(to=to))
            planner = Planner(project, known)
            if not to:
                plan = planner.make()
                return standing.of(name, known, plan, self._report(project, known, plan), ())
            planner.add_steps()
            plan, report = planner.plan, None
            gaps = [*standing.left_out(project, known, plan), *project.unchecked]
            if targets := {key: value for key, value in project.given.new.items() if key in plan.packages}:
                project.given = replace(project.given, new=targets)
                report = self._report(project, known, plan)
            return standing.of(name, known, plan, report, gaps)
        except Exception as error:
            return ProjectStatus(name=name, verdict="incomplete", error=self._describe(watch, error))

    def require_known(self, to: Sequence[str]) -> None:
        """Raises InputError for a mistyped target, which would else seem to concern no project."""
        scopes = Scopes(self.runner.settings.config)
        names = parse(Options(to=to), scopes.tracked_name).packages
        roots = [self._place(watch) for watch in self.runner.settings.config.watches.values() if watch.path]
        for name in names:
            if name not in scopes.config.packages and all(
                index_lacks(self._of(root), name) for root in roots
            ):
                raise unknown_package(name, scopes.config.packages)

    def _of(self, root: Path) -> Lookups:
        key = _sources_key(self.runner.settings, root)
        if key not in self._lookups:
            settings = replace(self.runner.settings, project=root)
            opened = lookups.of(replace(self.runner, settings=settings), self.db, self.syncs)
            self._lookups[key] = self.stack.enter_context(opened)
        return self._lookups[key]

    def _read(self, watch: Watch, options: Options) -> tuple[Project, Lookups]:
        project = projects.read([self._place(watch)], self.runner.settings.config, options)
        return project, self._of(project.tree.root)

    def _place(self, watch: Watch) -> Path:
        return patterns.place(watch, self.runner.settings.sources_path.parent)

    def _describe(self, watch: Watch, error: Exception) -> str:
        # The project's files may be on a disk that fails, which stops no other watch.
        if isinstance(error, OSError):
            error = InputError(f"{self._place(watch)}: {error}")
        return faults.describe(error)

    def _report(self, project: Project, known: Lookups, plan: Plan) -> Report:
        slot = digest(
            project.tree.root, project.options, _sources_key(self.runner.settings, project.tree.root)
        )
        own_inputs, today = inputs.of_project(project, known, plan), known.now.date()
        kept: KeptReport | None = known.cache.get("reports", slot)
        is_unchanged = kept and kept.of_project == own_inputs and kept.only_on in (None, today)
        if kept and is_unchanged and kept.of_upgrades == inputs.of_upgrades(known, kept.report):
            return kept.report
        setbacks = len(known.setbacks)
        report = pipeline.check(project, known)
        only_on = today if _awaits_the_index(report) else None
        if not (only_on and known.setbacks[setbacks:]):
            kept = KeptReport(report, own_inputs, inputs.of_upgrades(known, report), only_on)
            known.cache.put("reports", slot, kept)
        return report


def _sources_key(settings: Settings, root: Path) -> str:
    """Returns a key that is the same for projects that get their packages from the same places."""
    return digest(indexes.find(settings.index_url, root), indexes.uv_flags(root), bypasses.find(root))


def _awaits_the_index(report: Report) -> bool:
    """Whether a release of any package, or a download that works, could change the report."""
    lacks_files = any(gap.kind in ("wheels", "requirements", "source") for gap in report.unchecked)
    return bool(lacks_files or report.blockers or report.moves or report.warnings)
