"""Guesses about where notes are, from metadata and the names of files."""

import pytest

from tracker.notes import locating

RELEASED = [f"1.{minor}.0" for minor in range(8)]


@pytest.mark.parametrize(
    ("addresses", "description", "repository"),
    [
        ({"Source": "https://github.com/acme/widget.git"}, "", "acme/widget"),
        ({"Bugs": "https://github.com/acme/bugs/issues", "Code": "https://github.com/a/b"}, "", "a/b"),
        ({"home": "https://acme.github.io/widget/"}, "", "acme/widget"),
        ({"Funding": "https://github.com/acme/money"}, "", None),
        ({"home": "https://github.com/sponsors/acme"}, "", None),
        ({"Source": "https://evil.example/github.com/acme/widget"}, "", None),
        ({"Source": "https://github.com/acme/../../user"}, "", None),
        ({}, "Like https://github.com/other/tool. See https://github.com/acme/py-widget.", "acme/py-widget"),
        ({}, "Like https://github.com/other/tool", None),
    ],
)
def test_the_repository(addresses, description, repository):
    assert locating.repository("widget", addresses, description) == repository


@pytest.mark.parametrize(
    ("tree", "chosen"),
    [
        ({"CHANGELOG.md": RELEASED, "README.md": RELEASED}, ["CHANGELOG.md"]),
        ({"vendor/lib/CHANGELOG.md": RELEASED, "tests/NEWS": RELEASED}, []),
        ({"js/CHANGELOG.md": ["1.3.0", "9.0.0"], "widget/CHANGELOG.md": RELEASED}, ["widget/CHANGELOG.md"]),
        ({f"doc/whatsnew/v{version}.rst": [] for version in RELEASED}, ["doc/whatsnew/v*.rst"]),
        ({f"doc/releases/upgrade/{version}.md": [] for version in RELEASED}, []),
        (
            {"NEWS.md": RELEASED[:4]} | {f"changes/{version}.md": [] for version in RELEASED[4:]},
            ["changes/*.md", "NEWS.md"],
        ),
    ],
)
def test_the_changelogs(tree, chosen):
    sizes = dict.fromkeys(tree, 1000)
    assert list(locating.changelogs("widget", sizes, RELEASED, tree.get)) == chosen
