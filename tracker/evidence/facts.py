"""Facts in our own words, as changes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tracker.classify import titles
from tracker.frameworks.torch.bounds import has_bounds
from tracker.model.changes import Aspect, Change, Confidence, Effect, Measurement, Trigger, When
from tracker.model.comparisons import Comparison, Fact, What
from tracker.util.text import digest, slug, unique


class _Meaning(NamedTuple):
    effect: Effect | None
    aspect: Aspect | None
    title: str


_MEANINGS: dict[What, _Meaning] = {
    "module-removed": _Meaning("error", "name", "The module {name} is gone"),
    "name-removed": _Meaning("error", "name", "{name} is gone"),
    "only-raises": _Meaning("error", "name", "{name} now only raises {new}"),
    "deprecated": _Meaning(None, "name", "{name} is marked as deprecated"),
    "parameter-removed": _Meaning("error", "parameter", "{name} no longer takes {parameter}"),
    "parameter-required": _Meaning("error", "required", "{name} now requires {parameter}"),
    "parameter-moved": _Meaning("error", "order", "{name} no longer takes {parameter} in the same position"),
    "parameter-by-position": _Meaning("error", "order", "{name} no longer takes {parameter} by name"),
    "default-changed": _Meaning(
        "silent", "default", "The default of {parameter} in {name} changes from {old} to {new}"
    ),
    "base-removed": _Meaning("error", "behaviour", "{name} is no longer caught by {old}"),
    "operator-removed": _Meaning("error", "name", "The operator {name} is gone"),
    "formula-changed": _Meaning("silent", "gradient", "The gradient formula of {name} was rewritten"),
    "python-dropped": _Meaning("platform", None, "Python {plain} is no longer supported"),
    "platform-dropped": _Meaning("platform", None, "There are no longer wheels for {plain}"),
    "run-value": _Meaning("silent", "result", "{name} returns other values"),
    "run-gradient": _Meaning("silent", "gradient", "{name} has a different gradient"),
    "run-dtype": _Meaning("silent", "result", "{name} returns another dtype or shape"),
    "run-error": _Meaning("error", "behaviour", "{name} raises {new} on some input that used to work"),
    "keyword-ignored": _Meaning("silent", "parameter", "{name} no longer reads {parameter}"),
    "value-unknown": _Meaning("error", "parameter", "{name} no longer knows the value {old}"),
    "type-narrowed": _Meaning("error", "parameter", "{name} now expects a {new} where it took a {old}"),
    "return-changed": _Meaning("error", "result", "{name} now gives a {new}"),
    "tuple-changed": _Meaning("error", "result", "{name} now returns {amount}"),
    "call-refused": _Meaning("error", "parameter", "{name} now raises {new} for some values of {parameter}"),
    "now-property": _Meaning("error", "name", "{name} is now a property, and is not called"),
    "field-unread": _Meaning("silent", "name", "Nothing reads {name} any more"),
    "override-mismatch": _Meaning("error", "required", "Overrides of {name} are called with other arguments"),
    "override-unused": _Meaning("silent", "name", "Overrides of {name} are no longer called"),
    "override-refused": _Meaning("error", "name", "Overrides of {name} are refused with {new}"),
    "method-required": _Meaning("error", "required", "Subclasses now have to define {name}"),
    "setup-required": _Meaning("error", "required", "Subclasses now have to call {name}"),
    "warning-expired": _Meaning(
        "silent", "behaviour", "{name} has made the change to {parameter} that it warned of"
    ),
    "extension-outdated": _Meaning("error", None, "{plain} is compiled against one version of {name}"),
    "command-removed": _Meaning("error", "name", "The command {name} is gone"),
    "flag-removed": _Meaning("error", "parameter", "{name} no longer takes {parameter}"),
    "variable-unread": _Meaning("silent", "name", "The environment variable {name} is no longer read"),
}
# When code meets each. For the others, any use does.
_WHEN: dict[What, When] = {
    "parameter-removed": "passed",
    "parameter-by-position": "passed",
    "parameter-required": "omitted",
    "default-changed": "omitted",
    "parameter-moved": "positional",
    "formula-changed": "gradient",
    "keyword-ignored": "passed",
    "flag-removed": "passed",
    "value-unknown": "called",
    "type-narrowed": "called",
    "return-changed": "called",
    "tuple-changed": "called",
    "call-refused": "passed",
    "override-mismatch": "called",
    "setup-required": "called",
    "warning-expired": "called",
    "base-removed": "called",
    "run-gradient": "gradient",
    "run-value": "called",
    "run-dtype": "called",
    "run-error": "called",
}
# Parameters that decide only what is printed.
_COSMETIC = re.compile(r"verbos|log_level|progress|tqdm|quiet")
# Other ways to write one default.
_SPELLINGS = {"'no'": "False", "'off'": "False"}


def to_changes(comparison: Comparison) -> Iterator[tuple[Change, list[Fact]]]:
    """Each change with its facts. The facts of one kind about one name are one change."""
    groups: dict[tuple[object, ...], list[Fact]] = defaultdict(list)
    for fact in comparison.facts:
        subject = (fact.first_as,) if fact.first_as else fact.names[:1] or fact.old
        if fact.what == "run-error" and fact.snippet and fact.names:
            # Operators that fail alike on one input have one cause.
            subject = fact.snippet.replace(fact.names[0], "")
        # Two parameters of one function are told apart, since notes may describe only one of them.
        apart = fact.parameter if fact.what != "parameter-moved" else None
        if fact.what == "base-removed":
            apart = fact.old
        if fact.what in _MEANINGS:
            groups[fact.what, subject, apart].append(fact)
    for key, facts in groups.items():
        # An operator leads the methods that stand behind Python's own operators.
        facts.sort(key=lambda fact: any("__" in name for name in fact.names[:1]))
        yield _change(comparison, key, facts), facts


def is_plain_default(fact: Fact) -> bool:
    """None or a constant's name usually stands for the real default, which has moved into the function."""
    literal = r"True|False|-?\d[\d.e_-]*|'[^']*'|[(\[][\d., -]*[)\]]"
    old, new = (_respelled(text or "") for text in (fact.old, fact.new))
    # 'deprecated' stands for "not given" while a parameter is retired.
    # A number that becomes a tuple is a new way to say it, more often than a new value.
    alike = old.startswith(("(", "[")) == new.startswith(("(", "["))
    return (
        alike and new not in (old, "'deprecated'") and all(re.fullmatch(literal, text) for text in (old, new))
    )


