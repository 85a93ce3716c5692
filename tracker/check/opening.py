"""Fetches the sources of both ends of each upgrade, or says why it cannot."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tracker.check.lookups import Lookups
from tracker.check.planning.plan import BEGINNING, Span
from tracker.check.version_pair import Pair
from tracker.errors import InputError, SourceError
from tracker.model.report import Unchecked
from tracker.usage.project.project import Project


@dataclass
class Opened:
    pairs: dict[Span, list[Pair]] = field(default_factory=dict)
    gaps: list[Unchecked] = field(default_factory=list)


def open_all(project: Project, lookups: Lookups, spans: Iterable[Span]) -> Opened:
    opened = Opened()
    for span in (span for span in spans if span.old not in (span.new, BEGINNING)):
        try:
            opened.pairs[span] = _pairs(project, lookups, span)
            lookups.history.renew(*span)
        except (SourceError, InputError) as error:
            covered = lookups.history.covers(*span)
            stands_in = "; stored differences stand in for them, and are partial" if covered else ""
            message = f"the wheels of {span.package} {span.old} and {span.new} ({error}){stands_in}"
            opened.gaps.append(
                Unchecked(kind="wheels", package=span.package, message=message, incomplete=not covered)
            )
    return opened


def _pairs(project: Project, lookups: Lookups, span: Span) -> list[Pair]:
    """A package may be on the index under several names, each with its own name to import."""
    if lookups.offline:
        raise SourceError("offline")
    package = lookups.config.package(span.package)
    if not package.index:
        raise SourceError("sources.yaml says that it is not on the index")
    names = (span.package, *package.pinned_as)
    imported = [name for name in names if name.replace("-", "_") in project.imports]
    return [
        (lookups.index.distribution(name, span.old), lookups.index.distribution(name, span.new))
        for name in imported or [span.package]
    ]
