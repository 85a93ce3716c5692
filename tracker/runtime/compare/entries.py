"""Collects the entries of a report. Many tests with one cause are one entry."""

from collections.abc import Iterable

from tracker.model.places import Place
from tracker.model.runs import RunDifference
from tracker.runtime.compare import excerpts, reporting
from tracker.runtime.compare.examining import Examination
from tracker.runtime.compare.lineage import Cause, Origin
from tracker.runtime.compare.mismatches import Mismatch
from tracker.runtime.compare.suites import PairedTest
from tracker.runtime.compare.texts import TextDifference
from tracker.runtime.compare.traces import Observation, RunEnd, SourceLine
from tracker.util.text import plural, printable

# What sorts an entry. Those in between say where the runs part.
_RANKS = {"error": 0, "output": 2, "file": 2, "outcome": 2}


class Entries:
    def __init__(self, script: str, examination: Examination | None = None) -> None:
        self.script, self.examination = script, examination
        # What the entries show.
        self.mismatches: list[Mismatch] = []
        self.makers: list[Observation] = []
        self._entries: dict[object, RunDifference] = {}
        self._tests: dict[object, dict[str, None]] = {}
        self._causes: dict[str, Place] = {}

    def in_order(self) -> list[RunDifference]:
        entries = []
        for key, entry in self._entries.items():
            tests = tuple(self._tests.get(key, ()))
            entries.append(entry.model_copy(update={"test": next(iter(tests), None), "tests": tests}))
        return sorted(entries, key=lambda entry: _RANKS.get(entry.what, 1))

    def cause_of(self, test: str) -> Place | None:
        return self._causes.get(test)

    def add(self, key: object, difference: RunDifference, test: str = "") -> None:
        entry = self._entries.setdefault(key, difference)
        if test:
            self._tests.setdefault(key, {})[test] = None
            self._causes.setdefault(test, (entry.what == "error" and entry.origin) or entry.place)

    def add_causes(self, causes: Iterable[Cause], test: str = "") -> None:
        for cause in causes:
            key = cause.mismatch.old.at
            self.add(key, self._entries.get(key) or self._describe_cause(cause), test)

    def add_failure(self, end: RunEnd, cause: Cause | None, test: str, by_cause: bool) -> None:
        """Assertions on many lines may have one cause. Any other exception is known by its own line."""
        exception = end.text.partition(":")[0]
        key = exception, cause.mismatch.old.at if cause and by_cause else end.at
        if key not in self._entries:
            failure = reporting.failure(end, test.partition("::")[0] or self.script)
            if cause:
                at_origin = self._describe_cause(cause)
                failure = failure.model_copy(update={"origin": at_origin.place, "at_origin": at_origin})
            self._entries[key] = failure
        self.add(key, self._entries[key], test)

    def add_changed_outcome(self, test: PairedTest) -> None:
        path = test.id.partition("::")[0]
        difference = RunDifference(
            **reporting.location((path, 0), self.script),
            operation="pytest",
            old=str(test.old),
            new=str(test.new),
            what="outcome",
            message="the result is different",
        )
        self.add((path, test.old, test.new), difference, test.id)

    def add_document(self, document: Observation, difference: TextDifference, origin: Origin | None) -> None:
        old, new, _ = excerpts.of_texts(difference.old or "(nothing)", difference.new or "(nothing)")
        message = f"what it prints differs in {plural(difference.lines, 'line')}"
        if document.kind == "file":
            message = f"the file `{printable(document.name)}` differs"
            if difference.old is None and difference.new == f"{document.name}\n":
                old, new = "it is not written", "it is written"
            elif difference.new is None and difference.old == f"{document.name}\n":
                old, new = "it is written", "it is not written"
        entry = RunDifference(
            **reporting.location(document.at, self.script),
            operation=reporting.code(document.at) or "the script",
            old=old,
            new=new,
            what="file" if document.kind == "file" else "output",
            message=message,
        )
        self.add(document.key, self._with_origin(entry, origin or Origin()))

    def _describe_cause(self, cause: Cause) -> RunDifference:
        return self._with_origin(self.describe(cause.mismatch), cause.origin)

    def _with_origin(self, difference: RunDifference, origin: Origin) -> RunDifference:
        makers = []
        for maker in origin.makers:
            place = Place(**reporting.location(maker.at, self.script))
            self.makers.append(maker)
            # What no library has made, such as a mock or a file, is the same under both versions.
            if (calls := self._calls(maker.at)) and place != difference.place:
                makers.append((place, calls))
        at_origin = self.describe(origin.form) if origin.form else None
        earliest = makers[0][0] if makers else at_origin and at_origin.place
        return difference.model_copy(
            update={"origin": earliest, "at_origin": at_origin, "makers": tuple(makers)}
        )

    def describe(self, mismatch: Mismatch) -> RunDifference:
        self.mismatches.append(mismatch)
        at, calls = mismatch.old.at, self._calls(mismatch.old.at)
        old, new, message = self._contrast(mismatch)
        return RunDifference(
            **reporting.location(at, self.script),
            operation=printable(calls[0]) if calls else reporting.code(at),
            old=old,
            new=new,
            what=mismatch.what,
            message=printable(message),
            step=mismatch.old.step,
            calls=calls,
        )

    def _calls(self, at: SourceLine) -> tuple[str, ...]:
        return self.examination.calls(at) if self.examination else ()

    def _contrast(self, mismatch: Mismatch) -> tuple[str, str, str]:
        if mismatch.what == "flow":
            return (
                f"it {mismatch.old.sequel}",
                f"it {mismatch.new.sequel}",
                "the program takes a different branch",
            )
        old, new = mismatch.values
        subject = _subject(mismatch.label)
        if mismatch.what == "dtype":
            return (
                printable(old.kind or old.dtype),
                printable(new.kind or new.dtype),
                f"{subject} has a different type",
            )
        if mismatch.what == "shape":
            shapes = [
                str(list(value.shape)) if value.shape else printable(value.kind) for value in (old, new)
            ]
            return shapes[0], shapes[1], f"{subject} has a different shape"
        shown = excerpts.of_values(old, new, self.examination.captures(mismatch) if self.examination else ())
        if old.dtype == new.dtype == "keys":
            return shown.old, shown.new, f"{subject} has different keys, columns or items"
        return shown.old, shown.new, f"{subject} differs{shown.extent}"


def _subject(label: str) -> str:
    if label == "return":
        return "what it returns"
    if label.startswith(("return.", "return[")):
        return f"`{label.removeprefix('return')}` of what it returns"
    return f"`{label}`"