def _respelled(default: str) -> str:
    as_tuple = f"({default[1:-1].rstrip(',')})" if default.startswith(("(", "[")) else default
    return _SPELLINGS.get(default, as_tuple)


def _change(comparison: Comparison, key: tuple[object, ...], facts: list[Fact]) -> Change:
    first, meaning = facts[0], _MEANINGS[facts[0].what]
    parameters = unique(fact.parameter for fact in facts if fact.parameter)
    names = unique(name for fact in facts for name in (*fact.names, *fact.related))
    quoted = {
        "name": names[0] if names else "",
        "old": first.old,
        "new": first.new,
        "parameter": "`, `".join(parameters),
    }
    title = meaning.title.format(
        plain=first.old, amount=first.new, **{field: f"`{text}`" for field, text in quoted.items()}
    )
    if others := len({fact.names[:1] for fact in facts}) - 1:
        title += f", as {'does one other operator' if others == 1 else f'do {others} other operators'}"
    confidence, reason = _confidence(comparison, first)
    suffix = comparison.witness[0] + digest(*key, length=10)
    is_default = first.what == "default-changed"
    return Change(
        id=f"{comparison.package}-{slug(comparison.version)}-{suffix}",
        package=comparison.package,
        version=comparison.version,
        since=comparison.since,
        kind="breaking" if meaning.effect else "deprecation",
        effect=meaning.effect,
        title=titles.fit(title),
        body=f"{title}.",
        symbols=names,
        parameters=parameters,
        evidence=("run",) if comparison.witness == "run" else ("wheel",),
        confidence=confidence,
        reason=reason,
        aspect=meaning.aspect,
        triggers=tuple(dict.fromkeys(trigger for fact in facts for trigger in _triggers(fact))),
        old_default=first.old if is_default else None,
        new_default=first.new if is_default else None,
        measurements=tuple(
            Measurement(snippet=f.snippet, old=f.old or "", new=f.new or "") for f in facts[:4] if f.snippet
        ),
        private=first.private,
    )


def _confidence(comparison: Comparison, fact: Fact) -> tuple[Confidence, str]:
    pair = f"{comparison.since} and {comparison.version}"
    if fact.edge:
        return "low", f"measured by running {pair}, but only on NaN or infinite input"
    if comparison.witness == "run":
        return "high", f"measured by running {pair} on the same input"
    if comparison.witness == "index":
        return "high", f"seen in the index's files of {pair}"
    if fact.what == "formula-changed":
        return "low", f"the formula differs in the wheels of {pair}, but a rewrite may change nothing"
    if fact.what == "default-changed":
        matters = is_plain_default(fact) and not _COSMETIC.search(fact.parameter or "")
        return "medium" if matters else "low", f"the signature differs in the wheels of {pair}"
    return "high", f"seen in the wheels of {pair}"


def _triggers(fact: Fact) -> Iterator[Trigger]:
    when = _WHEN.get(fact.what, "used")
    position = None if fact.what == "parameter-by-position" else fact.position
    for name in fact.names:
        yield Trigger(
            symbol=name,
            when=when,
            parameter=fact.parameter,
            position=position,
            value=fact.old if fact.what == "base-removed" else None,
            what=fact.what,
            bounds=when == "gradient" and has_bounds(name),
        )
