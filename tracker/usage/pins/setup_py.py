"""`setup.py`. It is never run, so only requirements that stand in a list as plain text are seen."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from tracker.usage.pins.pin import PYTHON, Option, Pin, versioned
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import requirement, specifier
from tracker.util.syntax import parse


def read(file: PinFile) -> Iterator[Pin]:
    try:
        tree = parse(file.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Reading it as code reports that.
    options = {}
    for name, value in _extras(tree):
        options.update(dict.fromkeys(ast.walk(value), Option(file.path, name)))
    for node in ast.walk(tree):
        match node:
            case ast.keyword(arg="python_requires", value=ast.Constant(value=python)):
                yield Pin(PYTHON, specifier(str(python)), file.path, node.lineno)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                for item in items:
                    if isinstance(item, ast.Constant) and isinstance(item.value, str):
                        for pin in versioned(requirement(item.value, file.path, item.lineno)):
                            yield replace(pin, option=options.get(item))


def _extras(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """Yields the entries of `extras_require`, and of a variable that is named for it."""
    for node in ast.walk(tree):
        match node:
            case ast.keyword(str(name), ast.Dict(keys, values)) | ast.Assign(
                [ast.Name(name)], ast.Dict(keys, values)
            ):
                entries = list(zip(keys, values, strict=True))
            case ast.Assign([ast.Subscript(ast.Name(name), index)], assigned):
                entries = [(index, assigned)]
            case _:
                continue
        for key, value in entries:
            if "extra" in name.lower() and isinstance(key, ast.Constant):
                yield str(key.value), value


READER = PinReader(r"/setup\.py$", read)
