import pytest
from conftest import NOTES

from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes
from tracker.classify.rules import hints, kinds

WORDS = Vocabulary("widget", {"nn": "widget.nn"}, "widget.Tensor")


def classify(text):
    return classify_notes(text, "widget", "2.0.0", WORDS)


def one(text, heading="Changes"):
    (change,) = classify(f"## {heading}\n- {text}")
    return change


@pytest.mark.parametrize(
    "rule", [*kinds.PLAIN_RULES, *kinds.RULES, *hints.RULES], ids=lambda rule: rule.reason
)
def test_each_rule_decides_its_own_example(rule):
    change = one(rule.example)
    assert (change.kind, change.confidence, change.declared) == (rule.kind, rule.confidence, False)
    assert change.reason.startswith(rule.reason)


@pytest.mark.parametrize(
    ("heading", "text", "kind", "declared"),
    [
        ("Backwards Incompatible Changes", "Tidy up", "breaking", True),
        ("Changes", "🚨 Rework masks by @dev in #3", "breaking", True),
        ("Changes", "feat(api)!: rework masks", "breaking", True),
        ("Changes", "[Breaking] Rework masks", "breaking", True),
        ("Non-breaking changes", "Tidy up", "other", False),
        ("Deprecations", "Tidy up", "deprecation", True),
        ("Deprecations", "The deprecated `widget.f` has been removed", "breaking", False),
        ("Deprecations & Removals", "`widget.f` is deprecated", "deprecation", True),
        ("Tracked Regressions", "Import is slow", "regression", True),
        ("Security", "Check paths", "security", True),
        ("Bug fixes", "`widget.draw` now draws other values for the same seed", "breaking", False),
        ("Bug fixes", "`widget.f` no longer crashes on empty input", "fix", True),
        ("Changes", "`widget.f` will be removed in 3.0", "deprecation", False),
        ("Changes", "Support for Python 3.9 has been dropped", "breaking", False),
        ("Changes", "Remove unused import", "other", False),
        ("Changes", "Remove the size limit of `widget.f`", "other", False),
        ("Changes", "[CI] Remove `flaky_job` by @dev in #4", "other", False),
        ("Changes", "Fix deprecation warning in the loader", "fix", False),
        ("Changes", "PR #12: Fix a crash once `widget.f` is removed", "other", False),
        ("Changes", "(loader): rename `path` to `source`", "breaking", False),
        ("Changes", "Python 3.9 support was dropped, see https://docs.example/tests", "breaking", False),
        ("Changes", "The `Host` header is removed when a request is redirected", "other", False),
        ("Changes", "`widget.f` can now read other values", "other", False),
        ("Changes", "`widget.f` now supports caching, and does it by default", "breaking", False),
        ("Changes", "`widget.f` now correctly raises on empty input", "breaking", False),
        ("Changes", "`widget.f` now raises `ValueError` instead of crashing", "other", False),
        ("Changes", "`widget.f` no longer ignores `size`", "other", False),
        (
            "Changes",
            "Add `widget.g`, a faster solver for wide inputs, and deprecate `f`",
            "deprecation",
            False,
        ),
        ("Changes", "Add support for Python 3.14, drop support for Python 3.9", "breaking", False),
        ("Changes", "`f` was renamed to `g`. The old name will be removed in 3.0", "deprecation", False),
        ("Changes", "`widget.f` has been deprecated since 1.2. Now we removed it", "breaking", False),
        ("Changes", "Passing a list will raise an error in version 3.0", "deprecation", False),
        ("Changes", "These notes will be updated in the next few days", "other", False),
        ("Changes", "`widget.f` has been deprecated since 1.2, and warns", "deprecation", False),
        ("Changes", "`widget.f` is not maintained and is deprecated", "deprecation", False),
        ("Changes", "The loaders are not deprecated", "other", False),
    ],
)
def test_kinds(heading, text, kind, declared):
    change = one(text, heading)
    assert (change.kind, change.declared) == (kind, declared)


