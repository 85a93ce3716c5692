"""Sections that declare no kind: highlights, compatibility notes, migration guides and commit lists."""

import pytest

from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes
from tracker.classify.rules import headlines

WORDS = Vocabulary(
    "widget", known={"Run": ("widget.Run",)}, parameters={"warm_share": ("widget.Run", "widget.Run.plan")}
)
COMMITS = "* Tidy the loader by @a in #1\n* Speed up masks by @b in #2\n"


def classify(text):
    return classify_notes(text, "widget", "2.0.0", WORDS)


def groups(text):
    return [change.group for change in classify(text) if change.notable]


@pytest.mark.parametrize("rule", headlines.RULES, ids=lambda rule: rule.reason)
def test_each_headline_decides_its_own_example(rule):
    (change,) = classify(f"## Highlights\n- {rule.example}")
    assert (change.kind, change.effect, change.reason) == ("breaking", rule.effect, rule.reason)


@pytest.mark.parametrize(
    ("heading", "text", "expected"),
    [
        ("Highlights", "**Now on PyTorch 3.1** (#1)", "platform"),
        ("Highlights", "**Queue B as default scheduler**: twice as fast (#1)", "silent"),
        ("Highlights", "Workers no longer set `WIDGET_GPUS` internally (#1)", "silent"),
        ("Highlights", "We plan to turn on fusion by default", None),
        ("Highlights", "Add a cache, off by default", None),
        ("Highlights", "ROCm: upgrade to torch 3.1", None),
        ("Kernels", "Fused norms on by default (#1)", None),
        ("Dependencies", "PyTorch 3.1.0 upgrade (#1)", "platform"),
        ("Changes", "Update to Python 3.12 syntax", None),
        ("Changes", "Defaults to fused_step for PyTorch>=3.1 by @a in #1", "silent"),
        ("Changes", "We drop two options that have been deprecated for a year", "error"),
        ("Notes", "**Known issue**: imports hang on old drivers", "regression"),
        ("Compatibility", "Masks are built in another way. Results may differ", "silent"),
        ("Compatibility", "Old checkpoints remain compatible", None),
        ("Deprecations and compatibility", "`--clip` now takes effect", "silent"),
        ("Deprecations and compatibility", "🚨 The `old` loader is deprecated", "deprecation"),
        ("Deprecations and compatibility", "Thanks to everyone who helped!", None),
        ("Deprecations", "Removed the tiny model", "error"),
        ("Migration guide", "`widget.load` no longer flattens its logs", "silent"),
        ("Migration guide", "Open your project's folder", None),
    ],
)
def test_what_users_have_to_mind(heading, text, expected):
    assert groups(f"## {heading}\n- {text}") == ([expected] if expected else [])


def test_a_mixed_heading_declares_nothing():
    assert not classify("## Deprecations and compatibility\n- `--clip` now takes effect")[0].declared


@pytest.mark.parametrize("above", ["Breaking change in `compile`", "Deprecations", "Compatibility"])
@pytest.mark.parametrize("heading", ["What's Changed", "All commits", "What's Changed in Widget Zoo"])
def test_a_commit_list_takes_no_kind_from_above(above, heading):
    assert len(groups(f"# {above}\n`mode` now defaults to `None`.\n## {heading}\n{COMMITS}")) == 1


def test_highlights_in_html_are_read():
    table = "<table>\n<tr><td>Queue B becomes the default</td></tr>\n<tr><td>Faster masks</td></tr>\n</table>"
    changes = classify(f"# Highlights\n{table}")
    assert [(c.group, c.body) for c in changes] == [
        ("silent", "Queue B becomes the default"),
        ("other", "Faster masks"),
    ]


@pytest.mark.parametrize(
    ("later", "count"),
    [
        ("## Dependencies\n- Upgrade to torch 3.1.0 (#2)", 1),
        ("## Breaking changes\n- PyTorch 3.1 is now required (#2)", 1),
        ("## Dependencies\n- Upgrade to CUDA 14.0 (#2)", 2),
    ],
)
def test_a_highlight_is_told_once(later, count):
    assert groups(f"## Highlights\n- PyTorch 3.1 upgrade (#1)\n{later}") == ["platform"] * count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Deprecate warm_share", {"symbols": ("widget.Run",), "parameters": ("warm_share",)}),
        ("We drop support for two arguments:\n  - `in_4`\n  - `in_8`", {"parameters": ("in_4", "in_8")}),
        (
            "Old helpers have been removed. This includes:\n  - From `widget.a`: `x_y` and `Z`.\n"
            "  - The `widget.b` submodule.",
            {"symbols": ("widget.a.x_y", "widget.a.Z", "widget.b")},
        ),
        ("`widget.f` is deprecated, following removal of its twin in 2.0", {"removal_version": None}),
        ("`widget.f` is deprecated, as it will be removed in NumPy 3.0", {"removal_version": None}),
    ],
)
def test_what_it_concerns(text, expected):
    (change,) = classify(f"## Changes\n- {text}")
    assert {name: getattr(change, name) for name in expected} == expected
