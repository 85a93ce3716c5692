"""A change's title: one short line that states it."""

import re
from collections.abc import Sequence
from itertools import filterfalse

from tracker.classify.rules.terms import EMOJI
from tracker.model.changes import Change
from tracker.notes import markers, markup
from tracker.notes.headings import has_verb, is_statement

WIDTH = 120
# A cut that leaves less than this has rarely kept the point.
_LEAST = 35

# Tags that sort commits. Others name a model or a device, which the reader needs.
_SORTING_TAG = re.compile(
    r"(?:bug ?|hot ?)?fix(?:es)?|bug|feat(?:ure)?|core|misc|chore|ci|build|docs?|tests?|perf(?:ormance)?|ux"
    r"|refactor|clean ?up|style|minor|wip|be|ez|bc|reland|frontend|kernels?|models?|hardware|security"
    r"|api|enhancement|efficiency|major ?feature"
    rf"|deprecat\w+|(?:bc.)?{markers.BREAKING}|warning|note|important|v\d+|\w{{1,3}}/\w{{1,3}}|#?\d+",
    re.I,
)
_TAG = re.compile(r"\W{0,4}?\[([^\]]{1,40})\][ :-]*|([\w -]{2,20}?)(?:\(([^)]{1,30})\))?!?: +")
_HANDLE = r"@[\w-]{1,60}"
_NOISE = re.compile(
    rf",? ?\(?\b(?:(?:many |big )?thanks(?: to)?|(?:contributed )?by|courtesy of|from) {_HANDLE}"
    rf"(?:(?:,|,? and| &) {_HANDLE}){{0,20}}\)?,?"
    rf"|(?<!\S)and {_HANDLE}| ?\({_HANDLE}\)|(?: in| and|,)? ?(?<!\S)<?https?://\S+|^(?:PR )?#\d+[ :-]+"
    rf"|(?: ?\(#\d+,){{1,50}}(?= \(#)| \($"
    rf"| ?\((?:see |PR |in )?#\d+[^()]{{0,30}}\)| (?:in|and|via|with) #\d+\b"
    rf"|\{{\w{{2,9}}\}}(?= ?\x00)|{EMOJI}",
    re.I,
)
_CREDIT = re.compile(r"(?:#\d+ )?[Bb]y [A-Z@]")
_MAY_BE_NOISY = re.compile(r"[@#{\u200d-\U0001faff]|:[\w/]|\($")
_FILLER = re.compile(
    r"^(?:(?:at the same time|additionally|also|however|moreover|furthermore|finally|in addition|as a result"
    r"|(?:in|with|as of|starting (?:from|with)) this (?:release|version)),? (?=\S+ \S+ \S)"
    r"|(?:please )?note that "
    r"|this (?:\w+ )?(?:patch|release|version) (?:also |most notably )?(?=(?:fix|solv|resolv|remov)es\b))",
    re.I,
)
_EMPTY_WORDS = re.compile(
    r"\b(?:this|that|the|and|for|with|top|patch|release|version|minor|small|(?:bug)?fix(?:es)?|bugs?|few|two"
    r"|three|some|several|various|targeted|includ\w+|contain\w+|introduc\w+|related|issues?|improvements|were"
    r"|made|security|vulnerability|see|details)\b"
)
_PREAMBLE = re.compile(
    r"^(?:due to|because|since|as part of|following|in order to|to|beyond|as|after|given|while|although)\b"
    r"[^;]{5,200}?, (?=(?:we|the|all|you)\b|\x00)(?!.*\b(?:this|it|them|these)\b)",
    re.I,
)
_CLAUSE = re.compile(
    r"; |[:,] (?:i\.e|e\.g)\b| [—–-] "
    r"|, (?:so|which|where|but|as|since|while|with|per|following|and (?=\w+s )|\w+ing)\b"
    r"| (?:so that|because|in order to|to (?:prevent|avoid|align|match|improve|reduce|ensure|allow))\b"
)
_ASIDE = re.compile(r" \([^()]{1,300}\)")
_LOOSE_END = re.compile(
    r"(?:[ ,;:(—–-]+(?:an?|the|and|or|of|to|in|on|for|with|by|from|that|as|is|are))*\W*$", re.I
)
_DOTTED = re.compile(r"`(?:\w+\.){2,}(?=\w)[\w.]*")
_NAMES = re.compile(r"`[^` ]+`(?:(?:,|,? and|,? or| /) `[^` ]+`){3,200}")
_PLAIN_WORD = re.compile(r"(?<![\w-])[a-z]{3,}(?![\w-])")
_SPAN = re.compile(r"`[^`]*`")


def of_entry(tags: str, sentences: Sequence[str], statement: str | None = None) -> str:
    """`statement` is the first later sentence that states a change, where one does."""
    rest = list(filter(None, map(_tidy, filterfalse(_CREDIT.match, sentences[1:12]))))
    first = _tidy(sentences[0]) or sentences[0].rpartition("/")[2]  # All that it has is a link.
    if says_nothing(first):
        first, *rest = list(filterfalse(says_nothing, rest)) or [first, *rest]
    if re.match(r"`\w+` to `\w+`", first):
        first = f"Rename {first}"
    if first.endswith(":") and rest:
        # A lead-in such as "These are gone:" says nothing without what follows it.
        first = f"{first} {', '.join(sentence.rstrip('.:') for sentence in rest)}"
    elif rest and not is_statement(first) and "` to `" not in first:
        first = _with_topic(first.rstrip("."), _tidy(statement) if statement else rest[0])
    return fit(_untagged(re.sub(EMOJI, "", tags).lstrip() + first)) or "Untitled"


