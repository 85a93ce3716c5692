"""Runs the same operators on the same inputs in two environments."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tracker.errors import InputError
from tracker.model import versions
from tracker.model.comparisons import Comparison, Fact, What
from tracker.runtime import results
from tracker.runtime.process import Lost, Worker
from tracker.util.text import printable

TORCH = Path(__file__).parent.parent / "frameworks" / "torch" / "adapter.py"
# Each operator shows one example of each of its first few families of input, such as a bound and a tie.
_EXAMPLES = 2


@dataclass
class _Case:
    source: dict[str, Any]
    old: results.Result
    new: results.Result

    @property
    def what(self) -> What | None:
        return results.difference(self.old, self.new, self.source["aspect"])

    @property
    def snippet(self) -> str:
        return printable("; ".join(filter(None, (self.source["setup"], self.source["expression"]))))

    @property
    def finite(self) -> bool:
        return "nan'" not in self.snippet and "inf'" not in self.snippet


def probe(
    old_python: str,
    new_python: str,
    adapter: Path = TORCH,
    timeout: float = 60,
    progress: Callable[[str], None] = lambda _: None,
) -> Comparison:
    """`timeout` is for one operator in one environment."""
    with (
        Worker(old_python, adapter, timeout) as old,
        Worker(new_python, adapter, timeout) as new,
        ThreadPoolExecutor(2) as pool,
    ):
        progress("Starting both environments")
        (package, first), (_, second) = pool.map(lambda worker: worker.setup("version"), (old, new))
        since, version = versions.require(first), versions.require(second)
        if versions.sort_key(since) > versions.sort_key(version):
            raise InputError(
                f"{old_python} has {package} {first}, which is newer than {second}. Name the older first."
            )
        operators: dict[str, dict[str, list[str]]] = old.setup("operators")

        def both(sources: list[dict[str, Any]]) -> list[_Case]:
            runs = [pool.submit(worker.ask, "run", sources) for worker in (old, new)]
            for run in runs:
                run.exception()  # Both have to end before either is asked again.
            return list(map(_Case, sources, runs[0].result(), runs[1].result()))

        ran: dict[str, list[_Case]] = {}
        skipped: dict[str, str] = {}
        for number, name in enumerate(operators, 1):
            progress(f"Running {name} ({number} of {len(operators)})")
            try:
                ran[name] = [case for case in both(old.ask("cases", [name])) if not results.failed(case.old)]
            except Lost as error:
                skipped[name] = str(error)
        progress("Running what differed once more")
        old.restart()
        new.restart()
        facts: list[Fact] = []
        for name, cases in reversed(ran.items()):
            try:
                steady = _steady(cases, both)
            except Lost as error:
                skipped[name] = str(error)
                continue
            facts[:0] = _facts(steady, operators[name])
            if not steady:
                skipped[name] = "no input gave a repeatable result"
    details: dict[str, Any] = {
        "builds": [first, second],
        "operators": len(operators) - len(skipped),
        "skipped": dict(sorted(skipped.items())),
    }
    details["cases"] = sum(len(cases) for name, cases in ran.items() if name not in skipped)
    return Comparison(
        package=package, witness="run", since=since, version=version, facts=tuple(facts), details=details
    )


def _steady(cases: list[_Case], both: Callable[[list[dict[str, Any]]], list[_Case]]) -> list[_Case]:
    """Without the differences that a second run, in new processes, does not repeat."""
    differing = [case for case in cases if case.what]
    same = [case for case in cases if not case.what]
    if not differing:
        return same
    again = both([case.source for case in differing])
    repeated = [
        a
        for a, b in zip(differing, again, strict=True)
        if results.agree(a.old, b.old) and results.agree(a.new, b.new)
    ]
    # Where most differences are chance, the few that repeat are chance too.
    if not repeated or 2 * len(repeated) < len(differing):
        return same
    # A singular matrix turns rounding into a different answer. It does so between two precisions, too.
    precise = [case.source | {"setup": case.source.get("control", case.source["setup"])} for case in repeated]
    controls = both(precise)
    real = [
        a
        for a, b in zip(repeated, controls, strict=True)
        if results.near(a.old, b.old) and results.near(a.new, b.new)
    ]
    return same + real


def _facts(cases: list[_Case], operator: dict[str, list[str]]) -> Iterator[Fact]:
    names: dict[str, Any] = {key: tuple(map(printable, operator[key])) for key in ("names", "related")}
    differing = sorted((case for case in cases if case.what), key=lambda case: not case.finite)
    if cases and all(case.what == "run-error" for case in cases):
        case = differing[0]
        yield Fact(
            what="only-raises",
            **names,
            snippet=case.snippet,
            old=results.show(case.old, case.new),
            new=case.new["error"],
        )
        return
    for what in dict.fromkeys(case.what for case in differing if case.what):
        alike = [case for case in differing if case.what == what]
        examples = {case.source["family"]: case for case in reversed(alike) if case.finite == alike[0].finite}
        for case in sorted(examples.values(), key=alike.index)[:_EXAMPLES]:
            # A longer example adds little to a short one.
            if case is alike[0] or len(case.snippet) < 2 * len(alike[0].snippet):
                shown = {"old": results.show(case.old, case.new), "new": results.show(case.new, case.old)}
                yield Fact.model_validate(
                    {
                        "what": what,
                        **names,
                        "snippet": case.snippet,
                        **shown,
                        "edge": not case.finite,
                        "related": (*names["related"], *case.source.get("related", ())),
                    }
                )
    ran_a_gradient = any(case.source["aspect"] == "gradient" for case in cases)
    if ran_a_gradient and all(case.what != "run-gradient" for case in differing):
        yield Fact(what="run-same", names=names["names"][:1])
