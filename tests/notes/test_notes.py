import pytest

from tracker.notes import changelog, entries, markup


def found(text):
    return [(e.role, e.area, e.refs) for e in entries.parse(text)]


TWO = [("breaking", "Solvers", (1,)), ("breaking", "Solvers", (2,))]
LAYOUTS = {
    "bullets": "# Breaking changes\n## Solvers\n- Remove `a` (#1)\n\n  More.\n- Remove `b` (#2)\n",
    "headings": "# Breaking changes\n## Solvers\n### Remove `a` (#1)\nMore.\n- x\n- y\n### Remove `b` (#2)\n",
    "mixed": "## **Breaking changes**\n### Solvers\n- Remove `a` (#1)\n#### `b` is gone (#2)\nMore.\n",
    "html": "<h2>Breaking changes</h2>\n<h3>Solvers</h3>\n- Remove `a` (#1)\n- Remove `b` (#2)\n",
    "bullets as sections": "* Breaking changes\n  * Solvers\n    * Remove `a` (#1)\n    * Remove `b` (#2)\n",
    "paragraphs": "# Breaking changes\n## Solvers\n`a` was removed (#1).\n\n`b` was removed (#2).\n",
    "explained": "# Breaking\n## Solvers\nNo more `a`.\n* 🚨 a (#1)\n\nNo more `b`.\n* 🚨 b (#2)\n",
    "bold lines": "## Solvers\n**Breaking changes:**\n\n1. Remove `a` (#1)\n2. Remove `b` (#2)\n",
    "a lead-in": "# Breaking changes\n## Solvers\nMind these:\n- Remove `a` (#1)\n- Remove `b` (#2)\n",
    "references apart": "# Breaking\n## Solvers\n- Remove `a`\n\n([gh-1](https://g.example/o/r/pull/1))\n\n"
    "`b` was removed.\n\n(#2)\n",
    "a table": "# Breaking changes\n## Solvers\n| Name | PR |\n| - | - |\n| `a` | #1 |\n| `b` | #2 |\n",
    "code": "# Breaking\n## Solvers\n- Remove `a` (#1)\n```py\n# Bug fixes\n```\n- Remove `b` (#2)\n",
    "details": "# Breaking\n## Solvers\n### Remove `a` (#1)\n#### More details\nx\n### Version "
    "1.2\ny\n### Remove `b` (#2)\n",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_entries(layout, line_end):
    assert found(LAYOUTS[layout].replace("\n", line_end)) == TWO


@pytest.mark.parametrize(
    "text",
    [
        "- [Breaking changes](#breaking-changes)\n- [Fixes](#fixes)\n",
        "* Highlights\n* Deprecations\n",
        "## New Contributors\n* @someone removed `x` in #1\n",
        "## Breaking changes\n\nNone.\n",
        "## Breaking changes\n\nNo breaking changes in this release.\n",
        "## Removed\n-\n",
        "## Expired deprecations\n\n([gh-12](https://g.example/o/r/pull/12))\n",
        "## Breaking changes\n* <LIST THEM HERE>\n",
    ],
)
def test_what_is_no_entry(text):
    assert found(text) == []


def test_an_entry_keeps_its_code():
    (entry,) = entries.parse("- Remove `a` (#1)\n\n  Before:\n  ```py\n  a()  # see #9\n  ```\n")
    assert entry.body == "Remove `a` (#1)\n\nBefore:\n```py\na()  # see #9\n```"
    assert (entry.code, entry.refs) == (("a()  # see #9\n",), (1,))


@pytest.mark.parametrize(
    ("text", "refs", "plain"),
    [
        ("Fix ([#12](https://g.example/a/b/pull/12), #13)", (12, 13), "Fix"),
        ("Fix by @dev in https://g.example/a/b/pull/7", (7,), "Fix"),
        ("{func}`~w.f` is **new** ({w-issue}`#5`)", (5,), "`w.f` is new"),
        ("Keep `**kwargs` &#35; and `#1`", (), "Keep `**kwargs` # and `#1`"),
    ],
)
def test_markup(text, refs, plain):
    assert (markup.references(text), markup.plain(text)) == (refs, plain)


CHANGELOG = """\
# Changelog
## [unreleased] - YYYY-MM-DD
- soon
## Release 1.4.0
* <DESCRIBE THE RELEASE HERE>
## [1.3.0] - 2026-02-01
### Removed
- three
```
## 9.9.9
```
## widgetlib 1.2.5 (Jan 9, 2026)
- another package
## Widget 1.2 (January 5th, 2026)
- two
## [1.1.x] - 2025-01-DD
- placeholder
## v1.0.0
- one
"""


def test_a_changelog_is_split_into_released_versions():
    notes = changelog.split(CHANGELOG, "widget")
    assert [(n.version, n.published_at and f"{n.published_at:%F}") for n in notes] == [
        ("1.3.0", "2026-02-01"),
        ("1.2.0", "2026-01-05"),
        ("1.0.0", None),
    ]
    assert [n.body for n in notes] == ["### Removed\n- three\n```\n## 9.9.9\n```", "- two", "- one"]


@pytest.mark.parametrize(
    "part",
    [
        "## Upcoming removals\n- a",
        "# Breaking changes\n- a",
        "## Python 3.9 dropped\n- a",
        "### 1.1 Removed x\n### 1.2 Removed y\n### 1.3 Removed z",
    ],
)
def test_a_part_of_a_release_does_not_end_it(part):
    found = changelog.split(f"## 2.0.0\n{part}\n## 1.0.0\n- b\n", "widget")
    assert [(notes.version, notes.body) for notes in found] == [("2.0.0", part), ("1.0.0", "- b")]
