"""Splits a command line among the programs on it: launchers, a package's commands, the project's scripts."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tracker.apidiff.api.version import Api
from tracker.check.configuration.interfaces import Interface, Interfaces
from tracker.check.configuration.project import Code
from tracker.check.planning.plan import requirements
from tracker.check.version_pair import VersionPair
from tracker.usage.readers.configs.written import Command, Word, is_flag, plain

# What an image starts, which no wheel tells.
IMAGES = {"vllm-openai": ("vllm", "serve")}

# What follows these is the name of a package or of a file, or runs in an environment of its own.
_NOT_RUN = re.compile(r"install|uninstall|add|remove|activate|show|uvx|pipx|git|cd|cp|mv|rm|ln|mkdir|-v")
_WRAPS = re.compile(
    r"exec|sudo|env|nohup|time|timeout|srun|mpirun|xargs|uv|poetry|pdm|pixi|conda|docker|\w+=.*"
)
_SHELL = re.compile(r"(?:ba|z)?sh|python[\d.]*|sleep|tail")


class Call(NamedTuple):
    """One program and its arguments. It has no entries where we do not know it."""

    arguments: Command
    # Its word on the line, and how it is spoken of.
    word: Word = Word("", 0)
    label: str = ""
    # The module that starts it in each version.
    old: str | None = None
    new: str | None = None
    # For `python -m`.
    module: str | None = None
    # Why it may not be what is run.
    doubt: str | None = None


class Programs:
    def __init__(self, apis: VersionPair, code: Code, old: Interfaces, new: Interfaces) -> None:
        self._sides, self._code, self._old, self._new = apis, code, old, new
        self._needed = {
            name for pair in apis.moving for name, _ in requirements(pair[0].outline.requires, optional=True)
        }

    def calls(self, words: Command, file: Path) -> Iterator[Call]:
        start = 0
        while start < len(words):
            end, call = self._next(words, start, file)
            if end > start:
                yield Call(words[start:end])
            if call is None:
                return
            interface = self._old.of(call.old) if call.old else Interface()
            own = _own_arguments(call.arguments, interface) if interface.launches else len(call.arguments)
            yield call._replace(arguments=call.arguments[:own])
            start = len(words) - len(call.arguments) + own

    def assumed(self, call: Call, text: str) -> Call:
        """Flags with no program, in a file that speaks of an image: a chart's values, for one."""
        for script, *subcommand in IMAGES.values():
            if call.arguments and is_flag(call.arguments[0]) and script in text.lower():
                found = self._script(Word(script, 0), (*(Word(w, 0) for w in subcommand), *call.arguments))
                if found and found.new:
                    return found._replace(doubt=f"the flags are probably for `{found.label}`")
        return call

    def _next(self, words: Command, start: int, file: Path) -> tuple[int, Call | None]:
        for place in range(start, len(words)):
            word, rest = words[place], words[place + 1 :]
            if (
                place < 4
                and _NOT_RUN.fullmatch(word.text)
                and (word.text != "-v" or words[0].text == "command")
            ):
                break
            if word.text in ("-m", "--module") and rest and (call := self._module(rest[0], rest[1:])):
                return place, call
            if word.text.endswith(".py") and not word.text.startswith("-"):
                script = self.find(word.text, file, self._sides.own.files)
                entry = self._code.module(script) if script else None
                return place, Call(rest, word, word.text, entry, entry)
            if call := self._image(words, place) or self._script(word, rest):
                is_run = place == start or _WRAPS.fullmatch(words[0].text)
                return place, call if is_run or call.new else call._replace(doubt="it may only be named here")
        return len(words), None

    def find(self, written: str, beside: Path, files: Iterable[Path]) -> Path | None:
        """The file with the longest ending in common, since where a command runs is not known."""
        parts = PurePosixPath(written.replace("\\", "/")).parts[::-1]

        def likeness(file: Path) -> tuple[int, bool, int]:
            same = [a == b for a, b in zip(parts, file.parts[::-1], strict=False)]
            count = [*same, False].index(False)
            return count, beside.is_relative_to(file.parents[count - 1]), -len(file.parts)

        return max((file for file in files if (file.name,) == parts[:1]), key=likeness, default=None)

    def _module(self, word: Word, rest: Command) -> Call | None:
        root = word.text.partition(".")[0]
        if not re.fullmatch(r"\w+(?:\.\w+)*", word.text) or not self._sides.concerns(root):
            return None
        old, new = (_main(api, word.text) for api in (self._sides.old, self._sides.new))
        return self._with_subcommand(Call(rest, word, f"python -m {word.text}", old, new, word.text))

    def _image(self, words: Command, place: int) -> Call | None:
        word, rest = words[place], words[place + 1 :]
        name = re.split(r"[:@]", word.text.rpartition("/")[2])[0]
        started = next((words for image, words in IMAGES.items() if name.startswith(image)), None)
        if not started or "/" not in word.text or any(w.text.startswith("--entrypoint") for w in words):
            return None
        first = rest[0].text.rpartition("/")[2] if rest else ""
        if first == started[0] or _SHELL.fullmatch(first):
            return None
        call = self._script(Word(started[0], word.line), tuple(Word(w, word.line) for w in started[1:]))
        return call._replace(arguments=rest) if call and call.new else None

    def _script(self, word: Word, rest: Command) -> Call | None:
        name = re.sub(r"^.*bin/|\.exe$", "", word.text)
        if "-" in name.strip("-"):
            # It may be the command of a package that is dragged along, and that nothing has fetched yet.
            namespace = self._sides.old.namespace
            alike = {one for one in self._needed if one.partition("-")[0] == name.partition("-")[0]}
            # A word that starts many packages' names is their vendor's, and tells of none of them.
            module = alike.pop().replace("-", "_") if len(alike) == 1 else None
            if module and module not in namespace.modules:
                namespace.unseen.add((module, ""))
        old, new = (_entry(api, name) for api in (self._sides.old, self._sides.new))
        # A template may name the program in each of two branches.
        if old is None or (rest and rest[0].text.rpartition("/")[2] == name):
            return None
        is_elsewhere = any(name in outline.scripts for outline in self._sides.pinned.values())
        return self._with_subcommand(
            Call(rest, word, name, old, old if new is None and is_elsewhere else new)
        )

    def _with_subcommand(self, call: Call) -> Call:
        leading = [word.text for word in call.arguments[:2]]
        if not call.old or not call.new or not self._sides.old.supplier(call.old):
            return call
        for words in (leading[:count] for count in (2, 1) if count <= len(leading)):
            if not all(re.fullmatch(r"[a-z][\w-]*", word) for word in words):
                continue
            old, new = self._old.subcommand(call.old, words), self._new.subcommand(call.new, words)
            if old or new:
                is_gone = not new and not self._new.names(call.new, words[-1])
                return call._replace(
                    arguments=call.arguments[len(words) :],
                    label=" ".join([call.label, *words]),
                    old=old or call.old,
                    new=None if is_gone else new or call.new,
                )
        return call


def _entry(api: Api, script: str) -> str | None:
    points = (
        one.outline.scripts[script] for one in api.distributions.values() if script in one.outline.scripts
    )
    point = next(points, None)
    if not point:
        return point
    module, _, function = (part.strip() for part in point.partition(":"))
    found = api.namespace.lookup(module, function)
    return found.module if found and found.module else module


def _main(api: Api, module: str) -> str | None:
    entry = f"{module}.__main__" if module in api.namespace.packages else module
    return entry if module in api.namespace.modules and entry in api.namespace.modules else None


def _own_arguments(words: Command, launcher: Interface) -> int:
    """How many of the words are a launcher's. The rest are the script's."""
    awaits_value = False
    for place, word in enumerate(words):
        if word.text in ("-m", "--module") or (word.text.endswith(".py") and word.text[:1] != "-"):
            return place
        if word.text.startswith("-"):
            option = launcher.options.get(plain(word.text))
            awaits_value = "=" not in word.text and not (option and option.flag.is_switch)
        elif not awaits_value:
            return place
        else:
            awaits_value = False
    return len(words)
