"""Judges all that a project's files of configuration say, against the sources of both versions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from tracker.apidiff.api import bodies
from tracker.check.configuration import problems
from tracker.check.configuration.classes import Catalogue, keywords
from tracker.check.configuration.flags import Flags
from tracker.check.configuration.interfaces import Interfaces
from tracker.check.configuration.problems import Problem
from tracker.check.configuration.programs import Call, Programs
from tracker.check.configuration.project import Code
from tracker.check.configuration.siblings import Siblings
from tracker.check.configuration.variables import Variables
from tracker.check.version_pair import VersionPair
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.usage.readers.configs.written import Command, Section, Setting, Written, flags, plain

_KEY = re.compile(r"""([A-Za-z][\w-]*+)["']?[ \t]*[:=]""")


class Judge:
    def __init__(self, apis: VersionPair, configs: Sequence[Path]) -> None:
        self._sides, self._configs = apis, set(configs)
        self._old, self._new = Interfaces(apis, apis.old), Interfaces(apis, apis.new)
        self._code = Code(apis, self._old)
        self._programs = Programs(apis, self._code, self._old, self._new)
        self._flags = Flags(apis, self._old, self._new)
        self._variables = Variables(apis)
        # For each file, the programs that are given it.
        self.readers: dict[Path, list[Call]] = defaultdict(list)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self._sides)

    @cached_property
    def _siblings(self) -> Siblings:
        return Siblings(self._sides, self._catalogue, self._code, self._old)

    @cached_property
    def _fields(self) -> set[str]:
        fed = (keywords(self._sides.old, owner) for owner in self._code.unpacked)
        return set(self._catalogue.owners).union(*fed)

    def may_matter(self, text: str) -> bool:
        """Whether a text has a key that is some class's, or a variable that some package reads."""
        keys = {plain(key) for key in set(_KEY.findall(text))}
        if any("_" in key and key in self._fields for key in keys):
            return True
        named = (owner for key in keys for owner in self._catalogue.named(key))
        return any(len(keys & keywords(self._sides.old, owner)) > 1 for owner in named)

    def calls(self, written: Written, command: Command) -> Iterator[Call]:
        for call in self._programs.calls(command, written.path):
            if not call.label and call.arguments == command:
                call = self._programs.assumed(call, f"{self._place(written)} {' '.join(written.lines)}")
            for word in call.arguments if call.old else ():
                named = word.text.rpartition("=")[2]
                is_document = named.endswith((".yaml", ".yml", ".json", ".toml"))
                if is_document and (file := self._programs.find(named, written.path, self._configs)):
                    self.readers[file].append(call)
            yield call

    def of_call(self, written: Written, call: Call) -> Iterator[Problem]:
        yield from self._of_program(call)
        given = flags(call.arguments)
        for setting in given:
            yield from self._flags.problems(call, setting)
        if call.old and self._sides.old.supplier(call.old) and not call.doubt:
            return
        groups = defaultdict(list)
        for setting in given:
            # `--trainer.gpus` is a key under a heading.
            heading, _, name = setting.written[2:].rpartition(".")
            groups[heading].append((setting, setting._replace(written=f"--{name}")))
        for heading, pairs in groups.items():
            open_ = [short for setting, short in pairs if not self._flags.knows(call, setting)]
            yield from self._by_siblings(written, Section(tuple(short for _, short in pairs), heading), open_)

    def of_section(self, written: Written, section: Section) -> Iterator[Problem]:
        open_ = list(section.settings)
        for call in () if section.heading else self.readers.get(written.path, ()):
            known = [setting for setting in section.settings if self._flags.knows(call, setting)]
            # A program is given other files too, such as DeepSpeed's.
            if 2 * len(known) >= len(section.settings):
                open_ = [setting for setting in open_ if setting not in known]
                yield from (problem for one in known for problem in self._flags.problems(call, one))
        yield from self._by_siblings(written, section, open_)

    def of_variables(self, written: Written) -> Iterator[Problem]:
        for variable in dict.fromkeys(written.variables):
            yield from self._variables.problems(variable)

    def _place(self, written: Written) -> str:
        return written.path.relative_to(self._sides.own.root).as_posix()

    def _by_siblings(self, written: Written, section: Section, asked: list[Setting]) -> Iterator[Problem]:
        if asked:
            yield from self._siblings.problems(section, asked, self._place(written))

    def _of_program(self, call: Call) -> Iterator[Problem]:
        """A module that is gone altogether is told as an import of it would be."""
        old, new = self._sides.old, self._sides.new
        if not call.old or not old.supplier(call.old):
            return
        if call.module and call.module not in new.namespace.modules:
            return
        fact = Fact(what="command-removed", names=(call.label,))
        problem = problems.at(self._sides, call.word.line, fact, Match("it is run here"), call.old)
        if call.new is None:
            yield problem.doubted(Doubt.PROBABLE_NAME, call.doubt) if call.doubt else problem
        elif call.module == call.new and [
            bodies.mentions(s.namespace, call.new, "__main__") for s in (old, new)
        ] == [True, False]:
            yield problem.doubted(
                Doubt.PROBABLE_NAME, "the module is still there, but has no `__main__` block"
            )
