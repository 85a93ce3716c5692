"""Collects the interface of whichever tracker is importable, to record a release or to compare with one.

It names no internal module, so that it works on every release.
"""

from interface import commands, names, outputs, settings
from interface.sample import sample


def collect(folder):
    """By section and subject, what a user can rely on. Each entry stays true when something is added."""
    with sample(folder) as made:
        printed = outputs.printed(made)
        return {
            "commands": commands.collect(),
            "json": outputs.json_keys(printed),
            "views": outputs.views(printed["sql"]),
            "feeds": outputs.feeds(made.site),
            "settings": settings.collect(printed["check"]),
            "python": names.collect(),
        }


def broken(promised, found):
    return [
        f"{section}: {subject}: {entry}"
        for section, subjects in promised.items()
        for subject, entries in subjects.items()
        for entry in entries
        if entry not in found[section].get(subject, ())
    ]
