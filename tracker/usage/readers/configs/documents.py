"""YAML and JSON: recipes, manifests, compose files and workflows, templated or not."""

import re

from tracker.model.references import VARIABLE_NAME
from tracker.usage.readers.configs import nodes
from tracker.usage.readers.configs.config_file import ConfigFile, Section, Setting, Word, is_flag
from tracker.usage.readers.configs.nodes import Collection, Node
from tracker.usage.readers.configs.shell import Shell, read_shell, untemplated

# The keys that name what is to be called, each with the key that holds its keywords, if one does.
TARGETS = {"_target_": None, "_component_": None, "class_path": "init_args", "target": "params"}
RUNS = r"(?i:run|script|setup|entry_?point|command|cmd|args|shell|bash)s?"

_PROSE = re.compile(r"(?i)name|title|desc\w*|help|doc\w*|comments?|notes?|message|body|text|prompt|content")
# In the order in which they make up a command line.
_PARTS = ("entrypoint", "command", "module", "program", "args")


def read_json(file: ConfigFile, text: str, line: int = 1) -> None:
    """It is YAML, but for tabs, some escapes, and the comments that editors allow."""
    text = re.sub(r"""("(?:\\.|[^"\\\n])*+")|//.*""", r"\1", text.replace("\t", " "))
    _read(file, re.sub(r"\\u[dD]\w{3}", "_", text), line)


def read_yaml(file: ConfigFile, text: str, line: int = 1) -> None:
    # JSON inside YAML has double braces too, but never two that open.
    _read(file, untemplated(text), line)


def _read(file: ConfigFile, text: str, line: int) -> None:
    collections, skipped = nodes.parse(text, line)
    file.skipped += skipped
    taken: set[Node] = set()
    for collection in collections:
        if collection.is_mapping:
            taken |= _container(file, collection)
            _mapping(file, collection, taken)
        elif collection not in taken:
            _sequence(file, collection)


def _pairs(mapping: Node | None) -> list[tuple[Word, Node]]:
    """With those that it merges in."""
    if not isinstance(mapping, Collection):
        return []
    inherited = []
    for key, value in mapping.pairs:
        if key.text == "<<" and isinstance(value, Collection):
            for source in [value] if value.is_mapping else value.items:
                if isinstance(source, Collection):
                    inherited += source.pairs
    return [(key, value) for key, value in inherited + mapping.pairs if key.text != "<<"]


def _settings(mapping: Node | None) -> tuple[Setting, ...]:
    return tuple(
        Setting(key.text, key.line, value.text if isinstance(value, Word) else None)
        for key, value in _pairs(mapping)
    )


def _mapping(file: ConfigFile, mapping: Collection, taken: set[Node]) -> None:
    values = {key.text: value for key, value in _pairs(mapping)}
    file.sections.append(Section(_settings(mapping), mapping.heading))
    for key, value in mapping.pairs:
        named = value if key.text == "name" and mapping.heading == "env" else key
        if isinstance(named, Word):
            file.add_variable(*named)
        if not isinstance(value, Word) or value in taken:
            continue
        if key.text in TARGETS and re.fullmatch(r"\w+(?:\.\w+)+", value.text):
            holder = TARGETS[key.text]
            file.add_call(value, _settings(values.get(holder) if holder else mapping))
        elif re.search(r"\.(?:ya?ml|json|toml|sh)$", key.text):
            file.embedded.append((key.text, value))
        elif _is_shell(key.text, value):
            read_shell(file, *value)


def _is_shell(key: str, value: Word) -> bool:
    if _PROSE.fullmatch(key):
        return False
    return bool(re.search(rf"{RUNS}$", key) or re.search(r"(?:^|\s)--[A-Za-z]", value.text))


def _container(file: ConfigFile, mapping: Collection) -> set[Node]:
    """One command whose parts are under several keys, as a container's or a debugger's. Returns the parts."""
    values = {key.text.lower(): value for key, value in _pairs(mapping)}
    parts = {key: values[key] for key in _PARTS if key in values}
    if not parts or (len(parts) == 1 and "image" not in values):
        return set()
    image = values.get("image")
    replaced = "entrypoint" in parts or len(parts) > 1
    with Shell(file) as shell:
        words = [image] if isinstance(image, Word) and not replaced else []
        for key, part in parts.items():
            if isinstance(part, Collection):
                words += _words(part)
            elif re.search(r"&&|;|(?<!\\)\n\s*[^\s-]", part.text):
                shell.read(*part)
            else:
                if key == "module":
                    words.append(Word("-m", part.line))
                words += shell.words(*part)
        shell.run(words)
    return {part for part in parts.values() if isinstance(part, Word) or not _is_script(part)}


def _words(sequence: Collection) -> list[Word]:
    return [item for item in sequence.items if isinstance(item, Word) and not sequence.is_mapping]


def _is_script(sequence: Collection) -> bool:
    """Whether its items are whole commands, and not the words of one."""
    return not any(word.text.startswith("-") for word in _words(sequence))


def _sequence(file: ConfigFile, sequence: Collection) -> None:
    words = _words(sequence)
    runs = re.search(rf"{RUNS}$", sequence.heading)
    with Shell(file) as shell:
        if any(map(is_flag, words)) or (runs and words and " " not in words[0].text):
            shell.run(words)
            return
        for word in words:
            if _is_shell(sequence.heading, word) or re.match(rf"{VARIABLE_NAME}=", word.text):
                shell.read(*word)
