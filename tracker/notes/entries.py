"""Finds a document's entries by inferring what is a section, an area, an entry and an entry's body."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import dropwhile, filterfalse

from tracker.errors import InputError
from tracker.notes import blocks, headings, markers, markup
from tracker.notes.blocks import Block
from tracker.notes.headings import WARNING_ROLES, Role
from tracker.util import limits
from tracker.util.dotted import last_part
from tracker.util.text import printable

_BOILERPLATE = re.compile(
    r"made (?:their|his|her) first contribution|^\W*full change ?log|^\W*\[?github\s+commits"
    r"|^\W*(?:(?:many|huge|big|special) )?thanks?(?: you)? to (?:all|every)"
    r"|^for (?:more|further) (?:details|information),? (?:you can |please )?(?:see|check|refer)|^::: ",
    re.I,
)
_NOTHING = re.compile(
    r"\W*(?:(?:there are )?no (?:\w+ ){0,2}(?:changes|deprecations)|nothing (?:to \w+ ?)?(?:here)?)"
    r"(?: in this \w+)?\W*(?::\w+:)?",
    re.I,
)
_POINTER = re.compile(
    r"\W*(?:(?:please |for [\w ]+,? )?(?:see|read|refer to|check)\b[^`]*(?:change ?log|notes|://)"
    r"|[\w .]*(?:notes|change ?log|details)\]?\S* (?:are|is|can be) (?:found|available|here|at)\b"
    r"|https?://\S+$)",
    re.I,
)
_TITLE = re.compile(r"release notes$|^\W*(?:\w+ )?v?\d+\.\d+[\w.]*\W*(?:\(.*\)|release|[\d-]+)?$", re.I)
_ANCHOR_LINK = re.compile(r"\[[^\]]*\]\(#[^)]*\)")
_CONTINUES = re.compile(r"\W*(?:The|This|These|It|To|Users|Please|Instead|Use|If|For|See|Note|Previously)\b")


@dataclass(frozen=True, slots=True)
class Entry:
    """One statement of the notes. `lead` is its heading or first paragraph, as written."""

    lead: str
    body: str
    paragraphs: tuple[str, ...]
    code: tuple[str, ...]
    refs: tuple[int, ...]
    role: Role | None
    section: str | None
    area: str | None
    commit_line: bool
    # Whether it has a heading of its own.
    headed: bool = False


@dataclass(frozen=True, slots=True)
class _Place:
    role: Role | None = None
    section: str | None = None
    area: str | None = None

    @property
    def warns(self) -> bool:
        return self.role in WARNING_ROLES

    def enter(self, label: str, subdivides: bool = False) -> "_Place":
        """`subdivides` is for the subheadings of a section that has nothing but subheadings."""
        role, name = headings.role_of(label), markup.plain(label).strip(": ")
        if role is None and markers.is_marked(label):
            role = "breaking"
        # Under "Breaking changes", a heading such as "Performance" names an area.
        is_area = role in ("changes", "internal", "security", "highlights")
        is_area |= subdivides and role in ("fix", "feature")
        if role is None or (self.warns and is_area):
            return replace(self, area=name.replace("`", ""))
        return _Place(role, name, self.area)


@dataclass(slots=True)
class _Node:
    """A heading, the blocks directly under it, and its subheadings."""

    heading: Block
    level: float
    content: list[Block] = field(default_factory=list)
    children: list["_Node"] = field(default_factory=list)

    def flatten(self) -> list[Block]:
        flat = [self.heading, *self.content]
        for child in self.children:
            flat += child.flatten()
        return flat


# What follows the last block of a run.
_END = Block("other", 0, 0)
# The blocks of one entry, and where they stand.
_Located = tuple[_Place, list[Block]]


def parse(text: str) -> list[Entry]:
    if len(text) > limits.NOTES_CHARACTERS:
        raise InputError(f"the notes are longer than the limit of {limits.NOTES_CHARACTERS:,} characters")
    top, lines = blocks.parse(printable(text))
    entries = []
    for place, parts in _in_section(_outline(top), _Place()):
        for entry_parts in _with_marked(place, parts):
            if entry := _entry(place, entry_parts, lines):
                entries.append(entry)
    return entries


def _prose(parts: list[Block]) -> list[Block]:
    return [block for block in blocks.walk(parts) if block.type in ("paragraph", "heading")]


def _with_marked(place: _Place, parts: list[Block]) -> Iterator[list[Block]]:
    """A paragraph that is marked as breaking is an entry, even inside another or in a skipped section."""
    prose = _prose(parts)
    opens_marked = prose and markers.is_marked(prose[0].text)
    if opens_marked or place.role != "skip":
        yield parts
    if not opens_marked and place.role != "breaking":
        yield from ([block] for block in prose[1:] if markers.is_marked(block.text))


def _outline(top: list[Block]) -> _Node:
    root = _Node(Block("heading", 0, 0), 0)
    stack = [root]
    for block in top:
        current = stack[-1]
        if block.type != "heading" or _is_body_heading(block, current):
            current.content.append(block)
            continue
        # An empty section owns the headings of its own level that follow it.
        empty = current.level == block.level and not current.content and not current.children
        role, is_section = headings.role_of(current.heading.text), headings.role_of(block.text) is not None
        bold_area = role in WARNING_ROLES and block.level == blocks.BOLD_LEVEL and not is_section
        if empty and role and (bold_area or headings.is_statement(block.text)):
            current.level -= 0.5
        closed_level = block.level - 0.5 if is_section else block.level
        while stack[-1].level >= closed_level:
            stack.pop()
        stack[-1].children.append(_Node(block, block.level))
        stack.append(stack[-1].children[-1])
    return root


def _is_body_heading(block: Block, current: _Node) -> bool:
    """A label inside an entry, or a bold line there that only looks like a heading."""
    if headings.is_detail(block.text):
        return current.level > 0 and (block.level > current.level or _is_stated(current))
    bold = block.level == blocks.BOLD_LEVEL > current.level
    warns = headings.role_of(block.text) in WARNING_ROLES
    return bold and _is_stated(current) and not warns and not markup.references(block.text)


def _is_stated(node: _Node) -> bool:
    return headings.role_of(node.heading.text) is None and headings.is_statement(node.heading.text)


def _in_section(node: _Node, place: _Place) -> Iterator[_Located]:
    yield from _in_blocks(node.content, place)
    for child in node.children:
        text = child.heading.text
        if _TITLE.search(markup.plain(text[:200])):
            yield from _in_section(child, place)
        elif place.role != "skip" and _is_entry(child, place):
            # A subheading with a role or a reference of its own is not part of this entry.
            inner = list(filter(_stands_alone, child.children))
            yield place, replace(child, children=list(filterfalse(_stands_alone, child.children))).flatten()
            yield from _in_section(replace(child, content=[], children=inner), place)
        elif _lists_commits(child):
            yield from _in_section(child, _Place().enter(text))
        else:
            subdivides = not node.content and not any(map(_is_stated, node.children))
            yield from _in_section(child, place.enter(text, subdivides))


def _lists_commits(node: _Node) -> bool:
    """Under "Breaking changes", a "What changed" may also be the explanation of one."""
    if not headings.is_commit_list(node.heading.text):
        return False
    items = [block for block in node.flatten() if block.type == "item"]
    commits = [item for item in items if markup.references(item.lead) or markup.is_commit_line(item.lead)]
    return len(commits) * 2 > len(items)


def _stands_alone(node: _Node) -> bool:
    text = node.heading.text
    return bool(markup.references(text) or headings.role_of(text)) or any(map(_stands_alone, node.children))


def _is_entry(node: _Node, place: _Place) -> bool:
    text = node.heading.text
    if headings.role_of(text):
        return False
    if markup.references(text):
        return True
    items = [block for block in node.content if block.type == "item"]
    cited = sum(bool(markup.references(item.lead)) for item in items)
    if headings.is_statement(text):
        if any(map(_is_stated, node.children)) and not node.content:
            return False
        return cited <= (15 if place.warns else 3)
    # A bare name is an entry where it heads one piece of prose, and an area where it heads a list.
    paragraphs = [block for block in node.content if block.type == "paragraph"]
    if node.children or not paragraphs or node.content[0].type == "item":
        return False
    # An area's name is short, and is not followed by an example.
    if place.warns and not cited and any(block.type == "code" for block in node.content):
        return "`" in text or len(text.split()) > 2
    if sum(bool(markup.references(p.text)) or headings.opens_change(p.text) for p in paragraphs) > 1:
        return False
    return not items or (place.role == "feature" and cited <= 3)


def _in_blocks(content: list[Block], place: _Place) -> list[_Located]:
    """The entries in a run of blocks that has no heading in it."""
    found: list[_Located] = []
    current: list[Block] = []
    for index, block in enumerate(content):
        following = content[index + 1] if index + 1 < len(content) else _END
        if block.type == "item" and _is_label(block):
            inner = place.enter(block.lead)
            nested = _in_blocks(block.children[1:], inner)
            found += nested
            current = nested[-1][1] if nested else []
        elif block.type == "paragraph" and _is_section_line(block, following):
            current, place = [], place.enter(block.text)
        elif current and _belongs(block, current, following, place):
            current.append(block)
        elif block.type == "table" and place.warns:
            found += [(place, [row]) for row in block.children]
        elif block.type == "other" and (place.warns or place.role == "highlights"):
            found += [(place, [paragraph]) for paragraph in blocks.html_paragraphs(block)]
        elif block.type == "item" or (block.type == "paragraph" and not _introduces(block, following, place)):
            current = [block]
            found.append((place, current))
        else:
            current = []
    return found


def _is_label(item: Block) -> bool:
    """A bullet that only names the section or area of the bullets below it."""
    nested = [child for child in item.children[1:] if child.type == "item"]
    if not nested or not item.lead:
        return False
    if headings.role_of(item.lead):
        return True
    separate = sum(bool(markup.references(n.lead)) and headings.opens_change(n.lead) for n in nested)
    if separate > 1 and "`" not in item.lead and not markup.references(item.lead):
        return True
    if headings.is_statement(item.lead):
        return False
    return any(headings.is_statement(child.lead) or child.children[1:] for child in nested)


def _is_section_line(block: Block, following: Block) -> bool:
    """A plain "Breaking changes:" above a list."""
    return (
        following.type == "item" and len(block.text.split()) <= 4 and headings.role_of(block.text) is not None
    )


def _introduces(paragraph: Block, following: Block, place: _Place) -> bool:
    """A lead-in to a section's list, which would otherwise be taken for one of its changes."""
    if not place.role or following.type not in ("item", "table"):
        return False
    names_code = re.search(r"`|(?<!\S)[a-z]\w+\.[a-z]\w+", paragraph.text)
    longest = 400 if re.search(r"\b(?:list of|following)\b[^.]*:$", paragraph.text) else 200
    if len(paragraph.text) > longest or names_code or _heads_names(paragraph, following):
        return False
    return re.search(r":[* ]*$|\b(?:following|below|this section)\b", paragraph.text, re.I) is not None


