"""Tracks backwards-incompatible changes in ML frameworks.

The names in `__all__` are the public API; docs/architecture.md describes them. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracker.api import Tracker
    from tracker.check.report import Finding, Report
    from tracker.errors import TrackerError
    from tracker.model.changes import Change, ChangeList

__version__ = "0.1.0"
__all__ = ["Change", "ChangeList", "Finding", "Report", "Tracker", "TrackerError"]

_HOMES = {"Tracker": "api", "TrackerError": "errors", "Finding": "check.report", "Report": "check.report"}


def __getattr__(name: str) -> object:
    # Imported on first use, so that the command line starts quickly.
    if name not in __all__:
        raise AttributeError(f"module 'tracker' has no attribute '{name}'")
    return getattr(import_module(f"tracker.{_HOMES.get(name, 'model.changes')}"), name)
