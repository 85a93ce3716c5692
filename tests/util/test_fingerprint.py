from types import ModuleType

import pytest

from tracker.util.fingerprint import code_version


@pytest.mark.parametrize(
    ("place", "edited", "changes"),
    [
        ("a.py", "a.py", True),
        ("a.py", "inner/b.py", False),
        ("__init__.py", "inner/b.py", True),
        ("__init__.py", "page.html", False),
        ("folder", "page.html", True),
        ("folder", "inner/b.pyc", False),
    ],
)
def test_what_a_version_covers(tmp_path, place, edited, changes):
    (tmp_path / "inner").mkdir()
    for name in ("__init__.py", "a.py", "inner/b.py", "inner/b.pyc", "page.html"):
        (tmp_path / name).write_text("old")
    module = ModuleType("widget")
    module.__file__ = str(tmp_path / place)
    covered = tmp_path if place == "folder" else module
    before = code_version(covered)
    (tmp_path / edited).write_text("new")
    code_version.cache_clear()
    assert (code_version(covered) != before) == changes


def test_a_folder_that_has_moved_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="moved"):
        code_version(tmp_path / "moved")
