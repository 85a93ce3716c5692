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
    known, failed, cause = {}, [], ""
    for package in dict.fromkeys(packages):
        try:
            known[package] = lookups.fetch_advisories(package)
        except SourceError as error:
            failed.append(package)
            cause = str(error)
    message = f"advisories and malware of {', '.join(failed)} ({cause})"
    return known, [
        Unchecked(kind="source", message=message, incomplete=not lookups.offline)
    ] if failed else []


def statuses(known: dict[str, list[Advisory]], spans: Sequence[Span]) -> Iterator[AdvisoryStatus]:
    for package, advisories in known.items():
        ours = [span for span in spans if span.package == package]
        for advisory in advisories:
            before = [span.old for span in ours if vulnerabilities.affects(advisory, span.old)]
            after = [vulnerabilities.affects(advisory, span.new) for span in ours]
            still = [span for span, hit in zip(ours, after, strict=True) if hit]
            affected = [span.new for span in still] or before
            if affected or None in after:
                yield AdvisoryStatus(
                    **advisory.model_dump(include={"id", "package", "aliases", "severity", "summary"}),
                    status=_status(after),
                    fixed_in=vulnerabilities.fixed_in(advisory, affected[0]) if affected else None,
                    url=advisory.url,
                    introduced=any(span.old not in before for span in still),
                )


def _status(affected: list[bool | None]) -> Literal["fixed", "open", "unknown"]:
    if None in affected:
        return "unknown"
    return "open" if True in affected else "fixed"
