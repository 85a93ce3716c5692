"""Stored facts as changes, in our own words."""

from collections import defaultdict
from collections.abc import Iterator

from tracker.apidiff import defaults
from tracker.apidiff.kinds import KINDS
from tracker.classify import titles
from tracker.frameworks.torch.bounds import has_bounds
from tracker.model.changes import Change, Measurement, Trigger
from tracker.model.comparisons import Comparison, Fact
from tracker.model.confidence import Doubt, Match
from tracker.util.text import digest, slug, unique

_MOST_MEASUREMENTS = 4


def to_changes(comparison: Comparison) -> Iterator[tuple[Change, list[Fact]]]:
    """Each change with its facts. The facts of one kind about one name are one change."""
    groups: dict[tuple[object, ...], list[Fact]] = defaultdict(list)
    for fact in comparison.facts:
        if fact.what in KINDS:
            groups[_identity(fact)].append(fact)
    for identity, facts in groups.items():
        # An operator leads the methods that stand behind Python's own operators.
        facts.sort(key=lambda fact: any("__" in name for name in fact.names[:1]))
        yield _change(comparison, identity, facts), facts


def _identity(fact: Fact) -> tuple[object, ...]:
    """A change's id is made from this, so it can never change."""
    subject: object = fact.names[:1] or fact.old
    if fact.first_as:
        subject = (fact.first_as,)
    if fact.what == "run-error" and fact.snippet and fact.names:
        # Operators that fail alike on one input have one cause.
        subject = fact.snippet.replace(fact.names[0], "")
    if fact.what == "parameter-moved":
        return fact.what, subject, None
    # Two parameters of one function are told apart, since notes may describe only one of them.
    return fact.what, subject, fact.parameter or _value(fact)


def _value(fact: Fact) -> str | None:
    return fact.old if KINDS[fact.what].is_about_a_value else None


def _change(comparison: Comparison, identity: tuple[object, ...], facts: list[Fact]) -> Change:
    first = facts[0]
    kind = KINDS[first.what]
    parameters = unique(fact.parameter for fact in facts if fact.parameter)
    symbols: list[str] = []
    triggers: list[Trigger] = []
    for fact in facts:
        symbols += [*fact.names, *fact.related]
        triggers += _triggers(fact)
    title = kind.title(first.model_copy(update={"names": symbols, "parameter": "`, `".join(parameters)}))
    others = len({fact.names[:1] for fact in facts}) - 1
    if others:
        title += ", as does one other operator" if others == 1 else f", as do {others} other operators"
    basis = _basis(comparison, first)
    suffix = comparison.witness[0] + digest(*identity, length=10)
    is_default = kind.aspect == "default"
    return Change(
        id=f"{comparison.package}-{slug(comparison.version)}-{suffix}",
        package=comparison.package,
        version=comparison.version,
        since=comparison.since,
        kind="breaking" if kind.effect else "deprecation",
        effect=kind.effect,
        title=titles.fit(title),
        body=f"{title.rstrip('.')}." + _quotation(first, title),
        symbols=unique(symbols),
        parameters=parameters,
        evidence=("run",) if comparison.witness == "run" else ("wheel",),
        confidence=basis.confidence,
        reason=basis.reason,
        aspect=kind.aspect,
        triggers=tuple(dict.fromkeys(triggers)),
        old_default=first.old if is_default else None,
        new_default=first.new if is_default else None,
        measurements=tuple(_measurements(facts[:_MOST_MEASUREMENTS])),
        private=first.private,
    )


def _quotation(fact: Fact, title: str) -> str:
    if fact.quote and fact.quote.rstrip(".") not in title:
        return f"\n\n> {fact.quote}"
    return ""


def _measurements(facts: list[Fact]) -> Iterator[Measurement]:
    for fact in facts:
        if fact.snippet:
            yield Measurement(snippet=fact.snippet, old=fact.old or "", new=fact.new or "")


def _basis(comparison: Comparison, fact: Fact) -> Match:
    """How we know of a fact, and how sure that makes it."""
    pair = f"{comparison.since} and {comparison.version}"
    if fact.edge:
        return Match(f"measured by running {pair}, but only on NaN or infinite input", Doubt.RARELY_MATTERS)
    if comparison.witness == "run":
        return Match(f"measured by running {pair} on the same input")
    if comparison.witness == "index":
        return Match(f"seen in the index's files of {pair}")
    if fact.what == "formula-changed":
        reason = f"the formula differs in the wheels of {pair}, but a rewrite may change nothing"
        return Match(reason, Doubt.SUSPECTED)
    if fact.what == "default-changed":
        doubt = fact.doubt or defaults.doubt(fact.parameter or "", fact.old or "", fact.new or "")
        return Match(f"the signature differs in the wheels of {pair}", doubt)
    return Match(f"seen in the wheels of {pair}", fact.doubt)


def _triggers(fact: Fact) -> Iterator[Trigger]:
    when = fact.when or KINDS[fact.what].when
    value = None if fact.parameter else _value(fact)
    for name in fact.names:
        yield Trigger(
            symbol=name,
            when=when,
            parameter=fact.parameter,
            position=fact.position,
            value=fact.old if fact.when == "passed" else value,
            what=fact.what,
            bounds=when == "gradient" and has_bounds(name),
        )
