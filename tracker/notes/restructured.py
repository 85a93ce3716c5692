"""reStructuredText as Markdown. No directive reads a file, an address or a setting.

docutils reports Sphinx's roles and directives as errors that hold their source, so they are read from
those. Registering them would change docutils for the whole process.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from tracker.errors import InputError
from tracker.notes import markup
from tracker.util import limits
from tracker.util.text import printable

_ROLE = re.compile(r":([\w:.+-]+):`(.*)`", re.S)
_DIRECTIVE = re.compile(r"\s*\.\. +([\w:-]+)::[ \t]*(.*)((?:\n[ \t]+:[\w-]+:.*)*)((?:\n.*)*)")
_CODE_DIRECTIVE = re.compile(r"code|ipython|doctest|test|jupyter|plot|math|command|console|prompt")
_SKIPPED_DIRECTIVES = {
    "autosummary", "contributors", "currentmodule", "figure", "image", "include", "literalinclude", "module",
    "raw", "toctree",
}  # fmt: skip
_SILENT = nodes.comment | nodes.target | nodes.substitution_definition | nodes.image | nodes.pending


def to_markdown(text: str) -> str:
    if len(text) > limits.NOTES_CHARACTERS:
        raise InputError(f"the notes are longer than the limit of {limits.NOTES_CHARACTERS:,} characters")
    try:
        return "\n\n".join(_blocks(_parse(printable(text)), level=0))
    except RecursionError as error:
        raise InputError("the notes are nested deeper than the limit for reStructuredText") from error


def _parse(text: str) -> nodes.document:
    """Without the transforms, which would only resolve what other files define."""
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5  # Above every level of error.
    settings.syntax_highlight = "none"
    settings.line_length_limit = limits.NOTES_CHARACTERS
    document = utils.new_document("notes", settings)
    Parser().parse(text, document)
    return document


def _blocks(parent: nodes.Element, level: int) -> Iterator[str]:
    """`level` is how many sections lie around it."""
    for node in parent.children:
        if isinstance(node, nodes.Element) and not isinstance(node, _SILENT):
            yield from filter(str.strip, _block(node, level))


def _block(node: nodes.Element, level: int) -> Iterable[str]:
    match node:
        case nodes.section():
            return _blocks(node, level + 1)
        case nodes.title() if isinstance(node.parent, nodes.section):
            return [f"{'#' * min(level, 6)} {_inline(node)}"]
        case nodes.topic() | nodes.transition() | nodes.title():
            return []
        case nodes.rubric():
            return [f"**{_inline(node)}**"]
        case nodes.literal_block() | nodes.doctest_block() | nodes.math_block():
            return [_fenced(node.astext())]
        case nodes.bullet_list() | nodes.enumerated_list() | nodes.definition_list() | nodes.field_list():
            items = (item for item in node.children if isinstance(item, nodes.Element))
            return ["\n".join(filter(None, (_item(item, level) for item in items)))]
        case nodes.table():
            return [_table(node)]
        case nodes.system_message():
            return _rejected(node, level)
        case nodes.TextElement():
            return [_inline(node)]
    return _blocks(node, level)


def _item(item: nodes.Element, level: int) -> str:
    text = textwrap.indent("\n\n".join(_blocks(item, level)), "  ")
    return text and f"- {text.lstrip()}"


def _fenced(code: str) -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", code))]) + "`"
    return f"{fence}\n{code.strip(chr(10))}\n{fence}"


def _table(table: nodes.Element) -> str:
    rows = []
    for row in table.findall(nodes.row):
        cells = [" ".join(map(_inline, cell.findall(nodes.paragraph))) for cell in row.findall(nodes.entry)]
        rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        if len(rows) == 1:
            rows.append("|" + " --- |" * len(cells))
    return "\n".join(rows)


def _rejected(message: nodes.Element, level: int) -> Iterable[str]:
    """What docutils could not read: mostly a directive of Sphinx's, or a heading at an unexpected level."""
    source = next(message.findall(nodes.literal_block), None)
    if source is None or message["level"] < utils.Reporter.WARNING_LEVEL:
        return []
    directive = _DIRECTIVE.match(source.astext())
    if directive is None:
        is_lost = message["level"] >= utils.Reporter.ERROR_LEVEL and "title" in message.astext().lower()
        words = [line for line in source.astext().split("\n") if re.search(r"\w", line)]
        return [f"**{words[0].strip()}**"] if is_lost and words else []
    name, argument, _, body = directive.groups()
    if name in _SKIPPED_DIRECTIVES:
        return []
    if _CODE_DIRECTIVE.search(name):
        return [_fenced(textwrap.dedent(body))]
    if name == "deprecated":
        argument = f"Deprecated since {argument}"
    elif name.startswith("version") or name == "only":
        argument = argument.partition(" ")[2]
    return _blocks(_parse(f"{argument}\n\n{textwrap.dedent(body)}"), level)


def _inline(parent: nodes.Element) -> str:
    return " ".join("".join(map(_span, parent.children)).split())


def _span(node: nodes.Node) -> str:
    match node:
        case nodes.literal() | nodes.math():
            return markup.as_code(node.astext())
        case nodes.title_reference():
            return markup.of_role("any", node.astext())
        case nodes.problematic() if role := _ROLE.fullmatch(node.astext()):
            return markup.of_role(role[1], role[2])
        case nodes.substitution_reference():
            return f"[{node.astext()}]"
        case nodes.strong():
            return f"**{_inline(node)}**"
        case nodes.reference() if node.get("refuri") and node["refuri"] != node.astext():
            return f"[{_inline(node)}]({node['refuri']})"
        case nodes.footnote_reference() | nodes.citation_reference() | nodes.image() | nodes.system_message():
            return ""
        case nodes.Element():
            return _inline(node)
    # In reStructuredText, a `<` starts no tag.
    return re.sub(r"<(?=[A-Za-z/!])", r"\\<", node.astext())
