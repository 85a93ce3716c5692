"""Sets up the recording of one process."""

from __future__ import annotations

import importlib.util
import os
import random
import sys
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from . import imports, side_effects
from .outputs import PrintRecorder
from .readers import ValueReader
from .tracing import StatementTracer
from .writer import TraceWriter


class Session:
    def __init__(self, plan: dict[str, Any], trace_name: str = "trace") -> None:
        self.writer = writer = TraceWriter(plan, trace_name)
        writer.readers.append(ValueReader(writer))
        self.tracer, self.prints = StatementTracer(writer), PrintRecorder(writer)
        writer.add_generator(random.seed)
        writer.import_hooks["numpy.random"] = lambda module: writer.add_generator(module.seed)
        for name in plan["frameworks"]:
            writer.import_hooks[name] = partial(self._install_framework, name)
        imports.watch(writer.origins, writer.import_hooks)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._stop_in_child)
        side_effects.watch(writer)

    def __enter__(self) -> None:
        self.writer.is_on = True
        self.prints.watch()
        self.tracer.start()

    def __exit__(self, *_: object) -> None:
        self.tracer.stop()
        self.writer.is_on = False
        self.writer.flush()

    def _install_framework(self, name: str, _: ModuleType) -> None:
        file = Path(self.writer.plan["frameworks"][name], "__init__.py")
        spec = importlib.util.spec_from_file_location(f"_recorder_{name}", file)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
            module.install(self.writer)
        except Exception as error:  # A version that its recorder was not written for.
            self.writer.gap("values", f"{name}'s operations, since this version cannot be recorded ({error})")

    def _stop_in_child(self) -> None:
        self.writer.close()
        sys.settrace(None)
