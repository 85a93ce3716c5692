"""Dockerfiles: what each stage runs, and what its container starts with."""

import re

from tracker.usage.readers.configs.config_file import ConfigFile, Word
from tracker.usage.readers.configs.shell import Shell

_INSTRUCTION = re.compile(
    r"(?mi)^[ \t]*(FROM|RUN|CMD|ENTRYPOINT|ENV|ARG|[A-Z]+(?= ))[ \t]+((?:\\[ \t]*\n|.)*)"
)
_HERE_DOCUMENT = re.compile(r"""<<-?['"]?(\w+).*?\n\1$""", re.DOTALL | re.MULTILINE)


def read(file: ConfigFile, text: str, line: int = 1) -> None:
    # Unlike a shell, Docker reads on past a comment or an empty line.
    text = re.sub(r"\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)+", lambda found: "\\\n" * found[0].count("\n"), text)
    start: dict[str, list[Word]] = {}
    position = counted = 0
    with Shell(file) as shell:
        while found := _INSTRUCTION.search(text, position):
            line += text.count("\n", counted, found.start())
            (counted, position), verb = found.span(), found[1].upper()
            if "<<" in found[2] and (here := _HERE_DOCUMENT.search(text, found.start(2))):
                position = max(position, here.end())
            rest = text[found.start(2) : position]
            is_list = re.match(r'\[[\s\\]*"', rest)
            if is_list:
                rest = re.sub(r'("(?:\\.|[^"\\])*")|[\[\],]', r"\1 ", rest, flags=re.DOTALL)
            if verb == "FROM":
                _start(shell, start)
                start = {verb: [word for word in shell.words(rest, line) if word.text[:1] != "-"][:1]}
            elif verb in ("ENV", "ARG"):
                shell.read(re.sub(r"^(\w+)[ \t]+(.*)", r'\1="\2"', rest), line)
            elif verb in ("CMD", "ENTRYPOINT") and (is_list or rest.startswith("-")):
                start[verb] = shell.words(rest, line)
            elif verb in ("RUN", "CMD", "ENTRYPOINT"):
                shell.read(re.sub(r"--(?:mount|network|security)=\S+", "", rest), line)
        _start(shell, start)


def _start(shell: Shell, stage: dict[str, list[Word]]) -> None:
    """The image stands for its own entry point."""
    shell.run([*stage.get("ENTRYPOINT", stage.get("FROM", [])), *stage.get("CMD", [])])
