"""Imports the project from the copy, however the environment leads to the real one."""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any


def install(rules: dict[str, Any]) -> None:
    finder = CopyFinder(rules)
    # `.pth` files have added their folders by now.
    sys.path[:] = map(finder.in_copy, sys.path)
    sys.meta_path.insert(0, finder)


def find_after(finder: Any, name: str, path: Any, target: Any) -> ModuleSpec | None:
    """Returns what the finders behind `finder` find."""
    for later in sys.meta_path[sys.meta_path.index(finder) + 1 :]:
        if hasattr(later, "find_spec") and (spec := later.find_spec(name, path, target)):
            return spec
    return None


class CopyFinder:
    """For an editable install's own finder, and for absolute paths that a script adds to `sys.path`."""

    def __init__(self, rules: dict[str, Any]) -> None:
        self.project, self.copy = Path(rules["project"]), Path(rules["copy"])
        self.not_copied = rules["not_copied"]

    def in_copy(self, name: str) -> str:
        path = Path(os.path.realpath(name))
        if not path.is_relative_to(self.project) or any(map(path.is_relative_to, self.not_copied)):
            return name
        return str(self.copy / path.relative_to(self.project))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = find_after(self, name, path, target)
        if not spec or not spec.has_location or not spec.origin:
            return spec
        origin = self.in_copy(spec.origin)
        if origin == spec.origin:
            return spec
        folders = spec.submodule_search_locations
        if folders is not None:
            folders = list(map(self.in_copy, folders))
        return importlib.util.spec_from_file_location(name, origin, submodule_search_locations=folders)