def _heads_names(paragraph: Block, item: Block) -> bool:
    """Whether the bullets after a paragraph are bare names, which mean nothing without it."""
    return (
        paragraph.text.rstrip("* ").endswith(":")
        and item.type == "item"
        and not headings.is_statement(item.lead)
    )


def _belongs(block: Block, current: list[Block], following: Block, place: _Place) -> bool:
    """Whether `block` goes on with the entry so far."""
    first, last = current[0], current[-1]
    if block.type == "item":
        return _item_belongs(block, current, following, place)
    if block.type != "paragraph" or markup.only_cites(block.text):
        return True
    if headings.is_detail(block.text) or markup.is_commit_line(block.text) or last.type == "heading":
        return True
    if markup.references(block.text) or (first.type == "paragraph" and last.type == "item"):
        return False
    if headings.opens_change(block.text) and _is_about_another(block, current):
        return False
    if first.type == "item":
        return following.type == "code" or (place.warns and following.type != "item")
    if following.type == "code" and len(block.text) < 120:
        return True
    return bool(_CONTINUES.match(block.text)) and not block.text.startswith("The")


def _is_about_another(paragraph: Block, current: list[Block]) -> bool:
    name = last_part(markup.code_spans(paragraph.text)[0].rstrip("()"))
    return not any(name in block.text for block in blocks.walk(current[:20]))