@pytest.mark.parametrize(
    ("text", "effect"),
    [
        ("`widget.draw` now draws other values for the same seed", "silent"),
        ("New kernel. Results may differ in the last bits, so exact comparisons fail", "silent"),
        ("`widget.f` now defaults to `lazy=True`", "silent"),
        ("`widget.f` now defaults to `safe=True`. Pickles now raise an error", "error"),
        ("Remove `widget.f`", "error"),
        ("Masks of floats now raise an error; previously they gave wrong results", "error"),
        ("Add a tiny model", "error"),
        ("Fix the loss of the tiny model", "silent"),
        ("Labels in the pipeline. Two of them were swapped. This has been fixed", "silent"),
        ("CUDA 11.8 wheels are no longer published", "platform"),
        ("The minimum NumPy version is now 2.0", "platform"),
    ],
)
def test_effects(text, effect):
    assert one(text, "Breaking changes").effect == effect


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Remove `widget.qr()` and `Tensor.qr()`. Use `widget.linalg.qr` instead.",
            {"symbols": ("widget.qr", "widget.Tensor.qr"), "replacements": ("widget.linalg.qr",)},
        ),
        (
            "Use `widget.new` instead of `widget.old`",
            {"symbols": ("widget.old",), "replacements": ("widget.new",)},
        ),
        ("Rename `nn.Old` to `nn.New`", {"symbols": ("widget.nn.Old",), "replacements": ("widget.nn.New",)}),
        (
            "`a_b` and `c_d` have been removed from `widget.core`",
            {"symbols": ("widget.core.a_b", "widget.core.c_d")},
        ),
        ("Remove the `size` property from `widget.Pool`", {"symbols": ("widget.Pool.size",)}),
        (
            "The `gpu` argument of `widget.f` has been removed",
            {"symbols": ("widget.f",), "parameters": ("gpu",)},
        ),
        (
            "The default of `steps` in `widget.f` changed from 10 to 20",
            {"symbols": ("widget.f",), "parameters": ("steps",), "old_default": "10", "new_default": "20"},
        ),
        ("`widget.f` is deprecated and will be removed in Widget 2.4", {"removal_version": "2.4"}),
        ("`widget.f` now raises `ValueError`, like `np.f`", {"symbols": ("widget.f",)}),
        (
            "Gradients at a tie have changed. `squash_min` now gives other gradients.",
            {"symbols": ("widget.squash_min", "widget.Tensor.squash_min"), "aspect": "gradient"},
        ),
    ],
)
def test_what_a_change_concerns(text, expected):
    change = one(text, "Breaking changes")
    assert {name: getattr(change, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Remove `widget.f()`", ["f used name-removed"]),
        ("Remove `widget.f(...)`", ["f used name-removed"]),
        ("`widget.f` has been removed, and raises `RuntimeError`", ["f used only-raises"]),
        ("The `gpu` argument of `widget.f` has been removed", ["f passed gpu parameter-removed"]),
        ("Removed `widget.f(old_option)`", ["f passed old_option parameter-removed"]),
        ("Removed `widget.f(mode='old')`", ["f passed mode"]),
        (
            "Removed `widget.f(a=)` and `widget.g(b=)`",
            ["f passed a parameter-removed", "g passed b parameter-removed"],
        ),
        ("Removed `widget.f(x, None)`", ["f called"]),
        ("Leaves are stricter. Write `widget.f(g, x, leaf)` instead of `widget.f(g, x)`.", ["f called"]),
        ("Removed support for passing the `widget.warn` category as a string", ["warn called"]),
        ("`widget.f` with `fast=False` has been removed", ["f passed fast"]),
        ("`widget.f` is now written in terms of `widget.g`", ["f called"]),
        (
            "From `widget.lib`, `Device` has been removed; use `widget.Device`",
            ["lib.Device used name-removed"],
        ),
        (
            "Removed the `gpus` argument of `widget.Run` in favor of using the `devices` argument",
            ["Run passed gpus parameter-removed"],
        ),
        ("Removed the old code in:\n  - `widget.data`", ["data called"]),
    ],
)
def test_only_what_is_gone_is_said_to_be(text, expected):
    triggers = one(text, "Breaking changes").triggers
    told = [" ".join(filter(None, (t.symbol, t.when, t.parameter, t.what))) for t in triggers]
    assert told == [f"widget.{one}" for one in expected]


def test_a_deprecated_name_is_not_said_to_be_gone():
    assert [(t.when, t.what) for t in one("`widget.f` is deprecated", "Deprecations").triggers] == [
        ("used", None)
    ]


def test_a_bare_name_takes_its_verb_from_the_heading():
    assert [(t.symbol, t.when) for t in one("`widget.f`", "Removed").triggers] == [("widget.f", "used")]


def test_fixes_of_wrong_results_are_marked():
    assert one("Mend `widget.svd`", "Silent correctness fixes").wrong_results
    assert one("Fix incorrect results of `widget.svd`", "Bug fixes").wrong_results
    assert not one("Fix a crash in `widget.svd`", "Bug fixes").wrong_results


def test_a_commit_line_folds_into_the_entry_that_explains_it():
    changes = classify(
        NOTES + "\n# What's Changed\n* 🚨 Kill old_solve by @dev in #102\n* Tidy by @dev in #200\n"
    )
    assert [c.refs for c in changes] == [(101,), (102,), (103,), (104,), (105,), (200,)]


