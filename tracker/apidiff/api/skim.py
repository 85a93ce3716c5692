"""Cuts function bodies out of source text. They are most of a package, and parsing is what takes the time."""

import re

_STRING = (
    r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"""'
    r"|'''(?:[^'\\]++|\\[\s\S]|'(?!''))*+'''"
    r'|"(?:[^"\\\n]++|\\[\s\S])*+"'
    r"|'(?:[^'\\\n]++|\\[\s\S])*+'"
)
# A function runs for as long as its lines are deeper than its `def`, strings and comments aside.
_FUNCTION = (
    r"\n(?P<indent>[ \t]*+)(?:async )?def (?P<name>\w+)"
    rf"(?:[^\"'#\n]++|{_STRING}|#[^\n]*+|\n(?=(?P=indent)[ \t)\]]|[ \t]*+[\n#]))*+"
)
_TOP = re.compile(rf"{_FUNCTION}|{_STRING}|#[^\n]*+")
_HEADER = re.compile(rf"(?:[^\"'#:]++|{_STRING}|#[^\n]*+|:(?![ \t]*+[#\n]))*+:")
_OPENS_WITH_RAISE = re.compile(
    rf"(?:\s++|#[^\n]*+|[rR]?(?:{_STRING})|(?:from|import|del|\w++ =) [^\n]*+)*+raise\b"
)
_ONLY_FORWARDS = re.compile(r"\s++from [^\n]*+\s++return [^\n]*+\s*+\Z")
_STILL_NEEDED = re.compile(r"\bglobal |globals\(\)|sys\.modules\[")
_ATTRIBUTE = re.compile(r"self\.(\w++)(?= ?[:=,][^=])")


def without_bodies(source: str) -> str:
    """The same definitions. Code that is misread here no longer parses, and is then parsed whole."""
    return _TOP.sub(_shortened, "\n" + source)


def _shortened(match: re.Match[str]) -> str:
    """A function's header, with a body that only sets the same attributes. Other text stays as it is."""
    text = match[0]
    if match["name"] in (None, "__getattr__"):
        return text
    header = _HEADER.match(text)
    if header is None or _OPENS_WITH_RAISE.match(text, header.end()):
        return text
    if _ONLY_FORWARDS.match(text, header.end()) or ("global" in text and _STILL_NEEDED.search(text)):
        return text
    assignments = ""
    if match["indent"]:
        for attribute in dict.fromkeys(_ATTRIBUTE.findall(text)):
            assignments += f"self.{attribute} = "
    return f"{header[0]} {assignments}..."
