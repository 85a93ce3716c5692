"""Whatever a release offered is still there. `scripts/record_interface.py` records a release."""

import interface
import pytest
import yaml
from conftest import ROOT


def test_nothing_that_was_released_is_gone(tmp_path):
    found = interface.collect(tmp_path)
    gone = {
        file.stem: interface.broken(yaml.safe_load(file.read_text("utf-8")), found)
        for file in (ROOT / "tests" / "promises").glob("*.yaml")
    }
    assert gone, "no release is recorded"
    assert not any(gone.values()), yaml.safe_dump(gone)


@pytest.mark.parametrize(
    ("views", "broken"),
    [
        ({"changes": ["id", "title"]}, []),
        ({"changes": ["title", "reach", "id"], "more": ["id"]}, []),
        ({"changes": ["id"]}, ["views: changes: title"]),
        ({"renamed": ["id", "title"]}, ["views: changes: id", "views: changes: title"]),
    ],
)
def test_adding_keeps_a_promise_and_removing_breaks_it(views, broken):
    assert interface.broken({"views": {"changes": ["id", "title"]}}, {"views": views}) == broken
