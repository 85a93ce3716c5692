"""The shell in a notebook: `!` lines, shell cells, `%env` and `%run`, and the files that it writes."""

import re
from itertools import groupby

from tracker.usage.readers.configs.config_file import ConfigFile, Word
from tracker.usage.readers.configs.shell import Shell

_LINE = re.compile(r"(?m)^[ \t]*(?:\w+ *= *)?(?:!+|%(?:run|sx|system) |%(?:set_)?(env) )((?:\\[ \t]*\n|.)*)")


def read(file: ConfigFile) -> None:
    with Shell(file) as shell:
        for _, numbers in groupby(range(len(file.lines)), key=lambda number: file.places[number][1]):
            first, *rest = numbers
            opening, body = file.lines[first], "\n".join(file.lines[number] for number in rest)
            if re.match(r"\s*%%(?:!|(?:script +)?(?:bash|sh|shell)\b)", opening):
                shell.read(body, first + 2)
            elif saved := re.match(r"\s*%%(?:write)?file +(?:-a +)?(\S+)", opening):
                file.embedded.append((saved[1], Word(body, first + 2)))
            else:
                text = f"{opening}\n{body}"
                for found in _LINE.finditer(text):
                    command = re.sub(r"^(\w+) +", r"\1=", found[2]) if found[1] else found[2]
                    shell.read(command, first + 1 + text.count("\n", 0, found.start()))
