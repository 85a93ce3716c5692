"""Searches for a package's notes. Metadata is a stranger's text, so it leads only to GitHub's API.

The newest release's metadata names the repository. Up to three of its files are read, for a changelog or a
series whose versions are those on the index, and for migration guides. The source archive comes last, if
neither those nor the releases have notes.
"""

from contextlib import suppress
from functools import cached_property

from tracker.apidiff.api import archive, outline
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.model.discoveries import Place
from tracker.model.releases import Listing
from tracker.notes import files as note_files
from tracker.notes import locating
from tracker.sources import github_files, index, source_archive, wheels
from tracker.sources.base import Job
from tracker.util import limits
from tracker.util.text import decode

# Fields of a `Discovery`.
Found = dict[str, object]
_MOST_TRIED = 3


class Search:
    def __init__(self, job: Job) -> None:
        self.job = job

    def look(self, place: Place) -> Found:
        """Raises SourceError where it cannot tell."""
        match place:
            case "metadata":
                return self._in_metadata()
            case "tree":
                return self._in_tree()
            case "archive":
                return self._in_archive()

    @cached_property
    def _released(self) -> list[str]:
        if not self.job.package.index:
            return []
        listed = index.versions_of(self.job.services, self.job.name)
        return [version for version in listed if not versions.is_early(version)]

    def _in_metadata(self) -> Found:
        listings = index.listings(self.job.services, self.job.name)
        ranked = sorted(
            listings, key=lambda listing: not (listing.yanked or versions.is_early(listing.version))
        )
        for listing in reversed(ranked[-_MOST_TRIED:]):
            content, modules = self._describe(listing)
            if content:
                fields = archive.fields(content)
                addresses = fields.get("project_urls", {}).copy()
                addresses |= {"home": fields.get("home_page", ""), "download": fields.get("download_url", "")}
                github = locating.repository(self.job.name, addresses, fields.get("description", ""))
                return {"github": github, "module": locating.module(self.job.name, modules)}
        raise SourceError(f"the package index provides no metadata for {self.job.name}")

    def _describe(self, listing: Listing) -> tuple[bytes | None, tuple[str, ...]]:
        """A release's metadata, and its top-level modules where a wheel shows them."""
        services = self.job.services
        for file in wheels.by_preference(listing)[:_MOST_TRIED]:
            with suppress(SourceError, InputError):
                wheel = wheels.open_remote(services, file, lambda _: False, limits.UNASKED_WHEEL_BYTES)
                modules = outline.of_wheel(wheel, file.filename, self.job.name, listing.version).modules
                return archive.metadata(wheel, file.filename), modules
        if listing.sdist and not listing.wheels:
            text = source_archive.texts(self.job, listing, "PKG-INFO".__eq__).get("PKG-INFO", "")
            return text.encode(), ()
        return wheels.published_metadata(services, listing), ()

    def _in_tree(self) -> Found:
        try:
            sizes = {file.path: file.size for file in github_files.tree(self.job)}
        except SourceError as error:
            if error.status not in (404, 409):  # The second is for an empty repository.
                raise
            return {"changelog": (), "guides": None}

        def versions_in(path: str) -> list[str]:
            return self._versions_in(path, decode(github_files.read(self.job, path).content))

        return {
            "changelog": locating.changelogs(self.job.name, sizes, self._released, versions_in),
            "guides": locating.guides(sizes, self._released),
        }

    def _in_archive(self) -> Found:
        listing = source_archive.newest(self.job) if self._released else None
        if listing is None:
            return {"archive": ()}
        texts = source_archive.texts(self.job, listing, locating.may_be_notes)
        sizes = {path: len(text) for path, text in texts.items()}

        def versions_in(path: str) -> list[str]:
            return self._versions_in(path, texts[path])

        return {"archive": locating.changelogs(self.job.name, sizes, self._released, versions_in)}

    def _versions_in(self, path: str, text: str) -> list[str]:
        try:
            found = note_files.split(path, text, self.job.name, (self.job.package.github or "",))
        except InputError:
            return []
        return [notes.version for notes in found]
