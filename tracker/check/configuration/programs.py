"""Splits a command line among the programs on it: launchers, a package's commands, the project's scripts."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tracker.apidiff.commands.interfaces import Interface
from tracker.apidiff.commands.pair import CommandPair, find_command
from tracker.check.configuration.project import module_of
from tracker.check.planning.plan import requirements
from tracker.check.version_pair import VersionPair
from tracker.model.confidence import Doubt, Match
from tracker.usage.readers.configs.config_file import CommandLine, ConfigFile, Word, is_flag

# What an image starts, which no wheel tells.
IMAGES = {"vllm-openai": ("vllm", "serve")}

# What follows these is the name of a package or of a file, or runs in an environment of its own.
_NOT_RUN = re.compile(r"install|uninstall|add|remove|activate|show|uvx|pipx|git|cd|cp|mv|rm|ln|mkdir")
_WRAPS = re.compile(
    r"exec|sudo|env|nohup|time|timeout|srun|mpirun|xargs|uv|poetry|pdm|pixi|conda|docker|\w+=.*"
)
_SHELL = re.compile(r"(?:ba|z)?sh|python[\d.]*|sleep|tail")


class Invocation(NamedTuple):
    """The arguments of one program. Its command is None where we do not know it."""

    arguments: CommandLine
    command: CommandPair | None = None
    line: int = 0
    # Why it may not be what is run.
    caveat: Match | None = None


def split(apis: VersionPair, file: ConfigFile, words: CommandLine) -> Iterator[Invocation]:
    for place in program_places(words):
        invocation = _program(apis, file.path, words, place)
        if invocation is None:
            continue
        yield Invocation(words[:place])
        arguments, command = invocation.arguments, invocation.command
        if command and command.old.launches:
            count = _count_own_arguments(arguments, command.old)
            yield invocation._replace(arguments=arguments[:count])
            yield from split(apis, file, arguments[count:])
        else:
            yield invocation
        return
    yield _assumed(apis, file, words) or Invocation(words)


def program_places(words: CommandLine) -> range:
    """Returns the positions at which the name of a program may stand."""
    for place, word in enumerate(words[:4]):
        if _NOT_RUN.fullmatch(word.text) or (words[0].text, word.text) == ("command", "-v"):
            return range(place)
    return range(len(words))


def find_file(written: str, beside: Path, files: Iterable[Path]) -> Path | None:
    """Returns the file with the longest ending in common, since where a command runs is not known."""
    parts = PurePosixPath(written.replace("\\", "/")).parts

    def likeness(file: Path) -> tuple[int, bool, int]:
        count = max(n for n in range(1, len(parts) + 1) if file.parts[-n:] == parts[-n:])
        return count, beside.is_relative_to(file.parents[count - 1]), -len(file.parts)

    return max((file for file in files if (file.name,) == parts[-1:]), key=likeness, default=None)


def _program(apis: VersionPair, path: Path, words: CommandLine, place: int) -> Invocation | None:
    word, rest = words[place], words[place + 1 :]
    if word.text in ("-m", "--module") and rest and apis.concerns(rest[0].text.partition(".")[0]):
        return _invoked(apis, ["python", "-m", rest[0].text], rest[1:], rest[0].line)
    if _is_a_script(word):
        script = find_file(word.text, path, apis.own.files)
        invocation = script and _invoked(apis, ["python", "-m", module_of(apis, script)], rest, word.line)
        return invocation or Invocation(rest)
    invocation = _image(apis, words, place) or _installed(apis, word, rest)
    is_run = place == 0 or _WRAPS.fullmatch(words[0].text)
    if invocation and invocation.command and invocation.command.new_entry is None and not is_run:
        return invocation._replace(
            caveat=Match("it may only be mentioned here, and not run", Doubt.MAY_NOT_RUN)
        )
    return invocation


def _invoked(apis: VersionPair, program: list[str], rest: CommandLine, line: int) -> Invocation | None:
    command = find_command(*apis.commands, program + [word.text for word in rest[:2]])
    if command is None:
        return None
    return Invocation(rest[len(command.words) - len(program) :], command, line)


def _installed(apis: VersionPair, word: Word, rest: CommandLine) -> Invocation | None:
    name = re.sub(r"^.*bin/|\.exe$", "", word.text)
    # A template may name the program in each of two branches.
    if rest and rest[0].text.rpartition("/")[2] == name:
        return None
    if "-" in name.strip("-"):
        _fetch_namesake(apis, name)
    invocation = _invoked(apis, [name], rest, word.line)
    # Another package that is pinned may install it too.
    if invocation and apis.commands[1].script(name) is None:
        is_installed = any(name in outline.scripts for outline in apis.pinned.values())
        return Invocation(rest) if is_installed else invocation
    return invocation


def _fetch_namesake(apis: VersionPair, script: str) -> None:
    """It may be the command of a package that is dragged along, and that nothing has fetched yet."""
    stem = script.partition("-")[0]
    alike = set()
    for old, _ in apis.moving:
        lines = [line for line in old.outline.requires if line.lower().startswith(stem)]
        alike |= {name for name, _ in requirements(lines, optional=True) if name.partition("-")[0] == stem}
    # A word that starts many packages' names is their vendor's, and tells of none of them.
    if len(alike) == 1:
        module = alike.pop().replace("-", "_")
        if module not in apis.old.namespace.modules:
            apis.old.namespace.unseen.add((module, ""))


def _image(apis: VersionPair, words: CommandLine, place: int) -> Invocation | None:
    word, rest = words[place], words[place + 1 :]
    for image, started in IMAGES.items():
        if not re.search(rf"/{image}[^/]*$", word.text):
            continue
        first = rest[0].text.rpartition("/")[2] if rest else ""
        has_entry_point = any(other.text.startswith("--entrypoint") for other in words)
        if not has_entry_point and first != started[0] and not _SHELL.fullmatch(first):
            return _started(apis, started, rest)
    return None


def _assumed(apis: VersionPair, file: ConfigFile, words: CommandLine) -> Invocation | None:
    """Flags with no program, in a file that speaks of an image: a chart's values, for one."""
    if not words or not is_flag(words[0]):
        return None
    text = " ".join([file.path.relative_to(apis.own.root).as_posix(), *file.lines]).lower()
    for started in IMAGES.values():
        if started[0] in text and (invocation := _started(apis, started, words)):
            caveat = Match(f"the flags are probably for `{' '.join(started)}`", Doubt.PROBABLE_NAME)
            return invocation._replace(caveat=caveat)
    return None


def _started(apis: VersionPair, started: tuple[str, ...], arguments: CommandLine) -> Invocation | None:
    command = find_command(*apis.commands, started)
    return Invocation(arguments, command) if command and command.new_entry else None


def _is_a_script(word: Word) -> bool:
    return word.text.endswith(".py") and not word.text.startswith("-")


def _count_own_arguments(words: CommandLine, launcher: Interface) -> int:
    """Returns how many of the words are a launcher's. The rest are the script's."""
    awaits_value = False
    for place, word in enumerate(words):
        if word.text in ("-m", "--module") or _is_a_script(word):
            return place
        if word.text.startswith("-"):
            option = launcher.find(word.text)
            awaits_value = "=" not in word.text and not (option and option.is_switch)
        elif awaits_value:
            awaits_value = False
        else:
            return place
    return len(words)
