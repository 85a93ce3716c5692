"""Tracks backwards-incompatible changes in ML frameworks.

The names in `__all__` are the public API; docs/reference/database.md describes them. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracker.api import Tracker
    from tracker.errors import TrackerError
    from tracker.model.advisories import Advisory, VersionRange
    from tracker.model.changes import Change, ChangeList, Measurement, RequirementChange, Trigger
    from tracker.model.places import Place
    from tracker.model.plans import Held, PinChanges, PlannedStep, UpgradePlan
    from tracker.model.projects import OpenAdvisory, PackageStatus, ProjectStatus
    from tracker.model.report import (
        AdvisoryStatus,
        Blocker,
        Edit,
        Finding,
        Folded,
        Move,
        PlannedUpgrade,
        Report,
        Unchecked,
        Upgrade,
    )
    from tracker.model.runs import (
        Bisection,
        ComparedTest,
        PackageVersions,
        Reach,
        RunComparison,
        RunDifference,
        RunGap,
    )

__version__ = "0.1.0"
__all__ = [
    "Advisory",
    "AdvisoryStatus",
    "Bisection",
    "Blocker",
    "Change",
    "ChangeList",
    "ComparedTest",
    "Edit",
    "Finding",
    "Folded",
    "Held",
    "Measurement",
    "Move",
    "OpenAdvisory",
    "PackageStatus",
    "PackageVersions",
    "PinChanges",
    "Place",
    "PlannedStep",
    "PlannedUpgrade",
    "ProjectStatus",
    "Reach",
    "Report",
    "RequirementChange",
    "RunComparison",
    "RunDifference",
    "RunGap",
    "Tracker",
    "TrackerError",
    "Trigger",
    "Unchecked",
    "Upgrade",
    "UpgradePlan",
    "VersionRange",
]

# The lightest first.
_HOMES = (
    "errors",
    "model.advisories",
    "model.changes",
    "model.runs",
    "model.report",
    "model.plans",
    "model.projects",
    "api",
)


def __getattr__(name: str) -> object:
    # Imported on first use, so that the command line starts quickly.
    if name not in __all__:
        raise AttributeError(f"module 'tracker' has no attribute '{name}'")
    modules = (import_module(f"tracker.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
