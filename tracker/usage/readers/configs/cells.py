"""The shell in a notebook: `!` lines, shell cells, `%env` and `%run`, and the files that it writes."""

import re
from itertools import groupby

from tracker.usage.readers.configs import shell
from tracker.usage.readers.configs.written import Word, Written

_LINE = re.compile(r"(?m)^[ \t]*(?:\w+ *= *)?(?:!+|%(?:run|sx|system) |%(?:set_)?(env) )((?:\\[ \t]*\n|.)*)")


def read(written: Written) -> None:
    with shell.Shell(written) as one:
        for _, numbers in groupby(range(len(written.lines)), key=lambda number: written.places[number][1]):
            first, *rest = numbers
            opening, body = written.lines[first], "\n".join(written.lines[number] for number in rest)
            if re.match(r"\s*%%(?:!|(?:script +)?(?:bash|sh|shell)\b)", opening):
                one.read(body, first + 2)
            elif file := re.match(r"\s*%%(?:write)?file +(?:-a +)?(\S+)", opening):
                written.embedded.append((file[1], Word(body, first + 2)))
            else:
                text = f"{opening}\n{body}"
                for found in _LINE.finditer(text):
                    command = re.sub(r"^(\w+) +", r"\1=", found[2]) if found[1] else found[2]
                    one.read(command, first + 1 + text.count("\n", 0, found.start()))
