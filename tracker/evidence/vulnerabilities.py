"""OSV records as advisories: one for each flaw, and which versions it affects."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, get_args

from tracker.config.tracked import canonical
from tracker.model import versions
from tracker.model.advisories import Advisory, Severity, Span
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
    flaws: list[tuple[set[str], list[tuple[Record, bool]]]] = []
    for record, withdrawn in records:
        ids, twins = {record["id"], *map(str, _list(record, "aliases"))}, [(record, withdrawn)]
        for other in [flaw for flaw in flaws if flaw[0] & ids]:
            flaws.remove(other)
            ids, twins = ids | other[0], twins + other[1]
        flaws.append((ids, twins))
    return sorted(
        (_advisory(package, names, ids, twins) for ids, twins in flaws), key=lambda advisory: advisory.id
    )


def in_force(advisories: Iterable[Advisory]) -> list[Advisory]:
    """The most severe first."""
    return sorted((a for a in advisories if not a.withdrawn), key=lambda a: SEVERITIES.index(a.severity))


def _list(holder: object, key: str) -> list[Any]:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, list) else []


def _id_order(id_: str) -> tuple[bool, bool, str]:
    return not id_.startswith("CVE-"), not id_.startswith("GHSA-"), id_


def _advisory(
    package: str, names: Sequence[str], ids: set[str], twins: list[tuple[Record, bool]]
) -> Advisory:
    live = [record for record, withdrawn in twins if not withdrawn]
    records = sorted(live or [record for record, _ in twins], key=lambda record: _id_order(record["id"]))
    ours = [
        a
        for r in records
        for a in _list(r, "affected")
        if canonical(str((a.get("package") or {}).get("name"))) in names
    ]
    claims = [list(_spans(affected)) for affected in ours]
    # Twins disagree. We believe the widest claim, but not "never fixed" from one that predates the fix.
    closed = [span for spans in claims for span in spans if span.fixed or span.last]
    fixes = sorted((span.fixed for span in closed if span.fixed), key=versions.sort_key)
    spans = list(closed)
    for span in (span for claim in claims for span in claim if span not in closed):
        fix = next((fix for fix in fixes if versions.within(fix, span.first, None)), None)
        if not (fix and _in_spans(closed, span.first or "0")):
            spans.append(Span(first=span.first, fixed=fix))
    details = printable(next((str(r["details"]) for r in records if r.get("details")), ""))
    summary = _summary([printable(str(r["summary"])) for r in records if r.get("summary")], details)
    first, *aliases = sorted(map(printable, ids), key=_id_order)
    listed = {bound for affected in ours for text in _list(affected, "versions") if (bound := _bound(text))}
    return Advisory(
        id=first,
        package=package,
        aliases=tuple(aliases),
        summary=summary or first,
        details=details,
        severity=_severity(records, ours),
        published=min(filter(None, map(_published, records)), default=None),
        spans=tuple(dict.fromkeys(spans)),
        versions=tuple(sorted((v for v in listed if not _in_spans(spans, v)), key=versions.sort_key)),
        withdrawn=not live,
    )


def _summary(summaries: list[str], details: str) -> str:
    # Imported late: it loads the Markdown parser, which most commands never need.
    from tracker.classify import titles

    return titles.fit(_statement(summaries, details), _SUMMARY_WIDTH)


def _statement(summaries: list[str], details: str) -> str:
    """Some databases have none, and some cut the details at a fixed length to make one."""
    details = " ".join(details.split())
    for summary in (" ".join(one.split()) for one in summaries):
        opening = summary.rstrip(".… ")
        is_cut = summary.endswith(("...", "…")) or re.match(rf"{re.escape(opening)}\w", details)
        if not is_cut:
            return summary
        details = details or f"{opening.rpartition(' ')[0]}…"
    sentences = markup.sentences(markup.plain(re.sub(r"^#+ \w+ ", "", details[:2000])))
    return next((one for one in sentences if not _INTRODUCTION.match(one)), details)


def _published(record: Record) -> datetime | None:
    try:
        return datetime.fromisoformat(str(record.get("published") or record.get("modified"))[:19]).replace(
            tzinfo=UTC
        )
    except ValueError:
        return None


def _bound(text: object) -> str | None:
    """`2.6.0-NA` and `2.6.0-cu124` are no versions, but they mean 2.6.0."""
    number = re.match(r"v?\d+(?:\.\d+)*", str(text))
    version = versions.parse(str(text))
    if not version and number:
        version = versions.parse(number[0])
    return versions.normalise(version) if version else None


def _spans(affected: Record) -> Iterator[Span]:
    for one in _list(affected, "ranges"):
        if one.get("type") not in ("ECOSYSTEM", "SEMVER"):
            continue
        events = [
            (kind, bound)
            for event in _list(one, "events")
            for kind, text in event.items()
            if (bound := _bound(text))
        ]
        order = {"fixed": 0, "introduced": 1, "last_affected": 2}
        first: str | None = None
        is_open = False
        for kind, bound in sorted(
            events, key=lambda event: (versions.sort_key(event[1]), order.get(event[0], 3))
        ):
            if kind == "introduced" and not is_open:
                first = None if bound == "0.0.0" else bound
                is_open = True
            elif kind == "fixed" and is_open:
                yield Span(first=first, fixed=bound)
                is_open = False
            elif kind == "last_affected":
                yield Span(first=first, last=bound)
                is_open = False
        if is_open:
            yield Span(first=first)


def _severity(records: list[Record], affected: list[Record]) -> Severity:
    words = {
        str((r.get("database_specific") or {}).get("severity")).lower().replace("moderate", "medium")
        for r in records
    }
    if words.isdisjoint(SEVERITIES[:-1]):
        words = {
            _rating(str(score.get("score")))
            for holder in records + affected
            for score in _list(holder, "severity")
        }
    # Malware has no score, and needs none.
    words |= {"critical" for record in records if record["id"].startswith("MAL-")}
    return next((severity for severity in SEVERITIES if severity in words), "unknown")


def _rating(vector: str) -> str:
    from cvss import CVSS2, CVSS3, CVSS4, CVSSError

    # Only a vector of version 2 has no prefix.
    reader = {"CVSS:4": CVSS4, "CVSS:3": CVSS3}.get(vector[: len("CVSS:4")], CVSS2)
    try:
        return str(reader(vector).severities()[0]).lower()
    except (CVSSError, ValueError):
        return "unknown"


def _in_spans(spans: Sequence[Span], version: str) -> bool:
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
    ids = (id_ for a in advisories if affects(a, version) is not False for id_ in (a.id, *a.aliases))
    return next((id_ for id_ in ids if id_.startswith("MAL-")), None)


def fixed_in(advisory: Advisory, after: str | None = None) -> str | None:
    """The first stated fix after a version; without one, the last stated fix."""
    fixes = sorted(
        {s.fixed for s in advisory.spans if s.fixed and not affects(advisory, s.fixed)}, key=versions.sort_key
    )
    later = [fix for fix in fixes if versions.within(fix, after, None)]
    if not later:
        return None
    return later[0] if after else later[-1]


def oldest_without_serious(advisories: Sequence[Advisory], candidates: Sequence[str]) -> str | None:
    """The oldest candidate that no high or critical advisory affects. None also where none is rated."""
    if advisories and all(advisory.severity == "unknown" for advisory in advisories):
        return None
    serious = [advisory for advisory in advisories if advisory.severity in SERIOUS]
    return next((version for version in candidates if not any(affects(a, version) for a in serious)), None)


def names(advisory: Advisory, symbol: str) -> bool:
    """Whether its text names a symbol."""
    pattern = rf"(?<!\w){re.escape(symbol)}(?!\w)" if "." in symbol else rf"[.`]{re.escape(symbol)}(?!\w)"
    return bool(symbol) and re.search(pattern, f"{advisory.summary} {advisory.details}") is not None
