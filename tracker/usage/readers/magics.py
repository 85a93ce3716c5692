"""Turns a cell of IPython into plain Python, line for line."""

import re
import shlex
import textwrap
from collections.abc import Iterator

# Any other cell magic is taken to hold Python, so that a cell which does not parse is named.
_FOREIGN = re.compile(
    r"%%(?:html|javascript|js|latex|markdown|md|svg|\w*sql|bigquery|r|perl|ruby|julia|scala|dot|mermaid)\b"
    r"|%%(?:writefile|file)\s(?!.*\.(?:py|pyw|ipy)\b).*\w(?:\.\w+|file)\b",
    re.IGNORECASE,
)
_SHELL = re.compile(r"%%(?:!|(?:bash|sh|shell|cmd|sx|system)\b|script\s(?!.*(?:python|pypy)))")
_MAGIC = re.compile(
    r"(?P<indent>[ \t]*)(?:(?P<target>[\w.,()\[\]*][\w.,()\[\]* ]*=)[ \t]*)?"
    r"(?P<sign>%%?|!!?)(?P<name>[\w.]*)(?P<rest>.*)"
)
# Help, and the commonest magics that IPython takes without their sign.
_COMMAND = re.compile(
    r"([ \t]*)(?:\?|[\w.*]+\?\??$|(?:pip|conda|mamba) +[a-z]+ +[\w'\"-]|(?:cd|ls) +[\w/~]\S*$)"
)
_RUNS_CODE = ("time", "timeit", "prun", "memit", "px", "debug")
_OPTIONS = re.compile(
    r"""\s*(?:--?[A-Za-z]\S*(?:\s+|$)
    (?:(?!(?:for|import|from|with|if|while|del|assert|await)\b)
       (?:[\w./,:]+|"[^"]*"|'[^']*')(?:\s+(?=[\w(\[]|--?[A-Za-z])|\s*$))?)*""",
    re.VERBOSE,
)
_CALL = re.compile(r"[\w\]]\(")
_INLINE_PYTHON = re.compile(r"""\bpython[\d.]* +(?:-\w +)*-c +("(?:\\.|[^"\\])*"|'[^']*')""")
_HERE_DOCUMENT = re.compile(r"""<<-? *['"]?(\w+)""")
_LEXEME = re.compile(
    r"""(?s:'''(?:\\.|[^\\])*?(?:'''|\Z)|\"\"\"(?:\\.|[^\\])*?(?:\"\"\"|\Z)
    |'(?:\\.|[^'\\\n])*'?|"(?:\\.|[^"\\\n])*"?|\\.)|\#.*|[()\[\]{}\n]""",
    re.VERBOSE,
)


def plain(lines: list[str]) -> str:
    text = textwrap.dedent("\n".join(lines))
    return textwrap.dedent("\n".join(_statements(text + "\n")))


def _statements(text: str) -> Iterator[str]:
    """Only the start of a statement can be a magic: elsewhere `%` and `!=` are operators."""
    start = 0
    while start < len(text):
        end = text.index("\n", start)
        line = text[start:end]
        if _FOREIGN.match(line.lstrip()):
            yield "\n" * text.count("\n", end + 1)
            return
        if _SHELL.match(line.lstrip()):
            yield from _in_shell(text[start:-1].split("\n"))
            return
        magic = _MAGIC.match(line)
        if magic and _runs_code(magic):
            end = _end_of_statement(text, start)
            arguments = text[start + magic.start("rest") : end]
            yield _in_place_of(magic, _OPTIONS.sub("", arguments, count=1))
        elif command := magic or _COMMAND.match(line):
            while text[end - 1] == "\\" and end + 1 < len(text):
                end = text.index("\n", end + 1)
            if inline := _inline_python(line):
                code = command[1] + inline
            elif magic:
                code = _in_place_of(magic, "")
            else:
                code = command[1] + "..."
            yield code + "\n" * text.count("\n", start, end)
        else:
            end = _end_of_statement(text, start)
            yield text[start:end]
        start = end + 1


def _runs_code(magic: re.Match[str]) -> bool:
    """There are too many profilers to list, but what they are given is a call."""
    if magic["sign"] == "%%":
        return magic["name"] in ("timeit", "prun", "memit", "debug")
    if magic["sign"] != "%" or magic["name"].lower().endswith(("sql", "config")) or magic["name"] == "R":
        return False
    return magic["name"] in _RUNS_CODE or bool(_CALL.search(magic["rest"]))


def _in_place_of(magic: re.Match[str], code: str) -> str:
    """A line magic may be all that a block holds, while the code under a cell magic may be indented."""
    if not code and magic["sign"] != "%%":
        code = "..."
    return magic["indent"] + (magic["target"] or "") + code


def _end_of_statement(text: str, start: int) -> int:
    depth = 0
    for lexeme in _LEXEME.finditer(text, start):
        if lexeme[0] in "([{":
            depth += 1
        elif lexeme[0] in ")]}":
            depth -= 1
        elif lexeme[0] == "\n" and depth <= 0:
            return lexeme.start()
    return len(text) - 1


def _in_shell(lines: list[str]) -> Iterator[str]:
    """Yields the Python that a shell script hands to an interpreter."""
    closing = None
    for line in lines:
        if closing is None:
            opened = _HERE_DOCUMENT.search(line)
            if opened and re.search(r"\bpython|\.py\b", line):
                closing = opened[1]
            yield _inline_python(line)
        elif line.strip() == closing:
            closing = None
            yield ""
        else:
            yield line


def _inline_python(command: str) -> str:
    if inline := _INLINE_PYTHON.search(command):
        return shlex.split(inline[1])[0].strip()
    return ""
