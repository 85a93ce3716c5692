import pytest

from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes
from tracker.evidence import deprecation_timeline, merge
from tracker.evidence.symbol_history import SymbolHistory
from tracker.model import versions
from tracker.model.comparisons import Comparison, Fact
from tracker.model.releases import Release

NAME = "# Deprecations\n- `widget.io.read` is deprecated, and will be removed in 3.0 (#1)"
KEYWORD = "# Deprecations\n- The `fast_path` argument of `widget.Reader` is deprecated (#1)"


def breaking(text):
    return f"# Breaking changes\n- {text} (#2)"


def fact(what, name, **more):
    return Fact(what=what, names=(name,), **more)


def life(told, public=None):
    """From each version to its notes, to a fact that its wheel shows, or to a list of one that it undoes."""
    entries, compared = [], []
    for since, (version, what) in zip(["0.1.0", *told], told.items(), strict=False):
        pair = {"package": "widget", "witness": "wheel", "since": since, "version": version}
        if isinstance(what, str):
            entries += classify_notes(what, "widget", version, Vocabulary("widget"))
        else:
            compared.append(
                Comparison(**pair, **{"undoes": what} if isinstance(what, list) else {"facts": [what]})
            )
    releases = [Release(package="widget", version=v, has_notes=True, prerelease="rc" in v) for v in told]
    changes = {entry.id: entry for entry in entries} | merge.merge(entries, compared, [], releases).changed
    ordered = sorted(changes.values(), key=lambda change: versions.sort_key(change.version))
    return ordered, list(deprecation_timeline.deprecations(ordered, releases, public or {}))


GONE = fact("name-removed", "widget.io.read")
KEYWORD_GONE = fact("parameter-removed", "widget.Reader", parameter="fast_path")
LISTED = breaking("Expired functions have been removed:\n  - from `widget.io`: `read` and `scan`\n")
PRIVATE = fact("name-removed", "widget._old.read", private=True)
CASES = {
    "not yet due": (NAME, {"2.9.0": ""}, ["pending"]),
    "due": (NAME, {"3.0.0": ""}, ["overdue"]),
    "a pre-release": (NAME, {"3.0.0rc1": breaking("Remove `widget.io.read`")}, ["pending"]),
    "by notes": (NAME, {"2.0.0": breaking("Remove `widget.io.read`")}, ["2.0.0"]),
    "in a list": (NAME, {"2.0.0": LISTED}, ["2.0.0"]),
    "by a wheel": (NAME, {"2.0.0": GONE}, ["2.0.0"]),
    "with its module": (NAME, {"2.0.0": fact("module-removed", "widget.io")}, ["2.0.0"]),
    "a private namesake": (NAME, {"2.0.0": PRIVATE}, ["pending"]),
    "only its parameter": (
        NAME,
        {"2.0.0": breaking("Remove the `n` argument of `widget.io.read`")},
        ["pending"],
    ),
    "only others in its module": (
        NAME,
        {"2.0.0": breaking("Removed old widget.io functions:\n  - `widget.io.tape.wind`\n")},
        ["pending"],
    ),
    "came back": (NAME, {"2.0.0": GONE, "2.1.0": [GONE]}, ["pending"]),
    "went again": (NAME, {"2.0.0": GONE, "2.1.0": [GONE], "2.2.0": GONE}, ["2.2.0"]),
    "a parameter": (KEYWORD, {"2.0.0": KEYWORD_GONE}, ["2.0.0"]),
    "another parameter": (
        KEYWORD,
        {"2.0.0": KEYWORD_GONE.model_copy(update={"parameter": "n"})},
        ["pending"],
    ),
    "its function": (KEYWORD, {"2.0.0": fact("name-removed", "widget.Reader")}, []),
    "a wheel's mark": (fact("deprecated", "widget.io.read"), {"2.0.0": GONE}, ["2.0.0"]),
    "a removal under the heading": ("# Deprecations\n- Removed `widget.io.read` (#1)", {}, []),
    "a feature": ("# Deprecations\n- Tape drives are deprecated and will be removed in 3.0", {}, ["pending"]),
    "a feature, due": (
        "# Deprecations\n- Tapes are deprecated and will be removed in 3.0",
        {"3.0.0": ""},
        [],
    ),
}


