"""What a notebook's cells install, and a script header in one of them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tracker.usage.pins import commands, script
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import logical_lines
from tracker.usage.project import cells

_SHELL_CELL = re.compile(r"(?m)^%%(?:bash|sh|shell|script|system)\b")
_COMMAND = re.compile(r"[!%]|(?:pip|conda|mamba) ")


def read(file: PinFile) -> Iterator[Pin]:
    try:
        notebook = cells.read(file.text)
    except ValueError:
        return  # Reading its code reports that.
    for cell in notebook.cells:
        body = "\n".join(cell.lines)
        yield from script.read(replace(file, text=body), cell.places[0])
        in_shell = _SHELL_CELL.search(body)
        for number, line in logical_lines(body):
            if in_shell or _COMMAND.match(line):
                yield from commands.installs(line, file.path, cell.places[number - 1])


READER = PinReader(r"\.ipynb$", read, inline=True)
