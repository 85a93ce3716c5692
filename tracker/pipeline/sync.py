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
from tracker.model.updates import SourceStatus, Update
from tracker.model.versions import Window
from tracker.pipeline import ingest, new_wheels, windows
from tracker.pipeline.inspection import Inspector
from tracker.pipeline.news import NewsRecorder
from tracker.pipeline.reading import NotesClassifier
from tracker.sources import SOURCES
from tracker.sources.base import Job, Services
from tracker.sources.http import CONCURRENCY
from tracker.store import releases, sources
from tracker.store.database import Database
from tracker.util.fingerprint import code_version
from tracker.util.parallel import Helpers
from tracker.util.text import digest, printable

Progress = Callable[[str], None]
_Fetch = Future[Update | None]
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class Outcome:
    news: ingest.News = field(default_factory=ingest.News)
    # Each maps a message to the sources that it concerns, so that one cause is told once.
    failed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    unfinished: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


@dataclass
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
    progress: Progress,
    helpers: Helpers,
    needed: Mapping[str, Window],
) -> Outcome:
    """Fetches the `wanted` sources of each package. The caller holds the write lock.

    Of a package that is `needed` only in part, a source that was never read whole gives only those notes.

    Sources advance in rounds, one update each, so that every package's newest page comes
    before any older one. Updates are stored in a fixed order, whichever arrives first.
    """
    outcome, http = Outcome(), services.http
    for name in wanted:
        new_wheels.mark_start(db, name)
    tasks = _plan(db, settings, wanted, services, now, needed)
    classifier = NotesClassifier(settings.config, helpers)
    with ThreadPoolExecutor(CONCURRENCY) as pool:
        try:
            while tasks and not http.is_stopped:
                pending = [(task, pool.submit(next, task.updates, None)) for task in tasks]
                unread = {future: task for task, future in pending}
                tasks = []
                while pending and not http.is_stopped:
                    task, future = pending.pop(0)
                    progress(f"Fetching {task}")
                    _read_ahead(db, classifier, unread, future)
                    if _advance(db, classifier, task, future.result, now, outcome):
                        tasks.append(task)
        except BaseException:
            http.cancel()
            raise
    inspector = Inspector(db, services, settings, progress)
    for name in wanted:
        package = settings.config.packages[name]
        if http.is_stopped:
            break
        if "wheels" in wanted[name]:
            if error := new_wheels.compare(inspector, name, package, now):
                outcome.failed[error].append(f"{name} wheels")
        elif package.index and wanted[name] == package.sources:
            # Not for a check, which syncs only some sources and renews just the range that it needs.
            inspector.renew(name)
    return outcome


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
    statuses = [status for status in sources.statuses(db, wanted) if kind_of(status.source) in SOURCES]
    packages = settings.config.packages
    last_attempts: dict[str, list[datetime]] = defaultdict(list)
    for status in statuses:
        last_attempts[status.package].append(status.last_attempt or _NEVER)

    def is_of_notes(status: SourceStatus) -> bool:
        return status.source in packages[status.package].notes_sources

    # Should the requests run out, notes matter more than figures, and the longest unseen go first.
    statuses.sort(key=lambda status: (not is_of_notes(status), min(last_attempts[status.package])))
    tasks = []
    for status in statuses:
        name, source = status.package, status.source
        package = packages[name]
        configured_as = digest(package, code_version(tracker.notes, tracker.sources))
        is_first = _is_first(db, status)
        state = sources.state(db, name, source, configured_as)
        updates = SOURCES[kind_of(source)](Job(name, package, state or {}, services, now, source, is_first))
        window = None
        if name in needed and is_first and is_of_notes(status) and package.tags != "any":
            window = needed[name]
            updates = windows.narrowed(updates, window)
        recorder = NewsRecorder.before(db, status, state is not None, is_first)
        tasks.append(_Task(status, configured_as, updates, recorder, window))
    return tasks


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
