"""Reads the command that a user wants run, as the words that follow `python`."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from tracker.errors import InputError

_FORMS = "Give `pytest …`, a Python script, or `-m MODULE`."
_PYTHON = re.compile(r"python[\d.]*|py")
_SHELL = re.compile(r"&&|\|\|?|;|\d?>>?|<")


def split(command: str) -> list[str]:
    """Splits a command as a shell would, but for a backslash, which is a part of a path on Windows."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        return list(lexer)
    except ValueError as error:
        raise InputError(f"--run: {command}: {error}") from error


def parse(given: Sequence[str], folder: Path) -> list[str]:
    """`folder` is where it will run."""
    words = list(given)
    if words[1:2] == ["run"] and not (folder / words[0]).is_file():  # Such as `uv run pytest`.
        words = words[2:]
    if words and _PYTHON.fullmatch(words[0]) and not (folder / words[0]).is_file():
        words = words[1:]
    if words in ([], ["-m"]):
        raise InputError(f"There is no script to run. {_FORMS} After --run, put the whole command in quotes.")
    if any(map(_SHELL.fullmatch, words)) or re.match(r"\w+=", words[0]):
        raise InputError(f"{' '.join(words)}: no shell runs this, so it has to be one command. {_FORMS}")
    if words[0] in ("pytest", "py.test"):
        return ["-m", "pytest", *words[1:]]
    if words[0] != "-m" and not (folder / words[0]).is_file():
        raise InputError(f"{words[0]}: there is no such file. {_FORMS}")
    return words
