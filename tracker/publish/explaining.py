"""What an entry says beyond its title, so that nothing is said twice."""

import re

from tracker.model.changes import Change
from tracker.notes import blocks, markup
from tracker.util.text import shorten

_LONGEST_LEAD, _TAGS_WIDTH = 5000, 60
_EXCERPT_WIDTH = 260
_ALIKE = 0.7


def explanation(change: Change) -> str:
    """As Markdown. Where the title was cut, it goes on from there."""
    first, gap, rest = change.body.partition("\n\n")
    # A list or a code block may follow the first line with no blank line between.
    if found := re.search(r"\n(?= *(?:[-*+] |\d+\. |```))", first):
        first, gap, rest = first[: found.start()], "\n\n", change.body[found.end() :]
    plain, words = markup.plain(first[:_LONGEST_LEAD]), re.findall(r"[^\W_]+", change.title)
    told = re.search(_pattern(words), plain, re.I) if words else None
    if told is None or told.start() > _TAGS_WIDTH or len(first) > _LONGEST_LEAD:
        return change.body
    remainder = _after(plain, told.end())
    if not re.search(r"[^\W\d]", remainder):
        return rest
    # Links survive where the same cut can be made in the Markdown.
    if end := re.search(_pattern(words[-3:]), first, re.I):
        linked = _after(first, end.end())
        is_whole = linked.count("[") == linked.count("]") and linked.count("**") % 2 == 0
        if is_whole and markup.plain(linked) == remainder:
            remainder = linked
    goes_on = not re.match(r"[`*)\s]*[.:!]", plain[told.end() :])
    return "…" * goes_on + remainder + gap + rest


def _pattern(words: list[str]) -> str:
    return r"[\W_]{1,12}".join(map(re.escape, words))


def _after(text: str, end: int) -> str:
    if text.count("`", 0, end) % 2:
        end = text.find("`", end) + 1 or end
    return text[end:].lstrip(".:;,!)* \n–—")


def excerpt(change: Change, title: str) -> str:
    """The first sentences that follow `title`, as plain text with code spans."""
    change = change.model_copy(update={"title": title})
    paragraphs = (
        block.text for block in blocks.parse(explanation(change)[:2000])[0] if block.type == "paragraph"
    )
    text = markup.plain(next(paragraphs, ""))
    for sentence in markup.sentences(text):
        if _repeats(sentence, title):
            text = re.sub(rf"{re.escape(sentence)}[.:!]* ?", "", text, count=1)
    said = ""
    for sentence in markup.sentences(text):
        end = text.find(sentence, len(said)) + len(sentence) + 1
        # A lead-in to an example says nothing without it.
        if (said and end > _EXCERPT_WIDTH) or (sentence.endswith(":") and len(sentence) < 80):
            break
        said = text[:end]
    return shorten(said.rstrip(": "), _EXCERPT_WIDTH) if said.count(" ") > 3 else ""


def _repeats(sentence: str, title: str) -> bool:
    """A title that was put together from several places stands in none of them word for word."""
    said, known = (set(re.findall(r"[^\W_]{3,}", text.lower())) for text in (sentence, title))
    return bool(said) and len(said & known) >= _ALIKE * len(said)
