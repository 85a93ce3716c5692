"""TOML and INI. Their parsers tell no lines, and keys and headings are all that is needed here."""

import re

from tracker.usage.readers.configs import shell
from tracker.usage.readers.configs.documents import RUNS, TARGETS
from tracker.usage.readers.configs.written import VARIABLE, Section, Setting, Target, Word, Written

_STRING = r'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+\''''
_ENTRY = re.compile(
    rf"""^[ \t]*+(?:\[+(?P<heading>[^\[\]\n]+)\]+[ \t]*(?:\#.*)?$
    |(?P<key>[\w."'-]++)[ \t]*[=:][ \t]*
    (?P<value>{_STRING}|\[(?:{_STRING}|\#.*|[^\]"'\#])*+\]|.*(?:\n[ \t]+(?![\w.-]+[ \t]*=)[^\s\[].*)*))""",
    re.VERBOSE | re.MULTILINE,
)


def read(written: Written, text: str, line: int = 1) -> None:
    tables: list[tuple[str, dict[str, list[Setting]]]] = [("", {})]
    counted = 0
    for entry in _ENTRY.finditer(text):
        line += text.count("\n", counted, entry.start())
        counted = entry.start()
        if entry["heading"]:
            tables.append((entry["heading"].strip(), {}))
            continue
        heading, groups = tables[-1]
        group, _, key = re.sub("[\"']", "", entry["key"]).rpartition(".")
        value = entry["value"]
        groups.setdefault(group or heading, []).append(Setting(key, line, _bare(value)))
        if re.fullmatch(VARIABLE, key):
            written.variables.append(Word(key, line))
        if (
            re.search(rf"(?:{RUNS}|tasks)$", key)
            or re.search(rf"(?:{RUNS}|tasks)$", heading)
            or "--" in value
        ):
            _commands(written, Word(value, line))
    for heading, settings in (group for _, groups in tables for group in groups.items()):
        written.sections.append(Section(tuple(settings), heading.rpartition(".")[2]))
        for named in (one for one in settings if TARGETS.get(one.written, "") is None):
            keywords = tuple(one for one in settings if one.written[:1] != "_")
            written.targets.append(Target(Word(named.value or "", named.line), keywords))


def _bare(value: str) -> str:
    return value.partition(" #")[0].strip().strip("\"'")


def _commands(written: Written, value: Word) -> None:
    if value.text[:1] not in ("[", "{", '"', "'"):
        shell.read(written, *value)
        return
    strings = [
        Word(found[0].strip(found[0][0]), value.line + value.text.count("\n", 0, found.start()))
        for found in re.finditer(rf"{_STRING}|#.*", value.text)
        if found[0][0] != "#"
    ]
    with shell.Shell(written) as one:
        if strings and not re.search(r"\s", strings[0].text):
            one.run(strings)
            return
        for string in strings:
            one.read(*string)
