"""OSV records as advisories: one for each flaw, and which versions it affects."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, get_args

from tracker.config.tracked import canonical
from tracker.model import versions
from tracker.model.advisories import Advisory, Severity, VersionRange
from tracker.notes import markup
from tracker.util.text import printable

Record = dict[str, Any]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
SERIOUS = ("critical", "high")
_SUMMARY_WIDTH = 160
# A CVE often opens by saying what the package is, or only that it has a flaw.
_INTRODUCTION = re.compile(
    r"(?!.*vulnerab)(?:\S+ ){1,3}is (?:an?|the) .*\b(?:library|framework|engine|package|platform|standard)\b"
    r"|A vulnerability\b.* found in \S+(?: \S+){0,3}(?: and classified as \w+)?$|It has been \w+ as \w+$"
)


def group(package: str, names: Sequence[str], records: Iterable[tuple[Record, bool]]) -> list[Advisory]:
    """Takes each record with whether it is withdrawn. Records that share any id are one flaw."""
    groups: list[tuple[set[str], list[tuple[Record, bool]]]] = []
    for record, withdrawn in records:
        ids = {record["id"], *map(str, _lists([record], "aliases"))}
        duplicates = [(record, withdrawn)]
        for other_ids, other_records in groups.copy():
            if other_ids & ids:
                groups.remove((other_ids, other_records))
                ids |= other_ids
                duplicates += other_records
        groups.append((ids, duplicates))
    advisories = [_advisory(package, names, *group) for group in groups]
    return sorted(advisories, key=lambda advisory: advisory.id)


def in_force(advisories: Iterable[Advisory]) -> list[Advisory]:
    """The most severe first."""
    return sorted((a for a in advisories if not a.withdrawn), key=lambda a: SEVERITIES.index(a.severity))


def _lists(holders: Iterable[object], key: str) -> Iterator[Any]:
    """The items of each holder's list under `key`. What is no list counts as an empty one."""
    for holder in holders:
        if isinstance(holder, dict) and isinstance(holder.get(key), list):
            yield from holder[key]


def _id_order(id_: str) -> tuple[bool, bool, str]:
    return not id_.startswith("CVE-"), not id_.startswith("GHSA-"), id_


def _advisory(
    package: str, names: Sequence[str], ids: set[str], duplicates: list[tuple[Record, bool]]
) -> Advisory:
    live = [record for record, withdrawn in duplicates if not withdrawn]
    records = sorted(live or [record for record, _ in duplicates], key=lambda record: _id_order(record["id"]))
    affected = []
    for entry in _lists(records, "affected"):
        if canonical(str((entry.get("package") or {}).get("name"))) in names:
            affected.append(entry)
    spans = _reconciled(list(_spans(affected)))
    listed = set(filter(None, map(_bound, _lists(affected, "versions"))))
    details = printable(next((str(record["details"]) for record in records if record.get("details")), ""))
    first, *aliases = sorted(map(printable, ids), key=_id_order)
    # Imported late: it loads the Markdown parser, which most commands never need.
    from tracker.classify import titles

    return Advisory(
        id=first,
        package=package,
        aliases=tuple(aliases),
        summary=titles.fit(_summary(records, details), _SUMMARY_WIDTH) or first,
        details=details,
        severity=_severity(records, affected),
        published=min(filter(None, map(_published, records)), default=None),
        spans=tuple(dict.fromkeys(spans)),
        versions=tuple(sorted((v for v in listed if not _in_spans(spans, v)), key=versions.sort_key)),
        withdrawn=not live,
    )


def _reconciled(claims: list[VersionRange]) -> list[VersionRange]:
    """Duplicates disagree. We believe the widest claim, but not "never fixed" from one older than the fix."""
    closed = [span for span in claims if span.fixed or span.last]
    fixes = [span.fixed for span in closed if span.fixed]
    spans = list(closed)
    for span in claims:
        fix = versions.first_after(span.first, fixes)
        if span not in closed and not (fix and _in_spans(closed, span.first or "0")):
            spans.append(VersionRange(first=span.first, fixed=fix))
    return spans


def _summary(records: list[Record], details: str) -> str:
    """Some databases have no summary, and some cut the details at a fixed length to make one."""
    details = " ".join(details.split())
    for record in records:
        if not record.get("summary"):
            continue
        summary = " ".join(printable(str(record["summary"])).split())
        opening = summary.rstrip(".… ")
        is_cut = summary.endswith(("...", "…")) or re.match(rf"{re.escape(opening)}\w", details)
        if not is_cut:
            return summary
        details = details or f"{opening.rpartition(' ')[0]}…"
    for sentence in markup.sentences(markup.plain(re.sub(r"^#+ \w+ ", "", details[:2000]))):
        if not _INTRODUCTION.match(sentence):
            return sentence
    return details


