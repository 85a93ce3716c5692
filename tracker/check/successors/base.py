"""A successor, and the texts that may name one."""

import re
from typing import NamedTuple

_RECOMMENDED = re.compile(
    r"(?i)(?:\buse|\busing|\bto|\bby|\bwith|\bfavou?r of|\bas)\s+(?:the\s+)?[`'\"]*(?:--)?([a-z_][\w.-]*\w)"
)
_SAYS_RENAMED = re.compile(r"(?i)\brenam(?:e|ed|es|ing)\b|\b(?:was|been|is) moved\b")


class Successor(NamedTuple):
    # Two full names, or two keywords.
    old: str
    new: str
    evidence: str
    # Whether it is the same thing under another name, and not merely what is recommended.
    proven: bool
    is_keyword: bool = False
    # The module to import, where importing its package does not load it.
    needs_import: str | None = None


class Told(NamedTuple):
    """What someone says of a name."""

    source: str
    text: str
    # What it recommends, where that is known apart from its text.
    names: tuple[str, ...] = ()

    @property
    def recommended(self) -> tuple[str, ...]:
        return self.names or tuple(_RECOMMENDED.findall(self.text))

    @property
    def says_renamed(self) -> bool:
        return _SAYS_RENAMED.search(self.text) is not None