def _item_belongs(item: Block, current: list[Block], following: Block, place: _Place) -> bool:
    first, last = current[0], current[-1]
    if first.type == "paragraph":
        lead_in = next(block for block in reversed(current) if block.type != "item")
        if lead_in.type == "heading" or (lead_in.type == "paragraph" and _heads_names(lead_in, item)):
            return True
        # Prose, then the one pull request that it explains.
        alone = last.type != "item" and following.type != "item"
        return alone and bool(markup.references(item.lead)) and not markup.references(first.text)
    # A second bullet with no reference, which goes on about the first one's subject.
    return (
        place.warns
        and not markup.references(item.lead)
        and _CONTINUES.match(item.lead) is not None
        and bool(markup.references(first.lead))
        and not set(markup.code_spans(first.lead)).isdisjoint(markup.code_spans(item.lead))
    )


def _entry(place: _Place, parts: list[Block], lines: list[str]) -> Entry | None:
    inner = list(blocks.walk(parts))
    paragraphs = tuple(dropwhile(markup.only_cites, (block.text for block in _prose(parts))))
    if not paragraphs or not _says_something(paragraphs[0], alone=len(inner) <= 2):
        return None
    cited = "\n".join(block.text for block in inner if block.type != "code")
    return Entry(
        lead=paragraphs[0],
        body=_markdown(parts, lines),
        paragraphs=paragraphs,
        code=tuple(block.text for block in inner if block.type == "code"),
        refs=markup.references(cited),
        role=place.role,
        section=place.section,
        area=place.area,
        commit_line=len(paragraphs) == 1 and markup.is_commit_line(paragraphs[0]),
        headed=parts[0].type == "heading",
    )


