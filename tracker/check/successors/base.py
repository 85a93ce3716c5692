"""A successor, and the texts that may name one."""

import re
from typing import NamedTuple

_SAYS_RENAMED = re.compile(r"(?i)\brenam(?:e|ed|es|ing)\b|\b(?:was|been|is) moved\b")


class Successor(NamedTuple):
    # Two full names, or two keywords.
    old: str
    new: str
    evidence: str
    # Whether it is the same thing under another name, and not merely what is recommended.
    proven: bool


class Recommendation(NamedTuple):
    """What a warning, an error or the release notes say of a name."""

    source: str
    text: str
    # What it may be recommending. Not each of these need be a name.
    names: tuple[str, ...]

    @property
    def says_renamed(self) -> bool:
        return _SAYS_RENAMED.search(self.text) is not None
