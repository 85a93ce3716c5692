"""Makes references of command lines and sections without the wheels, for the stored changes to meet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tracker.check.configuration.classes import NAMED_FOR_SETTINGS
from tracker.check.configuration.programs import program_places
from tracker.model.confidence import Doubt, Match
from tracker.model.references import COMMAND_HEAD, Reference
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.configs.config_file import CommandLine, ConfigFile, flags

NO_WHEELS = Match("the wheels were not read", Doubt.PARTIAL_SOURCES)


def settings_classes(code: Sequence[ScannedFile]) -> tuple[str, ...]:
    """Returns the dotted names of the classes for settings that the code mentions."""
    names: set[str] = set()
    for file in code:
        for reference in file.references:
            names.update(reference.dotted_names)
    return tuple(name for name in sorted(names) if NAMED_FOR_SETTINGS.fullmatch(name.rpartition(".")[2]))


def of_settings(file: ConfigFile, classes: tuple[str, ...]) -> Iterator[Reference]:
    """Stored changes do not list a class's other fields, so any class that the code names may be meant."""
    caveat = Match("the code uses that class", Doubt.PROBABLE_NAME)
    for setting in file.settings():
        if "_" in setting.name:
            yield replace(setting.passed_to("", setting.name), dotted_names=classes, caveat=caveat)


def of_command_line(words: CommandLine, packages: Sequence[str]) -> Iterator[Reference]:
    """A package's commands are taken to start as its name does, and the next words may be subcommands."""
    stems = tuple(package.partition("-")[0] for package in packages)
    texts = [word.text for word in words]
    for place in program_places(words):
        before = texts[place - 1] if place else "exec"
        if before in ("-m", "exec", "run") and texts[place].startswith(stems):
            names = tuple(" ".join(texts[place : place + count]) for count in (1, 2, 3))
            route, line = COMMAND_HEAD + texts[place], words[place].line
            # Only after `-m` may a word be taken for a name of Python's.
            commands = tuple(name for name in names if before == "-m" or re.search(r"[ -]", name))
            yield Reference(route, line, role="shell", dotted_names=commands, caveat=NO_WHEELS)
            for flag in flags(words[place:]):
                yield replace(flag.passed_to(route, flag.written), dotted_names=names, caveat=NO_WHEELS)
            return
