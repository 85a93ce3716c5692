"""The marks that maintainers put on an entry to declare its kind. They are read from the entry as written."""

import re

from tracker.model.changes import Kind

BREAKING = r"breaking(?: changes?)?"
_REACH = 300

# "Breaking: ...", "[BREAKING] ...", "... (breaking)"
_LABEL = re.compile(rf"^\W*(?:!\w+\]\W*)?(?:bc[- ])?{BREAKING}\W{{0,3}}[:\]]\W*\w|\w \(breaking\)\W*$", re.I)

_EMOJI = r"🚨|🔴|💥|:rotating_light:|:boom:"
_IN_CAPITALS = r"(?<!NON-)\bBREAKING\b"
_CONVENTIONAL_COMMIT = r"^\W*\w+(?:\([\w ,/-]{1,30}\))?!:"
_IN_BRACKETS = rf"(?i:[\[(]\W{{0,3}}(?:bc[- ]?)?{BREAKING}\W{{0,3}}[\])]|\[bc\])"
_PREFIX = rf"(?i:^\W*(?:bc[- ]|api )?(?:{BREAKING}|backwards?[- ]incompatible(?: change)?)\W{{0,3}}(?::| - ))"
_MARKERS: dict[Kind, re.Pattern[str]] = {
    "breaking": re.compile("|".join((_EMOJI, _IN_CAPITALS, _CONVENTIONAL_COMMIT, _IN_BRACKETS, _PREFIX))),
    "deprecation": re.compile(r"\[deprecat(?:ion|ed?)s?\]|^\W*deprecat(?:ions?|ed)\W{0,3}:", re.I),
    "security": re.compile(r"\[security\]|^\W*security\W{0,3}:", re.I),
    "regression": re.compile(r"^\W*known (?:issue|problem|bug|regression)s?\W{0,3}:(?=\W*\w)", re.I),
}


def is_marked(text: str) -> bool:
    """Whether it is labelled as a break. Unlike other marks, that makes an entry and outweighs a heading."""
    opening = text[:_REACH]
    return "breaking" in opening.lower() and bool(_LABEL.search(opening))


def declared(text: str) -> tuple[Kind, str] | None:
    """The kind that its marks declare, and the reason to give."""
    for kind, marker in _MARKERS.items():
        if found := marker.search(text[:_REACH]):
            return kind, f'marked "{found[0].strip("*_ ")}"'
    if is_marked(text):
        return ("breaking", "marked as breaking")
    return None
