import csv
import io
import json
import os
import signal
import subprocess
import sys

import pytest
from conftest import NOTES, SOURCES, closed_port
from osv_records import START, record
from running import get, until

from tracker.serve.browse import saved_queries
from tracker.store import search

LATER = """\
# Breaking changes
- Remove `widget.legacy` (#201)
- The `verbose` argument of `widget.Stepper` has been removed (#202)
- The `verbose` argument of `widget.Runner` has been removed (#203)
- Remove the `widget.extras` module (#204)
- Each pool is now tied to one card (#208)

  ```text
  RuntimeError: Wanted buffer on card:X but saw buffer on card:Y
  ```
- `widget.restore` now refuses archives by default (#209)
- The flag `--turbo-mode` was removed (#210)
- Linux wheels are now built with the new ABI (#211)
- `widget.reset` now sets each slot to `None` (#212)
- Gizmo 3 is the default backend (#213)
- Models removed: Marmot (#214)
- `widget.blend` no longer supports batched input (#215)
- Saving is done another way, and `tapelib` must be installed (#216)
- A stopped `spin_up` keeps its buffers (#217)
# Fixes
- Build flash-attn with C++ (#205)
- Flash attn in C is faster, and so is widget load (#206)
- =HYPERLINK("x") in `widget.load` (#207)
"""
PASTED = """\
--------------------
[rank0]:   File "/env/site-packages/widget/storage.py", line 9, in restore
[rank0]: ValueError: Stopped, since this archive could run code when it is unpacked.
"""


@pytest.fixture
def stored(world, services):
    services.release("v2.0.0", NOTES)
    services.release("v3.0.0", LATER)
    services.advisories["widget"] = [
        record("CVE-1", START, details="widget.legacy() runs code"),
        record("CVE-2", START, details="widget.legacy_x"),
    ]
    world.run()
    return world


def test_search(stored):
    cases = [
        ("widget.load", {}, [207]),
        ("flash-attn", {}, [205]),
        ("C++", {}, [205]),
        ("++", {}, [205]),
        ('" OR * NEAR(', {}, []),
        ("gradient", {}, [101]),
        ("legacy", {"kinds": ["deprecation"]}, [104]),
        ("legacy", {"after": "2.0.0"}, [201]),
        ("widget", {"effects": ["silent"], "upto": "2.0.0"}, [101]),
        ("AttributeError: module 'widget' has no attribute 'legacy'", {}, [201, 104]),
        ("TypeError: Runner.__init__() got an unexpected keyword argument 'verbose'", {}, [203, 202]),
        ("ImportError: cannot import name 'old_solve' from 'widget' (/lib/widget.py)", {}, [102]),
        ("ModuleNotFoundError: No module named 'widget.extras.io'", {}, [204]),
        ("AttributeError: widget.legacy was removed in Widget v3: use widget.modern", {}, [201, 104]),
        ("a.py:3: FutureWarning: `widget.legacy()` is deprecated\n  legacy()", {}, [104, 201]),
        ("serve: error: unrecognized arguments: --turbo-mode=1", {}, [210]),
        ("ImportError: /lib/fast.so: undefined symbol: _ZN3", {}, [211]),
        ("RuntimeError: Wanted buffer on card:0 but saw buffer on card:1", {}, [208]),
        ("gradients at the bound went wrong", {}, [101]),
        (PASTED, {}, [209]),
        (PASTED.replace("restore", "blend").replace("archive could", "shape cannot"), {}, [215]),
        ("ValueError: 3 is wrong for wg.blend", {}, [215]),
        ("TypeError: 'NoneType' object is not subscriptable", {}, [212]),
        ("ValueError: Expected a part, got <gizmo.parts.Cog>", {}, [213]),
        ("ValueError: ['MarmotForCausalLM'] cannot be served", {}, [214]),
        ("ModuleNotFoundError: No module named 'tapelib'", {}, [216]),
        ("ModuleNotFoundError: No module named 'old_solve_x'", {}, []),
        ("purple monkeys are not in the input", {}, []),
        ("AttributeError: 'list' object has no attribute 'legacy'", {}, []),
        ("AttributeError: module 'other' has no attribute 'legacy'", {}, []),
    ]
    with stored.workspace.open() as db:
        found = [
            [change.refs[0] for change in search.search(db, text, search.Filters(**f), 9)]
            for text, f, _ in cases
        ]
    assert [
        (text, got) for (text, _, expected), got in zip(cases, found, strict=True) if got != expected
    ] == []
    assert stored.json("search", "C++", "--package", "widget")["changes"][0]["refs"] == [205]
    for arguments in ([], ["-"], [PASTED]):
        assert "#209" in stored.cli("search", *arguments, stdin=PASTED).stdout
    assert "nothing to search for" in stored.cli("search", stdin="\n", status=2).stderr


