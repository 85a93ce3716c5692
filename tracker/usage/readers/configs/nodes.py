"""YAML and JSON as trees whose words know their lines. What does not parse costs only its own line."""

import re
from dataclasses import dataclass, field

import yaml

from tracker.usage.readers.configs.config_file import Word

_DEEPEST = 100
_MOST_FAULTS = 30
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(eq=False)
class Collection:
    """A mapping holds its keys and its values in turn."""

    is_mapping: bool
    heading: str
    items: list["Node"] = field(default_factory=list)

    @property
    def pairs(self) -> list[tuple[Word, "Node"]]:
        pairs = zip(self.items[::2], self.items[1::2], strict=False) if self.is_mapping else ()
        return [(key, value) for key, value in pairs if isinstance(key, Word)]


Node = Word | Collection


def parse(text: str, first: int) -> tuple[list[Collection], list[int]]:
    """Each collection once, however many aliases it has; and the lines that were left out."""
    # YAML refuses control characters, and counts lines at characters at which editors do not.
    lines = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]", " ", text).split("\n")
    skipped: list[int] = []
    while len(skipped) < _MOST_FAULTS:
        try:
            return _collections(lines, first), skipped
        except yaml.MarkedYAMLError as error:
            marks = [mark.line for mark in (error.problem_mark, error.context_mark) if mark]
            # A scanner stumbles only after the word that is at fault.
            marks = marks[::-1] if isinstance(error, yaml.scanner.ScannerError) else marks
            faulty = next((n for n in marks if n < len(lines) and lines[n].strip()), None)
            if faulty is None:
                break
            lines[faulty] = ""
            skipped.append(first + faulty)
        except (yaml.YAMLError, RecursionError):
            break
    return [], list(range(first, first + len(lines)))


def _collections(lines: list[str], first: int) -> list[Collection]:
    found: list[Collection] = []
    opened = [Collection(False, "")]
    anchors: dict[str, Node] = {}
    for event in yaml.parse("\n".join(lines), _Loader):
        around = opened[-1]
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = _word(event, lines, first)
        elif isinstance(event, yaml.AliasEvent):
            around.items.append(anchors.get(event.anchor or "", Word("", first)))
            continue
        elif isinstance(event, yaml.CollectionStartEvent):
            key = around.items[-1] if around.is_mapping and len(around.items) % 2 else None
            heading = key.text if isinstance(key, Word) else around.heading
            node = Collection(isinstance(event, yaml.MappingStartEvent), heading)
            found.append(node)
            opened.append(node)
            if len(opened) > _DEEPEST:
                raise RecursionError
        else:
            if isinstance(event, yaml.CollectionEndEvent):
                opened.pop()
            continue
        around.items.append(node)
        if event.anchor:
            anchors[event.anchor] = node
    return found


def _word(event: yaml.ScalarEvent, lines: list[str], first: int) -> Word:
    """Where YAML folds lines into one, they are continued as a shell's are, and so keep their numbers."""
    assert event.start_mark and event.end_mark
    start, end = event.start_mark, event.end_mark
    if event.style == "|":
        return Word(event.value, first + start.line + 1)
    if start.line == end.line:
        return Word(event.value.replace("\\\n", " ").replace("\n", " ; "), first + start.line)
    rows = [*lines[start.line : end.line], "".join(lines[end.line : end.line + 1])[: end.column]]
    rows[0] = "" if event.style == ">" else rows[0][start.column :]
    text = " \\\n".join(row.strip().rstrip("\\") for row in rows)
    return Word(text[1:-1] if event.style in ("'", '"') else text, first + start.line)
