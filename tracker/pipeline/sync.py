"""The pipeline: fetches every source, and stores each update in a transaction of its own."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from datetime import UTC, datetime

import tracker.notes
import tracker.sources
from tracker.addresses import hide_secrets
from tracker.config.settings import Settings
from tracker.config.tracked import kind_of
from tracker.errors import Deferred, InputError, SourceError
from tracker.evidence import reach
from tracker.model.updates import SourceStatus, Update
from tracker.model.versions import Window
from tracker.pipeline import derive, ingest, new_wheels, windows
from tracker.pipeline.discovery import Discoverer
from tracker.pipeline.inspection import Inspector
from tracker.pipeline.news import NewsRecorder
from tracker.pipeline.reading import NotesClassifier
from tracker.sources import SOURCES
from tracker.sources.base import Job, Services
from tracker.sources.http import CONCURRENCY, Http
from tracker.store import releases, sources
from tracker.store.database import Database
from tracker.util import progress
from tracker.util.fingerprint import code_version
from tracker.util.parallel import Helpers
from tracker.util.text import digest, printable

_Fetch = Future[Update | None]
_NEVER = datetime.min.replace(tzinfo=UTC)
# Without a token, the figures of further packages get only the requests that the notes leave.
_PROMPT_FIGURES = 5


@dataclass
class Outcome:
    news: ingest.News = field(default_factory=ingest.News)
    # Each maps a message to the sources that it concerns, so that one cause is told once.
    failed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    unfinished: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


@dataclass(eq=False)
class _Task:
    status: SourceStatus
    configured_as: str
    updates: Iterator[Update]
    recorder: NewsRecorder
    window: Window | None
    progressed: bool = False
    note: str | None = None

    def __str__(self) -> str:
        return f"{self.status.package} {self.status.source}"


def sync(
    db: Database,
    settings: Settings,
    services: Services,
    wanted: dict[str, list[str]],
    now: datetime,
    helpers: Helpers,
    needed: Mapping[str, Window],
) -> Outcome:
    """Fetches the `wanted` sources of each package. The caller holds the write lock.

    Of a package that is `needed` only in part, a source that was never read whole gives only those notes.
    The sources that a search finds are read in the same sync.
    """
    outcome, config = Outcome(), settings.config
    for name in wanted:
        new_wheels.mark_start(db, name)
    discoverer = Discoverer(db, config, services, now, outcome)
    known = {name: config.package(name).sources for name in wanted}
    due = wanted
    for has_read_releases in (False, True):
        discoverer.search(wanted, has_read_releases)
        for name in wanted:
            found = [source for source in config.package(name).sources if source not in known[name]]
            due = due | {name: [*due.get(name, ()), *found]}
            known[name] += found
            if found:
                derive.prepare(db, config, name, now)
        for tasks in _in_stages(_plan(db, settings, due, services, now, needed), bool(settings.token)):
            _fetch(db, NotesClassifier(config, helpers), tasks, services.http, now, outcome)
        due = {}
    inspector = Inspector(db, services, settings)
    for name in wanted:
        package = config.package(name)
        if services.http.is_stopped:
            break
        discoverer.conclude(name)
        if "wheels" in wanted[name]:
            if error := new_wheels.compare(inspector, name, package, now):
                outcome.failed[error].append(f"{name} wheels")
        elif package.index and name in config.packages and wanted[name] == package.sources:
            # Not for a check, which syncs only some sources and renews just the range that it needs.
            inspector.renew(name)
    return outcome


def _fetch(
    db: Database,
    classifier: NotesClassifier,
    tasks: list[_Task],
    http: Http,
    now: datetime,
    outcome: Outcome,
) -> None:
    """Sources advance in rounds, one update each, so that every package's newest page comes first.

    Updates are stored in a fixed order, whichever arrives first.
    """
    total = len(tasks)
    with ThreadPoolExecutor(CONCURRENCY) as pool:
        try:
            while tasks and not http.is_stopped:
                pending = [(task, pool.submit(next, task.updates, None)) for task in tasks]
                unread = {future: task for task, future in pending}
                tasks = []
                while pending and not http.is_stopped:
                    task, future = pending.pop(0)
                    progress.report(f"Fetching {task}", total - len(tasks) - len(pending) - 1, total)
                    _read_ahead(db, classifier, unread, future)
                    if _advance(db, classifier, task, future.result, now, outcome):
                        tasks.append(task)
        except BaseException:
            http.cancel()
            raise


def _read_ahead(
    db: Database, classifier: NotesClassifier, unread: dict[_Fetch, _Task], awaited: _Fetch
) -> None:
    """Hands the classifier each update that has come, or that comes before the awaited one does."""
    while True:
        for future in [future for future in unread if future.done()]:
            status = unread.pop(future).status
            if not future.exception() and (update := future.result()):
                classifier.expect(db, status.package, status.source, update)
        if awaited not in unread:
            return
        wait(unread, return_when=FIRST_COMPLETED)


def _plan(
    db: Database,
    settings: Settings,
    wanted: dict[str, list[str]],
    services: Services,
    now: datetime,
    needed: Mapping[str, Window],
) -> list[_Task]:
    packages = {name: settings.config.package(name) for name in wanted}
    statuses = []
    last_attempts: dict[str, list[datetime]] = defaultdict(list)
    for status in sources.statuses(db, wanted):
        if kind_of(status.source) in SOURCES and status.source in packages[status.package].sources:
            statuses.append(status)
            if status.source in packages[status.package].notes_sources:
                last_attempts[status.package].append(status.last_attempt or _NEVER)

    def urgency(status: SourceStatus) -> tuple[bool, datetime, float]:
        """Should the requests run out: notes before figures, the longest unseen, and then the most used."""
        popularity = reach.of_package(status.package) or 0
        if status.source in packages[status.package].notes_sources:
            return False, min(last_attempts[status.package]), -popularity
        return True, status.last_attempt or _NEVER, -popularity

    tasks = []
    for status in sorted(statuses, key=urgency):
        name, source = status.package, status.source
        package = packages[name]
        configured_as = digest(package, code_version(tracker.notes, tracker.sources))
        is_first = _is_first(db, status)
        state = sources.state(db, name, source, configured_as)
        window = None
        if is_first and source in package.notes_sources and package.tags != "any":
            window = needed.get(name)
        job = Job(name, package, state or {}, services, now, source, is_first, window)
        updates = SOURCES[kind_of(source)](job)
        if window:
            updates = windows.narrowed(updates, window, kind_of(source) != "changelog")
        recorder = NewsRecorder.before(db, status, state is not None, is_first)
        tasks.append(_Task(status, configured_as, updates, recorder, window))
    return tasks


def _in_stages(tasks: list[_Task], has_token: bool) -> list[list[_Task]]:
    figures = [task for task in tasks if task.status.source == "stats"]
    later = [] if has_token else figures[_PROMPT_FIGURES:]
    return [[task for task in tasks if task not in later], later]


def _is_first(db: Database, status: SourceStatus) -> bool:
    """Whether all that the source has is history. A file that was missing so far has not been read."""
    if status.last_success is None or windows.stored(db, status.package, status.source):
        return True
    is_file = kind_of(status.source) in ("changelog", "guide")
    return is_file and not releases.has_notes_from(db, status.package, status.source)


def _advance(
    db: Database,
    classifier: NotesClassifier,
    task: _Task,
    result: Callable[[], Update | None],
    now: datetime,
    outcome: Outcome,
) -> bool:
    """Stores a source's next update. Returns False once it has no more."""
    name, source = task.status.package, task.status.source
    try:
        update = result()
    except Deferred as deferred:
        outcome.unfinished[str(deferred)].append(str(task))
        if task.progressed:
            sources.succeeded(db, name, source)
        return False
    except Exception as error:
        # Even a fault of our own in one source must not stop the others.
        message = printable(str(error))
        if not isinstance(error, SourceError | InputError):
            message = hide_secrets(f"unexpected {type(error).__name__}: {message}")
        sources.failed(db, name, source, message, now)
        outcome.failed[message].append(str(task))
        return False
    if update is None:
        sources.succeeded(db, name, source)
        if task.note:
            outcome.unfinished[task.note].append(str(task))
        return False
    is_news = not task.recorder.is_first and not update.backfill
    with db.atomic(), task.recorder.over(db, update):
        ingest.apply(db, classifier, name, source, update, is_news, task.recorder.newest, now, outcome.news)
        windows.keep(db, name, source, task.window)
        # An ETag is saved only with the data that it stands for.
        sources.progressed(db, name, source, task.configured_as, update.state, update.note, now)
    task.progressed, task.note = True, update.note
    return True
