"""Fetches the sources of both ends of each upgrade, or says why it cannot."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

from tracker.check.lookups import Lookups
from tracker.check.planning.plan import BEGINNING, Span
from tracker.check.version_pair import Pair
from tracker.errors import InputError, SourceError
from tracker.model.report import Unchecked
from tracker.usage.project.project import Project


@dataclass
class Opened:
    """The old and new sources of each upgrade, and a gap for each whose sources could not be had."""

    pairs: dict[Span, list[Pair]] = field(default_factory=dict)
    gaps: list[Unchecked] = field(default_factory=list)

    def moving(self, spans: Iterable[Span]) -> dict[Pair, Span]:
        moving: dict[Pair, Span] = {}
        for span in spans:
            moving |= dict.fromkeys(self.pairs.get(span, ()), span)
        return moving


def open_all(project: Project, lookups: Lookups, spans: Iterable[Span]) -> Opened:
    opened = Opened()
    moving = [span for span in spans if span.old not in (span.new, BEGINNING)]
    wanted: list[tuple[str, str]] = []
    for span in moving:
        wanted += product(_names(project, lookups, span), (span.old, span.new))
    lookups.index.prefetch(wanted)
    for span in moving:
        try:
            opened.pairs[span] = _pairs(project, lookups, span)
            lookups.history.renew(*span)
        except (SourceError, InputError) as error:
            message = f"the wheels of {span.package} {span.old} and {span.new} ({error})"
            is_covered = lookups.history.covers(*span)
            if is_covered:
                message += "; a stored, partial comparison was used instead"
            gap = Unchecked(
                kind="wheels",
                package=span.package,
                message=message,
                incomplete=not is_covered,
                unfetched=True,
            )
            opened.gaps.append(gap)
    return opened


def _pairs(project: Project, lookups: Lookups, span: Span) -> list[Pair]:
    if lookups.offline:
        raise SourceError("offline")
    if not (names := _names(project, lookups, span)):
        raise SourceError("sources.yaml says that it is not on the index")
    return [
        (lookups.index.distribution(name, span.old), lookups.index.distribution(name, span.new))
        for name in names
    ]


def _names(project: Project, lookups: Lookups, span: Span) -> list[str]:
    """A package may be on the index under several names, each with its own name to import."""
    package = lookups.config.package(span.package)
    if not package.index:
        return []
    names = (span.package, *package.pinned_as)
    return [name for name in names if name.replace("-", "_") in project.imports] or [span.package]
