"""A notice as text, Markdown or HTML, in which upstream words mention nobody and are no markup."""

import html
import re
from collections.abc import Callable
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
    def code(words: str) -> str:
        return "`" + words.replace("`", "'") + "`"

    def prose(words: str) -> str:
        return _WORD.sub(lambda w: code(w[0]) if _MARKUP.search(w[0]) else w[0], words.replace("`", "'"))

    # Spans that touch would be read as one with other ends.
    return _BLOCK.sub(_GAP, _spans(text, prose, code).replace("``", ""))


def _html(text: str) -> str:
    return _spans(text, _escape, lambda words: f"<code>{_escape(words)}</code>")


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def _address(link: str) -> str:
    return quote(link, safe=":/?#&=%+,") if re.match(r"https?://", link) else ""


def as_text(notice: Notice, headed: bool) -> str:
    lines = [f"- {label}: {chat(text)}" if label else f"- {chat(text)}" for label, text in notice.lines]
    return "\n".join(filter(None, [chat(notice.title) if headed else "", *lines, _address(notice.link)]))


def as_markdown(notice: Notice, headed: bool) -> str:
    lines = [f"- **{label}:** {chat(text)}" if label else f"- {chat(text)}" for label, text in notice.lines]
    link = _address(notice.link)
    title, details = f"**{chat(notice.title)}**" if headed else "", link and f"[Details]({link})"
    if not headed:
        return "\n\n".join(filter(None, ["\n".join(lines), details]))
    return "\n".join([" · ".join(filter(None, [title, details])), *lines])


def as_html(notice: Notice, headed: bool) -> str:
    lines = [f"<b>{label}:</b> {_html(text)}" if label else _html(text) for label, text in notice.lines]
    link = html.escape(_address(notice.link))
    # The address is spelt out, since a mail's plain part is made of the visible text.
    return "".join(
        [
            f"<p><b>{_html(notice.title)}</b></p>" if headed else "",
            "<ul>" + "".join(f"<li>{line}</li>" for line in lines) + "</ul>" if lines else "",
            f'<p><a href="{link}">{link}</a></p>' if link else "",
        ]
    )


# By Apprise's name for the format: how a notice is written, and what stands between two.
FORMATS: dict[str, tuple[Callable[[Notice, bool], str], str]] = {
    "text": (as_text, "\n\n"),
    "markdown": (as_markdown, "\n\n"),
    "html": (as_html, "<br>"),
}
