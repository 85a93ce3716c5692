"""Lookups that are written out, for checks that need no database."""

from dataclasses import dataclass
from datetime import UTC, datetime

from tracker.check.lookups import Lookups
from tracker.check.pipeline import check
from tracker.config.tracked import Config
from tracker.model.changes import ChangeList
from tracker.usage.project import project
from tracker.usage.project.options import Options
from tracker.util.cache import Cache

CONFIG = Config(tracker=1, packages={"torch": {"github": "a/b", "tensor_class": "torch.Tensor"}})


@dataclass
class Known:
    listed: list

    def changes(self, *_):
        return ChangeList(changes=self.listed)

    def outlines(self, wanted):
        return dict.fromkeys(wanted, "offline")

    def covers(self, *_):
        return True

    def reads_notes(self, package):
        return package in CONFIG.packages

    def matrix(self, _):
        return {}

    def _nothing(self, *_, **__):
        return []

    update = statuses = stored_releases = stored_advisories = stored_requirements = _nothing
    listings = why_bypassed = find_notes = prefetch = _nothing

    @property
    def lookups(self):
        now = datetime(2026, 1, 1, tzinfo=UTC)
        return Lookups(self, self, self, CONFIG, now, True, Cache())

    def check(self, path, everything=True):
        options = Options(["torch==1.0"], ["torch==2.9.1"], everything=everything)
        return check(project.read([path], CONFIG, options), self.lookups)
