"""Runs a hook as soon as a module is imported, since a script may have to set things up before that."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

from .origins import USER, FileOrigins

Hooks = dict[str, Callable[[ModuleType], object]]


def watch(origins: FileOrigins, hooks: Hooks) -> None:
    for name in hooks.keys() & sys.modules.keys():
        hooks.pop(name)(sys.modules[name])
    sys.meta_path.insert(0, _HookFinder(origins, hooks))


class _HookFinder:
    """It also stops the tracing of calls while a library is imported, which would take twice as long."""

    def __init__(self, origins: FileOrigins, hooks: Hooks) -> None:
        self.origins = origins
        self.hooks = hooks

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.hooks and sys.gettrace() is None:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if isinstance(spec.loader, SourceFileLoader):
                    self._wrap(name, spec.loader)
                return spec
        return None

    def _wrap(self, name: str, loader: SourceFileLoader) -> None:
        if name not in self.hooks and self.origins[loader.path] == USER:
            return
        execute = loader.exec_module

        def execute_untraced(module: ModuleType) -> None:
            tracer = sys.gettrace()
            sys.settrace(None)
            try:
                execute(module)
                if name in self.hooks:
                    self.hooks.pop(name)(module)
            finally:
                sys.settrace(tracer)

        vars(loader)["exec_module"] = execute_untraced
