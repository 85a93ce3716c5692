import pytest
from osv_records import START, record

from tracker.evidence import vulnerabilities


def group(*records):
    return vulnerabilities.group("widget", ["widget"], [(one, False) for one in records])


def test_aliases_are_joined_transitively_and_related_ids_are_not():
    found = group(
        record("PYSEC-1", aliases=["GHSA-a"]),
        record("BIT-1", aliases=["CVE-1"]),
        record("GHSA-a", aliases=["CVE-1"]),
        record("GHSA-b", related=["CVE-1"]),
    )
    assert [(a.id, a.aliases) for a in found] == [("CVE-1", ("GHSA-a", "BIT-1", "PYSEC-1")), ("GHSA-b", ())]


@pytest.mark.parametrize(
    ("claims", "affected", "clear", "fix"),
    [
        ([[{"fixed": "2.0"}, START]], "1.9.0", "2.0.0", "2.0.0"),
        ([[START, {"last_affected": "2.6.0-NA"}]], "2.6.0", "2.6.1", None),
        ([[START, {"last_affected": "2.6.0"}, {"last_affected": "2.7.0"}]], "2.7.0", "2.8.0", None),
        ([[START, {"fixed": "3.8"}], [START, {"fixed": "3.9"}]], "3.8.0", "3.9.0", "3.9.0"),
        ([[START], [START, {"fixed": "3.9"}]], "3.8.0", "3.9.0", "3.9.0"),
        ([[{"introduced": "2.0"}]], "9.0.0", "1.0.0", None),
        ([[START, {"fixed": "1.5"}, {"introduced": "2.0"}, {"fixed": "2.1"}]], "2.0.0", "1.6.0", "2.1.0"),
    ],
)
def test_ranges(claims, affected, clear, fix):
    (advisory,) = group(*(record(f"R-{n}", *events, aliases=["CVE-1"]) for n, events in enumerate(claims)))
    assert (vulnerabilities.affects(advisory, affected), vulnerabilities.affects(advisory, clear)) == (
        True,
        False,
    )
    assert vulnerabilities.fixed_in(advisory, affected) == fix


def test_versions_alone_nothing_at_all_and_another_package():
    listed, empty, other = group(
        record("A", versions=["1.2"]), record("B"), record("C", START, package="gadget")
    )
    assert [vulnerabilities.affects(a, "1.2.0") for a in (listed, empty, other)] == [True, None, None]


@pytest.mark.parametrize(
    ("more", "severity"),
    [
        ({}, "unknown"),
        ({"database_specific": {"severity": "MODERATE"}}, "medium"),
        (
            {"severity": [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:U/C:H/I:H/A:H"}]},
            "high",
        ),
        ({"severity": [{"type": "CVSS_V3", "score": "nonsense"}]}, "unknown"),
    ],
)
def test_severity(more, severity):
    assert group(record("A", START, **more))[0].severity == severity


def test_a_record_that_disappears_is_kept_as_withdrawn(world, services):
    services.advisories["widget"] = [record(name, START) for name in "ABC"]
    world.run()
    services.advisories["widget"].pop()
    world.run()
    assert world.sql("SELECT id, withdrawn FROM advisories") == [("A", 0), ("B", 0), ("C", 1)]
    services.advisories["widget"] = []
    world.run()
    assert world.sql("SELECT sum(withdrawn) FROM advisories") == [(1,)]


def test_an_open_range_ends_at_a_later_fix_and_is_not_dropped():
    (flaw,) = group(
        record("PYSEC-1", {"introduced": "1.0"}),
        record("GHSA-a", {"introduced": "3.0"}, {"fixed": "3.1"}, aliases=["PYSEC-1"]),
    )
    assert [vulnerabilities.affects(flaw, v) for v in ("0.9.0", "2.0.0", "3.1.0")] == [False, True, False]


@pytest.mark.parametrize(
    ("summary", "details", "expected"),
    [
        ("Paths escape the folder", "More.", "Paths escape the folder"),
        ("Paths escape the fol", "Paths escape the folder. More.", "Paths escape the folder"),
        ("Paths escape the fol...", "", "Paths escape the…"),
        (None, "Widget is a library for masks. Paths escape the folder. More.", "Paths escape the folder"),
        (None, "A vulnerability was found in Widget 1.0. It affects `load`.", "It affects `load`"),
    ],
)
def test_a_summary_says_what_is_wrong_in_whole_words(summary, details, expected):
    (advisory,) = group(record("CVE-1", START, summary=summary, details=details))
    assert advisory.summary == expected
