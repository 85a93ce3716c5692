"""Acts as soon as a module is imported, since a script may have to set things up before that."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

from .places import USER, Owners

Hooks = dict[str, Callable[[ModuleType], object]]


def watch(owners: Owners, hooks: Hooks) -> None:
    for name in hooks.keys() & sys.modules.keys():
        hooks.pop(name)(sys.modules[name])
    sys.meta_path.insert(0, _Finder(owners, hooks))


class _Finder:
    """It also stops the tracing of calls while a library is imported, which would take twice as long."""

    def __init__(self, owners: Owners, hooks: Hooks) -> None:
        self.owners, self.hooks = owners, hooks

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.hooks and sys.gettrace() is None:
            return None
        others = [one for one in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(one, "find_spec")]
        spec = next(filter(None, (one.find_spec(name, path, target) for one in others)), None)
        if not spec or not isinstance(spec.loader, SourceFileLoader):
            return spec
        if name not in self.hooks and self.owners[spec.loader.path] == USER:
            return spec
        execute = spec.loader.exec_module

        def executed(module: ModuleType) -> None:
            tracer = sys.gettrace()
            sys.settrace(None)
            try:
                execute(module)
                if name in self.hooks:
                    self.hooks.pop(name)(module)
            finally:
                sys.settrace(tracer)

        vars(spec.loader)["exec_module"] = executed
        return spec
