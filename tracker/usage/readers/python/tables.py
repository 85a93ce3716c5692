"""Leaves the middle out of very long tables of plain values, whose syntax tree takes 150 times their size."""

import re

_LONG = 100_000
_STRING = r"""[bru]?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_PLAIN = re.compile(rf"(?:[-+\s,:()\[\]{{}}]++|\.?\d[\w.]*+|{_STRING}|(?:True|False|None)\b|#.*+)++")
_MARK = re.compile(rf"{_STRING}|#.*|([,()\[\]{{}}])")


def thinned(code: str) -> str:
    """Returns the code without those middles. Every other line keeps its number."""
    if len(code) <= 5 * _LONG:
        return code
    return _PLAIN.sub(lambda stretch: _thin(stretch[0]), code)


def _thin(stretch: str) -> str:
    if len(stretch) < _LONG:
        return stretch
    # For each open bracket: where its first comma ends.
    first_commas: list[int | None] = [None]
    start = end = 0
    for mark in _MARK.finditer(stretch):
        sign = mark[1]
        if sign == ",":
            first = first_commas[-1] = first_commas[-1] or mark.end()
            if mark.end() - first > end - start:
                start, end = first, mark.end()
        elif sign and sign in "([{":
            first_commas.append(None)
        elif sign:
            first_commas = first_commas[:-1] or [None]
    if end - start < _LONG:
        return stretch
    return stretch[:start] + "\n" * stretch.count("\n", start, end) + stretch[end:]
