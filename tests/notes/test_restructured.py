"""Notes in reStructuredText, in series of files, and in plain text."""

import pytest

from tracker.errors import InputError
from tracker.notes import files, restructured


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (":func:`widget.solve` is gone", "`widget.solve` is gone"),
        (":py:meth:`~widget.Frame.fold` is gone", "`widget.Frame.fold` is gone"),
        ("``fast=True`` is the default", "`fast=True` is the default"),
        ("Faster (:pr:`12`)", "Faster (#12)"),
        ("|API| Renamed", "[API] Renamed"),
        ("A `page <https://acme.example>`_", "A [page](https://acme.example)"),
        ("Takes <b>", r"Takes \<b>"),
        ("Title\n=====\n\nPart\n----\n\n- One\n- Two", "# Title\n\n## Part\n\n- One\n- Two"),
        (".. code-block:: python\n\n   solve(1)", "```\nsolve(1)\n```"),
        (".. warning::\n\n   Results change.", "Results change."),
        (".. _label:\n\n.. a comment\n\nText", "Text"),
    ],
)
def test_it_becomes_markdown(written, read):
    assert restructured.to_markdown(written) == read


@pytest.mark.parametrize(
    "directive",
    [
        ".. include:: {}",
        ".. literalinclude:: {}",
        ".. raw:: html\n   :file: {}",
        ".. csv-table::\n   :file: {}",
        ".. note::\n\n   .. include:: {}",
        ".. only:: html\n\n   .. include:: {}",
    ],
)
def test_no_directive_reads_a_file(tmp_path, directive):
    secret = tmp_path / "private.txt"
    secret.write_text("sesame")
    read = restructured.to_markdown(f"Before\n\n{directive.format(secret)}\n\nAfter")
    assert "sesame" not in read
    assert read.startswith("Before")
    assert read.endswith("After")


def test_endless_nesting_is_bad_input():
    with pytest.raises(InputError, match="nested deeper"):
        restructured.to_markdown("".join(f"{'  ' * depth}- item\n\n" for depth in range(600)))


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("v1.2.rst", "Version 1.2.1\n=====\n\n- B\n\nVersion 1.2.0\n=====\n\n- A", ["1.2.1", "1.2.0"]),
        ("release_1_7_2.md", "# Highlights\n\n- A", ["1.7.2"]),
        ("v2.0.0.rst", "What's new in 2.0.0 (Month XX, 2027)\n=====\n\n- A", []),
        ("v2.0.md", "In development\n\n- A", []),
        ("ChangeLog", "Version 1.1 2024-05-01\n\n* B\n\nVersion 1.0 2024-01-01\n* A", ["1.1.0", "1.0.0"]),
    ],
)
def test_the_released_versions_of_a_file(path, text, found):
    assert [notes.version for notes in files.split(path, text, "widget")] == found
