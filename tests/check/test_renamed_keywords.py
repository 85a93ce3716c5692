"""A keyword that the notes rename, where the signatures agree."""

import pytest

from tracker import Tracker

OLD = "def fit(data, steps=1, size=8): ...\ndef tune(steps=1): ..."
NEW = "def fit(data, *, max_steps=1, batch=8, limit=None): ...\ndef tune(max_steps=1): ..."
CODE = "import widget\nwidget.fit([], steps=2)\nwidget.fit([])\n"


def check(world, services, heading, note):
    services.wheel("widget", "1.0.0", OLD)
    services.wheel("widget", "2.0.0", NEW)
    services.release("v2.0.0", f"## {heading}\n- {note}")
    world.write("app/requirements.txt", "widget==1.0.0")
    code = world.write("app/a.py", CODE)
    (finding,) = (finding for finding in Tracker().check("app").findings if finding.parameter)
    Tracker().check("app", fix=True)
    return finding, code.read_text()


@pytest.mark.parametrize("heading", ["Breaking changes", "Improvements"])
@pytest.mark.parametrize(
    "note",
    [
        "The `steps` argument of `widget.fit` is renamed to `max_steps`",
        "`widget.fit`'s `steps` parameter was renamed to `max_steps` (#12)",
        "Renamed `steps` to `max_steps` in `widget.fit`",
        "Rename the `steps` keyword of `fit()` and `tune()` to `max_steps`",
        "Rename steps to max_steps in fit by @dev in #12",
        "`fit(steps=)` is now `max_steps`",
        "`widget.fit(data, steps=...)` is now `widget.fit(data, max_steps=...)`",
        "`widget.fit`: `size` → `batch`, `steps` → `max_steps`",
        "In `fit`, `steps` and `size` have been renamed to `max_steps` and `batch`",
        "Clearer names in `widget.fit`. The argument `steps` is now called `max_steps`.",
        "`steps` has been renamed `max_steps` for clarity",
    ],
)
def test_the_new_name_is_advised_and_written(world, services, heading, note):
    finding, code = check(world, services, heading, note)
    assert "Write `max_steps`" in finding.advice
    assert code == CODE.replace("steps", "max_steps")


@pytest.mark.parametrize(
    "note",
    [
        "The `steps` argument of `widget.tune` is renamed to `max_steps`",
        "Rename steps to max_steps in tune",
        "The `steps` argument of `widget.fit` is removed, and the limit is now `max_steps`",
        "The `steps` argument of `widget.fit` is replaced by `max_steps`, which counts batches",
        "The `steps` argument of `widget.fit` is renamed to `limit`",
        "The `steps` argument of `widget.fit` is renamed to `rounds`",
    ],
)
def test_no_edit_without_both_the_notes_and_the_signatures(world, services, note):
    finding, code = check(world, services, "Breaking changes", note)
    assert ("Write" in (finding.advice or ""), code) == (False, CODE)
