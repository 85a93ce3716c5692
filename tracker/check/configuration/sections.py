"""Settings whose reader is not named. The settings beside them have to tell which class they are for."""

import re
from collections.abc import Iterator, Set
from functools import cache, cached_property
from typing import NamedTuple

from tracker.apidiff import fields
from tracker.apidiff.api import routes
from tracker.apidiff.api.version import Api
from tracker.check.configuration.classes import Catalogue
from tracker.check.configuration.project import ProjectSettings
from tracker.check.version_pair import VersionPair
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.usage.readers.configs.config_file import Section, Setting

# A file that sets so many of a class's fields was written by a run, and not for one.
_DUMPED_FIELDS, _DUMPED_SHARE = 60, 0.8


class _Fit(NamedTuple):
    """How well a class fits a section. Of two, the greater is the likelier."""

    is_filled: bool
    siblings: int
    # Whether the heading or the file's path names the class.
    is_hinted: bool


class SectionReader:
    """Classes go by their public names here."""

    def __init__(self, apis: VersionPair) -> None:
        self._apis, self._project = apis, ProjectSettings(apis)
        self._takes = cache(lambda owner: _keywords(apis.old, owner))

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self._apis)

    def may_matter(self, keys: Set[str]) -> bool:
        """Whether a document with these keys may set the fields of some class."""
        known = set(self._catalogue.owners).union(*map(self._takes, self._project.filled))
        if any("_" in key for key in keys & known):
            return True
        for key in keys:
            for owner in self._named(key):
                if len(keys & self._takes(owner)) > 1:
                    return True
        return False

    def reference(self, section: Section, setting: Setting, path: str) -> Reference | None:
        """Returns the setting as a call of the class that fits best. None where no change can be about it."""
        owners = [*self._project.filled, *self._named(section.heading)]
        owners = [owner for owner in owners if setting.name in self._takes(owner)]
        if not self._may_have_changed(setting, owners):
            return None
        owners += map(self._apis.old.public_name, self._catalogue.owners.get(setting.name, ()))
        fits = {owner: fit for owner in owners if (fit := self._fit(owner, section, setting, path))}
        best = max(fits.values(), default=None)
        tied = [owner for owner, fit in fits.items() if fit == best]
        refusing = [owner for owner in tied if self._refuses(owner, setting)]
        if not refusing:
            return None
        # Of classes that fit alike, the smallest is the base of the others.
        owner = min(refusing, key=lambda owner: len(self._takes(owner)))
        if self._is_the_projects(owner, setting.name):
            return None
        reference = setting.passed_to(owner, setting.name)
        if 2 * len(refusing) < len(tied):
            reference.caveat = Match("other classes that match this file still accept it", Doubt.NAME_ONLY)
        else:
            reference.caveat = self._caveat(owner, fits[owner], section, setting.name)
        return reference

    def _named(self, heading: str) -> Iterator[str]:
        return map(self._apis.old.public_name, self._catalogue.named(heading))

    def _may_have_changed(self, setting: Setting, owners: list[str]) -> bool:
        """A quick test, which spares most settings a look at base classes, and so at other packages."""
        if setting.name in self._catalogue.lost or any(self._refuses(owner, setting) for owner in owners):
            return True
        declaring = self._catalogue.owners.get(setting.name, ())
        return setting.literal is not None and any(
            setting.value in fields.choices(self._apis.old, owner, setting.name).values for owner in declaring
        )

    def _refuses(self, owner: str, setting: Setting) -> bool:
        if not self._apis.affecting(setting.passed_to(owner, setting.name)):
            return False
        longer = [name for name in _keywords(self._apis.new, owner) if name.startswith(setting.name)]
        is_abbreviation = setting.is_flag and len(longer) == 1 and longer != [setting.name]
        return not is_abbreviation

    def _fit(self, owner: str, section: Section, setting: Setting, path: str) -> _Fit | None:
        """None where too little speaks for the class. Names of one word, such as `seed`, are everybody's."""
        siblings = (section.names & self._takes(owner)) - {setting.name}
        telling = sum("_" in name for name in siblings)
        is_half = 2 * (len(siblings) + 1) >= len(section.names)
        is_filled, is_named = owner in self._project.filled, owner in self._named(section.heading)
        if is_filled:
            is_enough = telling >= 3 or (is_half and (telling > 0 or is_named or "_" in setting.name))
        else:
            is_enough = telling >= 5 or (is_half and telling >= (1 if setting.is_flag or is_named else 2))
        if not is_enough:
            return None
        stem = re.sub(r"(?<=.)[A-Z][a-z]+$", "", owner.rpartition(".")[2]).lower()
        return _Fit(is_filled, len(siblings), is_named or stem in re.split(r"[\W_]+", path.lower()))

    def _is_the_projects(self, owner: str, name: str) -> bool:
        if owner in self._project.filled:
            return name in self._project.own_settings(owner)
        return self._project.defines(name)

    def _caveat(self, owner: str, fit: _Fit, section: Section, name: str) -> Match | None:
        short_name = owner.rpartition(".")[2]
        if len(section.names) > _DUMPED_FIELDS and fit.siblings > _DUMPED_SHARE * len(self._takes(owner)):
            return Match("the file looks like the saved output of an earlier run", Doubt.RARELY_MATTERS)
        if not fit.is_filled and self._project.reads(name):
            return Match("the project reads a setting of that name itself", Doubt.NAME_ONLY)
        if not fit.is_filled:
            return Match(f"the settings beside it are those of `{short_name}`", Doubt.PROBABLE_NAME)
        if self._project.defines(name) or self._project.reads(name):
            return Match("the project also has a setting of that name", Doubt.MAY_BE_HANDLED)
        if fit.siblings < 2:
            return Match(f"it may be meant for `{short_name}`", Doubt.PROBABLE_NAME)
        return None


def _keywords(api: Api, owner: str) -> set[str]:
    """Returns what a class is made with, be it a dataclass or not."""
    callee = api.callee_at(routes.steps(owner))
    keywords = set()
    for signature in callee.function.signatures if callee else ():
        keywords |= {parameter.name for parameter in signature}
    return keywords - {""}
