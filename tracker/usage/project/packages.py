"""The packages that are worth tracking for a project."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from tracker.usage.pins.pin import NOT_PACKAGES
from tracker.usage.project.project import Project


def in_use(project: Project, modules_of: Callable[[list[str]], Mapping[str, str]]) -> list[str]:
    """Those that it pins and imports, and those of the known ones that it asks for or imports.

    `modules_of` tells the modules of packages whose names do not, such as `PIL` for pillow.
    """
    config = project.pins.config
    own_modules = {path.stem for path in project.tree.code} | {path.parent.name for path in project.tree.code}
    found = {name for name in config.packages if config.module(name) in project.imports - own_modules}
    undecided = set()
    for pin in project.pins.all():
        if pin.name in NOT_PACKAGES or (pin.address and pin.name not in config.packages):
            continue
        # A lock file also holds all that the project's own requirements bring with them.
        is_asked_for = not pin.locked
        if config.module(pin.name) in project.imports or (is_asked_for and pin.name in config.packages):
            found.add(pin.name)
        elif is_asked_for or project.may_import(pin.name):
            undecided.add(pin.name)
    modules = modules_of(sorted(undecided - found))
    return sorted(found | {name for name, module in modules.items() if module in project.imports})


def own_name(folder: Path) -> str:
    """A name for the project that can stand in an address."""
    return "-".join(re.findall(r"[a-z0-9]+", folder.resolve().name.lower())) or "project"
