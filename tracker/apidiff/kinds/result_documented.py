"""A function's code differs, and so does the result that its docstring describes or shows."""

import ast
import doctest
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

from tracker.apidiff.api import bodies
from tracker.apidiff.api.docstrings import Docstring
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds.remarked import Remarked
from tracker.apidiff.remarks import ANY_CALL, Condition
from tracker.apidiff.symbol import Symbol
from tracker.notes import markup
from tracker.util.dotted import last_part
from tracker.util.text import shorten

_CONTAINER = re.compile(r"\b(dict|list|tuple|iterator|generator|array|ndarray|dataframe|series)")
_SYNONYMS = {"generator": "iterator", "ndarray": "array"}
_TOKEN = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?|[A-Za-z_]\w*")
# How values are printed has changed more often than they have.
_PRINTING = re.compile(
    r"\bnp\.(?:[a-z]+[\d_]+\b)?|(?<=True)_|(?<=False)_|#.*|\b(?:dtype[=:] ?\S+|dtype\(.*?\)|shape=\(.*?\))"
    r"|\b(?:Length: \d+|\w*Index|object|str)\b"
)
_LONGEST_OUTPUT = 50


class ResultDocumented(Remarked):
    kind = "result-documented"
    template = "The docstring of {subject} describes a different result"
    quoting = "{subject} gives a different result: {quote}"
    aspect = "result"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None or call.packages is None or call.is_stub or call.new_notes:
            return
        found = _described(*call.docstrings) or _shown(call)
        if found and _has_other_code(call):
            yield from cls.where(symbol, found[0], [found[1]])

    def quotation(self) -> str | None:
        return None  # The words are ours.


def _has_other_code(call: CallPair) -> bool:
    """Without that, a docstring has mostly been corrected."""
    codes = []
    for api, callee in ((call.old_api, call.old), (call.new_api, call.new)):
        node = bodies.node(api.namespace, callee.declaration)
        codes.append(list(map(ast.dump, node.body[1:])) if node else [])
    return codes[0] != codes[1]


def _described(before: Docstring, after: Docstring) -> tuple[str, Condition] | None:
    """The result is another kind of container, or a sentence on it stays but for the value that it quotes."""
    olds, news = markup.sentences(before.returns), markup.sentences(after.returns)
    if not olds or not news:
        return None
    was, now = _containers(olds[0]), _containers(news[0])
    if was and now and set(was).isdisjoint(now):
        return f"`{now[0]}`, where it was `{was[0]}`", ANY_CALL
    by_wording = {markup.CODE_SPAN.sub("", old): markup.code_spans(old) for old in olds}
    for new in news:
        spans = by_wording.get(markup.CODE_SPAN.sub("", new), ())
        for old_span, new_span in zip(spans, markup.code_spans(new), strict=False):
            # Another name, type or formula is mostly another way to say the same.
            is_a_value = not re.search(r"[=\[]|^~?[\w.]*[A-Za-z_]\w*$", old_span)
            if is_a_value and _TOKEN.findall(old_span) != _TOKEN.findall(new_span):
                return f"`{new_span}`, where it was `{old_span}`", ANY_CALL
    return None


def _containers(sentence: str) -> list[str]:
    """Those in the type with which the section opens."""
    declared = sentence.rpartition(" : ")[2][:40].lower()
    return [_SYNONYMS.get(word, word) for word in _CONTAINER.findall(declared)]


def _shown(call: CallPair) -> tuple[str, Condition] | None:
    """Examples are run as tests. The first that calls the function counts, if all up to it are the same."""
    name = last_part(call.new.declaration.name)
    before, after = (_examples(docstring) for docstring in call.docstrings)
    for old, new in zip(before, after, strict=False):
        if old.source.split() != new.source.split() or "random" in new.source:
            return None
        made = re.search(rf"\b{name}\((.*)", new.source, re.DOTALL)
        if made and old.want and new.want:
            lines = _first_difference(old.want, new.want)
            keywords = list(filter(call.keeps, re.findall(r"(\w+)=", made[1])))
            condition = Condition("passed", keywords[0]) if keywords else ANY_CALL
            return lines and (f"its example shows `{lines[1]}`, where it showed `{lines[0]}`", condition)
    return None


def _examples(docstring: Docstring) -> list[doctest.Example]:
    with suppress(ValueError):
        examples = doctest.DocTestParser().get_examples(docstring.examples)
        return [example for example in examples if "import " not in example.source]
    return []


def _first_difference(old: str, new: str) -> tuple[str, str] | None:
    if _are_alike(old, new):
        return None
    for before, after in zip(old.splitlines(), new.splitlines(), strict=False):
        if not _are_alike(before, after):
            return _brief(before), _brief(after)
    return None


def _brief(line: str) -> str:
    return shorten(" ".join(line.replace("`", "'").split()), _LONGEST_OUTPUT)


def _are_alike(old: str, new: str) -> bool:
    before, after = (_TOKEN.findall(_PRINTING.sub("", output)) for output in (old, new))
    if sorted(before) == sorted(after):
        return True  # A set or a dict may be printed in any order.
    if len(before) != len(after):
        return "..." in old + new
    return all(map(_is_the_same, before, after))


def _is_the_same(old: str, new: str) -> bool:
    """Numbers are cut or rounded to any number of digits."""
    try:
        digits = min(len(number.partition(".")[2]) for number in (old, new))
        return old == new or math.isclose(float(old), float(new), rel_tol=0.01, abs_tol=0.99 * 10**-digits)
    except ValueError:
        return old == new
