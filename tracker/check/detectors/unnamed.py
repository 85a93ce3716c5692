"""Entries of the notes that name no function: those on a whole module, and on an operator's operands."""

import re
from collections.abc import Iterable, Iterator

from tracker.apidiff.api import routes
from tracker.check import guards
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.version_pair import VersionPair
from tracker.classify import titles
from tracker.model.changes import Change, Trigger
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference

_ARITHMETIC = r"\barithmetic\b|\bbinary op"
_COMPARISON = r"\bcompar(?:ing|isons?|ed?|es)\b"
# How notes speak of each operator, by the name of its class in `ast`.
_OPERATORS = {
    "Add": rf"`\+=?`|` \+ `|__[ir]?add__|\baddition of\b|^adding `|{_ARITHMETIC}",
    "Sub": rf"`-=?`|` - `|__[ir]?sub__|\bsubtract|{_ARITHMETIC}",
    "Mult": rf"`\*=?`|` \* `|__[ir]?mul__|\bmultipl(?:y|ication)|{_ARITHMETIC}",
    "Div": rf"`/=?`|` / `|__[ir]?truediv__|\bdivi(?:de|ding|sion)\b|{_ARITHMETIC}",
    "FloorDiv": rf"`//=?`|__[ir]?floordiv__|\bfloor div|{_ARITHMETIC}",
    "Mod": rf"`%=?`|__[ir]?mod__|\bmodulo\b|{_ARITHMETIC}",
    "Pow": rf"`\*\*=?`|__[ir]?pow__|{_ARITHMETIC}",
    "MatMult": r"`@=?`|__[ir]?matmul__",
    "BitAnd": r"`&=?`|__[ir]?and__|\b(?:logical|bitwise) op",
    "BitOr": r"`\|=?`|__[ir]?or__|\b(?:logical|bitwise) op",
    "Eq": rf"`==`|__eq__|\bequality\b|{_COMPARISON}",
    "NotEq": rf"`!=`|__ne__|\bequality\b|{_COMPARISON}",
    **dict.fromkeys(("Lt", "LtE", "Gt", "GtE"), rf"`[<>]=?`|__[lg][te]__|\binequality\b|{_COMPARISON}"),
}


def operators(changes: Iterable[Change]) -> Iterator[tuple[str, Change]]:
    """Yields each operator that an entry speaks of, together with some class."""
    for change in filter(_is_a_told_break, changes):
        sentence = titles.in_full(change)
        for operator, words in _OPERATORS.items():
            if _classes(sentence) and re.search(words, sentence, re.IGNORECASE):
                yield operator, change


def detect(context: CheckContext) -> Iterator[Detection]:
    apis = context.apis
    if apis is None:
        return
    for span, changes in context.changes.items():
        on_operators = list(operators(changes))
        on_modules = list(_modules(context.lookups.config.module(span.package), changes))
        for file in context.files if on_operators or on_modules else ():
            for reference in file.references:
                met = [*_at_operator(apis, reference, on_operators), *_in_module(reference, on_modules)]
                for change, symbol, reason in met:
                    trigger = Trigger(symbol=symbol, when="called")
                    guard = guards.code_guard(change, trigger, reference)
                    match = Match(reason, Doubt.DEPENDS_ON_DATA).weakened_by(guard)
                    yield Detection(file.path, reference, change, trigger, match, change.advice)


def _is_a_told_break(change: Change) -> bool:
    return change.is_written and change.notable and change.effect in ("silent", "error")


def _classes(sentence: str) -> set[str]:
    """The words of its code spans that may be classes."""
    return set(re.findall(r"\b(?:[A-Z]\w+|ndarray)\b(?=[^`]*`(?:[^`]*`[^`]*`)*[^`]*$)", sentence))


def _at_operator(
    apis: VersionPair, reference: Reference, entries: list[tuple[str, Change]]
) -> Iterator[tuple[Change, str, str]]:
    """Each operand whose class the wheels tell has to be one that the entry names."""
    for operator, change in entries:
        if reference.operator != operator:
            continue
        named, operands = _classes(titles.in_full(change)), []
        for _, route in reference.objects:
            if objects := apis.old.values(routes.steps(route)):
                bases = [base for each in objects for base in apis.old.ancestry(each.declaration)]
                operands.append(next((base for base in bases if base.name in named), None))
        known = list(filter(None, operands))
        if known and (len(known) == len(operands) or len(named) == 1):
            yield change, apis.old.public_name(known[0]), f"an operand here is a `{known[0].name}`"


def _modules(package: str, changes: Iterable[Change]) -> Iterator[tuple[str, Change]]:
    """An entry that names no symbol may still open with a module, as in "Keras 3 is now the default"."""
    for change in filter(_is_a_told_break, changes):
        subject = re.match(r"(\w+) (?:[\d.]+ )?(?:is|are|will|now|no longer|ha(?:s|ve))\b", change.title)
        if subject and change.declared and not change.triggers:
            yield f"{package}.{subject[1].lower()}", change


def _in_module(reference: Reference, entries: list[tuple[str, Change]]) -> Iterator[tuple[Change, str, str]]:
    for module, change in entries:
        if reference.called and reference.route.startswith(f"{module}."):
            yield change, module, f"it calls into `{module}`"