def with_the_point(title: str, sentence: str) -> str:
    """Joins a title with the later sentence that tells what breaks, if the line has room for that."""
    joined = f"{title}: {_tidy(sentence)}"
    if fit(joined).endswith("…") or len(fit(joined)) <= len(title) + 2:
        return title
    return fit(joined)


def says_nothing(sentence: str) -> bool:
    """Such as "This is a patch release with two fixes"."""
    text = sentence.lower()
    if "`" in text or len(_PLAIN_WORD.findall(text)) <= 2:
        return False
    fewest = 2 if text.startswith(("this ", "see ")) else 1
    return len(_PLAIN_WORD.findall(_EMPTY_WORDS.sub("", text))) < fewest


def of_clauses(clauses: Sequence[str]) -> str:
    title = fit(_untagged("; ".join(_tidy(clause).rstrip(".") for clause in clauses)))
    return _capitalized(title) or "Untitled"


def in_full(change: Change) -> str:
    """The sentence from which a title was cut, with the names and conditions that the cut may have lost."""
    if "notes" not in change.evidence:
        return change.title
    end = change.title.rstrip("…")[-25:]
    lead = markup.plain(change.body[:2000].partition("\n\n")[0]).lstrip("> ")
    whole = next((sentence for sentence in markup.sentences(lead) if end in sentence), "")
    return max(change.title, _untagged(_tidy(whole)), key=len)


def fit(text: str, width: int = WIDTH) -> str:
    """Shortens a sentence, losing as little as it can. No code span is cut."""
    text = text.rstrip(" .:")
    if len(text) <= width:
        return text
    plainer = _without(_PREAMBLE, text)
    briefer = _DOTTED.sub(_last_parts, _without(_ASIDE, plainer))
    for version in (plainer, briefer):
        if len(version) <= width:
            return version
        if clause := _first_clauses(version, width):
            return clause
    # Where a list of names comes before the verb, the verb matters more than the end of the list.
    if (names := _NAMES.search(briefer)) and not has_verb(briefer[: names.start()]):
        first, second, *others = _SPAN.findall(names[0])
        return fit(briefer.replace(names[0], f"{first}, {second} and {len(others)} more"), width)
    return _first_words(briefer, width)


def _masked(text: str) -> str:
    """The same length, with nothing in a code span that a pattern could take for prose."""
    return _SPAN.sub(lambda span: "\x00" + "_" * (len(span[0]) - 1), text)


def _without(pattern: re.Pattern[str], text: str) -> str:
    """Takes matches out of the prose. A sentence that loses its opening gets a new capital."""
    found = list(pattern.finditer(_masked(text)))
    for match in reversed(found):
        text = text[: match.start()] + text[match.end() :]
    text = " ".join(text.split())
    if found and found[0].start() == 0:
        return _capitalized(text)
    return text


def _capitalized(text: str) -> str:
    """Only where it opens with a plain word, since a name keeps its case."""
    if re.match(r"[a-z]+ ", text):
        return text[0].upper() + text[1:]
    return text


def _tidy(sentence: str) -> str:
    if _MAY_BE_NOISY.search(sentence):
        sentence = _without(_NOISE, sentence)
    sentence = _without(_FILLER, " ".join(sentence.split()))
    return sentence.replace(" , ", ", ").replace(" : ", ": ").strip(" ,;—–")


def _untagged(text: str) -> str:
    topics = []
    while (tag := _TAG.match(text)) and tag.end() < len(text):
        if tag[2] and not _SORTING_TAG.fullmatch(tag[2]):
            break
        if tag[2] and tag[2].lower().startswith(("deprecat", "model", "security")):
            break  # In "Deprecated: `f`", the label is the verb.
        topics.append((tag[1] or tag[3] or "").strip("` "))
        text = text[tag.end() :].lstrip()
    kept = [t for t in topics if t and not _SORTING_TAG.fullmatch(t) and t.lower() not in text.lower()]
    if kept:
        return f"{', '.join(kept)}: {text}"
    return text


def _with_topic(topic: str, sentence: str) -> str:
    words = re.findall(r"\w{3,}", topic.lower())
    repeats = all(word in sentence.lower() for word in words)
    if repeats:
        return sentence
    return f"{topic}: {sentence}"


def _last_parts(name: re.Match[str]) -> str:
    """A class and its member, or a module and its function."""
    *_, home, last = name[0].strip("`.").split(".")
    if len(name[0]) < 40:
        return name[0]
    if last[0].isupper():
        return f"`{last}"
    return f"`{home}.{last}"


def _first_clauses(text: str, width: int) -> str | None:
    masked = _masked(text)
    for mark in reversed(list(_CLAUSE.finditer(masked, _LEAST, width + 30))):
        head = masked[: mark.start()]
        if len(head) <= width and head.count("(") == head.count(")") and is_statement(text[: len(head)]):
            return text[: len(head)].rstrip(" ,")
    return None


def _first_words(text: str, width: int) -> str:
    masked = _masked(text)
    head = masked[:width].rpartition(" ")[0]
    if not head:
        return text.replace("`", "")[: width - 1] + "…"  # One word fills the line.
    if head.count("(") > head.count(")"):
        head = head.rpartition("(")[0] or head
    return text[: len(_LOOSE_END.sub("", head) or head)] + "…"
