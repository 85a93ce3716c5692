"""Docstrings in the usual styles, and damaged ones."""

import random

import pytest

from tracker.apidiff.api import docstrings

NOTE = ".. versionchanged:: 1.2.0\n{0}   Now rounds down."
STYLES = {
    "numpy": "Fits.\n\nParameters\n----------\nsize : int, default=3\n    A size.\n\n    "
    + NOTE.format("    "),
    "google": "Fits.\n\nArgs:\n    size (int): A size. Defaults to 3.\n\n        " + NOTE.format("        "),
    "sphinx": "Fits.\n\n:param int size: A size (default: 3).\n\n    " + NOTE.format("    "),
    "bare": "Fits.\n\nsize (`int`, defaults to `3`):\n    A size.\n\n    " + NOTE.format("    "),
}


@pytest.mark.parametrize("style", STYLES)
def test_a_note_belongs_to_the_entry_that_it_stands_under(style):
    parsed = docstrings.parse(STYLES[style])
    (note,) = parsed.notes
    assert note[:4] == ("versionchanged", "1.2.0", "Now rounds down.", ("size",))
    assert (parsed.description, parsed.default("size")) == ("Fits.", "3")


def test_any_text_is_read():
    chance = random.Random(7)
    lines = [line for text in STYLES.values() for line in text.splitlines()]
    lines += ["Returns", "Examples", ".. deprecated:: 2", ".. note::", "*args, **more", "\t:", "`size` is"]
    for _ in range(2000):
        chosen = chance.choices(lines, k=chance.randrange(12))
        text = "\n".join(" " * chance.randrange(3) * 4 + line[: chance.randrange(60)] for line in chosen)
        assert all(note.version in text for note in docstrings.parse(text).notes)