def test_a_marked_commit_line_is_not_lost_in_a_harmless_summary():
    changes = classify(
        "# Highlights\n- Faster a (#1), b (#2), c (#3)\n# Changes\n* 🚨 Rework b by @dev in #2\n"
    )
    assert [c.kind for c in changes] == ["other", "breaking"]


def test_declared_entries_with_one_reference_stay_two():
    changes = classify("# Breaking changes\n- Remove `a` (#1)\n- Remove `b` (#1)\n")
    assert [c.id for c in changes] == ["widget-2.0.0-1", "widget-2.0.0-1_2"]


def test_a_long_listing_is_titled_by_the_clause_that_breaks():
    change = one("Engine: faster a (#1), removed the deprecated `--old-flag` (#2), faster c (#3)")
    assert (change.kind, change.title) == ("breaking", "Removed the deprecated `--old-flag`")


def test_the_command_stores_nothing(world):
    done = world.cli("classify", "-", "--package", "widget", "--format", "json", stdin=NOTES)
    assert done.stdout.count('"id"') == 5
    assert not world.data.exists()
    assert "missing.md: No such file" in world.cli("classify", "missing.md", status=2).stderr


@pytest.mark.parametrize(
    "notes",
    [
        "## Features\n- feat: a loader (#5)\n\n  BREAKING CHANGE: {}",
        "## Features\n- A loader (#5)\n  - **Breaking:** {}",
        "## Features\n> [!WARNING]\n> **Breaking change:** {}",
        "## Features\n### [BREAKING] New loader\n- {}",
        "## Deprecations\n- **BREAKING**: {}",
        "## Full Changelog\n* [BREAKING] {} by @a in #1",
        "## Deprecations\n- Deprecate `torch.bar` (#1)\n## Changes\n* [BREAKING] {} by @a in #1",
        "## Breaking changes\n- Removed `torch.a` (#1)\n\n{}.",
        "## Breaking changes\n### Solvers\nRemoved `torch.a`.\n\n{}.",
        "## Breaking changes\n- Solvers have changed:\n  - Removed `torch.a` (#1)\n  - {} (#2)",
        "## Breaking changes\n### Bug fixes\n- {}",
        "## Breaking changes that you need to know about first\n- {}",
        "## Breaking changes\n<ul><li>Removed <code>torch.a</code></li><li>{}</li></ul>",
        "<img src='x.png'>\n## Breaking changes\n- {}",
        "Breaking changes\n~~~~~~~~~~~~~~~~\n\n- {}",
        "**Breaking changes**\n\n**Solvers**\n\n- {}",
        "**Features**\n- A loader\n**Breaking changes**\n- {}",
        "<details>\n  <summary>Breaking changes</summary>\n\n- {}\n</details>",
    ],
)
def test_a_declared_break_is_its_own_change_wherever_it_stands(notes):
    found = classify_notes(notes.format("`torch.foo` now returns a list"), "torch", "2", Vocabulary("torch"))
    assert [(c.kind, c.effect, c.declared) for c in found if c.symbols == ("torch.foo",)] == [
        ("breaking", "silent", True)
    ]


def test_what_only_retells_a_declared_change_stays_out_of_the_feeds():
    changes = classify(
        "# Breaking changes\nThis release has a few breaking changes.\n\n- `log_to` now defaults to nothing\n"
        "# What's Changed\n* `log_to` default changed to nothing by @dev in #7\n"
    )
    assert [c.title for c in changes if c.notable] == ["`log_to` now defaults to nothing"]


@pytest.mark.parametrize(
    "text",
    [
        "`widget.f` now supports dicts, and now requires a seed",
        "Improved `widget.f`: the `legacy` argument has been removed",
        "Ensure that sizes match: `widget.f` now raises `ValueError` on mixed ones",
        "`widget.f` was renamed to `widget.g`; update all calls to it",
        "`widget.f` has been renamed to `widget.g`. The `eps` argument is deprecated",
        "Renamed the environment variables `WIDGET_A` and `WIDGET_B`",
        "`widget.f` is removed on all platforms",
        "The default of `smooth` is now `True`, so that images are scaled correctly",
        "`widget.f` now raises a descriptive error instead of silently casting",
        "`widget.f` now raises for integers and will not cast them",
        "`widget.f` when given `out` no longer accepts integers",
        "Removes Python 3.9 wheels",
    ],
)
def test_a_plain_break_is_shown_whatever_else_its_sentence_says(text):
    change = one(text)
    assert (change.kind, change.notable) == ("breaking", True)


def test_a_lead_in_that_says_what_breaks_is_kept():
    notes = "# Breaking changes\n- There are some breaking changes to the file format\n- Remove `widget.f`"
    assert [change.notable for change in classify(notes)] == [True, True]


def test_a_lead_in_with_nothing_after_it_is_kept():
    assert [c.notable for c in classify("# Breaking changes\nThere are some breaking changes.")] == [True]
