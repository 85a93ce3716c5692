"""Inline Markdown: references, code spans, sentences, and the plain words between them.

Repeats in these patterns are bounded, so that no line can make them slow.
"""

import html
import re
from functools import lru_cache

CODE_SPAN = re.compile(r"``([^\n]{1,400}?)``|`([^`\n]{1,400})`")
# A role of Sphinx's: as MyST writes it, as reStructuredText does, and as pandoc leaves it.
_ROLE = re.compile(r"(?:\{([\w:-]{2,20})\}|:((?:\w{1,6}:)?[a-z_-]{2,12}):)`([^`]{1,300})`")
_PANDOC_ROLE = re.compile(
    r"(?::(?:py|c|cpp))?`([^`]{1,300})`\{\.interpreted-text\s+role=\"([\w:-]{1,20})\"\}"
)
_PANDOC_SPAN = re.compile(r"\[([^\[\]]{1,300})\]\{\.title-ref\}")
_LABELLED = re.compile(r"(.+?) <([^<>]+)>")
_LINK = re.compile(
    r"!?\[((?:[^\[\]\n]|\[[^\[\]\n]{0,80}\]){0,400})\]\([^()\s]{0,500}(?:\([^()\s]{0,80}\))?\)"
)
_TAG = re.compile(
    r"</?(?:a|b|br|code|details|div|em|h[1-6]|i|img|li|p|span|strong|sub|summary|sup|ul|video)\b[^<>]{0,500}>",
    re.I,
)
_PULL_URL = r"https?://[\w.-]{1,80}/[\w.-]{1,80}/[\w.-]{1,80}/(?:pull|issues)/(\d{1,8})"
_REF = re.compile(rf"{_PULL_URL}|(?<![\w&/])(?:#|gh-|GH-?)(\d{{1,8}})\b|\((\d{{5,7}})\)")
_ONE_REF = rf"(?:{_PULL_URL}[\w/#-]{{0,40}}|\[?(?<![\w&/])(?:#|gh-)\d{{1,8}}\b\]?)"
_CREDIT = re.compile(
    rf" ?\bby @(?:<[^>]{{1,20}}>|[\w\[\]-]{{1,60}})(?: in {_ONE_REF})?| ?\(@[\w-]{{1,60}}(?: #\d{{1,8}})?\)"
)
_REF_GROUP = re.compile(rf" ?\( ?(?:{_ONE_REF}(?:,| |and|&){{0,6}}){{1,60}}\)| ?\(\d{{5,7}}\)")
_TRAILING_REFS = re.compile(rf"(?:(?:,? fixed by| in|,| and)? {_ONE_REF}){{1,20}}\.?$")
_EMPHASIS = re.compile(r"\*\*|(?<![\w*])\*(?=\w)|(?<=[\w.])\*(?![\w*])|\\(?=[^\w\s])")
_SENTENCE_END = re.compile(
    r"[.!?](?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\betc.)(?<!^\d.) (?=[A-Z`*\[(\x00]|#\d+(?: by |,| and |$))"
)
_AUTHOR = re.compile(r"\bby @\S{1,60}(?: FOUND>)?(?: in \S{1,200})?\s*$|\(@[\w-]{1,60} #\d+\)$")
_CREDIT_AFTER_SENTENCE = re.compile(r"\. #\d{1,8}(?:,| and| #\d{1,8}){0,20} by @")
_PLACEHOLDER = re.compile(r"<[A-Z]{2}[^<>a-z]{2,300}>")


@lru_cache(maxsize=4096)
def references(text: str) -> tuple[int, ...]:
    """Pull request and issue numbers, in order of appearance."""
    text = CODE_SPAN.sub(" ", without_roles(text))
    return tuple(dict.fromkeys(int(a or b or c) for a, b, c in _REF.findall(text)))


