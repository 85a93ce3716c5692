"""What an entry says beyond its title, so that nothing is said twice."""

import re
from itertools import pairwise

from tracker.model.changes import Change
from tracker.notes import blocks, markup
from tracker.util.text import shorten

_LONGEST_LEAD, _TAGS_WIDTH, _WIDEST_GAP = 5000, 60, 12
_EXCERPT_WIDTH = 260
_ALIKE = 0.7
_WORD = re.compile(r"[^\W_]+")


def explanation(change: Change) -> str:
    """The body after the title, as Markdown, without the paragraphs that only cite a pull request."""
    paragraphs = _after_the_title(change).split("\n\n")
    return "\n\n".join(text for text in paragraphs if not (text.startswith("(") and markup.only_cites(text)))


def _after_the_title(change: Change) -> str:
    """Where the title was cut, it goes on from there."""
    first, gap, rest = change.body.partition("\n\n")
    # A list or a code block may follow the first line with no blank line between.
    if found := re.search(r"\n(?= *(?:[-*+] |\d+\. |```))", first):
        first, gap, rest = first[: found.start()], "\n\n", change.body[found.end() :]
    if len(first) > _LONGEST_LEAD:
        return change.body
    plain = markup.plain(first)
    words = _WORD.findall(change.title)
    title_span = _find(words, plain)
    if title_span is None or title_span[0] > _TAGS_WIDTH:
        return change.body
    remainder = _after(plain, title_span[1])
    if not re.search(r"[^\W\d]", remainder):
        return rest
    # Links survive where the same cut can be made in the Markdown.
    if last_words := _find(words[-3:], first):
        linked = _after(first, last_words[1])
        is_balanced = linked.count("[") == linked.count("]") and linked.count("**") % 2 == 0
        if is_balanced and markup.plain(linked) == remainder:
            remainder = linked
    if not re.match(r"[`*)\s]*[.:!]", plain[title_span[1] :]):
        remainder = f"…{remainder}"
    return remainder + gap + rest


def _find(words: list[str], text: str) -> tuple[int, int] | None:
    """The span where the words first stand in a row, in any case and with little between them."""
    if not words:
        return None
    found = list(_WORD.finditer(text))
    sought = list(map(str.lower, words))
    spelled = [word[0].lower() for word in found]
    for start in range(len(found)):
        if spelled[start] == sought[0] and spelled[start : start + len(words)] == sought:
            row = found[start : start + len(words)]
            if all(right.start() - left.end() <= _WIDEST_GAP for left, right in pairwise(row)):
                return row[0].start(), row[-1].end()
    return None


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
    opening = ""
    for sentence in markup.sentences(text):
        end = text.find(sentence, len(opening)) + len(sentence) + 1
        # A lead-in to an example says nothing without it.
        is_lead_in = sentence.endswith(":") and len(sentence) < 80
        if is_lead_in or (opening and end > _EXCERPT_WIDTH):
            break
        opening = text[:end]
    if opening.count(" ") <= 3:
        return ""
    return shorten(opening.rstrip(": "), _EXCERPT_WIDTH)


def _repeats(sentence: str, title: str) -> bool:
    """A title that was put together from several places stands in none of them word for word."""
    words = _long_words(sentence)
    return bool(words) and len(words & _long_words(title)) >= _ALIKE * len(words)


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]{3,}", text.lower()))
