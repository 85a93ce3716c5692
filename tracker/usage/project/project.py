"""A project as the check sees it: its code, and the pins that govern each directory."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tracker.classify.scope import devices
from tracker.config.tracked import Config
from tracker.errors import InputError
from tracker.evidence import rules
from tracker.model import versions
from tracker.model.changes import Change
from tracker.model.report import Place, Unchecked
from tracker.model.versions import Window
from tracker.usage import pins
from tracker.usage.pins import locks
from tracker.usage.pins.pin import CUDA, NOT_PACKAGES, Pin
from tracker.usage.project import base, editable, files, ignores, imports
from tracker.usage.project.base import Base
from tracker.usage.project.files import Tree
from tracker.usage.project.ignores import TeamSettings
from tracker.usage.project.options import Given, Options, parse
from tracker.usage.project.scopes import Scopes
from tracker.util.text import plural, read_text

_DEVICE = re.compile(r"""["']\w{3,4}["':]""")


@dataclass
class Project:
    tree: Tree
    options: Options
    given: Given
    team: TeamSettings
    rules: list[Change]
    pins: Scopes
    # With `--base`: the project at that revision.
    base: Base | None = None
    # What some files would hold after an edit.
    drafts: dict[Path, bytes] = field(default_factory=dict)
    requires: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    site_packages: Path | None = None
    # The installed code, where `--deps` asks for it.
    dependencies: list[Tree] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)

    @property
    def before(self) -> Scopes | None:
        return self.base.pins if self.base else None

    @property
    def changed(self) -> set[Path]:
        return self.base.changed if self.base else set()

    @property
    def scopes(self) -> dict[Path, dict[str, list[Pin]]]:
        return self.pins.telling

    def scope(self, file: Path) -> Path:
        """Where the search for a file's pins starts."""
        return file if file in self.scopes else file.parent

    @cached_property
    def imports(self) -> frozenset[str]:
        return imports.roots(self.tree.code)

    @property
    def windows(self) -> dict[str, Window]:
        """For each package whose oldest version in use is stated: the versions that a check can be about."""
        stated = [
            pin for one in (self.pins, self.before) if one for some in one.stated.values() for pin in some
        ]
        for loose in self.base.loose if self.base else ():
            stated += [*loose.before, *loose.now]
        found = {}
        for name in {*self.given.packages, *(pin.name for pin in stated)} & self.pins.config.packages.keys():
            pins = self.given.old.get(name) or [pin for pin in stated if pin.name == name and pin.specifier]
            if self.before and any(_is_bare(self.before, scope, name) for scope in self.before.telling):
                continue
            oldest = [versions.parse(pin.version or min(pin.floors, default="")) for pin in pins]
            if oldest and all(oldest):
                upto = self.given.new.get(name)
                if self.before and all(pin.version for pin in pins):
                    upto = versions.normalise(max(filter(None, oldest)))
                found[name] = Window(versions.normalise(min(filter(None, oldest))), upto)
        return found

    def may_import(self, package: str) -> bool:
        return not self.imports.isdisjoint(imports.guesses(package))

    @cached_property
    def devices(self) -> set[str]:
        """The accelerators, other than NVIDIA's, that its code or its pins name."""
        stated = (pin.specifier for named in self.scopes.values() for some in named.values() for pin in some)
        found = {"rocm"} if any("rocm" in specifier for specifier in stated) else set()
        for file in self.tree.code:
            with suppress(InputError):
                found |= devices(" ".join(_DEVICE.findall(read_text(file))))
        return found

    def mentions(self, pattern: str, files: Iterable[Path] | None = None) -> bool:
        """Whether the text of any of the files, by default its code, has a match."""
        for file in self.tree.code if files is None else files:
            with suppress(InputError):
                if re.search(pattern, read_text(file)):
                    return True
        return False

    def exact_pins(self, directory: Path) -> dict[str, Pin]:
        """Each package's nearest exact pin, for the code in a directory."""
        folders = reversed((directory, *directory.parents))
        stated = (
            pin for folder in folders for some in self.scopes.get(folder, {}).values() for pin in some[:1]
        )
        return {pin.name: pin for pin in stated if pin.version and pin.name not in NOT_PACKAGES}

    def place(self, pin: Pin) -> Place:
        return Place(path=self.tree.relative(pin.path), line=pin.line)

    def cuda(self, directory: Path, package: str) -> tuple[str, Pin] | None:
        built = [(pin.cuda, pin) for pin in self.scopes.get(directory, {}).get(package, []) if pin.cuda]
        stated = [
            (".".join(pin.specifier[2:].split(".")[:2]), pin)
            for pin in self.pins.inherited(directory, CUDA)
            if pin.specifier[:2] == "=="
        ]
        return next(iter(built + stated), None)


