"""Where no wheels were read: what the stored changes can tell of a file's settings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tracker.check.configuration.classes import NAMED_FOR_SETTINGS
from tracker.model.changes import Change, Trigger
from tracker.usage.readers.base import ScannedFile, dotted_words
from tracker.usage.readers.configs.written import Setting, plain


class Removals:
    """They do not list a class's other fields, so the only context is that the code names the class."""

    def __init__(self, changes: Iterable[Change], code: Sequence[ScannedFile]) -> None:
        self._named = dotted_words(code)
        self._by_field: dict[str, list[tuple[Change, Trigger]]] = defaultdict(list)
        for change in (change for change in changes if change.kind == "breaking"):
            for trigger in change.triggers:
                is_field = trigger.when == "passed" and NAMED_FOR_SETTINGS.fullmatch(_owner(trigger))
                if is_field and not trigger.value and "_" in (trigger.parameter or ""):
                    self._by_field[trigger.parameter or ""].append((change, trigger))

    def may_matter(self, text: str) -> bool:
        return any(plain(word) in self._by_field for word in set(re.findall(r"[\w-]+", text)))

    def of(self, setting: Setting) -> Iterator[tuple[Change, Trigger]]:
        told = self._by_field.get(setting.name, ())
        yield from [pair for pair in told if _owner(pair[1]) in self._named][:1]


def _owner(trigger: Trigger) -> str:
    return trigger.symbol.rpartition(".")[2]