def _published(record: Record) -> datetime | None:
    stamp = str(record.get("published") or record.get("modified"))
    try:
        return datetime.fromisoformat(stamp[:19]).replace(tzinfo=UTC)
    except ValueError:
        return None


def _bound(text: object) -> str | None:
    """`2.6.0-NA` and `2.6.0-cu124` are no versions, but they mean 2.6.0."""
    number = re.match(r"v?\d+(?:\.\d+)*", str(text))
    version = versions.parse(str(text))
    if not version and number:
        version = versions.parse(number[0])
    if version:
        return versions.normalise(version)
    return None


def _spans(affected: list[Record]) -> Iterator[VersionRange]:
    for version_range in _lists(affected, "ranges"):
        if version_range.get("type") not in ("ECOSYSTEM", "SEMVER"):
            continue
        first: str | None = None
        is_open = False
        for kind, bound in _events(version_range):
            if kind == "introduced" and not is_open:
                first = None if bound == "0.0.0" else bound
                is_open = True
            elif kind == "fixed" and is_open:
                yield VersionRange(first=first, fixed=bound)
                is_open = False
            elif kind == "last_affected":
                yield VersionRange(first=first, last=bound)
                is_open = False
        if is_open:
            yield VersionRange(first=first)


def _events(version_range: Record) -> list[tuple[str, str]]:
    """Each event's kind and version, in the order of versions."""
    events = []
    for kind in ("fixed", "introduced", "last_affected"):
        for event in _lists([version_range], "events"):
            if bound := _bound(event.get(kind)):
                events.append((kind, bound))
    return sorted(events, key=lambda event: versions.sort_key(event[1]))


def _severity(records: list[Record], affected: list[Record]) -> Severity:
    ratings = set()
    for record in records:
        if record["id"].startswith("MAL-"):
            return "critical"  # Malware has no score, and needs none.
        rating = (record.get("database_specific") or {}).get("severity")
        ratings.add(str(rating).lower().replace("moderate", "medium"))
    if ratings.isdisjoint(SEVERITIES[:-1]):
        ratings = {_rating(str(score.get("score"))) for score in _lists(records + affected, "severity")}
    return next((severity for severity in SEVERITIES if severity in ratings), "unknown")


def _rating(vector: str) -> str:
    from cvss import CVSS2, CVSS3, CVSS4, CVSSError

    # Only a vector of version 2 has no prefix.
    reader = {"CVSS:4": CVSS4, "CVSS:3": CVSS3}.get(vector[: len("CVSS:4")], CVSS2)
    try:
        return str(reader(vector).severities()[0]).lower()
    except (CVSSError, ValueError):
        return "unknown"


def _in_spans(spans: Sequence[VersionRange], version: str) -> bool:
    key, sort_key = versions.sort_key(version), versions.sort_key
    return any(
        (not span.first or sort_key(span.first) <= key)
        and (not span.fixed or key < sort_key(span.fixed))
        and (not span.last or key <= sort_key(span.last))
        for span in spans
    )


def affects(advisory: Advisory, version: str) -> bool | None:
    """None where the advisory names no versions at all."""
    if not advisory.spans and not advisory.versions:
        return None
    return version in advisory.versions or _in_spans(advisory.spans, version)


def malware(advisories: Iterable[Advisory], version: str) -> str | None:
    """The id of the record that calls a version malicious. One that names no versions is about all."""
    for advisory in advisories:
        for id_ in (advisory.id, *advisory.aliases):
            if id_.startswith("MAL-") and affects(advisory, version) is not False:
                return id_
    return None


def fixed_in(advisory: Advisory, after: str | None = None) -> str | None:
    """The first stated fix after a version; without one, the last stated fix."""
    fixes = [span.fixed for span in advisory.spans if span.fixed and not affects(advisory, span.fixed)]
    if after:
        return versions.first_after(after, fixes)
    return max(fixes, key=versions.sort_key, default=None)


def oldest_without_serious(advisories: Sequence[Advisory], candidates: Sequence[str]) -> str | None:
    """The oldest candidate that no high or critical advisory affects. None also where none is rated."""
    if advisories and all(advisory.severity == "unknown" for advisory in advisories):
        return None
    serious = [advisory for advisory in advisories if advisory.severity in SERIOUS]
    for version in candidates:
        if not any(affects(advisory, version) for advisory in serious):
            return version
    return None


def names(advisory: Advisory, symbol: str) -> bool:
    """Whether its text names a symbol."""
    pattern = rf"(?<!\w){re.escape(symbol)}(?!\w)" if "." in symbol else rf"[.`]{re.escape(symbol)}(?!\w)"
    return bool(symbol) and re.search(pattern, f"{advisory.summary} {advisory.details}") is not None
