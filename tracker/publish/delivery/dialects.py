"""A notice as text, Markdown or HTML, in which upstream words mention nobody and are no markup."""

import html
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote

from tracker.model.deliveries import Notice
from tracker.notes.markup import CODE_SPAN
from tracker.util.text import printable

_GAP = "\N{ZERO WIDTH SPACE}"
# What opens a mention (@here, <@U1>, <!channel>, <#C1>, <at>, <users/all>), a link in Slack's
# way, or an entity that could spell one. Apprise finds these even in code, so they are broken there too.
_OPENER = re.compile(r"@(?=\S)|<(?=\s*(?:[!@#]|/?at\b|users/|\w+:))|&(?=#?\w+;)", re.I)
# Chat services agree on no way to escape markup, and read it even in what Apprise calls text.
# All of them leave a code span alone.
_MARKUP = re.compile(r"[*~\\]|\|\||<\S|\]\(|\]\[|(?<![^\W_])_|_(?![^\W_])")
_WORD = re.compile(r"\S+?(?=[.,;:]?(?:\s|$))")
_BLOCK = re.compile(r"^(?=[#>+-]|\d+[.)] |\[[^\]]*\]:)")


def inert(text: str) -> str:
    """One line that mentions nobody."""
    return _OPENER.sub(lambda found: found[0] + _GAP, " ".join(printable(text).split()))


def _spans(text: str, prose: Callable[[str], str], code: Callable[[str], str]) -> str:
    parts, end = [], 0
    text = inert(text)
    for span in CODE_SPAN.finditer(text):
        parts += [prose(text[end : span.start()]), code(span[1] or span[2])]
        end = span.end()
    return "".join([*parts, prose(text[end:])])


def chat(text: str) -> str:
    """One line for a chat service, with each word that looks like markup in a code span."""

    def code(words: str) -> str:
        return "`" + words.replace("`", "'") + "`"

    def guard(word: re.Match[str]) -> str:
        return code(word[0]) if _MARKUP.search(word[0]) else word[0]

    def prose(words: str) -> str:
        return _WORD.sub(guard, words.replace("`", "'"))

    # Spans that touch would be read as one with other ends.
    return _BLOCK.sub(_GAP, _spans(text, prose, code).replace("``", ""))


def _html(text: str) -> str:
    return _spans(text, _escape, lambda words: f"<code>{_escape(words)}</code>")


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def _address(link: str) -> str:
    if not re.match(r"https?://", link):
        return ""
    return quote(link, safe=":/?#&=%+,")


def _lines(notice: Notice, label_format: str, write: Callable[[str], str]) -> Iterator[str]:
    for label, text in notice.lines:
        prefix = label and label_format.format(label)
        yield prefix + write(text)


def as_text(notice: Notice, with_title: bool) -> str:
    lines = [f"- {line}" for line in _lines(notice, "{}: ", chat)]
    if with_title:
        lines.insert(0, chat(notice.title))
    lines.append(_address(notice.link))
    return "\n".join(filter(None, lines))


def as_markdown(notice: Notice, with_title: bool) -> str:
    lines = [f"- {line}" for line in _lines(notice, "**{}:** ", chat)]
    link = _address(notice.link)
    if not with_title:
        return "\n\n".join(filter(None, ["\n".join(lines), link and f"[Details]({link})"]))
    heading = f"**{chat(notice.title)}**"
    if link:
        heading += f" · [Details]({link})"
    return "\n".join([heading, *lines])


def as_html(notice: Notice, with_title: bool) -> str:
    text = ""
    if with_title:
        text += f"<p><b>{_html(notice.title)}</b></p>"
    if notice.lines:
        text += "<ul><li>" + "</li><li>".join(_lines(notice, "<b>{}:</b> ", _html)) + "</li></ul>"
    # The address is spelt out, since a mail's plain part is made of the visible text.
    if link := html.escape(_address(notice.link)):
        text += f'<p><a href="{link}">{link}</a></p>'
    return text


# By Apprise's name for the format: how a notice is written, and what stands between two.
FORMATS: dict[str, tuple[Callable[[Notice, bool], str], str]] = {
    "text": (as_text, "\n\n"),
    "markdown": (as_markdown, "\n\n"),
    "html": (as_html, "<br>"),
}