def read(paths: Sequence[Path], config: Config, options: Options) -> Project:
    given, tree, environment = parse(options, config), files.walk_all(paths), options.environment
    team = ignores.read(tree)
    project = Project(tree, options, given, team, rules.load([*team.rules, *options.rules]), Scopes(config))
    if environment or options.dependencies:
        project.site_packages = locks.site_packages(environment or usual_environment(tree.root, "--deps"))
    if options.dependencies and project.site_packages:
        project.dependencies = _dependencies(project.site_packages)
    if environment and project.site_packages:
        installed, project.requires = locks.installed(project.site_packages)
        project.pins.settle(tree.root, installed)
    else:
        _gather(project, paths)
    if options.base is not None:
        project.base = base.read(tree, project.pins, options.base, list(paths))
    _note_pins(project, config)
    _note_unread(project, paths)
    return project


def _is_bare(scopes: Scopes, scope: Path, name: str) -> bool:
    return any(not pin.specifier for pin in scopes.telling[scope].get(name, ()))


def _gather(project: Project, paths: Sequence[Path]) -> None:
    tree = project.tree
    # Any file that is named alone is read for pins, whatever it is called.
    alone = tree.others[0] if len(paths) == 1 and paths[0].is_file() and not tree.code else None

    def pins_in(file: Path, within: bool) -> tuple[list[Pin], list[str]]:
        return pins.within(file) if within else pins.read(file, named=file == alone)

    setups = [file for file in tree.code if file.name == "setup.py"]
    project.pins.gather(tree, [*tree.others, *setups], tree.code, pins_in)


def _note_pins(project: Project, config: Config) -> None:
    earlier = project.before.problems if project.before else []
    for file, problem in (*project.pins.problems, *(one for one in earlier if one[0] in project.changed)):
        _note(project, file, problem)
    for pin, best in project.pins.contradictions:
        if pin.name in config.packages or pin.name in project.given.packages:
            project.unchecked.append(_contradiction(project, pin, best))


def _dependencies(site_packages: Path) -> list[Tree]:
    trees = [files.walk(site_packages, use_gitignore=False)]
    for root in editable.roots(site_packages):
        if root.exists():
            trees.append(files.walk(root))
        else:
            trees.append(Tree(root, unreadable=[(root, "an editable install points here, but it is gone")]))
    return trees


def _note_unread(project: Project, paths: Sequence[Path]) -> None:
    tree, named = project.tree, paths[0]
    for file, problem in project.team.problems:
        _note(project, file, problem)
    for walked in (tree, *project.dependencies):
        for path, why in walked.unreadable:
            _note(project, path, f"{tree.relative(path)}: {why}")
    if tree.data:
        first = tree.relative(tree.data[0])
        more = f" and {plural(len(tree.data) - 1, 'other file')}" if tree.data[1:] else ""
        message = f"{first}{more}, taken for data by size or number"
        project.unchecked.append(Unchecked(kind="file", path=first, message=message, incomplete=False))
    # A repository of deployments has commands and manifests, and no Python.
    is_deployment = named.is_dir() and any(not pins.accepts(file) for file in tree.configs)
    if tree.code or is_deployment:
        return
    message = (
        "the code, since no Python file or notebook was found, outside environments and what git ignores"
    )
    if named.is_file():
        message = f"the code, since only {named.name} was named; name its folder"
    project.unchecked.append(Unchecked(kind="file", message=message))


def _note(project: Project, file: Path, problem: str) -> None:
    message = problem.replace(f"{project.tree.root}{os.sep}", "")
    gap = Unchecked(kind="file", path=project.tree.relative(file), message=message)
    if gap not in project.unchecked:
        project.unchecked.append(gap)


def _contradiction(project: Project, pin: Pin, best: Pin) -> Unchecked:
    place = project.place(pin)
    stated = f"{pin.name} {pin.version}" if pin.version else f"{pin.name}{pin.specifier}"
    message = (
        f"which version is in use: {stated} in {place} contradicts {best.version} in {project.place(best)}"
    )
    # Both versions are checked.
    return Unchecked(kind="pin", package=pin.name, path=place.path, message=message, uncompared=False)


def usual_environment(root: Path, flag: str) -> Path:
    local = [
        root / name
        for name in (".venv", "venv", "env")
        if (root / name / "pyvenv.cfg").exists() or name == ".venv"
    ]
    active = [Path(value) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (value := os.environ.get(name))]
    for folder in local + active:
        if folder.is_dir():
            return folder
    raise InputError(
        f"{flag} needs an environment, and none is in the project or active. Name one with --env."
    )
