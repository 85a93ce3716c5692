"""TOML and INI. Their parsers tell no lines, and keys and headings are all that is needed here."""

import re
from collections import defaultdict

from tracker.usage.readers.configs.config_file import ConfigFile, Section, Setting, Word
from tracker.usage.readers.configs.documents import RUNS, TARGETS
from tracker.usage.readers.configs.shell import Shell, read_shell

_STRING = r'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+\''''
_RUNS = re.compile(rf"(?:{RUNS}|tasks)$")
_ENTRY = re.compile(
    rf"""^[ \t]*+(?:\[+(?P<heading>[^\[\]\n]+)\]+[ \t]*(?:\#.*)?$
    |(?P<key>[\w."'-]++)[ \t]*[=:][ \t]*
    (?P<value>{_STRING}|\[(?:{_STRING}|\#.*|[^\]"'\#])*+\]|.*(?:\n[ \t]+(?![\w.-]+[ \t]*=)[^\s\[].*)*))""",
    re.VERBOSE | re.MULTILINE,
)


def read(file: ConfigFile, text: str, line: int = 1) -> None:
    # By the position of a table, which may be repeated, and by its heading or the start of a dotted key.
    groups: dict[tuple[int, str], list[Setting]] = defaultdict(list)
    heading, table, counted = "", 0, 0
    for entry in _ENTRY.finditer(text):
        line += text.count("\n", counted, entry.start())
        counted = entry.start()
        if entry["heading"]:
            heading, table = entry["heading"].strip(), entry.end()
            continue
        group, _, key = re.sub("[\"']", "", entry["key"]).rpartition(".")
        value = entry["value"]
        groups[table, group or heading].append(Setting(key, line, _bare(value)))
        file.add_variable(key, line)
        if _RUNS.search(key) or _RUNS.search(heading) or "--" in value:
            _commands(file, Word(value, line))
    for (_, heading), settings in groups.items():
        file.sections.append(Section(settings, heading.rpartition(".")[2]))
        for setting in settings:
            if setting.value and setting.written in TARGETS and not TARGETS[setting.written]:
                file.add_call(Word(setting.value, setting.line), settings)


def _bare(value: str) -> str:
    return value.partition(" #")[0].strip().strip("\"'")


def _commands(file: ConfigFile, value: Word) -> None:
    if value.text[:1] not in ("[", "{", '"', "'"):
        read_shell(file, *value)
        return
    strings = [
        Word(found[0].strip(found[0][0]), value.line + value.text.count("\n", 0, found.start()))
        for found in re.finditer(rf"{_STRING}|#.*", value.text)
        if found[0][0] != "#"
    ]
    with Shell(file) as shell:
        if strings and not re.search(r"\s", strings[0].text):
            shell.run(strings)
            return
        for string in strings:
            shell.read(*string)
