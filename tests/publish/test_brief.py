import pytest
from bs4 import BeautifulSoup
from conftest import NOTES, TORCH

from tracker import Change, Measurement
from tracker.brief import weight
from tracker.publish.explaining import excerpt, explanation


def digest(world, services, notes):
    services.release("v2.0.0", notes)
    world.run()
    (item,) = world.feed("releases")
    page = BeautifulSoup(item.summary, "html.parser")
    return item.title, [" ".join(line.text.split()) for line in page.select("ol > li")], page.text


def test_a_digest_names_what_matters_and_says_it_once(world, services):
    title, lines, text = digest(world, services, NOTES)
    assert title == (
        "widget 2.0.0: widget.squash now gives different gradients at its bound; Drop support for Python 3.9"
    )
    assert [line.partition(":")[0] for line in lines] == ["Silent", "Platform", "Error", "Deprecation", "Fix"]
    assert [text.count(words) for words in ("different gradients", "from 1 to 0", "old_solve")] == [1, 1, 1]


def test_every_kind_has_a_line_however_many_errors_there_are(world, services):
    removals = "".join(f"- Remove `widget.f{n}` (#{n + 200})\n" for n in range(40))
    more = "- Fix silently wrong results in `sum` (#7)\n- Reject path traversal in names of files (#8)\n"
    _, lines, text = digest(world, services, f"# Breaking changes\n{removals}{NOTES}{more}")
    kinds = {"Silent", "Error", "Platform", "Deprecation", "Wrong results", "Security"}
    assert (len(lines), {line.partition(":")[0] for line in lines}) == (8, kinds)
    assert "1 silent change, 41 errors" in text
    assert "Other errors concern widget.f3," in text
    assert "with 30 more changes" in text


@pytest.mark.parametrize(
    ("lesser", "greater"),
    [
        ("Remove `widget.a` on ROCm", "Remove `widget.b`"),
        ("Remove the experimental `widget.a`", "Remove `widget.b`"),
        ("Remove `widget.utils.a`, or `widget.core.a`", "Remove `widget.b`"),
        ("Require CMake 4 to build from source", "Drop support for Python 3.9"),
    ],
)
def test_what_concerns_few_comes_later(world, services, lesser, greater):
    _, lines, _ = digest(world, services, f"# Breaking changes\n- {lesser} (#1)\n- {greater} (#2)")
    assert [line[-2:] for line in lines] == ["#2", "#1"]


@pytest.mark.parametrize(("area", "applies"), [("Core", True), ("Changes with lesser impact", False)])
def test_a_change_that_its_maintainers_play_down_does_not_apply_to_all_code(area, applies):
    change = Change(
        id="widget-2.0.0-1",
        package="widget",
        version="2.0.0",
        kind="breaking",
        effect="silent",
        declared=True,
        title="Slices are now copies by default",
        area=area,
        aspect="default",
        evidence=("notes",),
        confidence="high",
        reason="changes a default; has a section of its own",
    )
    assert weight.applies_to_all_code(change) is applies
    inferred = change.model_copy(
        update={"declared": False, "reason": "changes a default; among the highlights"}
    )
    assert weight.applies_to_all_code(inferred) is applies
    assert not weight.applies_to_all_code(inferred.model_copy(update={"title": "Slices of all models"}))


def test_what_concerns_few_is_only_named_beside_weightier_news(world, services):
    _, lines, text = digest(world, services, f"# Breaking changes\n- Remove `widget.a` on ROCm (#1)\n{NOTES}")
    assert "ROCm" not in str(lines)
    assert "Other errors concern widget.a." in " ".join(text.split())


def test_a_patch_release_is_told_by_its_serious_fixes(world, services):
    notes = "- Fix a typo in the docs (#1)\n- Bump the version (#2)\n- Fix the loss for packed batches (#3)"
    title, lines, text = digest(world, services, notes)
    assert (title, len(lines)) == ("widget 2.0.0: Fix the loss for packed batches", 1)
    assert "We found no breaking change" in text


def test_a_change_that_hardly_anyone_meets_takes_no_room_from_the_fixes(world, services):
    services.wheel("widget", "1.0.0", "def collate(rows, pad): ...")
    services.wheel("widget", "2.0.0", "def collate(rows): ...")
    fixes = ["Fix the loss for packed batches", "Fix the gradient of `scale`", "Fix the mask of long inputs"]
    _, lines, _ = digest(world, services, "".join(f"- {fix} (#{n})\n" for n, fix in enumerate(fixes, 1)))
    assert [line.partition(":")[0] for line in lines] == ["Error", "Fix", "Fix", "Fix"]


