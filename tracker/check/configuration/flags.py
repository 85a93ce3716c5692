"""Holds a program's flags, or the keys of its configuration file, against its parser in both versions."""

import re
from collections.abc import Iterator

from tracker.apidiff.api import bodies
from tracker.apidiff.api.modules import name_of
from tracker.check.configuration import problems
from tracker.check.configuration.interfaces import Interface, Interfaces, Option
from tracker.check.configuration.problems import Fields, Problem
from tracker.check.configuration.programs import Call
from tracker.check.version_pair import VersionPair
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.usage.readers.configs.written import Setting


class Flags:
    def __init__(self, apis: VersionPair, old: Interfaces, new: Interfaces) -> None:
        self._sides, self._old, self._new, self._fields = apis, old, new, Fields(apis)

    def knows(self, call: Call, setting: Setting) -> bool:
        return bool(call.old and self._old.of(call.old).find(_name(setting), setting.is_flag))

    def problems(self, call: Call, setting: Setting) -> Iterator[Problem]:
        if not call.old or not call.new:
            return
        old, new = self._old.of(call.old), self._new.of(call.new)
        was, now = (one.find(_name(setting), setting.is_flag) for one in (old, new))
        if was is None or not self._sides.old.supplier(old.options[was].module):
            return
        option = old.options[was]
        if now:
            found = self._values(call, setting, was, option, new.options[now])
        else:
            found = self._gone(call, setting, was, old, new)
        for problem in found:
            if new.is_lenient and not now:
                problem = problem.doubted(Doubt.PROBABLE_NAME, "the program may pass over it in silence")
            yield problem.doubted(Doubt.PROBABLE_NAME, call.doubt) if call.doubt else problem

    def _gone(
        self, call: Call, setting: Setting, name: str, old: Interface, new: Interface
    ) -> Iterator[Problem]:
        option = old.options[name]
        owner = self._fields.base(option.owner) if option.owner else None
        if owner and self._fields.refusals(owner, name):
            yield from self._fields.problems(owner, name, setting)
            return
        is_script = not self._sides.old.supplier(call.old or "")
        # What the script cannot import any more is told there.
        if (owner and is_script) or not new.options or self._has_moved(option, name, new):
            return
        fact = self._fact(call, option, name).model_copy(update={"what": "flag-removed"})
        problem = problems.at(self._sides, setting.line, fact, Match(problems.reason(setting)), option.module)
        is_rebuilt = 2 * len(old.options.keys() & new.options.keys()) < len(old.options)
        yield (
            problem.doubted(Doubt.PROBABLE_NAME, "most of the parser is written anew")
            if is_rebuilt
            else problem
        )

    def _fact(self, call: Call, option: Option, name: str) -> Fact:
        label = call.label if self._sides.old.supplier(call.old or "") else option.module
        return Fact(what="value-unknown", names=(label,), parameter=f"--{self._spelled(option, name)}")

    def _spelled(self, option: Option, name: str) -> str:
        has_underscores = option.owner or bodies.mentions(
            self._sides.old.namespace, option.module, f"--{name}"
        )
        return name if has_underscores else name.replace("_", "-")

    def _has_moved(self, option: Option, name: str, new: Interface) -> bool:
        """Whether it is now added by a module that did not add it before, and that we could not follow to."""
        before, after = (api.supplier(option.module) for api in (self._sides.old, self._sides.new))
        if before is None or after is None:
            return False
        quoted = [f"--{one}" for one in {name, name.replace("_", "-")} if f"--{one}" in after.strings]
        paths = {path for one in quoted for path in after.search(one, r"""["']{}["']""")}
        paths -= {path for one in quoted for path in before.search(one, r"""["']{}["']""")}
        # A module with a parser of its own is another program.
        parts = (
            name_of(path) for path in paths if not re.search(rb"__main__|add_parser\(", after.content(path))
        )
        return any(name in self._new.of(module).options for module in parts)

    def _values(self, call: Call, setting: Setting, name: str, was: Option, now: Option) -> Iterator[Problem]:
        value = setting.value or ""
        if was.owner and (owner := self._fields.base(was.owner)):
            yield from self._fields.unknown_value(owner, name, setting)
            return
        before, after = (api.supplier(was.module) for api in (self._sides.old, self._sides.new))
        if before is None or after is None or value not in before.strings:
            return
        if was.flag.choices and now.flag.choices:
            is_lost, is_sure = value in was.flag.choices - now.flag.choices, True
        else:
            is_lost, is_sure = was.flag.chooses and value not in after.strings, False
        if is_lost:
            fact = self._fact(call, was, name).model_copy(update={"old": repr(value)})
            told = f"`{setting.written}` is `{value}`"
            yield problems.at(
                self._sides, setting.line, fact, Match(told, None if is_sure else Doubt.INFERRED), was.module
            )


def _name(setting: Setting) -> str:
    """`--compilation-config.level` sets a part of one flag's value."""
    return setting.name.partition(".")[0]
