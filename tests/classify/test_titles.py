import pytest

from tracker.classify import titles
from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes

MANY = "the loaders of images and of sounds and of tables and of graphs"
NAMES = ", ".join(f"`widget.helper_{n}`" for n in range(9))


def change(text):
    return classify_notes(text, "widget", "2.0.0", Vocabulary("widget"))[0]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("- [Core][1/N] 🅰 Remove `f` by @a and @b in #1", "Remove `f`"),
        ("- [Bugfix][ROCm] Mend masks (@a #1)", "ROCm: Mend masks"),
        ("- feat(loader)!: rework masks", "loader: rework masks"),
        ("- #12: Thanks to @a, masks are now cached", "Masks are now cached"),
        ("- **Breaking:** masks are now cached", "masks are now cached"),
        ("## Deprecations\n- The tiny model", "Deprecated: The tiny model"),
        ("- `pad_side` to `side`", "Rename `pad_side` to `side`"),
        ("## Removed\n- `widget.f`", "Removed `widget.f`"),
        ("## Breaking\n### Shards\nDisks are big. Shards are now 9 GB.", "Shards are now 9 GB"),
        (
            f"- Masks are now cached in {MANY}, so that those who change one must copy it",
            f"Masks are now cached in {MANY}",
        ),
        (
            f"- Due to a rewrite of {MANY}, we no longer cache the masks of any batch",
            "We no longer cache the masks of any batch",
        ),
        (f"- {NAMES} were removed", "`widget.helper_0`, `widget.helper_1` and 7 more were removed"),
        (
            f"- Masks are now cached in {MANY} under `a key that has many words in it`",
            f"Masks are now cached in {MANY} under…",
        ),
        (
            f"- `widget.models.tiny.modeling_tiny.Tiny.forward` now skips {MANY}",
            f"`Tiny.forward` now skips {MANY}",
        ),
    ],
)
def test_titles(text, title):
    assert change(text).title == title


@pytest.mark.parametrize("text", ["x" * 500, f"`{'x ' * 150}`", "(" * 300, "a, " * 200, f"Use `{'y' * 200}`"])
def test_no_title_is_long_or_ends_inside_code(text):
    title = titles.fit(text)
    assert 0 < len(title) <= titles.WIDTH
    assert title.count("`") % 2 == 0


def test_the_check_can_read_what_a_cut_lost():
    cut = change(f"- `widget.f` now caches the masks of {MANY}, but only for float inputs on Windows")
    assert "Windows" not in cut.title
    assert titles.in_full(cut).endswith("on Windows")
