"""Reading only the notes that a check needs, from a source that has never been read whole."""

from collections.abc import Iterator

from tracker.model import versions
from tracker.model.updates import Update
from tracker.model.versions import Window
from tracker.store import database
from tracker.store.database import Database

_NOTE = "only the releases that a check needed are stored; the next run fetches the rest"
# Releases come by date, so one old version may just be a late patch.
_SURELY_PAST = 5


def stored(db: Database, package: str, source: str) -> Window | None:
    """The part that has been read, or None unless only a part has."""
    stated = database.get(db, f"window/{package}/{source}")
    if not stated:
        return None
    after, _, upto = stated.partition("..")
    return Window(after, upto or None)


def keep(db: Database, package: str, source: str, window: Window | None) -> None:
    key = f"window/{package}/{source}"
    if window:
        database.put(db, key, f"{window.after}..{window.upto or ''}")
    elif database.get(db, key):
        database.put(db, key, "")


def covers(outer: Window, inner: Window | None) -> bool:
    if inner is None or versions.within(outer.after, inner.after, None):
        return False
    return outer.upto is None or (inner.upto is not None and versions.within(inner.upto, None, outer.upto))


def narrowed(updates: Iterator[Update], window: Window, is_by_date: bool) -> Iterator[Update]:
    """The updates, cut down to a window. They have no state, so the next run reads the source anew."""
    past = 0
    for update in updates:
        wanted = tuple(notes for notes in update.notes if versions.within(notes.version, *window))
        yield update.model_copy(update={"notes": wanted, "state": {}, "note": _NOTE})
        past += sum(versions.within(notes.version, None, window.after) for notes in update.notes)
        if is_by_date and past >= _SURELY_PAST:
            return
