"""Setuptools' `setup.cfg`."""

import configparser
from collections.abc import Iterator

from tracker.errors import InputError
from tracker.usage.pins.pin import PYTHON, Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import requirement, specifier


def read(file: PinFile) -> Iterator[Pin]:
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(file.text)
    except configparser.Error as error:
        raise InputError(f"{file.path}: not a valid setup.cfg: {error.message.splitlines()[0]}") from error
    if python := parser.get("options", "python_requires", fallback=""):
        yield Pin(PYTHON, specifier(python), file.path, file.line_of("python_requires"))
    lists = [parser.get("options", "install_requires", fallback="")]
    if "options.extras_require" in parser:
        lists += parser["options.extras_require"].values()
    for text in "\n".join(lists).split("\n"):
        yield from requirement(text, file.path, file.line_of(text))


READER = PinReader(r"/setup\.cfg$", read)
