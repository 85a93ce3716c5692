"""A Jupyter notebook, whose cells are read as one Python file."""

import ast
import re

from tracker.usage.project import cells
from tracker.usage.readers import magics
from tracker.usage.readers.python.source import Source, describe
from tracker.util.syntax import parse
from tracker.util.text import decode

# Their cells are tried too, since some hold Python. But one that does not parse is no gap.
_OTHER_LANGUAGES = re.compile(
    r"r|julia|scala|java|kotlin|(?:java|type)script|c|c\+\+\d*|[cf]#|go|rust|ruby|bash|powershell|sql|matlab|octave"
)


def source_of(data: bytes) -> Source:
    notebook = cells.read(decode(data))
    source = Source(ast.Module([], []), [], "")
    plain = []
    for cell in notebook.cells:
        code = magics.plain(cell.lines)
        try:
            source.tree.body += ast.increment_lineno(parse(code), len(source.lines)).body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            code = "\n" * (len(cell.lines) - 1)
            if not _OTHER_LANGUAGES.fullmatch(notebook.language):
                source.problems.append(f"cell {cell.number}, {describe(error)}")
        plain.append(code)
        source.lines += cell.lines
        source.places += [(line, cell.number) for line in cell.places]
    source.code = "\n".join(plain)
    return source
