"""Setuptools' `setup.cfg`."""

import configparser
from collections.abc import Iterator
from dataclasses import replace

from tracker.errors import InputError
from tracker.usage.pins.pin import PYTHON, Option, Pin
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
    lists: dict[Option | None, str] = {None: parser.get("options", "install_requires", fallback="")}
    if "options.extras_require" in parser:
        for name, texts in parser["options.extras_require"].items():
            lists[Option(file.path, name)] = texts
    for option, texts in lists.items():
        for text in texts.split("\n"):
            for pin in requirement(text, file.path, file.line_of(text)):
                yield replace(pin, option=option)


READER = PinReader(r"/setup\.cfg$", read)
