"""`setup.py`. It is never run, so only requirements that stand in a list as plain text are seen."""

import ast
from collections.abc import Iterator

from tracker.usage.pins.pin import PYTHON, Pin, versioned
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import requirement, specifier
from tracker.util.syntax import parse


def read(file: PinFile) -> Iterator[Pin]:
    try:
        tree = parse(file.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Reading it as code reports that.
    for node in ast.walk(tree):
        match node:
            case ast.keyword(arg="python_requires", value=ast.Constant(value=python)):
                yield Pin(PYTHON, specifier(str(python)), file.path, node.lineno)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                for item in items:
                    if isinstance(item, ast.Constant) and isinstance(item.value, str):
                        yield from versioned(requirement(item.value, file.path, item.lineno))


READER = PinReader(r"/setup\.py$", read)
