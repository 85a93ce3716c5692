"""One command, as the old version and the new one run it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.commands.interfaces import Commands, Interface
from tracker.apidiff.commands.parsers import Option
from tracker.model.confidence import Doubt, Match


@dataclass
class CommandPair:
    old_commands: Commands
    new_commands: Commands
    # Such as `vllm serve` or `python -m torch.distributed.run`.
    words: Sequence[str]
    old_entry: str
    # None where the command is gone.
    new_entry: str | None

    @property
    def name(self) -> str:
        return shlex.join(self.words)

    @property
    def module(self) -> str | None:
        """For `python -m`."""
        return self.words[2] if self.words[0] == "python" else None

    @property
    def old(self) -> Interface:
        return self.old_commands.interface(self.old_entry)

    @property
    def new(self) -> Interface:
        return self.new_commands.interface(self.new_entry or "")

    @property
    def is_a_packages(self) -> bool:
        """False for a script of the project."""
        return self.old_commands.api.supplier(self.old_entry) is not None

    @property
    def leniency(self) -> Match | None:
        """The caveat for a flag that the new command does not know."""
        if self.new.is_lenient:
            return Match("the program may ignore it without an error", Doubt.MAY_BE_HANDLED)
        return None

    def option(self, written: str) -> Option | None:
        """Returns the old option for a flag, where a package defines it and the command is still there."""
        option = self.old.find(written)
        if option and self.new_entry and self.old_commands.api.supplier(option.module):
            return option
        return None

    def at_fault(self, option: Option) -> tuple[Declaration, tuple[str]]:
        """Returns what a change of the option belongs to, and its names. A script only borrows the option."""
        return Declaration(option.module, "", None), (self.name if self.is_a_packages else option.module,)


def find_command(old: Commands, new: Commands, words: Sequence[str]) -> CommandPair | None:
    """Returns the old version's command with which the words begin."""
    match words:
        case ["python", "-m", module, *rest]:
            before, after = old.main(module), new.main(module)
        case [script, *rest]:
            before, after = old.script(script), new.script(script)
    if before is None:
        return None
    program = words[: len(words) - len(rest)]
    for subcommand in (rest[:2], rest[:1]):
        if after and subcommand and all(re.fullmatch(r"[a-z][\w-]*", word) for word in subcommand):
            was, now = old.subcommand(before, subcommand), new.subcommand(after, subcommand)
            if was and not now and new.mentions(after, subcommand[-1]):
                now = after
            if was or now:
                return CommandPair(old, new, [*program, *subcommand], was or before, now)
    return CommandPair(old, new, program, before, after)


def in_package(old_api: Api, new_api: Api) -> Iterator[CommandPair]:
    """Yields a package's commands. One that stays and has subcommands is told as those."""
    old = Commands(old_api, old_api.namespace.modules.__contains__)
    new = Commands(new_api, new_api.namespace.modules.__contains__)
    (package,) = old_api.distributions.values()
    for script in sorted(package.outline.scripts):
        command = find_command(old, new, [script])
        if command is None or not command.old_entry:
            continue
        subcommands = sorted(old.subcommands(command.old_entry))
        if not subcommands or command.new_entry is None:
            yield command
            continue
        for words in subcommands:
            if subcommand := find_command(old, new, [script, *words]):
                yield subcommand
