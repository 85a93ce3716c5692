"""Decides what the runs come to. Outcomes make the verdict, and the trace explains them.

An outcome is an exception, a test's result or the values that a test sees, output, a file, or training.
"""

import re
from collections.abc import Sequence

from tracker.model.runs import ComparedTest, Reach, RunDifference, RunGap
from tracker.runtime.compare import gaps, suites
from tracker.runtime.compare.documents import DocumentComparer
from tracker.runtime.compare.entries import Entries
from tracker.runtime.compare.examining import Examination
from tracker.runtime.compare.judging import Divergence, Suspect
from tracker.runtime.compare.lineage import Cause, Lineage
from tracker.runtime.compare.mismatches import ChanceFinder, Mismatch, Mismatches, MismatchFinder
from tracker.runtime.compare.runs import Runs, step_counts_differ
from tracker.runtime.compare.traces import FAILING, Key, RunEnd, SourceLine, Trace
from tracker.util.grouping import group_by

# A difference in a framework's operations that the second runs bear out, with its description.
Confirmed = tuple[Suspect, RunDifference]
_TIMING = re.compile(r"(?:[_'.]time|runtime|elapsed|duration|seconds?|_per_sec)s?_?(?:'\])?$")


class Assessment:
    def __init__(
        self,
        runs: Runs,
        divergence: Divergence,
        examination: Examination | None = None,
        confirmed: Sequence[Confirmed] = (),
    ) -> None:
        self.runs, self.divergence = runs, divergence
        self._position = {event: index for index, event in enumerate(runs.old.timeline)}
        self._operations = _in_every_test(confirmed, divergence)
        # By test: where the first operation differs of itself. What follows may be its consequence.
        self._parted_at: dict[str, int] = {}
        for suspect, _ in self._operations:
            if suspect.is_own_fault:
                self._parted_at.setdefault(suspect.old.test, self._position[suspect.old])
        self._chance = _find_chance(runs.old, runs.old_again)
        noise = self._chance.places | _find_chance(runs.new, runs.new_again).places
        drifts = {
            each: drift for each, drift in divergence.drifts.items() if each.test not in self._parted_at
        }
        self.found = MismatchFinder(noise, runs.versions, drifts).find(runs.old, runs.new)
        self.lineage = Lineage(runs.old, runs.new, self.found)
        self.entries = Entries(runs.script, examination)
        self.gaps: list[RunGap] = []
        self.tests: list[ComparedTest] = []
        # What differs between two runs of the old version, and so keeps an outcome from being compared.
        self.unsteady: RunDifference | None = None
        # Whether a file differs, and nothing tells whether that matters.
        self.is_undecided = False
        # The statements at which an outcome differs.
        self._outcomes: list[Key] = []
        self._add_failure_of_run()
        if runs.old.outcomes:
            self._assess_suite()
        else:
            self._assess_script()

    @property
    def is_quiet(self) -> bool:
        """Whether nothing is left that another run would have to bear out."""
        is_suspect = self.divergence.suspects or step_counts_differ(self.runs.old, self.runs.new)
        return not is_suspect and not self.entries.in_order()

    def differing_tests(self, harmless: bool) -> list[str]:
        """Returns their functions, since the id of a parameter may be another in every run."""
        tests = {test for entry in self.entries.in_order() for test in entry.tests}
        tests.update(suspect.old.test for suspect in self.divergence.suspects)
        if harmless:
            tests.update(test for test, _, _ in self.found.by_statement)
        return sorted(set(map(suites.function, tests)))

    def harmless(self) -> list[RunDifference]:
        """Returns the differences that reach no outcome."""
        skipped = self.leading_to_outcomes()
        skipped.update(key for key in self.found.by_statement if self._is_consequence(key))
        not_alike = {
            test.id for test in self.tests if test.cause or test.old != test.new or test.old in FAILING
        }
        skipped.update(key for key in self.found.by_statement if key[0] in not_alike)
        told = {mismatch.old.at for mismatch in self.entries.mismatches}
        first = self.lineage.first_differences(skipped)
        return [self.entries.describe(each) for each in first if each.old.at not in told]

    def reached(self) -> dict[SourceLine, Reach]:
        leading = self.leading_to_outcomes()
        differentiated = {event.at for event in self.runs.new.events if event.kind == "backward"}
        reached = {}
        for at, statements in group_by(self.runs.new.statements.values(), lambda each: each.at).items():
            reached[at] = Reach(
                ran_through=not any(statement.sequel.startswith("raises") for statement in statements),
                is_alike=all(self._is_alike(statement.key, leading) for statement in statements),
                has_backward_pass=at in differentiated,
            )
        return reached

    def _is_alike(self, key: Key, leading: set[Key]) -> bool:
        """On the way to an outcome that differs, another type or a lazy object may be at fault."""
        if key not in self.runs.old.statements or key in self.found.noisy or self._is_consequence(key):
            return False
        if key in leading:
            return self.lineage.is_known_alike(key)
        return key not in self.found.by_statement or not self.found.by_statement[key].is_content

    def leading_to_outcomes(self) -> set[Key]:
        return {*self._outcomes, *self.lineage.ancestors(self._outcomes)}

    def _is_consequence(self, key: Key) -> bool:
        statement = self.runs.old.statements[key]
        return self._position[statement] > self._parted_at.get(statement.test, len(self._position))

    def _causes(self, statements: list[Key]) -> list[Cause]:
        """Returns why an outcome at these statements differs."""
        self._outcomes += statements
        causes = self.lineage.causes(statements)
        return [cause for cause in causes if not self._is_consequence(cause.mismatch.old.key)]

    def _add_failure_of_run(self) -> None:
        _, new, _, new_again = self.runs.all_four()
        if new.failed and new_again.failed and (new.outcomes or not self.runs.old.outcomes):
            self._add_failure("", "", new.end)

    def _add_failure(self, test: str, scope: str, end: RunEnd) -> None:
        statements = self.lineage.at(scope, end.at)[-1:]
        earlier = [source for key in statements for source in self.lineage.sources(key)]
        causes = self._causes(statements)
        own_lines = {key[1] for key in statements}
        cause = next((cause for cause in causes if cause.mismatch.old.at not in own_lines), None)
        is_assertion = end.text.startswith(("AssertionError", "Failed"))
        if cause is None:
            # Types differ in many harmless ways. Only an assertion is likely to mind one from afar.
            candidates = self.lineage.ancestors(statements) if is_assertion else earlier
            form = self.lineage.form_origin(candidates, end.at)
            if form and not is_assertion and not _may_cause(form, end):
                form = None
            cause = Cause(form) if form and form.old.at not in own_lines else None
        self.entries.add_failure(end, cause, test, by_cause=is_assertion)

    def _assess_script(self) -> None:
        old, new = self.runs.old, self.runs.new
        trains = any(event.kind in ("gradients", "step") for event in old.events)
        has_outcomes = bool(trains or old.documents or new.documents) and not old.has_unseen_outcomes
        for suspect, difference in self._operations:
            if suspect.is_own_fault or trains or not has_outcomes:
                self._add_operation(suspect, difference)
        noisy_outcomes = self._add_documents()
        # With nothing else to go by, every value is an outcome.
        if not has_outcomes:
            causes = self._causes(self._with_other_content())
            # The failure has an entry of its own.
            self.entries.add_causes(
                each for each in causes if not (new.failed and each.mismatch.what == "flow")
            )
        self._find_unsteady(noisy_outcomes if has_outcomes else None)

    def _with_other_content(self) -> list[Key]:
        return [key for key, mismatch in self.found.by_statement.items() if mismatch.is_content]

    def _add_operation(self, suspect: Suspect, difference: RunDifference) -> None:
        """A framework may only have been handed a value that a statement has made otherwise."""
        test = suspect.old.test
        statements = self.lineage.at(test, suspect.old.at)
        causes = [] if suspect.is_own_fault else self._causes(statements)
        if difference.what == "dtype" and not suspect.is_own_fault:
            form = self.lineage.form_origin(
                [*statements, *self.lineage.ancestors(statements)], suspect.old.at
            )
            causes = [Cause(form)] if form else causes
        if causes:
            self.entries.add_causes(causes, test)
        else:
            self._outcomes += statements
            self.entries.add(suspect.place, difference, test)

    def _add_documents(self, tests: Sequence[str] = ("",)) -> list[Key]:
        """Returns the statements behind those that differ from run to run."""
        noisy: list[Key] = []
        for compared in DocumentComparer(self.runs, self.found, self.lineage).compare(set(tests)):
            document = compared.document
            if compared.difference:
                causes = self._causes(compared.statements)
                self.entries.add_causes(causes, document.test)
                if not document.test:
                    origin = None if causes else self.lineage.origin(compared.statements, document.at)
                    self.entries.add_document(document, compared.difference, origin)
            self.is_undecided |= compared.is_undecided
            is_told = document.name == "all" and bool(noisy)
            if not document.test and not is_told and (compared.is_doubtful or compared.is_noisy):
                self.gaps.append(gaps.of_document(compared))
                noisy += compared.statements
        return noisy

    def _find_unsteady(self, outcomes: list[Key] | None) -> None:
        """Data that differs by chance spoils the results, where a time or an id does not."""
        if not self.runs.old_again:
            return
        chance = Lineage(self.runs.old, self.runs.old_again, self._chance)
        for cause in chance.causes(list(self._chance.by_statement) if outcomes is None else outcomes):
            if _is_data(cause.mismatch, lists_too=outcomes is None):
                self.unsteady = Entries(self.runs.script).describe(cause.mismatch)
                return

    def _assess_suite(self) -> None:
        paired = list(suites.pair(self.runs))
        for test in paired:
            if test.newly_fails:
                self._add_failure(test.id, *suites.failure(self.runs.new, test.id))
            elif test.is_comparable and test.old != test.new and not test.always_fails:
                self.entries.add_changed_outcome(test)
        passing = [test.id for test in paired if test.always_passes]
        self._add_documents(passing)
        self._add_other_values(passing)
        self.gaps += gaps.of_tests(paired, self._chance)
        for test in paired:
            cause = self.entries.cause_of(test.id)
            differs = test.always_passes and cause is not None
            self.tests.append(
                ComparedTest(
                    id=test.id, old=test.old, new=test.new, differs=differs, flaky=test.is_flaky, cause=cause
                )
            )

    def _add_other_values(self, passing: list[str]) -> None:
        """What a test's own code sees is its outcome. What the code under test keeps to itself is none."""
        seen = (key for key in self._with_other_content() if self.runs.old.statements[key].is_surface)
        statements = group_by(seen, lambda key: key[0])
        operations = group_by(self._operations, lambda confirmed: confirmed[0].old.test)
        for test in passing:
            for suspect, difference in operations.get(test, ()):
                if suspect.is_own_fault or suspect.old.kind in ("gradients", "step"):
                    self._add_operation(suspect, difference)
            self.entries.add_causes(self._causes(statements.get(test, [])), test)


