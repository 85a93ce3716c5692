"""Upstream Markdown as HTML that runs nothing and loads nothing."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from tracker.notes.markup import CODE_SPAN, without_roles
from tracker.util.text import printable

_TAGS = {
    "a", "b", "blockquote", "br", "code", "del", "details", "em", "hr", "i", "kbd", "li", "ol", "p", "pre",
    "s", "strong", "sub", "summary", "sup", "table", "tbody", "td", "th", "thead", "tr", "ul",
}  # fmt: skip
_LAYOUT_TAGS = {"div", "span", "center", "picture", "source", "video", "h1", "h2", "h3", "h4", "h5", "h6"}
_TAG = re.compile(r"<!--.{0,2000}?-->|</?([A-Za-z][\w-]*)[^<>]{0,2000}>|<", re.S)


def _link(url: str, text: str) -> str:
    return f'<a href="{html.escape(url)}">{html.escape(text or "image")}</a>'


def _keep_as_text(tag: re.Match[str]) -> str:
    """A sanitiser drops an unknown tag. But the `<T>` of `Tensor<T>` is part of the sentence."""
    name = (tag[1] or "").lower()
    if name == "img":
        source = re.search(r"""\bsrc=["']?([^"'\s>]+)""", tag[0])
        if source is None:
            return ""
        return _link(html.unescape(source[1]), "image")
    if name in _TAGS or name in _LAYOUT_TAGS or tag[0].startswith("<!--"):
        return tag[0]
    return html.escape(tag[0])


def _raw(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return _TAG.sub(_keep_as_text, tokens[index].content)


def _image(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return _link(str(tokens[index].attrs["src"]), tokens[index].content)


_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_PARSER.add_render_rule("html_block", _raw)
_PARSER.add_render_rule("html_inline", _raw)
_PARSER.add_render_rule("image", _image)
# An entry's own headings must not outrank those of the page around it.
_PARSER.add_render_rule("heading_open", lambda *_: "<p><strong>")
_PARSER.add_render_rule("heading_close", lambda *_: "</strong></p>")


@lru_cache(maxsize=2048)
def render(text: str, base: str | None = None) -> Markup:
    """Relative links are resolved against `base`, the address of the notes."""
    rendered = printable(_PARSER.render(without_roles(text)))
    relative: Any = "deny"
    if base and re.match(r"https?://[\w.-]+(:\d{1,4})?/", base):
        relative = ("rewrite_with_base", base)
    schemes = {"http", "https", "mailto"}
    cleaned = nh3.clean(
        rendered, tags=_TAGS, attributes={"a": {"href"}}, url_schemes=schemes, url_relative=relative
    )
    return Markup(printable(cleaned))


def inline(title: str) -> Markup:
    """A title, which is plain text but for its code spans."""
    return Markup(
        CODE_SPAN.sub(lambda span: f"<code>{span[1] or span[2]}</code>", html.escape(title, quote=False))
    )
