"""Makefiles and justfiles, as the shell that they amount to."""

import re

from tracker.usage.readers.configs.config_file import ConfigFile
from tracker.usage.readers.configs.shell import read_shell

_ASSIGNMENT = re.compile(r"(?m)^(?:export +|override +)?(\w+)[ \t]*(?:(\+)|[:?]*)=((?:\\\n|[^\n#])*)")
_RULE = re.compile(r"(?m)^[^\s=:#][^\n=:]*::?(?!=)[^\n;\\]*;?")


def read(file: ConfigFile, text: str, line: int = 1) -> None:
    for number, row in enumerate(text.split("\n"), line):
        if exported := re.match(r"export +(\w+)", row):
            file.add_variable(exported[1], number)
    text = re.sub(r"\{\{ *(\w+) *\}\}", r"${\1}", text).replace("$$", "$")
    text = _ASSIGNMENT.sub(r"\1\2=( \3 )", _RULE.sub("", text))
    read_shell(file, re.sub(r"(?m)^([ \t]+)(?:[@+]|-(?=[a-z$]{2}))+", r"\1", text), line)
