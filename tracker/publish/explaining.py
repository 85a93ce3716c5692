"""What an entry says beyond its title, so that nothing is said twice."""

import re
from itertools import pairwise

from tracker.model.changes import Change
from tracker.notes import blocks, markup
from tracker.util.text import shorten

_LONGEST_LEAD, _TAGS_WIDTH, _WIDEST_GAP = 5000, 60, 12
_EXCERPT_WIDTH = 260
_ALIKE = 0.7


def explanation(change: Change) -> str:
    """As Markdown. Where the title was cut, it goes on from there."""
    first, gap, rest = change.body.partition("\n\n")
    # A list or a code block may follow the first line with no blank line between.
    if found := re.search(r"\n(?= *(?:[-*+] |\d+\. |```))", first):
        first, gap, rest = first[: found.start()], "\n\n", change.body[found.end() :]
    plain, words = markup.plain(first[:_LONGEST_LEAD]), re.findall(r"[^\W_]+", change.title)
    told = _find(words, plain)
    if told is None or told[0] > _TAGS_WIDTH or len(first) > _LONGEST_LEAD:
        return change.body
    remainder = _after(plain, told[1])
    if not re.search(r"[^\W\d]", remainder):
        return rest
    # Links survive where the same cut can be made in the Markdown.
    if end := _find(words[-3:], first):
        linked = _after(first, end[1])
        is_whole = linked.count("[") == linked.count("]") and linked.count("**") % 2 == 0
        if is_whole and markup.plain(linked) == remainder:
            remainder = linked
    goes_on = not re.match(r"[`*)\s]*[.:!]", plain[told[1] :])
    return "…" * goes_on + remainder + gap + rest


def _find(words: list[str], text: str) -> tuple[int, int] | None:
    """Where the words first stand in a row, in any case and with little between them."""
    found = list(re.finditer(r"[^\W_]+", text))
    sought, spelled = [word.lower() for word in words], [one[0].lower() for one in found]
    for start in range(len(found) - len(words) + 1) if words else ():
        if spelled[start] == sought[0] and spelled[start : start + len(words)] == sought:
            row = found[start : start + len(words)]
            if all(later.start() - one.end() <= _WIDEST_GAP for one, later in pairwise(row)):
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
