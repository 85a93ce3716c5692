"""`check` from end to end: fetches what is lacking, then assesses."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.check.assess import Assessment
from tracker.check.blockers import Surroundings
from tracker.check.project import ignores, project
from tracker.check.project.pins.pin import Pin, requirement
from tracker.check.project.plan import Knowledge, Planner
from tracker.check.report import Report, Unchecked
from tracker.config.tracked import Config
from tracker.errors import InputError, SourceError
from tracker.evidence import rules as rule_files
from tracker.model.releases import Release
from tracker.pipeline import inspection
from tracker.store import database, releases, sources
from tracker.workspace import Workspace

if TYPE_CHECKING:
    from tracker.sources.base import Services

_FRESH = timedelta(hours=6)


@dataclass(frozen=True)
class Options:
    from_: Sequence[str] = ()
    to: Sequence[str] = ()
    python: str | None = None
    cuda: str | None = None
    environment: Path | None = None
    dependencies: bool = False
    everything: bool = False
    rules: Sequence[Path] = ()


@dataclass
class _Fetching(Knowledge):
    work: Workspace
    stack: ExitStack
    _releases: dict[str, list[Release]] = field(default_factory=dict)
    _requirements: dict[tuple[str, str], list[str] | None] = field(default_factory=dict)

    @cached_property
    def services(self) -> "Services":
        return self.stack.enter_context(self.work.services())

    def prepare(self, targets: Mapping[str, str | None]) -> None:
        names = [name for name in targets if name not in self._releases]
        self.work.bring_up_to_date(self.db, names)
        wanted = {name: lacking for name in names if (lacking := self._lacking(name, targets[name]))}
        if wanted and not self.work.settings.offline:
            self.work.sync_into(self.db, self.services, wanted)
        self._releases |= {name: releases.of(self.db, name) for name in names}

    def _lacking(self, name: str, target: str | None) -> list[str]:
        package, now = self.work.settings.config.packages[name], self.work.clock()
        held = releases.row(self.db, name, target) if target else None
        lacks_target = target is not None and not (held and held["revision_id"])
        return [
            status.source
            for status in sources.statuses(
                self.db, {name: [source for source in package.sources if source not in ("stats", "wheels")]}
            )
            if lacks_target
            or status.note
            or status.last_success is None
            or now - status.last_success > _FRESH
        ]

    def releases(self, package: str) -> list[Release]:
        self.prepare({package: None})
        return self._releases[package]

    def requirements(self, package: str, version: str) -> list[str] | None:
        if (package, version) not in self._requirements:
            if package in self.work.settings.config.packages:
                self.work.bring_up_to_date(self.db, [package])
            held = releases.requirements(self.db, package, version)
            offline = self.work.settings.offline
            self._requirements[package, version] = (
                self._fetch(package, version) if held is None and not offline else held
            )
        return self._requirements[package, version]

    def compare_wheels(self, package: str, old: str, new: str) -> Iterator[Unchecked]:
        settings = self.work.settings
        if (
            old == new
            or not settings.config.packages[package].index
            or inspection.covers(self.db, package, old, new)
        ):
            return
        try:
            if settings.offline:
                raise SourceError("offline")
            with self.work.writing():
                unread = (
                    self.work.inspector(self.db, self.services).compare(package, old, new).details["unread"]
                )
                self.work.refresh(self.db, [package])
        except (SourceError, InputError) as error:
            message = f"the wheels of {package} {old} and {new} against each other ({error})"
            yield Unchecked(kind="wheels", package=package, message=message, incomplete=False)
        else:
            for path in unread:
                yield Unchecked(
                    kind="wheels", package=package, message=f"{path} in {package}'s wheel", incomplete=False
                )

    def _fetch(self, package: str, version: str) -> list[str] | None:
        from tracker.sources import index, wheels

        self.work.progress(f"Fetching what {package} {version} requires")
        try:
            found = wheels.requirements(self.services, index.listing(self.services, package, version))
        except (SourceError, InputError):
            return None  # The report says that this was not checked.
        with self.work.writing():
            releases.save_requirements(self.db, package, version, found)
        return found


def check(work: Workspace, path: Path, options: Options) -> Report:
    config = work.settings.config
    given_from: dict[str, list[Pin]] = {}
    for pin in _given(config, "--from", options.from_):
        given_from.setdefault(pin.name, []).append(pin)
    given_to = {pin.name: pin.version for pin in _given(config, "--to", options.to)}
    python, cuda = _numbered("--python", options.python, "3.12"), _numbered("--cuda", options.cuda, "12.6")
    cuda = cuda or next((pin.cuda for pins in given_from.values() for pin in pins if pin.cuda), None)
    subject = project.read(path, config, options.environment, options.dependencies)
    team = ignores.read(subject.tree)
    rules = rule_files.load([*team.rules, *options.rules])
    with database.connect(work.settings.database) as db:
        with ExitStack() as stack:
            knowledge = _Fetching(db, work, stack)
            plan = Planner(subject, config, knowledge, given_from, given_to).make()
            matrices = {step.package: releases.support(db, step.package) for step in plan.steps}
            around = Surroundings(subject, config, knowledge, plan.steps, matrices, python, cuda)
            notes = [note for step in plan.steps for note in around.examine(step)]
            spans = dict.fromkeys((step.package, step.old, step.new) for step in plan.steps)
            notes += [gap for span in spans for gap in knowledge.compare_wheels(*span)]
        work.progress("Reading the code")
        assessment = Assessment(db, plan, around, notes, team, rules, work.clock())
        return assessment.report(
            options.dependencies, options.everything, every_package=not given_from and not given_to
        )


def _given(config: Config, flag: str, texts: Sequence[str]) -> list[Pin]:
    pins = []
    for text in texts:
        pin = next(iter(requirement(text, Path(), None)), None)
        latest = (
            pin
            and flag == "--to"
            and re.fullmatch(r"[\w.-]+(?:==latest)?", text.strip())
            and not text[0].isdigit()
        )
        if pin is None or not (pin.version or latest):
            raise InputError(f"{flag}: '{text}' is not a package and a version. Write it like torch==2.14.0.")
        name = next(
            (name for name, package in config.packages.items() if pin.name in package.pinned_as), pin.name
        )
        pins.append(Pin(config.tracked(name), pin.specifier, pin.path))
    return pins


def _numbered(flag: str, text: str | None, example: str) -> str | None:
    found = re.fullmatch(r"(\d+\.\d+)(?:\.\d+)?(t?)", text or "")
    if text is not None and not found:
        raise InputError(f"{flag}: '{text}' is not a version. Write it like {example}.")
    return found[1] + found[2] if found else None
