"""A docstring's entry for each parameter, and its dated notes, in NumPy's, Google's or Sphinx's style."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from inspect import cleandoc
from itertools import pairwise
from typing import NamedTuple

from tracker.apidiff.api import bodies
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import Callee
from tracker.apidiff.api.version import Api, once_per_definition
from tracker.model import versions
from tracker.notes import markup

_PARAMETERS = re.compile(r"(?i)(?:other |keyword )?(?:parameters|params|args|arguments):?")
_ASIDE = re.compile(r"(?i)(?:see also|references):*")
_GOOGLE_HEADING = re.compile(r"[A-Z]\w+(?: \w+)?::?")
_ENTRY = re.compile(r"(?::(?:param|arg|keyword) (?:\S+ )?)?([*\\]*\w+(?:, ?[*\\]*\w+)*) ?(?:$|[:(])")
# Some packages list entries with no heading, and put the docstring together as they run.
_TYPED_ENTRY = re.compile(r"[a-z_]\w* (?::|\(.*\):)")
_DIRECTIVE = re.compile(r"\.\. (\w+) ?::? ?(?:[vV]?(\d+(?:\.\d+)+)\S*)?")
_SUBJECT = re.compile(r"`(\w+)` (?:is|was|has been) ((?:now )?deprecated)?")
DEFAULT = r"(?i)\bdefault(?:s to | is |[=:] ?| )"
_DEFAULT = re.compile(DEFAULT + r"""`?("[^"]*"|'[^']*'|[\w.+-]*\w)""")


class Note(NamedTuple):
    """A `versionchanged`, `versionadded` or `deprecated` directive."""

    directive: str
    version: str
    text: str
    # The parameters under whose entry it stands. Empty for a note on the whole.
    parameters: tuple[str, ...] = ()
    section: str = ""


class Docstring(NamedTuple):
    # The prose before the first section, and the text of each parameter's entry, both without their notes.
    description: str
    entries: dict[str, str]
    notes: tuple[Note, ...]
    # The text of its section on the result, and the lines of its examples.
    returns: str = ""
    examples: str = ""

    def all_on(self, parameter: str) -> str:
        """A parameter's entry with its notes."""
        notes = [note.text for note in self.notes if parameter in note.parameters]
        return " ".join([self.entries.get(parameter, ""), *notes])

    def default(self, parameter: str) -> str | None:
        """The default that an entry states, as it is written."""
        stated = _DEFAULT.search(self.entries.get(parameter, ""))
        return stated[1] if stated else None


EMPTY = Docstring("", {}, ())


@once_per_definition
def of(api: Api, declaration: Declaration) -> Docstring:
    """A definition's own docstring, or for a compiled one, the one that its package attaches to it."""
    node = bodies.node(api.namespace, declaration)
    text = node and ast.get_docstring(node, clean=False)
    package = api.supplier(declaration.module)
    if not text and package and (node is None or api.is_stub(declaration)):
        text = package.attached_docstring(declaration.name)
    return parse(text) if text else EMPTY


def of_call(api: Api, callee: Callee) -> Docstring:
    """A constructor's parameters are described by its class, by its `__init__` or by both."""
    own = of(api, callee.declaration)
    if not callee.declaration.name.endswith(".__init__") or callee.owner is None:
        return own
    whole = of(api, callee.owner)
    return whole._replace(entries=whole.entries | own.entries, notes=whole.notes + own.notes)


def new_notes(before: Docstring, after: Docstring, old: Distribution, new: Distribution) -> list[Note]:
    """A note may also be added long after the version that it speaks of."""
    known = {note.text for note in before.notes}
    on_the_way = (
        n for n in after.notes if versions.within(n.version, old.outline.version, new.outline.version)
    )
    return [note for note in on_the_way if note.text not in known or not note.text]


@lru_cache(maxsize=2048)
def parse(text: str) -> Docstring:
    prose_of, entries, notes, examples = dict[str, str](), dict[str, str](), list[Note](), list[str]()
    for heading, lines in _sections(cleandoc(text).splitlines()):
        if _ASIDE.fullmatch(heading):
            continue
        if heading.startswith("Example"):
            examples += lines
            continue
        prose, found = [], list[Note]()
        for block in _blocks(lines):
            entry = _ENTRY.match(block[0].strip())
            if entry and _is_of_a_parameter(block[0].strip(), heading):
                names = tuple(re.findall(r"\w+", entry[1]))
                entries |= dict.fromkeys(names, _entry_text(block, names, found))
            else:
                prose += _without_notes(block, (), found)
        notes += [note._replace(section=heading) for note in found]
        # In NumPy's style the first line gives a result's type.
        prose_of[heading.rstrip(":")] = _plain(
            [f"{prose[0]}.", *prose[1:]] if heading == "Returns" and prose else prose
        )
    notes = [part for note in notes for part in _by_parameter(note, entries)]
    return Docstring(prose_of[""], entries, tuple(notes), prose_of.get("Returns", ""), "\n".join(examples))


def _by_parameter(note: Note, entries: dict[str, str]) -> list[Note]:
    """A note on the whole whose sentences each open with a parameter is a note on each of those."""
    parts: list[Note] = []
    for sentence in markup.sentences(note.text):
        subject = _SUBJECT.match(sentence)
        if subject and subject[1] in entries:
            directive = "deprecated" if subject[2] else note.directive
            parts.append(note._replace(directive=directive, text=sentence, parameters=(subject[1],)))
        elif parts:
            parts[-1] = parts[-1]._replace(text=f"{parts[-1].text} {sentence}")
        else:
            break
    return parts if parts and not note.parameters else [note]


def _is_of_a_parameter(entry: str, heading: str) -> bool:
    if entry.startswith(":"):
        return True
    return bool(_PARAMETERS.fullmatch(heading) if heading else _TYPED_ENTRY.match(entry))


def _sections(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each heading with its lines. The first heading is empty."""
    heading, start = "", 0
    for number, (line, following) in enumerate(pairwise([*lines, ""])):
        is_underlined = line.strip() and following.strip().startswith("---")
        if is_underlined or _GOOGLE_HEADING.fullmatch(line):
            yield heading, lines[start:number]
            heading, start = line.strip(), number + (2 if is_underlined else 1)
    yield heading, lines[start:]


def _blocks(lines: Sequence[str]) -> Iterator[list[str]]:
    """Each line with the deeper ones that follow it."""
    block: list[str] = []
    for line in filter(str.strip, lines):
        if block and _depth(line) <= _depth(block[0]):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _entry_text(block: list[str], names: tuple[str, ...], notes: list[Note]) -> str:
    """In NumPy's style the first line gives the type, and is a sentence of its own."""
    first, *rest = _without_notes(block, names, notes)
    if first.strip().startswith(f"{names[0]} :") or first.strip() == names[0]:
        first += "."
    return _plain([first, *rest])


def _without_notes(block: list[str], parameters: tuple[str, ...], notes: list[Note]) -> list[str]:
    """Moves the directives of a block, at any depth, to `notes`."""
    directive = _DIRECTIVE.match(block[0].strip())
    if directive and directive[2]:
        text = _plain([block[0].strip()[directive.end() :], *block[1:]])
        notes.append(Note(directive[1], directive[2], text, parameters))
        return []
    kept = [] if directive else block[:1]
    for inner in _blocks(block[1:]):
        kept += _without_notes(inner, parameters, notes)
    return kept


def _plain(lines: Sequence[str]) -> str:
    return markup.without_roles(" ".join(" ".join(lines).split())).replace("``", "`")
