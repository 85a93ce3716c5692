"""Settings whose reader is not named. The settings beside them have to tell which class they are for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tracker.apidiff.api.namespace import Declaration
from tracker.check.configuration import choices, classes
from tracker.check.configuration.classes import Catalogue
from tracker.check.configuration.interfaces import Interfaces
from tracker.check.configuration.problems import Fields, Problem
from tracker.check.configuration.project import Code
from tracker.check.version_pair import VersionPair
from tracker.model.confidence import Doubt
from tracker.usage.readers.configs.written import Section, Setting

# A file that sets so many of a class's fields was written by a run, and not for one.
_DUMPED_FIELDS, _DUMPED_SHARE = 60, 0.8


class _Fit(NamedTuple):
    """Of two, the greater is the likelier."""

    is_fed: bool
    siblings: int
    # Whether the heading or the file's path names the class.
    is_hinted: bool


class Siblings:
    def __init__(self, apis: VersionPair, catalogue: Catalogue, code: Code, interfaces: Interfaces) -> None:
        self._sides, self._catalogue, self._code, self._interfaces = apis, catalogue, code, interfaces
        self._fields = Fields(apis)
        self._keywords: dict[tuple[str, str], set[str]] = {}

    def problems(self, section: Section, asked: list[Setting], place: str) -> Iterator[Problem]:
        """For some of a section's settings. `place` is the file's path in the project."""
        names = {setting.name for setting in section.settings}
        for setting in (one for one in asked if self._is_suspect(one, section)):
            owners = self._owners(setting.name, section.heading)
            found = {owner[:2]: list(self._of(owner, setting)) for owner in owners}
            if not any(found.values()):
                continue
            fits = [(fit, one) for one in owners if (fit := self._fit(one, setting, names, section, place))]
            if not fits:
                continue
            best = max(fit for fit, _ in fits)
            # Of classes that fit alike, the smallest is the base of the others.
            tied = sorted((one for fit, one in fits if fit == best), key=lambda one: len(self._takes(one)))
            refusing = [one for one in tied if found[one[:2]]]
            for problem in found[refusing[0][:2]] if refusing else ():
                if 2 * len(refusing) < len(tied):
                    problem = problem.doubted(Doubt.NAME_ONLY, "other classes that fit as well still take it")
                yield from self._weighed(problem, setting, refusing[0], best, names)

    def _is_suspect(self, setting: Setting, section: Section) -> bool:
        """A quick test, which spares most settings a look at the project's code and at base classes."""
        if self._catalogue.may_be_lost(setting.name):
            return True
        owners = [*self._catalogue.named(section.heading), *self._code.unpacked]
        owners = [owner for owner in owners if setting.name in self._takes(owner)]
        if re.fullmatch(r"[a-z][\w-]+", setting.value or ""):
            owners += (
                owner
                for owner in self._catalogue.owners.get(setting.name, ())
                if choices.may_be_listed(self._sides.old, owner, setting.name)
            )
        return any(list(self._of(owner, setting)) for owner in owners)

    def _owners(self, name: str, heading: str) -> list[Declaration]:
        fed = (base for owner, _ in self._code.fed if (base := self._fields.base(owner)))
        others = [owner for owner in (*fed, *self._catalogue.named(heading)) if name in self._takes(owner)]
        return list({one[:2]: one for one in (*others, *self._catalogue.owners.get(name, ()))}.values())

    def _takes(self, owner: Declaration) -> set[str]:
        if owner[:2] not in self._keywords:
            self._keywords[owner[:2]] = classes.keywords(self._sides.old, owner)
        return self._keywords[owner[:2]]

    def _of(self, owner: Declaration, setting: Setting) -> Iterator[Problem]:
        successor = self._fields.successor(owner) if setting.is_flag else None
        now = classes.keywords(self._sides.new, successor) if successor else set()
        if setting.name in now or sum(name.startswith(setting.name) for name in now) != 1:
            yield from self._fields.problems(owner, setting.name, setting)

    def _feeders(self, owner: Declaration) -> list[tuple[Declaration, str]]:
        bases = ((self._fields.base(fed), fed, module) for fed, module in self._code.fed)
        return [(fed, module) for base, fed, module in bases if base and base[:2] == owner[:2]]

    def _fit(
        self, owner: Declaration, setting: Setting, names: set[str], section: Section, place: str
    ) -> _Fit | None:
        """None where too little speaks for the class. Names of one word, such as `seed`, are everybody's."""
        siblings = (names & self._takes(owner)) - {setting.name}
        telling = sum("_" in name for name in siblings)
        share = (len(siblings) + 1) / len(names)
        is_fed = bool(self._feeders(owner))
        is_named = any(one[:2] == owner[:2] for one in self._catalogue.named(section.heading))
        if is_fed:
            is_enough = telling >= 3 or (share >= 0.5 and bool(telling or is_named or "_" in setting.name))
        else:
            is_enough = telling >= 5 or (
                share >= 0.5 and telling >= (1 if setting.is_flag or is_named else 2)
            )
        stem = re.sub(r"(?<=.)[A-Z][a-z]+$", "", owner.name).lower()
        is_hinted = is_named or stem in re.split(r"[\W_]+", place.lower())
        return _Fit(is_fed, len(siblings), is_hinted) if is_enough else None

    def _weighed(
        self, problem: Problem, setting: Setting, owner: Declaration, fit: _Fit, names: set[str]
    ) -> Iterator[Problem]:
        name = setting.name
        if any(self._is_own(name, fed, module) for fed, module in self._feeders(owner)):
            return
        if self._code.defines(name) and not fit.is_fed:
            return
        if len(names) > _DUMPED_FIELDS and fit.siblings > _DUMPED_SHARE * len(self._takes(owner)):
            problem = problem.doubted(Doubt.NAME_ONLY, "the file looks like the record of a run")
        if not fit.is_fed:
            if self._code.reads(name):
                problem = problem.doubted(Doubt.NAME_ONLY, "the project reads a setting of that name itself")
            yield problem.doubted(Doubt.PROBABLE_NAME, f"the settings beside it are those of `{owner.name}`")
        elif self._code.defines(name) or self._code.reads(name):
            yield problem.doubted(Doubt.PROBABLE_NAME, "the project also has a setting of that name")
        elif fit.siblings < 2:
            yield problem.doubted(Doubt.PROBABLE_NAME, f"it may be meant for `{owner.name}`")
        else:
            yield problem

    def _is_own(self, name: str, fed: Declaration, module: str) -> bool:
        """Whether the code that fills a class has a field or a flag of that name itself."""
        option = self._interfaces.of(module).options.get(name)
        declaring = classes.fields(self._sides.old, fed).get(name)
        return any(one and one.module.partition(".")[0] in self._sides.local for one in (option, declaring))
