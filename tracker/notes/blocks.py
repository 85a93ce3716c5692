"""A Markdown document as a tree of blocks that remember their lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt

from tracker.errors import InputError
from tracker.notes import headings
from tracker.util import limits

# Inline parsing costs more than all the rest, and `markup` needs only a little of it.
_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": limits.NESTING}).enable("table").disable(["inline", "text_join"])
)
_HTML_HEADING = re.compile(r"\s*<h([1-6])\b[^<>]{0,300}>(.{0,1000}?)</h\1>", re.I)
_HTML_WRAPPER = re.compile(r"\s*(?:</?(?:details|ul|ol|p|div|br|hr)\b[^<>]{0,200}>\s*){1,5}", re.I)
_HTML_SUMMARY = re.compile(r"\s*(?:<details[^<>]{0,40}>\s*)?<summary>(.{0,300}?)</summary>", re.I)
_HTML_ITEM = re.compile(r"\s*<li\b[^<>]{0,100}>|\s{0,3}•\s", re.I)
_HTML_LAYOUT = re.compile(r"</?(?:ul|ol|li|p|div|table|tbody|tr|td)\b[^<>]{0,200}>")
_FENCE = re.compile(r"\s*(?:[-*+] +)?(`{3,}(?!.*`)|~{3,})")
_HEADING_ID = re.compile(r" \{#[\w.:-]{1,200}\}$")
_BOLD_LINE = re.compile(r"(\*\*|__)([^*\n]{2,200})\1:?")
BOLD_LEVEL = 7
# The level of a paragraph that shares its lines with the rest of a block of HTML.
FROM_HTML = -1


@dataclass(slots=True)
class Block:
    type: Literal["heading", "paragraph", "code", "item", "table", "other"]
    start: int
    end: int
    text: str = ""
    level: int = 0
    children: list["Block"] = field(default_factory=list)

    @property
    def lead(self) -> str:
        """A list item's first paragraph, or the block's own text."""
        first = self.children[0] if self.children else self
        if first.type in ("paragraph", "heading"):
            return first.text
        return ""


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks and all that they hold, in the order of the document."""
    for block in blocks:
        yield block
        yield from walk(block.children)


def parse(text: str) -> tuple[list[Block], list[str]]:
    """The top-level blocks, and the lines that they index."""
    lines = _without_layout_html(text.split("\n"))
    root = Block("item", 0, len(lines))
    stack = [root]
    tokens = _PARSER.parse("\n".join(lines))
    for index, token in enumerate(tokens):
        if token.level >= limits.NESTING - 1:
            raise InputError(f"the notes are nested deeper than the limit of {limits.NESTING} levels")
        start, end = token.map or (0, 0)
        siblings = stack[-1].children
        match token.type:
            case "list_item_open":
                siblings.append(Block("item", start, end))
                stack.append(siblings[-1])
            case "list_item_close":
                stack.pop()
            case "heading_open":
                title = _HEADING_ID.sub("", tokens[index + 1].content)
                siblings.append(Block("heading", start, end, title, int(token.tag[1])))
            case "paragraph_open":
                content = tokens[index + 1].content
                if len(stack) == 1 and _BOLD_LINE.fullmatch(content):
                    siblings.append(Block("heading", start, end, content, BOLD_LEVEL))
                else:
                    siblings.append(Block("paragraph", start, end, content))
            case "fence" | "code_block":
                siblings.append(Block("code", start, end, token.content))
            case "html_block":
                siblings.append(Block("other", start, end, token.content))
            case "table_open":
                rows = [Block("paragraph", n, n + 1, _row_text(lines[n])) for n in range(start + 2, end)]
                siblings.append(Block("table", start, end, children=rows))
    return root.children, lines


def _row_text(row: str) -> str:
    return " — ".join(map(str.strip, re.split(r"(?<!\\)\|", row.strip("| "))))


def html_paragraphs(block: Block) -> list[Block]:
    """The items, rows and paragraphs of a block of HTML."""
    if block.text.lstrip().startswith("<!--"):
        return []
    pieces = re.split(r"<(?:li|tr|p)\b[^<>]{0,200}>", block.text)
    texts = (" ".join(_HTML_LAYOUT.sub(" ", piece).split()) for piece in pieces if "<th" not in piece)
    return [Block("paragraph", block.start, block.end, text, FROM_HTML) for text in texts if text]


def _starts_anew(before: str, line: str) -> bool:
    """Whether writers mean a new block here, although CommonMark would go on with the last one."""
    for text in (before, line):
        if _BOLD_LINE.fullmatch(text) and headings.role_of(text):
            return bool(before.strip() and line.strip())
    after_html = before.startswith("<") and not re.search(r"<(?:pre|code)\b", before)
    return after_html and re.match(r"#{1,6} |[-*] ", line) is not None


def _without_layout_html(lines: list[str]) -> list[str]:
    """Rewrites HTML headings and lists as Markdown. CommonMark would swallow the lines after them."""
    result: list[str] = []
    fence = ""
    for before, line in zip(["", *lines], lines, strict=False):
        if not fence and _starts_anew(before, line):
            result.append("")
        if not fence and re.fullmatch(r"~{4,}", line) and 0 < len(before.strip()) <= len(line):
            line = "---"  # An underline, as reStructuredText writes it.
        elif found := _FENCE.match(line):
            if not fence:
                fence = found[1]
            elif found[1].startswith(fence):
                fence = ""
        elif fence or not line.lstrip().startswith(("<", "•")):
            pass
        elif found := _HTML_HEADING.match(line):
            result.append(f"{'#' * int(found[1])} {found[2]}")
            line = line[found.end() :]
        elif (line[0] == "<" or before.startswith("<details")) and (found := _HTML_SUMMARY.match(line)):
            result += ["", f"**{re.sub(r'<[^<>]*>|[*#]', '', found[1]).strip()}**"]
            line = ""
        elif _HTML_WRAPPER.fullmatch(line):
            line = ""
        elif found := _HTML_ITEM.match(line):
            line = "- " + line[found.end() :]
        result.append(line)
    return result
