"""What to look for in titles, where an error blames no name that a change has."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracker.evidence.clues import PLAIN_OBJECTS, Clue, is_code, is_only_a_name
from tracker.evidence.tracebacks import ErrorMessage
from tracker.model.changes import Change
from tracker.util.dotted import last_part
from tracker.util.text import unique

_LIBRARY = re.compile(r"(?<![\w./\\-])([a-z]\w{2,})\.[A-Za-z_]\w")
_MOST_LIBRARIES = 4


class Topic(NamedTuple):
    word: str
    effects: tuple[str, ...]
    # How a title says it, with `{}` for the word.
    wording: str = "{}"

    def is_told_by(self, change: Change) -> bool:
        if change.effect not in self.effects or self.word == change.package:
            return False
        pattern = self.wording.format(rf"(?<![a-z]){self.word}(?![a-z])")
        return bool(re.search(pattern, change.title, re.I))


def _platform(*words: str) -> list[Topic]:
    return [Topic(word, ("platform",)) for word in words]


# What a linker, a driver or Python says, and how notes announce the cause.
_SYMPTOMS = {
    r"undefined symbol|Symbol not found|specified procedure could not be found": _platform("ABI"),
    r"GLIBC(?:XX)?_\d": _platform("manylinux", "glibc"),
    r"no kernel image is available|CUDA capability sm_": _platform("architectures", "kernels", "GPUs"),
    r"\bNoneType\b": [Topic("None", ("silent",), r"\b(?:returns?|to|now) `{}`")],
}


def of(message: ErrorMessage, blamed: Sequence[Clue]) -> Iterator[Topic]:
    for pattern, topics in _SYMPTOMS.items():
        if re.search(pattern, message.text):
            yield from topics
    # The notes may have spoken of the class, and not of its member.
    for clue in blamed:
        owner = last_part(clue.owner)
        if is_code(owner) and not clue.is_path and owner not in PLAIN_OBJECTS:
            yield Topic(owner, ("error", "silent"))
    if is_only_a_name(message):
        return
    # A package may have moved to a new version of a library whose objects the error shows.
    for library in unique(_LIBRARY.findall(message.text))[:_MOST_LIBRARIES]:
        yield Topic(library, ("error", "silent", "platform"), r"{} v?\d")
