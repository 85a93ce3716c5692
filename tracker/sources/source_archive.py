"""Notes in the source archive of a package's newest release."""

from collections.abc import Callable, Iterator

from tracker.apidiff.api import archive
from tracker.errors import SourceError
from tracker.model import versions
from tracker.model.releases import Listing, Notes
from tracker.model.updates import Update
from tracker.notes import files as note_files
from tracker.sources import index, wheels
from tracker.sources.base import Job
from tracker.util import limits
from tracker.util.text import decode, printable


def newest(job: Job) -> Listing | None:
    """The newest final release that has a source archive."""
    for listing in reversed(index.listings(job.services, job.name)):
        if listing.sdist and not listing.yanked and not versions.is_early(listing.version):
            return listing
    return None


def texts(job: Job, listing: Listing, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    """The wanted files of a release's source archive, by path."""
    assert listing.sdist
    content = wheels.download(job.services, listing.sdist.url or "", limits.UNASKED_WHEEL_BYTES)
    members = archive.sdist_files(content, f"{job.name} {listing.version}", is_wanted)
    return {printable(path): decode(data) for path, data in members if data}


def fetch(job: Job) -> Iterator[Update]:
    listing = newest(job)
    if listing is None:
        raise SourceError(f"the package index has no source archive of {job.name}")
    state = {"version": listing.version}
    if state == job.state:
        yield Update(state=state)
        return

    def is_wanted(path: str) -> bool:
        is_named = any(note_files.matches(path, pattern) for pattern in job.package.archive)
        return is_named and note_files.may_hold(path, job.window)

    found: dict[str, Notes] = {}
    for path, text in texts(job, listing, is_wanted).items():
        for notes in note_files.split(path, text, job.name):
            if versions.within(notes.version, None, listing.version):
                found.setdefault(notes.version, notes)
    if not found and not job.window:
        named = ", ".join(job.package.archive)
        raise SourceError(f"the source archive of {job.name} {listing.version} has no notes at {named}")
    yield Update(state=state, notes=tuple(found.values()))
