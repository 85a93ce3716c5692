"""Watches the user's statements, and records the values that each one leaves.

That needs no knowledge of a library, and sees compiled calls, operators and changes in place.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from opcode import opname
from pathlib import Path
from types import FrameType
from typing import Any

from . import callees, flow, objects, statements
from .flow import Bindings, Sources
from .origins import LIBRARY, USER
from .scopes import Site
from .statements import Statement
from .writer import IGNORE_CALLS, Recorded, TraceWriter

# They run as a part of the statement that holds them.
_INLINE = frozenset(("<lambda>", "<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"))
_MOST_CALLS = 16


@dataclass
class _Visit:
    """One execution of a statement, which is being recorded."""

    name: str
    site: Site
    sources: set[int]
    # Whether an earlier run has asked for details: the names of its calls, and all their results.
    is_examined: bool
    values: dict[str, Recorded] = field(default_factory=dict)
    calls: list[str] = field(default_factory=list)
    # Whether a function of the user's that it called has changed an argument.
    has_changed_argument: bool = False


class StatementTracer:
    def __init__(self, writer: TraceWriter) -> None:
        self.writer = writer
        self._files: dict[str, tuple[dict[int, Statement], Bindings]] = {}
        self.test_files: set[str] = set()
        # What functions that a test runner calls pass to one another: a fixture's result, or `self`.
        self.handed_over: dict[str, Sources] = {}
        origins, opaque = writer.origins, writer.opaque

        def on_call(frame: FrameType, event: str, _: Any) -> Any:
            """It runs for every call in every library, so the usual way through it is short."""
            file = frame.f_globals.get("__file__")
            if origins[file] is USER and (tracer := self._enter(frame)):
                return tracer
            if file in opaque and (gap := opaque[file].get(frame.f_code.co_name)):
                writer.gap(*gap)
            if (caller := frame.f_back) and type(caller.f_trace) is _FrameTracer:
                return self._leave(frame, caller.f_trace)
            return None

        self._on_call = on_call

    def start(self) -> None:
        sys.settrace(self._on_call)

    def stop(self) -> None:
        if sys.gettrace() is not self._on_call:
            self.writer.gap("limit", "statements, from where a debugger or another tracer took over")
        sys.settrace(None)

    def _enter(self, frame: FrameType) -> _FrameTracer | None:
        if type(frame.f_trace) is _FrameTracer:  # A generator goes on.
            return frame.f_trace
        code, scope = frame.f_code, self.writer.scope
        file = code.co_filename
        if code.co_name in _INLINE or self.writer.origins[file] is not USER or self.writer.is_full:
            return None
        caller = _nearest_tracer(frame.f_back)
        is_surface = caller is None or (
            caller.is_surface and file in self.test_files and caller is getattr(frame.f_back, "f_trace", None)
        )
        is_wanted = is_surface or scope.is_deep or self.writer.origins.user_line(frame)[0] in scope.files
        if not is_wanted or not scope.takes_call((file, code.co_firstlineno, is_surface)):
            return None
        if file not in self._files:
            self._files[file] = {}, Bindings()
            with suppress(OSError, SyntaxError, ValueError, RecursionError):
                self._files[file] = statements.parse(Path(file).read_bytes()), Bindings()
        return _FrameTracer(self, frame, caller, is_surface, *self._files[file])

    def _leave(self, frame: FrameType, caller: _FrameTracer) -> Any:
        """Returns the trace function for a frame that a traced statement calls, and that is not traced."""
        take_result = caller.expect_result(frame)
        looks_away = not self.writer.scope.is_deep and not self.writer.scope.files
        if not take_result and not looks_away:
            return None

        def on_return(_: FrameType, event: str, result: Any) -> Any:
            if event == "return":
                sys.settrace(self._on_call)
                if take_result:
                    with suppress(Exception):
                        take_result(result)
            return on_return

        if looks_away:
            sys.settrace(IGNORE_CALLS)
        frame.f_trace_lines = False
        return on_return


class _FrameTracer:
    """A statement is recorded when the next one begins. This holds no frame and no value of the user's."""

    def __init__(
        self,
        tracer: StatementTracer,
        frame: FrameType,
        caller: _FrameTracer | None,
        is_surface: bool,
        by_line: dict[int, Statement],
        module: Bindings,
    ) -> None:
        """A frame `is_surface` if it is a test's own code: the test, a fixture, or a helper beside it."""
        code = frame.f_code
        self.tracer, self.writer = tracer, tracer.writer
        self.by_line = by_line
        self.path = self.writer.origins.user_line(frame)[0]
        self.statement: Statement | None = None
        self.visit: _Visit | None = None
        self.caller, self.is_surface = caller, is_surface
        self.parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        self.bindings = module
        if code.co_name != "<module>":
            own_names = (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
            self.bindings = Bindings(module, own_names if code.co_flags & inspect.CO_OPTIMIZED else None)
            given = self.caller._reads() if self.caller else ()
            self.bindings.sources.update(dict.fromkeys(own_names, given))
            if caller is None:
                self.bindings.sources.update(
                    {name: tracer.handed_over.get(name, ()) for name in self.parameters}
                )
        self._given = self.bindings.of(self.parameters)

    def __call__(self, frame: FrameType, event: str, argument: Any) -> _FrameTracer:
        try:
            if event == "line":
                self._on_line(frame)
            elif event == "return":
                self._on_return(frame, argument)
            elif not issubclass(argument[0], (StopIteration, StopAsyncIteration, GeneratorExit)):
                self._finish(frame, f"raises {argument[0].__name__}")
        except (
            Exception
        ) as error:  # Whatever an object does when it is looked at, the script must not see it.
            self.visit = None
            self.writer.gap("values", f"a statement that could not be recorded ({type(error).__name__})")
        return self

    def _reads(self) -> Sources:
        return self.bindings.read_by(self.statement) if self.statement else ()

    def _on_line(self, frame: FrameType) -> None:
        statement = self.by_line.get(frame.f_lineno)
        if statement is self.statement or statement is None:
            return
        if self.visit:
            self._finish(frame, f"goes on at line {statement.line}")
        self.statement = statement
        scope = self.writer.scope
        site = scope.sites[self.path, statement.line, self.is_surface]
        if scope.takes_visit(site) and not self.writer.is_full:
            name = f"{scope.name}|{self.path}:{statement.line}|{site.visits}{'*' * self.is_surface}"
            self.visit = _Visit(name, site, set(self._reads()), name in self.writer.plan["captures"])
        elif self.bindings.sources.get(statement.line) != (site.last_number,):
            self.bindings.update(statement, site.last_number, ())

    def _on_return(self, frame: FrameType, result: Any) -> None:
        code = frame.f_code
        has_returned = opname[code.co_code[frame.f_lasti]].startswith("RETURN")
        if not has_returned and code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            return
        returned = {}
        if self.visit and result is not None:
            returned = self.writer.record_parts(result, self.visit.site)
            self._add_values("return", returned)
        self._finish(frame, "returns")
        last_line = self.statement.line if self.statement else 0
        self.statement = None
        changed = set(self.bindings.of(self.parameters)).difference(self._given)
        if self.caller is None:
            self.tracer.handed_over.update({name: self.bindings.of([name]) for name in self.parameters})
            self.tracer.handed_over[code.co_name] = self.bindings.of([last_line])
        elif visit := self.caller.visit:
            exported = self.bindings.sources if code.co_name == "<module>" else [last_line]
            visit.sources = set(flow.latest([*visit.sources, *changed, *self.bindings.of(exported)]))
            visit.has_changed_argument |= bool(changed)
            if self.caller._wants_result(code.co_name):
                self.caller._add_result(code.co_name, returned)

    def expect_result(self, frame: FrameType) -> Callable[[Any], None] | None:
        """Returns a function that takes the result of a call, if that is to be recorded."""
        visit, statement = self.visit, self.statement
        if not visit or not statement or not (statement.drops_results or visit.is_examined):
            return None
        if self.writer.origins.of(frame) not in (LIBRARY, USER):
            return None
        try:
            name, method, receiver = callees.of_frame(frame)
        except Exception:
            return None
        if not self._wants_result(name.rpartition(".")[2], is_object=method == "__call__"):
            return None

        def take_result(result: Any) -> None:
            made = receiver if method == "__init__" else result
            if self.visit is visit:
                self._add_result(name, {} if made is None else self.writer.record_parts(made, visit.site))

        return take_result

    def _wants_result(self, short_name: str, is_object: bool = False) -> bool:
        """Compiled code calls Python functions of its own, as if from the user's line."""
        visit, statement = self.visit, self.statement
        if not visit or not statement or len(visit.calls) >= _MOST_CALLS:
            return False
        is_written_out = is_object or short_name in statement.methods
        return is_written_out and (statement.drops_results or visit.is_examined)

    def _add_result(self, name: str, parts: dict[str, Recorded]) -> None:
        assert self.visit
        self.visit.calls.append(name)
        short_names = [call.rpartition(".")[2] for call in self.visit.calls]
        label = short_names[-1]
        if (count := short_names.count(label)) > 1:
            label += f"#{count}"
        self._add_values(f"{label}()", parts)

    def _add_values(self, label: str, parts: dict[str, Recorded]) -> None:
        assert self.visit
        labelled = {label + key: recorded for key, recorded in parts.items()}
        self.writer.capture(self.visit.name, "outputs", labelled)
        self.visit.values.update({key: Recorded(recorded.number) for key, recorded in labelled.items()})

    def _finish(self, frame: FrameType, sequel: str) -> None:
        """Writes the visit. `sequel` tells what comes next, which shows a branch or an exception."""
        visit, statement = self.visit, self.statement
        if not visit or not statement:
            return
        namespaces = frame.f_locals, frame.f_globals
        if not sequel.startswith("raises"):
            for name, value in dict(objects.look_up(name, *namespaces) for name in statement.watched).items():
                if value is not objects.MISSING and name not in ("self", "cls"):
                    self._add_values(name, self.writer.record_parts(value, visit.site))
        if visit.is_examined:
            visit.calls += [callees.of_name(name, frame) for name in statement.functions]
        used = set(self._objects(statement, visit, *namespaces))
        self.visit = None
        visit.site.last_number = self.writer.write_statement(
            visit.name,
            visit.values,
            at=(self.path, statement.line),
            sources=sorted(visit.sources),
            sequel=sequel,
            is_surface=self.is_surface,
            calls=list(filter(None, dict.fromkeys(visit.calls))),
            is_whole=visit.values.keys() >= statement.binds | statement.changes
            and not visit.has_changed_argument,
        )
        self.bindings.update(statement, visit.site.last_number, used)

    def _objects(self, statement: Statement, visit: _Visit, *namespaces: Any) -> Iterator[str]:
        """Yields the names of the objects that may have changed unseen."""
        names = {name.partition(".")[0] for name in statement.functions}
        for name in statement.reads if visit.has_changed_argument else names:
            value = objects.look_up(name, *namespaces)[1]
            if value is not objects.MISSING and self.writer.inspector.category(value) != objects.CODE:
                yield name


def _nearest_tracer(frame: FrameType | None) -> _FrameTracer | None:
    while frame is not None:
        if type(frame.f_trace) is _FrameTracer:
            return frame.f_trace
        frame = frame.f_back
    return None