def _is_data(mismatch: Mismatch, lists_too: bool) -> bool:
    """Times and ids come as single values, in plain lists, or under a name that tells."""
    if mismatch.what != "values" or _TIMING.search(mismatch.label):
        return False
    value = mismatch.values[0]
    return value.size > 1 and bool(value.numbers) and (lists_too or not value.kind.startswith("list"))


def _may_cause(form: Mismatch, end: RunEnd) -> bool:
    """Whether a whole variable has another class, or the exception names the new type."""
    if form.label.isidentifier() or form.what != "dtype":
        return True
    old, new = (set(re.findall(r"\w+", value.kind or value.dtype)) for value in form.values)
    return not (new - old).isdisjoint(re.findall(r"\w+", end.text))


def _find_chance(first: Trace, second: Trace | None) -> Mismatches:
    return ChanceFinder().find(first, second) if second else Mismatches()


def _in_every_test(confirmed: Sequence[Confirmed], divergence: Divergence) -> list[Confirmed]:
    """A line's operation is tried once. What that shows holds for the other tests where it is suspected."""
    found = {(suspect.place, suspect.old.test): (suspect, difference) for suspect, difference in confirmed}
    differences = {suspect.place: difference for suspect, difference in confirmed}
    for suspect in divergence.suspects:
        if suspect.place in differences:
            found.setdefault((suspect.place, suspect.old.test), (suspect, differences[suspect.place]))
    return list(found.values())