def test_what_notes_tell_twice_has_one_line(world, services):
    notes = "# Highlights\n- Old packing schemes have been removed\n# Removed\n- Old packing schemes (#5)"
    assert len(digest(world, services, notes)[1]) == 1


def test_reach_outranks_the_kind_and_the_evidence_everywhere(world, services):
    world.configure(TORCH)
    services.upload("torch-2.16.0-cp313-cp313-macosx_14_0_arm64.whl")
    world.run(days_later=7)
    page = BeautifulSoup((world.data / "site/packages/torch/2.16.0.html").read_text("utf-8"), "html.parser")
    terminal = world.cli("changes", "torch", "2.15.0..2.16.0", status=None).stdout
    item = next(entry for entry in world.feed("releases") if "2.16.0" in entry.title)
    for first in (item.title, page.select_one(".brief li").text, terminal.split("\n")[3]):
        assert all(name in first for name in ("torch.jit.script", "trace", "load", "save"))
    assert world.json("changes", "torch", "2.15.0..2.16.0")["changes"][0]["symbols"][0] == "torch.jit.script"


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("1 and 0", "0.5 and 0.5", ("1 and 0", "0.5 and 0.5")),
        ("[1, 2, 3]", "[1, 5, 3]", ("2", "5")),
        ("[1, 2] and […, 3, 4, …]", "[1, 2] and […, 0, 9, …]", ("3, 4", "0, 9")),
        ("[1, 2]", "RuntimeError", ("[1, 2]", "RuntimeError")),
    ],
)
def test_a_measurement_shows_what_differs(old, new, shown):
    assert Measurement(snippet="", old=old, new=new).difference() == shown


@pytest.mark.parametrize(
    ("title", "body", "explained", "short"),
    [
        ("Remove `a`", "Remove `a` (#1)", "", ""),
        (
            "Remove `a`",
            "[Core] Remove `a`. Use [the other one](http://x) now.",
            "Use [the other one](http://x) now.",
            "Use the other one now.",
        ),
        (
            "It now sorts the keys and…",
            "It now sorts the keys and then drops each of them.",
            "…then drops each of them.",
            "…then drops each of them.",
        ),
        (
            "It sorts",
            "**It sorts.** One two three four. Five six.\n\nMore",
            "One two three four. Five six.\n\nMore",
            "One two three four. Five six.",
        ),
        (
            "Other words",
            "The entry has words of its own.",
            "The entry has words of its own.",
            "The entry has words of its own.",
        ),
    ],
)
def test_a_title_is_not_repeated_below_itself(title, body, explained, short):
    change = Change(id="a", package="p", version="1", kind="fix", title=title, body=body)
    assert (explanation(change), excerpt(change, title)) == (explained, short)


@pytest.mark.parametrize(
    ("notes", "lines"),
    [
        ("This patch release fixes a hang in `widget.load`.", ["Change: Fixes a hang in widget.load"]),
        (
            "This is a patch release. Saving a sharded model left out its last layer.",
            ["Change: Saving a sharded model left out its last layer"],
        ),
        (
            "Various fixes were made, including faster sums, removing the deprecated `n` argument of "
            "`widget.f`, and new icons.",
            ["Error: Removing the deprecated n argument of widget.f (inferred)"],
        ),
        (
            "# Fixes\n- Guard fused sums (#1). They corrupted the last row.\n- tweaks (#2)",
            ["Wrong results: Guard fused sums: They corrupted the last row #1"],
        ),
        ("- Drop gadget 0.4 support (#1)", ["Platform: Drop gadget 0.4 support (inferred) #1"]),
        (
            "# Removed\n- Drop gadget 0.4 support (#1)\n- Drop gadget 0.5 support (#2)",
            ["Platform: Drop gadget 0.4 and 0.5 support #1"],
        ),
        ("# Removed\n- Nothing to see here :smile:", []),
        ("- Remove use_tape (#1)", ["Change: Remove use_tape #1"]),
    ],
)
def test_a_line_says_what_happened(world, services, notes, lines):
    assert digest(world, services, notes)[1] == lines
