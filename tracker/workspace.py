"""A data directory and its settings: what the command line, the scheduler and the API all work through."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.config import patterns
from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.model.advisories import Advisory
from tracker.model.changes import Change, ChangeList
from tracker.model.comparisons import Comparison
from tracker.model.deliveries import ChannelStatus
from tracker.model.discoveries import NotesLocation
from tracker.model.faults import Fault
from tracker.model.updates import SourceStatus
from tracker.pipeline import discovery
from tracker.pipeline.runner import Runner
from tracker.store import changes, comparisons, database, deliveries, faults, sources
from tracker.store.database import Database
from tracker.util import progress

if TYPE_CHECKING:
    import threading

    from tracker.check.lookups import Lookups
    from tracker.evidence.symbol_history import SymbolHistory
    from tracker.model.plans import UpgradePlan
    from tracker.model.projects import ProjectStatus
    from tracker.model.report import Report
    from tracker.model.runs import RunComparison
    from tracker.pipeline.running import RunRequest
    from tracker.pipeline.sync import Outcome
    from tracker.publish.delivery.sending import Delivery
    from tracker.publish.watches import Checked
    from tracker.sources.trying import ConnectionReport
    from tracker.usage.project.options import Options
    from tracker.usage.project.project import Project


@dataclass(frozen=True)
class Workspace(Runner):
    warn: Callable[[str], None] = lambda _: None

    def packages(self, names: Iterable[str] = ()) -> list[str]:
        config = self.settings.config
        return list(dict.fromkeys(map(config.tracked, names))) or list(config.packages)

    @contextmanager
    def open(self, names: Iterable[str] = ()) -> Iterator[Database]:
        """The database, with what is derived for those packages brought up to this tracker's version."""
        chosen = self.packages(names)
        with self.connect() as db:
            self.bring_up_to_date(db, chosen)
            yield db

    def sources(self, names: Iterable[str] = ()) -> dict[str, list[str]]:
        chosen = self.packages(names)
        with self.connect():
            return {name: self.settings.config.packages[name].sources for name in chosen}

    def sync(self, wanted: dict[str, list[str]], stop: "threading.Event | None" = None) -> "Outcome":
        database.require_writable(self.settings.database)
        with self.connect() as db, self.services(stop) as services:
            outcome = self.sync_into(db, services, wanted)
        self.trim_cache()
        return outcome

    def inspect(self, name: str, old: str, new: str) -> tuple[Comparison, list[Change]]:
        """Compares two releases' wheels and stores that. Returns the stored changes that they show."""
        from tracker.evidence import facts

        if self.settings.offline:
            raise InputError(
                "TRACKER_OFFLINE is set, so no wheel can be fetched. Give two wheel files instead."
            )
        database.require_writable(self.settings.database)
        with self.open([name]) as db, self.services() as services, self.writing():
            comparison = self.inspector(db, services).compare(name, old, new)
            self.refresh(db, [name])
            self.trim_cache()
            shown, aliases = (
                {change.id for change, _ in facts.to_changes(comparison)},
                changes.aliases(db, name),
            )
            stored = changes.between(
                db, name, old, new, prereleases=True, private=True, warnings_only=True, parts=True
            )
        return comparison, [c for c in stored if not shown.isdisjoint((c.id, *aliases.get(c.id, ())))]

    def keep(self, comparison: Comparison) -> bool:
        """Stores a comparison. Returns False for an untracked package, one version or a read-only folder."""
        if comparison.package not in self.settings.config.packages or comparison.since == comparison.version:
            return False
        if not database.is_writable(self.settings.database):
            return False
        with self.open([comparison.package]) as db, self.writing():
            comparisons.keep(db, comparison)
            self.refresh(db, [comparison.package])
        return True

    def _in(self, project: Path) -> "Workspace":
        return replace(self, settings=replace(self.settings, project=project))

    def connections(self) -> "list[ConnectionReport]":
        from tracker.sources import trying

        if self.settings.offline:
            raise InputError("TRACKER_OFFLINE is set, so no service can be tried.")
        progress.report("Trying the services")
        near = self._in(Path.cwd())
        with near.services() as services:
            return trying.each(services, near.settings)

    @contextmanager
    def _project(
        self, paths: Sequence[Path], options: "Options"
    ) -> "Iterator[tuple[Project, Lookups, Database]]":
        from tracker.pipeline import lookups
        from tracker.usage.project import project

        progress.report("Finding the project's files and pins")
        subject = project.read(paths, self.settings.config, options)
        with (
            self.connect() as db,
            lookups.of(self._in(subject.tree.root), db, needed=subject.windows) as known,
        ):
            yield subject, known, db

    def check(
        self,
        paths: Sequence[Path],
        options: "Options",
        run: "RunRequest | None" = None,
        with_edits: bool = False,
    ) -> "Report":
        """`with_edits` adds the edits that `fix` would make, if some finding has a replacement."""
        from tracker.check.pipeline import examine

        with self._project(paths, options) as (project, lookups, db):
            runner = None
            if run:
                from tracker.pipeline.running import Comparer
                from tracker.runtime.compare import commands

                root = project.tree.root
                run = replace(
                    run, script=replace(run.script, command=commands.parse(run.script.command, root))
                )
                runner = Comparer(self._in(root).settings, db, lookups, run).for_check
            examined = examine(project, lookups, runner)
            if not with_edits or not any(finding.replacement for finding in examined.report.findings):
                return examined.report
            from tracker.check import fixing

            edits = fixing.fix(project, lookups, examined).edits
            return examined.report.model_copy(update={"edits": tuple(edits)})

    def fix(
        self, paths: Sequence[Path], options: "Options", write: bool, run: "RunRequest | None" = None
    ) -> "tuple[Report, bytes]":
        """The report on the code as it is left, with the edits; and those as a patch."""
        from tracker.check import fixing
        from tracker.check.fixing import writing

        with self._project(paths, options) as (project, lookups, _):
            fixed = fixing.fix(project, lookups)
        report = fixed.before
        if write:
            writing.write(fixed.files)
            report = fixed.after
        if run:
            report = self.check(paths, options, run)
        patch = writing.patch(fixed.files, project.tree.root)
        return report.model_copy(update={"edits": tuple(fixed.edits), "edited": write}), patch

    def plan(self, path: Path, options: "Options", write: bool) -> "tuple[UpgradePlan, bytes]":
        """The plan, and its first step's pins as a patch."""
        from tracker import plan
        from tracker.check.fixing import writing

        with self._project([path], options) as (project, lookups, _):
            planned, files = plan.make(project, lookups)
        if write:
            writing.write(files)
        return planned.model_copy(update={"applied": write}), writing.patch(files, project.tree.root)

    def compare(self, old: str, new: str | Sequence[str], run: "RunRequest") -> "RunComparison":
        """`new` is another Python, or the upgrades from which to make one."""
        from tracker.pipeline import lookups
        from tracker.pipeline.running import Comparer
        from tracker.runtime.environments import survey

        before, after = survey(old), survey(new) if isinstance(new, str) else new
        near = self._in(Path.cwd())
        with self.connect() as db, lookups.of(near, db) as known:
            return Comparer(near.settings, db, known, run).compare(before, after)

    def comment(self, number: int, text: str, only_update: bool) -> None:
        """Keeps one comment on a pull request of the repository whose workflow runs us."""
        from tracker.sources import comments

        with self.services() as services:
            comments.keep(services.http, self.settings, number, text, only_update)

    def publish(self) -> int:
        """Returns how many files changed."""
        from tracker.publish import publish
        from tracker.store import projects

        database.require_writable(self.settings.database)
        work = self._with_patterns()
        with self.connect() as db, self.writing():
            self.refresh(db, self.packages())
            watched, statuses = work._check_watches(db)
            projects.save(db, statuses)
            progress.report("Publishing")
            return publish(db, work.settings, self.clock(), watched, statuses, self.warn)

    def _with_patterns(self) -> "Workspace":
        """The folders are listed each time, since `serve` outlives them."""
        config = patterns.expanded(self.settings.config, self.settings.sources_path.parent)
        return replace(self, settings=replace(self.settings, config=config))

    def _check_watches(self, db: Database) -> "tuple[dict[str, Checked], list[ProjectStatus]]":
        """It comes before anything is published, since a check may store what it had to fetch."""
        if not any(watch.path for watch in self.settings.config.watches.values()):
            return {}, []
        from tracker.pipeline.projects import checker

        watched, statuses = {}, []
        with checker(self, db, syncs=False) as checking:
            for name, watch in checking.each():
                watched[name] = checking.for_feed(name, watch)
                statuses.append(checking.status(name, watch))
        return watched, statuses

    def projects(self, to: Sequence[str] = ()) -> "list[ProjectStatus]":
        """Without targets, the result is stored too."""
        from tracker.pipeline.projects import checker
        from tracker.store import projects

        if not any(watch.path for watch in self.settings.config.watches.values()):
            example = "watches: {repos: {path: ../repos/*}}"
            raise InputError(f"{self.settings.sources_path}: no watch has a `path`. Add one, like {example}")
        with self.connect() as db:
            with checker(self._with_patterns(), db, syncs=True) as checking:
                checking.require_known(to)
                statuses = [checking.status(name, watch, to) for name, watch in checking.each()]
            if not to:
                with self.writing():
                    projects.save(db, statuses)
        return statuses

    def channels(self, names: Iterable[str] = ()) -> list[str]:
        config = self.settings.config
        return list(dict.fromkeys(map(config.channel, names))) or list(config.notify)

    def notify(self, names: Iterable[str] = (), stop: "threading.Event | None" = None) -> "list[Delivery]":
        """Sends what `publish` has queued. Offline, it goes on waiting."""
        chosen = self.channels(names)
        if not chosen or self.settings.offline:
            return []
        from tracker.publish.delivery import sending

        database.require_writable(self.settings.database)
        with self.connect() as db, self.writing():
            progress.report("Sending")
            return [sending.deliver(db, self.settings, name, self.clock(), stop) for name in chosen]

    def try_channels(self, names: Iterable[str] = ()) -> "list[Delivery]":
        from tracker.publish.delivery import sending

        return [sending.trial(self.settings, name) for name in self.channels(names)]

    def channel_status(self) -> list[ChannelStatus]:
        with self.connect() as db:
            return deliveries.statuses(db, self.channels())

    def status(self) -> list[SourceStatus]:
        with self.connect() as db:
            return sources.statuses(db, self.sources())

    def locations(self) -> list[NotesLocation]:
        with self.connect() as db:
            return list(discovery.locations(db, self.settings.config))

    def modules(self, names: Sequence[str]) -> dict[str, str]:
        """The module of each package that is imported under another name, as far as the index tells."""
        if self.settings.offline or not names:
            return {}
        progress.report("Asking the index what the packages are imported as")
        with self.services() as services:
            return discovery.modules(services, self.settings.config, names, self.clock())

    def faults(self) -> list[Fault]:
        """The faults of the packages and watches that are configured."""
        config = self._with_patterns().settings.config
        with self.connect() as db:
            stored = faults.stored(db)
        watches = {f"watch {name}" for name, watch in config.watches.items() if watch.path}
        return [
            fault
            for fault in stored
            if fault.package in config.packages or fault.part in watches or fault.part.startswith("site ")
        ]

    def changes(self, package: str, after: str | None, upto: str | None, private: bool = False) -> ChangeList:
        """The package is tracked, or a check has read its notes."""
        from tracker.store import ranges

        config = self.settings.config
        with self.connect() as db:
            name = canonical(package)
            if not config.package(name).notes_sources:
                name = config.tracked(package)
            self.bring_up_to_date(db, [name])
            return ranges.between(db, config, name, after, upto, private=private)

    def history(self, symbol: str, names: Iterable[str] = ()) -> "tuple[SymbolHistory, list[Advisory]]":
        from tracker.evidence import vulnerabilities
        from tracker.evidence.symbol_history import SymbolHistory
        from tracker.store import advisories, deprecations, search

        config = self.settings.config
        symbol = symbol.strip().removesuffix("()")
        head, dot, rest = symbol.partition(".")
        for package in config.packages.values():
            if dot and head in package.aliases:
                symbol = f"{package.aliases[head]}.{rest}"
        asked = self.packages(names)
        chosen = [name for name in asked if symbol.startswith(f"{config.module(name)}.")] or asked
        with self.open(chosen) as db:
            named = []
            for name in asked:
                named += [found for found in advisories.of(db, name) if vulnerabilities.names(found, symbol)]
            rows = deprecations.named(db, chosen, symbol)
            removing = [row.removed_by for row in rows if row.removed_by]
            found = search.about(db, symbol, search.Filters(chosen), removing)
            return SymbolHistory(symbol, found, rows), named

    def backup(self, target: Path) -> Path:
        source = self.settings.database
        if target.is_dir():
            target /= f"tracker-{self.clock():%Y%m%d-%H%M%S}.db"
        if not source.exists():
            raise InputError(f"{source}: there is no database to copy yet. To name another, give --data-dir.")
        if target.exists():
            raise InputError(f"{target} exists already, and was left as it is. Choose another name.")
        database.backup(source, target)
        if not database.has_releases(target):
            self.warn(f"{source} has no releases, so the copy is empty. To name another, give --data-dir.")
        return target