def _says_something(lead: str, alone: bool) -> bool:
    if _BOILERPLATE.search(lead[:300]) or _ANCHOR_LINK.fullmatch(lead):
        return False
    if len(lead) > 400:
        return True
    if markup.is_placeholder(lead) or _NOTHING.fullmatch(lead):
        return False
    # A bare section name is a line of a table of contents.
    if alone and len(lead.split()) <= 3 and headings.role_of(lead) and not headings.is_statement(lead):
        return False
    if lead[0] in "!<":  # An image or a tag.
        lead = markup.plain(lead)
    return bool(re.search(r"\w", lead))


def _markdown(parts: list[Block], lines: list[str]) -> str:
    """The entry's own text, without its bullet, its heading marks or its indentation."""
    first = parts[0]
    own, rest = lines[first.start : first.end], lines[first.end : parts[-1].end]
    if first.type == "heading":
        own = [first.text, ""]
    elif first.level == blocks.FROM_HTML:
        own = [first.text]
    elif first.type == "item":
        marker = re.match(r"[\s>]*(?:[-*+]|\d+[.)])\s{0,4}", own[0])
        width = marker.end() if marker else 0
        own = [own[0][width:], *(re.sub(rf"^[ \t]{{0,{width}}}", "", line) for line in own[1:])]
    return "\n".join([textwrap.dedent("\n".join(own)), *rest]).strip()


def only_points_elsewhere(text: str) -> bool:
    """True for notes such as "See the changelog", which say nothing of the release."""
    if len(text) > 500:
        return False
    found = parse(text)
    if not found:
        return "://" in text
    return all(len(entry.paragraphs) == 1 and _POINTER.match(entry.lead) for entry in found)


def has_all_sections(text: str) -> bool:
    """False for an excerpt: notes that lack several of the sections in their own table of contents."""
    listed = re.findall(r"(?m)^[-*] \[?([A-Z][\w ]{2,40})(?:\]\(#[\w-]+\))? *$", text[:3000])
    present = " ".join(re.findall(r"(?m)^#.*", text)).lower()
    absent = [name for name in listed if headings.role_of(name) and name.strip().lower() not in present]
    return len(absent) < 2
