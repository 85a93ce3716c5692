"""Runs the same operators on the same inputs in two environments.

Each case is written once, as source text, from the old version's catalogue plus ties, bounds, zeros and
non-finite values. A difference counts if it passes a relative 1e-4 (more for 16-bit types), repeats in new
processes, and is no effect of precision: each version has to give the same answer in float64. So a change of
float32 accuracy alone is not reported. One that shows only on NaN or infinity is `low`. `worker.py` describes
the adapter for another framework.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

from tracker.errors import InputError
from tracker.model import versions
from tracker.model.comparisons import Comparison, Fact, What
from tracker.runtime.probe import results
from tracker.runtime.probe.process import NoAnswer, Worker
from tracker.util import progress
from tracker.util.text import printable

TORCH = Path(__file__).parents[2] / "frameworks" / "torch" / "adapter.py"
# Each operator shows one example of each of its first few families of input, such as a bound and a tie.
_EXAMPLES = 2


class _Outcome:
    """What one of the adapter's cases gave in both environments."""

    def __init__(self, case: dict[str, Any], old: results.Result, new: results.Result) -> None:
        self.case, self.old, self.new = case, old, new
        self.difference = results.difference(old, new, case["aspect"])
        self.snippet = printable(f"{case['setup']}; {case['expression']}".removeprefix("; "))
        # Whether the input holds NaN or an infinity.
        self.is_edge = "nan'" in self.snippet or "inf'" in self.snippet


_RunBoth = Callable[[list[dict[str, Any]]], list[_Outcome]]


def probe(old_python: str, new_python: str, adapter: Path = TORCH, timeout: float = 60) -> Comparison:
    """`timeout` is for one operator in one environment."""
    with (
        Worker(old_python, adapter, timeout) as old,
        Worker(new_python, adapter, timeout) as new,
        ThreadPoolExecutor(2) as pool,
    ):
        progress.report("Starting both environments")
        (package, old_build), (_, new_build) = pool.map(lambda worker: worker.setup("version"), (old, new))
        since, version = versions.require(old_build), versions.require(new_build)
        if versions.sort_key(since) > versions.sort_key(version):
            raise InputError(
                f"{old_python} has {package} {old_build}, which is newer than {new_build}. "
                "Name the older first."
            )
        operators: dict[str, dict[str, list[str]]] = old.setup("operators")

        def run_both(cases: list[dict[str, Any]]) -> list[_Outcome]:
            old_run, new_run = pool.submit(old.ask, "run", cases), pool.submit(new.ask, "run", cases)
            wait([old_run, new_run])  # Both have to end before either is asked again.
            return list(map(_Outcome, cases, old_run.result(), new_run.result()))

        ran: dict[str, list[_Outcome]] = {}
        skipped: dict[str, str] = {}
        for name in progress.counting("Running the operators", operators):
            try:
                outcomes = run_both(old.ask("cases", [name]))
                ran[name] = [outcome for outcome in outcomes if not results.failed(outcome.old)]
            except NoAnswer as error:
                skipped[name] = str(error)
        progress.report("Running what differed once more")
        old.stop()
        new.stop()
        facts: list[Fact] = []
        # In the opposite order, so that what one operator leaves behind for the next does not repeat.
        for name, outcomes in reversed(ran.items()):
            try:
                repeatable = _repeatable(outcomes, run_both)
            except NoAnswer as error:
                skipped[name] = str(error)
                continue
            if repeatable:
                facts[:0] = _facts(repeatable, operators[name])
            else:
                skipped[name] = "no input gave a repeatable result"
    details: dict[str, Any] = {
        "builds": [old_build, new_build],
        "operators": len(operators) - len(skipped),
        "skipped": dict(sorted(skipped.items())),
        "cases": sum(len(ran[name]) for name in ran.keys() - skipped),
    }
    return Comparison(
        package=package, witness="run", since=since, version=version, facts=tuple(facts), details=details
    )


def _repeatable(outcomes: list[_Outcome], run_both: _RunBoth) -> list[_Outcome]:
    """Drops the differences that a second run, in new processes, does not repeat."""
    differing = [outcome for outcome in outcomes if outcome.difference]
    kept = [outcome for outcome in outcomes if not outcome.difference]
    if not differing:
        return kept
    repeated, controls = [], []
    for first, second in zip(differing, run_both([outcome.case for outcome in differing]), strict=True):
        if results.agree(first.old, second.old) and results.agree(first.new, second.new):
            repeated.append(first)
            controls.append(first.case | {"setup": first.case.get("control", first.case["setup"])})
    # Where most differences are chance, the few that repeat are chance too.
    if 2 * len(repeated) < len(differing):
        return kept
    # A singular matrix turns rounding into a different answer. It does so between two precisions, too.
    for outcome, control in zip(repeated, run_both(controls), strict=True):
        if results.near(outcome.old, control.old) and results.near(outcome.new, control.new):
            kept.append(outcome)
    return kept


def _facts(outcomes: list[_Outcome], operator: dict[str, list[str]]) -> Iterator[Fact]:
    names, related = tuple(map(printable, operator["names"])), tuple(map(printable, operator["related"]))
    fact = partial(Fact, names=names, related=related)
    by_difference: dict[What, list[_Outcome]] = {}
    for outcome in sorted(outcomes, key=lambda outcome: outcome.is_edge):
        if outcome.difference:
            by_difference.setdefault(outcome.difference, []).append(outcome)
    if len(by_difference.get("run-error", ())) == len(outcomes):
        first = by_difference["run-error"][0]
        old = results.show(first.old, first.new)
        yield fact(what="only-raises", snippet=first.snippet, old=old, new=first.new["error"])
        return
    for what, alike in by_difference.items():
        for example in _examples(alike):
            yield fact(
                what=what,
                snippet=example.snippet,
                old=results.show(example.old, example.new),
                new=results.show(example.new, example.old),
                edge=example.is_edge,
                related=(*related, *example.case.get("related", ())),
            )
    ran_a_gradient = any(outcome.case["aspect"] == "gradient" for outcome in outcomes)
    if ran_a_gradient and "run-gradient" not in by_difference:
        yield Fact(what="run-same", names=names[:1])


def _examples(alike: list[_Outcome]) -> list[_Outcome]:
    first = alike[0]
    by_family: dict[str, _Outcome] = {}
    for outcome in alike:
        if outcome.is_edge == first.is_edge:
            by_family.setdefault(outcome.case["family"], outcome)
    examples = list(by_family.values())[:_EXAMPLES]
    # A longer example adds little to a short one.
    return [example for example in examples if len(example.snippet) < 2 * len(first.snippet)]