def test_history(stored):
    assert (
        "deprecated in 2.0.0, removal promised for 3.0; removed in 3.0.0"
        in stored.cli("history", "widget.legacy").stdout
    )
    assert stored.json("history", "spin_up")["changes"][0]["refs"] == [217]
    assert [advisory["id"] for advisory in stored.json("history", "legacy")["advisories"]] == ["CVE-1"]
    assert stored.sql("SELECT * FROM deprecations") == [
        ("widget", "widget.legacy", None, "2.0.0", "3.0", "3.0.0", "removed", "widget-2.0.0-104")
    ]


def test_history_is_by_package_and_no_query_counts_a_prerelease(world, services):
    world.configure(f"{SOURCES}  gadget:\n    github: acme/gadget\n")
    services.index["gadget"], services.releases["acme/gadget"] = [], []
    services.release("v2.0.0rc1", LATER, prerelease=True)
    services.release("v2.0.0", LATER)
    services.release(
        "v9.0.0", "# Deprecations\n- Deprecate the `verbose` argument of `gadget.run`", repo="acme/gadget"
    )
    world.run()
    assert [line.partition(" (")[0] for line in world.cli("history", "verbose").stdout.splitlines()[:2]] == [
        "verbose in gadget: deprecated in 9.0.0",
        "verbose in widget: removed in 2.0.0",
    ]
    declared = next(sql for title, sql in saved_queries().items() if "declares" in title)
    assert world.sql(declared) == [("widget", 14, 0, 0)]


def test_sql_formats(stored):
    query = "SELECT title, -1 AS n FROM changes WHERE title LIKE '=%'"
    assert stored.json("sql", query) == [{"title": '=HYPERLINK("x") in `widget.load`', "n": -1}]
    assert list(csv.reader(io.StringIO(stored.cli("sql", query, "--format", "csv").stdout)))[1] == [
        '\'=HYPERLINK("x") in `widget.load`',
        "-1",
    ]
    assert stored.cli("sql", "SELECT '[red]a' || char(27) || '[31m' AS cell").stdout.split() == [
        "cell",
        "[red]a",
    ]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM change_rows",
        "VACUUM INTO 'copy.db'",
        "ATTACH 'copy.db' AS x",
        "SELEC",
        "SELECT 1; SELECT 2",
    ],
)
def test_sql_only_reads(stored, query):
    assert "the query failed" in stored.cli("sql", query, status=2).stderr
    assert not (stored.root / "copy.db").exists()


def test_stats_and_edits(stored, services):
    services.stats["acme/widget"] = {"stargazers_count": 1900}
    services.release("v2.0.0", NOTES.replace("empty input", "no input"))
    stored.run(days_later=1)
    assert stored.cli("stats").stdout.split("\n")[1].split()[:5] == [
        "widget",
        "2026-03-05",
        "1,900",
        "+1,000",
        "▁█",
    ]
    shown = stored.cli("edits", "widget", "2.0").stdout
    assert "seen 2026-03-05 12:00 UTC" in shown
    assert "-- Fix a crash on empty input (#105)\n+- Fix a crash on no input (#105)" in shown


@pytest.mark.skipif(os.name == "nt", reason="stops a process group")
def test_datasette_has_facets_and_saved_queries(stored):
    port = int(closed_port().rpartition(":")[2])

    def answers():
        try:
            return get(port, "/")[0] == 200
        except OSError:
            return False

    with subprocess.Popen(
        [sys.executable, "-m", "tracker", "browse", "--port", str(port)], start_new_session=True
    ) as process:
        try:
            until(answers)
            assert "effect" in json.loads(get(port, "/tracker/changes.json")[2])["facet_results"]
            assert b"squash" in get(port, "/tracker/silent-changes-newest-first.json")[2]
        finally:
            os.killpg(process.pid, signal.SIGTERM)
