"""What an upgrade does to the advisories of its packages."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Span
from tracker.errors import SourceError
from tracker.evidence import vulnerabilities
from tracker.model.advisories import Advisory
from tracker.model.report import AdvisoryStatus, Unchecked


def gather(lookups: Lookups, packages: Iterable[str]) -> tuple[dict[str, list[Advisory]], list[Unchecked]]:
    """Returns each package's advisories, and a gap for those whose advisories cannot be had."""
    known, failed, cause = {}, [], ""
    for package in dict.fromkeys(packages):
        try:
            known[package] = lookups.fetch_advisories(package)
        except SourceError as error:
            failed.append(package)
            cause = str(error)
    if not failed:
        return known, []
    message = f"advisories and malware of {', '.join(failed)} ({cause})"
    return known, [Unchecked(kind="source", message=message, incomplete=not lookups.offline)]


def statuses(known: dict[str, list[Advisory]], spans: Sequence[Span]) -> Iterator[AdvisoryStatus]:
    for package, advisories in known.items():
        own = [span for span in spans if span.package == package]
        for advisory in advisories:
            yield from _status(advisory, own)


def _status(advisory: Advisory, spans: list[Span]) -> Iterator[AdvisoryStatus]:
    """Yields nothing for an advisory that is known to affect neither end of any upgrade."""
    before, after = [], []
    is_unknown = is_introduced = False
    for span in spans:
        was_affected = vulnerabilities.affects(advisory, span.old)
        is_affected = vulnerabilities.affects(advisory, span.new)
        is_unknown |= is_affected is None
        if was_affected:
            before.append(span.old)
        if is_affected:
            after.append(span.new)
            is_introduced |= not was_affected
    status: Literal["fixed", "open", "unknown"]
    if is_unknown:
        status = "unknown"
    elif after:
        status = "open"
    elif before:
        status = "fixed"
    else:
        return
    affected = after or before
    yield AdvisoryStatus(
        **advisory.model_dump(include={"id", "package", "aliases", "severity", "summary"}),
        status=status,
        fixed_in=vulnerabilities.fixed_in(advisory, affected[0]) if affected else None,
        url=advisory.url,
        introduced=is_introduced,
    )
