"""A Jupyter notebook, whose cells are read as one Python file."""

from pathlib import Path

from tracker.check.readers.base import Scanned
from tracker.check.readers.python import file, source
from tracker.check.readers.python.context import Interest


def accepts(path: Path) -> bool:
    return path.suffix == ".ipynb"


def read(path: Path, data: bytes, interest: Interest) -> Scanned:
    return file.follow(path, source.notebook(data), interest)
