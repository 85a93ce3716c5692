"""Past a limit, the refusal names it. Within them, no text breaks a feed."""

import io
import json
import subprocess
import sys
import zipfile
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest
import wheels
from bs4 import BeautifulSoup
from conftest import NOTES
from hypothesis import given
from hypothesis import strategies as st

from tracker import Tracker, TrackerError
from tracker.classify import identity
from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes
from tracker.notes import changelog
from tracker.publish import formats, markdown
from tracker.util import limits

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")


def capped(*command):
    """Runs Python with 2 GB of address space."""
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    return subprocess.run([sys.executable, *command], capture_output=True, text=True, preexec_fn=cap)


def crowded():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as wheel:
        wheel.writestr("a", b"")
        # Members are counted from the directory alone, and writing each one would take seconds.
        wheel.filelist *= limits.WHEEL_MEMBERS + 1
    return buffer.getvalue()


@pytest.mark.slow
@linux
@pytest.mark.parametrize(
    ("command", "make", "said"),
    [
        ("classify", lambda: "- a\n" * limits.NOTES_CHARACTERS, "limit of 2,000,000 characters"),
        ("classify", lambda: "- " * 5000 + "a", "limit of 40 levels"),
        ("classify", lambda: ">" * 100_000, "limit of 40 levels"),
        ("classify", lambda: b"a" * (limits.FILE_BYTES + 1), "limit of 32 MB"),
        ("inspect", crowded, "limit of 200,000"),
        (
            "inspect",
            lambda: wheels.build("w", "1", {f"w/m{n}.py": bytes(30 * limits.MB) for n in range(14)}),
            "limit of 400 MB",
        ),
    ],
    ids=["length", "lists", "quotes", "file", "members", "source"],
)
def test_refusals(world, command, make, said):
    world.write("big.whl", make())
    done = capped("-m", "tracker", command, *["big.whl"] * (1 + (command == "inspect")))
    assert (done.returncode, said in done.stderr, "big.whl" in done.stderr) == (2, True, True), done.stderr


def test_one_oversized_release_costs_only_itself(world, services):
    services.release("v1.0.0", "a" * (limits.NOTES_CHARACTERS + 1))
    services.release("v2.0.0", NOTES)
    assert "widget 1.0.0: the notes are longer than the limit" in str(world.run().failed)
    assert world.json("changes", "widget", "..")["missing"] == ["1.0.0"]


def test_endless_pages(world, services, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "t")
    services.faults["releases"] = lambda h: h.reply(
        200, [], Link=f'<{services.url}/releases?p={len(services.seen)}>; rel="next"'
    )
    assert "limit of 200" in str(world.run().failed)


def test_too_many_files(world, monkeypatch):
    monkeypatch.setattr(limits, "SCANNED_FILES", 2)
    for name in "abc":
        world.write(f"app/{name}.py", "")
    with pytest.raises(TrackerError, match="limit of 2"):
        Tracker().check("app", from_=["widget==1.0"])


PIECES = [
    "# ",
    "### ",
    "\n",
    "\n\n",
    "- ",
    "  ",
    "`",
    "```",
    "**",
    "|",
    "-|-",
    "> ",
    "<h3>",
    "</h3>",
    "<script>",
    "]]>",
    "&",
    "\x00",
    "\x01",
    "\x1b",
]
PIECES += [
    "Breaking changes",
    "Deprecations",
    "Remove ",
    "w.f",
    " default ",
    "x=1",
    "(#1)",
    " by @a",
    ":",
    ". ",
    "🚨",
    "1.0",
    "\ufffe",
    "\r",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)


@given(TEXTS, TEXTS)
def test_any_notes_give_well_formed_changes(text, edited):
    old, new = (classify_notes(one, "w", "1", Vocabulary("w")) for one in (text, edited))
    for changes in (old, identity.follow(old, new)):
        assert len({change.id for change in changes}) == len(changes)
        assert all(
            c.title and "\n" not in c.title and (c.effect is None) == (c.kind != "breaking") for c in changes
        )
    assert identity.follow(old, old) == old
    assert all(notes.version for notes in changelog.split(text, "w"))


@given(TEXTS)
def test_any_text_gives_a_well_formed_feed(text):
    item = formats.Item(
        "id",
        datetime(2026, 1, 1, tzinfo=UTC),
        text,
        "https://x.example/",
        (),
        lambda: markdown.render(text) + "<p></p>",
    )
    rss, atom, as_json = formats.files("f", "t", "a", [item], "https://x.example").values()
    assert (
        len(ElementTree.fromstring(rss).findall(".//item"))
        == len(ElementTree.fromstring(atom).findall("{*}entry"))
        == 1
    )
    assert not BeautifulSoup(json.loads(as_json)["items"][0]["content_html"], "html.parser").select(
        "script, img, h3"
    )
