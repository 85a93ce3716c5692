"""Labels a changelog's bullets by the heading that its maintainers put them under.

It shares no code with the tracker, so that a fault in the tracker's parser cannot move a label.
"""

import re
from collections.abc import Iterator

# A heading that mixes kinds ("Changed", "Deprecations and removals") gives no label.
LABELS = {
    "breaking": r"(?:api )?breaking(?: api)?(?: changes?)?|remov(?:ed|als?)|removed features"
    r"|(?:backwards? )?incompatible(?: api)? changes?|compatibility breaks?",
    "deprecation": r"deprecated|(?:new )?deprecations?|deprecated features|deprecation notices?",
    "other": r"added|fixed|(?:bug ?)?fixes|bugs fixed|(?:new )?features(?: added)?|documentation|docs"
    r"|performance(?: improvements)?",
}
_UNDERLINE = re.compile(r"([=~^\"'+*#`.-])\1{2,}\s*")
_SHORTEST = 20


def _heading(line: str, below: str) -> str | None:
    if found := re.fullmatch(r"#+ (.*)|\*\*([^*]+)\*\*:?\s*|([A-Z][\w -]{3,30}):\s*", line):
        return found[found.lastindex or 0]
    return line if line[:1].strip() and line[:2] not in ("- ", "* ") and _UNDERLINE.fullmatch(below) else None


def _label(heading: str) -> str | None:
    words = " ".join(re.findall(r"[a-z0-9]+", re.sub(r":\w+:", "", heading.lower())))
    return next((label for label, pattern in LABELS.items() if re.fullmatch(pattern, words)), None)


def _clean(text: str) -> str:
    """One line of Markdown, without links, and without a marker that would give the label away."""
    text = re.sub(r":(?:pr|issue|gh|pull|ghpull|ghissue|github):`#?(\d+)`", r"#\1", " ".join(text.split()))
    text = re.sub(r"(?<!`)`([^`<]+?) ?<[^>]+>`__?", r"\1", text)
    text = re.sub(r"(?::\w+)+:`[~.!]*([^`<]+?)(?: ?<[^>]+>)?`", r"`\1`", text).replace("``", "`")
    text = re.sub(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\([^()]*\)", r"\1", text)
    marker = r"\W*(?:breaking(?: changes?)?|deprecat(?:ed|ion)|removed)(?:\W{0,2}[:\]]|\*\*)[*:]* "
    return re.sub(rf"^{marker}|🚨|💥|\bBREAKING(?: CHANGE)?\b:?", "", text, flags=re.I).strip()


def bullets(changelog: str) -> Iterator[tuple[str, str]]:
    """The label and the text of each outermost bullet, in Markdown or reStructuredText."""
    lines = re.sub(r"(?ms)^\s*```.*?^\s*```", "", changelog).splitlines()
    label, indent = None, 0
    found: list[tuple[str, list[str]]] = []
    current: list[str] | None = None
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        bullet = re.match(r"( {0,3})[-*+] +(.*)", line)
        if (heading := _heading(line, below)) is not None:
            label, current = _label(heading), None
        elif bullet and label and (current is None or len(bullet[1]) <= indent):
            indent, current = len(bullet[1]), [bullet[2]]
            found.append((label, current))
        elif current is not None and (line.startswith((" ", "\t")) or not line):
            current.append(line)
        else:
            current = None
    texts = {_clean(" ".join(parts)): label for label, parts in found}
    return ((label, text) for text, label in texts.items() if len(text) >= _SHORTEST)
