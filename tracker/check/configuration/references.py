"""Makes references of command lines and sections, with the wheels at hand.

Each flag and key is a call of its own, since each has its own line, inline ignore and doubt.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker.apidiff import environment
from tracker.apidiff.commands.parsers import option_name
from tracker.check.configuration import programs
from tracker.check.configuration.programs import Invocation
from tracker.check.configuration.project import package_base
from tracker.check.configuration.sections import SectionReader
from tracker.check.version_pair import VersionPair
from tracker.model.references import COMMAND_HEAD, VARIABLE_HEAD, Reference
from tracker.usage.readers.configs.config_file import ConfigFile, Section, Setting, flags

_KEY = re.compile(r"""([A-Za-z][\w-]*+)["']?[ \t]*[:=]""")


class ConfigReferences:
    def __init__(self, apis: VersionPair, configs: Sequence[Path]) -> None:
        self._apis, self._configs, self._sections = apis, configs, SectionReader(apis)
        # For each document, the programs that are given it.
        self.given_to: dict[Path, list[Invocation]] = defaultdict(list)

    def may_matter(self, text: str) -> bool:
        return self._sections.may_matter(set(map(option_name, _KEY.findall(text))))

    def of_command_lines(self, file: ConfigFile) -> Iterator[Reference]:
        for words in file.commands:
            for invocation in programs.split(self._apis, file, words):
                self._note_documents(file, invocation)
                yield from _of_program(invocation)
                yield from self._of_flags(file, invocation)

    def of_sections(self, file: ConfigFile) -> Iterator[Reference]:
        """Ask after `of_command_lines` of all files, which tells what reads this one."""
        for section in file.sections:
            unclaimed = list(section.settings)
            for invocation in self.given_to.get(file.path, ()):
                known = _known(invocation, section.settings)
                # A program is given other files too, such as DeepSpeed's.
                if not section.heading and 2 * len(known) >= len(section.settings):
                    unclaimed = [setting for setting in unclaimed if setting not in known]
                    yield from self._of_options(invocation, known)
            yield from self._by_siblings(file, section, unclaimed)

    def is_read_by_project(self, reference: Reference) -> bool:
        """Whether it sets a variable of the environment that the project's code reads."""
        if not reference.route.startswith(VARIABLE_HEAD):
            return False
        name, files = reference.route[1:], self._apis.own.files.values()
        return any(name in file.code and name in environment.read_by(file.code) for file in files)

    def _note_documents(self, file: ConfigFile, invocation: Invocation) -> None:
        for word in invocation.arguments:
            if invocation.command and word.text.endswith((".yaml", ".yml", ".json", ".toml")):
                document = programs.find_file(word.text.rpartition("=")[2], file.path, self._configs)
                if document:
                    self.given_to[document].append(invocation)

    def _of_flags(self, file: ConfigFile, invocation: Invocation) -> Iterator[Reference]:
        given = flags(invocation.arguments)
        known = _known(invocation, given)
        yield from self._of_options(invocation, known)
        if invocation.command and invocation.command.is_a_packages and not invocation.caveat:
            return
        groups: dict[str, list[Setting]] = defaultdict(list)
        for flag in given:
            # `--trainer.gpus` is a key under a heading.
            heading, _, name = flag.written[2:].rpartition(".")
            groups[heading].append(flag._replace(written=f"--{name}"))
        for heading, settings in groups.items():
            unclaimed = [setting for setting in settings if setting not in known]
            yield from self._by_siblings(file, Section(settings, heading), unclaimed)

    def _of_options(self, invocation: Invocation, settings: list[Setting]) -> Iterator[Reference]:
        for setting in settings:
            assert invocation.command
            reference = self._of_field(invocation, setting)
            if reference is None:
                reference = setting.passed_to(COMMAND_HEAD + invocation.command.name, setting.written)
            reference.caveat = invocation.caveat or reference.caveat
            yield reference

    def _of_field(self, invocation: Invocation, setting: Setting) -> Reference | None:
        """A flag that is made of a field is a call of its class, and so has the change that Python has."""
        command = invocation.command
        option = command and command.option(setting.written)
        if not command or not option or not option.owner:
            return None
        now, base = command.new.find(setting.written), package_base(self._apis, option.owner)
        is_another = now and not (
            now.name == option.name and now.owner and now.owner.name == option.owner.name
        )
        if base is None or is_another:
            return None
        reference = setting.passed_to(self._apis.old.public_name(base), option.name)
        if now is None:
            reference.caveat = command.leniency
        # A command may stop parsing a class that is unchanged. A script is told that at its import.
        if command.is_a_packages and not self._apis.affecting(reference):
            return None
        return reference

    def _by_siblings(
        self, file: ConfigFile, section: Section, settings: list[Setting]
    ) -> Iterator[Reference]:
        path = file.path.relative_to(self._apis.own.root).as_posix()
        for setting in settings:
            if reference := self._sections.reference(section, setting, path):
                yield reference


def _known(invocation: Invocation, settings: Sequence[Setting]) -> list[Setting]:
    """Returns the settings that the old version of the program takes."""
    command = invocation.command
    return [setting for setting in settings if command and command.old.find(setting.written)]


def _of_program(invocation: Invocation) -> Iterator[Reference]:
    command, line = invocation.command, invocation.line
    if command is None or not line:
        return
    yield Reference(COMMAND_HEAD + command.name, line, role="shell", called=True, caveat=invocation.caveat)
    if command.module:
        yield Reference(command.module, line, role="import", modules=command.module.count(".") + 1)
