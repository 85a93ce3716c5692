"""A project as the check sees it: its code, and the pins that govern each directory."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.check.project import files, ignores, pins
from tracker.check.project.files import Tree
from tracker.check.project.ignores import TeamSettings
from tracker.check.project.options import Given, Options, parse
from tracker.check.project.pins import locks
from tracker.check.project.pins.pin import CUDA, PYTHON, Pin
from tracker.check.report import Place, Unchecked
from tracker.config.tracked import Config
from tracker.errors import InputError
from tracker.evidence import rules
from tracker.model.changes import Change


@dataclass
class Project:
    tree: Tree
    options: Options
    given: Given
    team: TeamSettings
    rules: list[Change]
    # For each directory, each name's most telling pins.
    scopes: dict[Path, dict[str, list[Pin]]] = field(default_factory=dict)
    requires: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    site_packages: Path | None = None
    unchecked: list[Unchecked] = field(default_factory=list)

    def place(self, pin: Pin) -> Place:
        return Place(path=self.tree.relative(pin.path), line=pin.line)

    def inherited(self, directory: Path, name: str) -> list[Pin]:
        folders = (directory, *directory.parents)
        return next(
            (self.scopes[folder][name] for folder in folders if name in self.scopes.get(folder, {})), []
        )

    def cuda(self, directory: Path, package: str) -> tuple[str, Pin] | None:
        built = [(pin.cuda, pin) for pin in self.scopes.get(directory, {}).get(package, []) if pin.cuda]
        stated = [
            (".".join(pin.specifier[2:].split(".")[:2]), pin)
            for pin in self.inherited(directory, CUDA)
            if pin.specifier[:2] == "=="
        ]
        return next(iter(built + stated), None)


def read(path: Path, config: Config, options: Options) -> Project:
    given, tree, environment = parse(options, config), files.walk(path), options.environment
    team = ignores.read(tree)
    project = Project(tree, options, given, team, rules.load([*team.rules, *options.rules]))
    if environment or options.dependencies:
        project.site_packages = locks.site_packages(environment or _usual_environment(tree.root))
    found: dict[Path, list[Pin]] = defaultdict(list)
    if environment and project.site_packages:
        found[tree.root], project.requires = locks.installed(project.site_packages)
    else:
        with_code = {folder for file in tree.code for folder in file.parents}
        for file in (*tree.others, *(file for file in tree.code if file.name == "setup.py")):
            if stated := _pins_in(file, project, named=path.is_file() and file.name == path.name):
                # Pins in a folder with no code, such as `docker/`, are about the code around it.
                found[next(f for f in file.parents if f in with_code or f == tree.root)] += stated
    spellings = {other: name for name, package in config.packages.items() for other in package.pinned_as}
    known = {*config.packages, *spellings}
    for folder in [] if environment else files.ancestors(tree.root):
        if not any(pin.name in known for pin in found[tree.root]):
            found[tree.root] += [
                pin for file in sorted(folder.iterdir()) if file.is_file() for pin in _pins_in(file, project)
            ]
    for folder, stated in found.items():
        by_name = defaultdict(list)
        for pin in stated:
            name = spellings.get(pin.name, pin.name)
            by_name[name].append(replace(pin, name=name))
        project.scopes[folder] = {name: _most_telling(some) for name, some in by_name.items()}
        project.unchecked += [
            gap for name in config.packages for gap in _overruled(project, by_name.get(name, []))
        ]
    if path.is_file() and not tree.code:
        project.unchecked.append(
            Unchecked(kind="file", message=f"the code, since only {path.name} was named; name its folder")
        )
    project.unchecked += [
        Unchecked(kind="file", path=tree.relative(p), message=f"{tree.relative(p)}: {why}")
        for p, why in tree.unreadable
    ]
    return project


def _pins_in(file: Path, project: Project, named: bool = False) -> list[Pin]:
    found, problems = pins.read(file, named and file.suffix not in files.CODE)
    for problem in problems:
        message = problem.replace(f"{project.tree.root}{os.sep}", "")
        project.unchecked.append(Unchecked(kind="file", path=project.tree.relative(file), message=message))
    return found


def _overruled(project: Project, stated: list[Pin]) -> Iterator[Unchecked]:
    """Exact pins that the lock contradicts. One of the two is out of date, and we cannot tell which."""
    locked = {pin.version for pin in stated if pin.locked and pin.version}
    for pin in stated:
        if locked and pin.version and pin.version not in locked:
            place = project.place(pin)
            message = f"{pin.name} {pin.version} in {place}, since the lock file has {min(locked)}"
            yield Unchecked(kind="pin", package=pin.name, path=place.path, message=message)


def _most_telling(stated: list[Pin]) -> list[Pin]:
    """A lock knows better than a pin, a pin than a range, and a range than a bare name."""

    def rank(pin: Pin) -> tuple[bool, bool, bool]:
        exact = pin.specifier.startswith("==") if pin.name == PYTHON else pin.version is not None
        return pin.locked and exact, exact, bool(pin.specifier)

    best = max(map(rank, stated))
    return list(dict.fromkeys(pin for pin in stated if rank(pin) == best))


def _usual_environment(root: Path) -> Path:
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
        "--deps needs an environment, and none is in the project or active. Name one with --env."
    )
