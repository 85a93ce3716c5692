"""The strings with which a package tells that a name or a keyword is deprecated or gone."""

import ast
import re
from collections.abc import Iterable, Iterator

from tracker.apidiff.api.expressions import whole_string

_ANNOUNCES = re.compile(
    r"(?i)deprecat|\binstead\b|\brenamed\b|\b(?:be|been|was) (?:removed|moved)|in favou?r of"
)


def first(nodes: Iterable[ast.AST], subject: str | None = None) -> str | None:
    """Returns the first string in the nodes that announces the end of `subject`, or else of anything."""
    for node in nodes:
        for text in _strings(node):
            if " " in text and _ANNOUNCES.search(text) and (subject is None or _is_about(text, subject)):
                return text
    return None


def _is_about(text: str, subject: str) -> bool:
    opening = re.split(r"(?i)\b(?:use|favou?r of|renamed to)\b", text, maxsplit=1)[0]
    # "Passing a list for `x`" ends a kind of value, and not the keyword.
    opening = re.sub(r"(?i)\b((?:using|passing) .{1,60}?) (?:for|as|to) \S+", r"\1", opening)
    return re.search(rf"(?<![\w-])(?:--)?{re.escape(subject)}\b", opening) is not None


def _strings(node: ast.AST) -> Iterator[str]:
    """Yields each whole string in a node, docstrings apart."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if text := whole_string(node):
        yield " ".join(text.split())
        return
    for child in ast.iter_child_nodes(node):
        yield from _strings(child)