@pytest.mark.parametrize(("first", "later", "expected"), CASES.values(), ids=CASES)
def test_a_deprecation_meets_its_removal(first, later, expected):
    _, rows = life({"1.0.0": first, **later})
    assert [row.removed_in or row.status for row in rows] == expected


LATER = {f"1.{minor}.0": "" for minor in range(1, 6)}
WATCHED = {"0.5.0": fact("name-removed", "widget.other")}
BARE = "# Deprecations\n- `tape_file` is deprecated"


@pytest.mark.parametrize(
    ("told", "expected"),
    [
        ({"1.0.0": BARE, **LATER}, ["pending"]),
        ({"0.9.0": BARE, **LATER}, []),
        ({**WATCHED, "0.9.0": BARE, **LATER}, ["pending"]),
        ({"1.0.0": f"{BARE}, and will be removed in 1.2", **LATER}, ["overdue"]),
        ({**WATCHED, "1.0.0": f"{BARE}, and will be removed in 1.2", **LATER}, []),
        ({"0.2.0": NAME, "0.3.0": "", **WATCHED, **LATER, "3.0.0": ""}, ["overdue"]),
        ({"0.2.0": NAME.replace("read", "scan"), "0.3.0": "", **WATCHED, **LATER, "3.0.0": ""}, []),
    ],
)
def test_what_may_have_gone_unseen_is_not_listed(told, expected):
    _, rows = life(told, {"read": ["widget.io.read"]})
    assert [row.status for row in rows] == expected


@pytest.mark.parametrize(
    "title",
    [
        "Deprecated `Reader` properties: `has_tape`",
        "Deprecate `seed=None`",
        "Old classes move under `widget.readers`",
    ],
)
def test_a_name_that_stays_is_not_deprecated(title):
    _, rows = life({"1.0.0": f"# Deprecations\n- {title}"})
    assert {(row.symbol, row.parameter) for row in rows} <= {(None, None), ("widget.Reader.has_tape", None)}


EARLY = {
    "1.0.0": KEYWORD,
    "2.0.0": breaking("Remove the `fast_path` argument of `widget.Reader`"),
    "2.1.0": "",
}
DEPRECATED = "deprecated in 1.0.0, removal promised for 3.0"


@pytest.mark.parametrize(
    ("asked", "told", "expected"),
    [
        ("widget.io.read", {"1.0.0": NAME, "2.0.0": LISTED}, f"{DEPRECATED}; removed in 2.0.0"),
        ("widget.io.read", {"1.0.0": NAME, "3.0.0": ""}, f"{DEPRECATED}; its removal is overdue"),
        ("widget.io.read", {"2.0.0": GONE, "2.1.0": [GONE]}, "removed in 2.0.0, back in 2.1.0"),
        ("read", {"2.0.0": GONE}, "removed in 2.0.0 (widget.io.read)"),
        ("read", {"2.0.0": PRIVATE}, None),
        ("widget._old.read", {"2.0.0": PRIVATE}, "removed in 2.0.0"),
        ("widget.Reader", {"1.0.0": KEYWORD}, "partly deprecated in 1.0.0"),
        (
            "fast_path",
            EARLY | {"2.2.0": KEYWORD_GONE},
            "deprecated in 1.0.0 (widget.Reader(fast_path=)); removed in 2.2.0 (widget.Reader(fast_path=))",
        ),
    ],
)
def test_story(asked, told, expected):
    assert SymbolHistory(asked, *life(told)).summary().get("widget") == expected
