"""Makes the environments that a comparison needs, runs it, and explains what it finds."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.check import requirements
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Span, available, is_newer, without_malware
from tracker.config.settings import Settings
from tracker.config.tracked import canonical
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.model.runs import RunComparison, RunGap
from tracker.pipeline import causes
from tracker.runtime.compare import bisecting, comparing
from tracker.runtime.compare.runs import Script
from tracker.runtime.environments import Environment, survey
from tracker.runtime.isolation.project_copy import Isolation
from tracker.sources import environments
from tracker.sources.network import Network
from tracker.sources.uv import Uv
from tracker.store.database import Database
from tracker.usage.project.project import Project
from tracker.util import progress


@dataclass(frozen=True)
class RunRequest:
    script: Script
    # The packages that may be built from source.
    may_build: Sequence[str] = ()
    # The package whose releases to search for the first that differs.
    bisect: str | None = None


class Comparer:
    def __init__(self, settings: Settings, db: Database, lookups: Lookups, request: RunRequest) -> None:
        self.db, self.lookups, self.script = db, lookups, request.script
        self.may_build, self.bisect = request.may_build, request.bisect
        if isolation := self.script.isolation:
            # SQLite keeps two files beside the database while it is open.
            ours = [settings.cache_dir, *(Path(f"{settings.database}{end}") for end in ("", "-wal", "-shm"))]
            shared, writable = (
                [path.absolute() for path in paths] for paths in (isolation.shared, isolation.writable)
            )
            self.script = replace(self.script, isolation=Isolation(shared, writable, ours))
        self.uv = Uv(settings, Network(), settings.indexes)

    def compare(self, old: Environment, new: Environment | Sequence[str]) -> RunComparison:
        """`new` may be the upgrades from which to make that environment."""
        with ExitStack() as stack:
            if not isinstance(new, Environment):
                progress.report("Installing the new versions")
                new = stack.enter_context(environments.upgraded(self.uv, old, new, self.may_build))
            moved = self._to_bisect(old, new)
            comparison = comparing.compare(old, new, self.script)
        if moved and comparison.has_other_results:
            comparison = self._bisect(comparison, old, moved)
        return causes.explain(self.db, comparison, self.lookups)

    def for_check(self, project: Project, spans: Sequence[Span], files: Sequence[str]) -> RunComparison:
        """Runs in the project's folder, under its pins and under the upgrades. `files` hold the findings."""
        self.script = replace(self.script, files=files)
        with self._old_environment(project, spans) as old, chdir(project.tree.root):
            return self.compare(old, requirements.after(project, spans, old.packages))

    @contextmanager
    def _old_environment(self, project: Project, spans: Sequence[Span]) -> Iterator[Environment]:
        if project.options.environment:
            yield survey(str(project.options.environment))
            return
        progress.report("Installing the current versions")
        wanted = requirements.before(project, spans, self.script.command)
        with environments.from_pins(self.uv, wanted, self.may_build) as made:
            yield made

    def _to_bisect(self, old: Environment, new: Environment) -> Span | None:
        if not self.bisect:
            return None
        package = canonical(self.bisect)
        ends = [versions.parse(environment.packages.get(package, "")) for environment in (old, new)]
        span = Span(package, *(versions.normalise(end) if end else "" for end in ends))
        if not span.old or not span.new or not is_newer(span.new, span.old):
            raise InputError(f"--bisect: the new environment has no newer {package} than the old one.")
        return span

    def _bisect(self, comparison: RunComparison, old: Environment, span: Span) -> RunComparison:
        package, lookups = span.package, self.lookups
        if package in lookups.config.packages:
            lookups.history.update({package: span.new})
        releases = without_malware(lookups, package, available(lookups, *span))
        if not releases:
            gap = RunGap(
                kind="limit", message=f"the first release that differs: the index lists none of {package}"
            )
            return comparison.model_copy(update={"unchecked": (*comparison.unchecked, gap)})

        def differs(version: str) -> bool | None:
            try:
                with progress.stage(f"Trying {package} {version}"):
                    progress.report("Making an environment")
                    with environments.upgraded(
                        self.uv, old, [f"{package}=={version}"], self.may_build
                    ) as new:
                        tried = comparing.compare(old, new, self.script)
            except SourceError:
                return None
            if tried.has_other_results:
                # A release may have had a fault of its own, which is not the one that we look for.
                return True if _places(tried) & _places(comparison) else None
            return False if tried.verdict in ("same", "differs") else None

        bisection = bisecting.bisect(package, span.old, releases, differs)
        return comparison.model_copy(update={"bisection": bisection})


def _places(comparison: RunComparison) -> set[object]:
    return {each.place for each in comparison.differences if each.what != "warning"}
