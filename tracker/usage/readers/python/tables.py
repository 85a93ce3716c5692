"""Leaves the middle out of very long tables of plain values, whose syntax tree takes 150 times their size."""

import re

_LONG = 100_000
_STRING = r"""[bru]?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_PLAIN = re.compile(rf"(?:[-+\s,:()\[\]{{}}]++|\.?\d[\w.]*+|{_STRING}|(?:True|False|None)\b|#.*+)++")
_MARK = re.compile(rf"{_STRING}|#.*|([,()\[\]{{}}])")


def thinned(code: str) -> str:
    """With the same lines."""
    return _PLAIN.sub(lambda stretch: _thin(stretch[0]), code) if len(code) > 5 * _LONG else code


def _thin(stretch: str) -> str:
    if len(stretch) < _LONG:
        return stretch
    # For each open bracket: where its first comma ends.
    firsts: list[int | None] = [None]
    start = end = 0
    for mark in _MARK.finditer(stretch):
        sign = mark[1]
        if sign == ",":
            first = firsts[-1] = firsts[-1] or mark.end()
            if mark.end() - first > end - start:
                start, end = first, mark.end()
        elif sign and sign in "([{":
            firsts.append(None)
        elif sign:
            firsts = firsts[:-1] or [None]
    if end - start < _LONG:
        return stretch
    return stretch[:start] + "\n" * stretch.count("\n", start, end) + stretch[end:]