def is_commit_line(text: str) -> bool:
    """Whether this is a line of a generated list: a pull request's title and its author."""
    return bool(_AUTHOR.search(text[-300:])) and not _CREDIT_AFTER_SENTENCE.search(text[-300:])


def only_cites(text: str) -> bool:
    """Whether this is nothing but references, such as "(#12)"."""
    if re.match(r"\W*[A-Za-z]+ ", text):
        return False
    return bool(references(text)) and re.search(r"\w", plain(text)) is None


def is_placeholder(text: str) -> bool:
    """Whether this is a template's instruction, left where an entry should be."""
    rest = _PLACEHOLDER.sub("", text).strip(" ,.-*_\n").lower()
    return rest in ("", "none", "n/a", "na", "tbd", "tba", "todo", "nothing", "nothing yet")


def has_template(text: str) -> bool:
    for line in text.split("\n"):
        found = _PLACEHOLDER.search(line)
        if found and " " in found[0] and is_placeholder(line):
            return True
    return False


def without_roles(text: str) -> str:
    """With plain Markdown in the place of Sphinx's roles."""
    if "{." in text:
        text = _PANDOC_ROLE.sub(lambda role: of_role(role[2], role[1]), text)
        text = _PANDOC_SPAN.sub(lambda span: of_role("any", span[1].replace("\\", "")), text)
    if "}`" in text or ":`" in text:
        text = _ROLE.sub(lambda role: of_role(role[1] or role[2], role[3]), text)
    return text


def of_role(role: str, content: str) -> str:
    """A name as a code span, a pull request as #12, a person as @name, and a link to the docs as words."""
    label = target = " ".join(content.split())
    if labelled := _LABELLED.fullmatch(target):
        label, target = labelled.groups()
    role = role.rpartition(":")[2]
    if re.fullmatch(r"#?\d+(?:, ?#?\d+)*", target) and re.search(r"issue|pr|pull|gh|bug", role):
        return ", ".join(f"#{number}" for number in re.findall(r"\d+", target))
    if "user" in role:
        return f"@{target}"
    if role in ("ref", "doc", "term", "download", "abbr"):
        return label
    if role == "pep":
        return f"PEP {target}"
    if re.fullmatch(r"[~!]?\.?[^\W\d][\w.]*(?:\(\))?", target):
        return as_code(target.lstrip("~!."))
    return as_code(label)


def as_code(text: str) -> str:
    text = " ".join(text.split())
    return f"`` {text} ``" if "`" in text else f"`{text}`"


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """One line of words and code spans, without links, tags, emphasis, credits or references."""
    text = without_roles(" ".join(text.split()))
    if "<code>" in text:
        text = re.sub(r"</?code>", "`", text)
    text, spans = _hide_code(text)
    text = _LINK.sub(lambda link: "" if link[0][0] == "!" else link[1], text)
    text = _CREDIT.sub("", text)
    text = _REF_GROUP.sub("", _EMPHASIS.sub("", _TAG.sub(" ", text))).strip()
    text = text[:-400] + _TRAILING_REFS.sub("", text[-400:])
    return _show_code(" ".join(html.unescape(text).split()), spans)


def sentences(text: str) -> list[str]:
    """Splits plain text, never inside a code span."""
    text, spans = _hide_code(text)
    return [_show_code(part, spans).strip() for part in _SENTENCE_END.split(text) if part.strip()]


def code_spans(text: str) -> list[str]:
    return [(double or single).strip() for double, single in CODE_SPAN.findall(text)]


def _hide_code(text: str) -> tuple[str, list[str]]:
    spans: list[str] = []

    def hide(span: re.Match[str]) -> str:
        spans.append((span[1] or span[2]).strip().replace("`", "'"))
        return f"\x00{len(spans) - 1}\x01"

    return CODE_SPAN.sub(hide, text), spans


def _show_code(text: str, spans: list[str]) -> str:
    if not spans:
        return text
    return re.sub("\x00(\\d+)\x01", lambda number: f"`{spans[int(number[1])]}`", text)
