"""A project as the check sees it: its code, and the pins that govern each directory."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from tracker.check.project import editable, files, git, ignores, imports, pins
from tracker.check.project.files import Tree
from tracker.check.project.ignores import TeamSettings
from tracker.check.project.options import Given, Options, parse
from tracker.check.project.pins import locks
from tracker.check.project.pins.pin import CUDA, PYTHON, Pin
from tracker.check.report import Place, Unchecked
from tracker.classify.scope import devices
from tracker.config.tracked import Config
from tracker.errors import InputError
from tracker.evidence import rules
from tracker.model.changes import Change
from tracker.util.text import read_text

_DEVICE = re.compile(r"""["']\w{3,4}["':]""")


@dataclass
class Project:
    tree: Tree
    options: Options
    given: Given
    team: TeamSettings
    rules: list[Change]
    # For each directory, and each script or notebook that states its own, each name's most telling pins.
    scopes: dict[Path, dict[str, list[Pin]]] = field(default_factory=dict)
    requires: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    site_packages: Path | None = None
    # The installed code, where `--deps` asks for it.
    dependencies: list[Tree] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)

    def scope(self, file: Path) -> Path:
        """Where the search for a file's pins starts."""
        return file if file in self.scopes else file.parent

    @cached_property
    def imports(self) -> frozenset[str]:
        return imports.roots(self.tree.code)

    @cached_property
    def devices(self) -> set[str]:
        """The accelerators, other than NVIDIA's, that its code or its pins name."""
        stated = (pin.specifier for named in self.scopes.values() for some in named.values() for pin in some)
        found = {"rocm"} if any("rocm" in specifier for specifier in stated) else set()
        for file in self.tree.code:
            with suppress(InputError):
                found |= devices(" ".join(_DEVICE.findall(read_text(file))))
        return found

    def exact_pins(self, directory: Path) -> dict[str, Pin]:
        """Each package's nearest exact pin, for the code in a directory."""
        folders = reversed((directory, *directory.parents))
        stated = (
            pin for folder in folders for some in self.scopes.get(folder, {}).values() for pin in some[:1]
        )
        return {pin.name: pin for pin in stated if pin.version and pin.name not in (PYTHON, CUDA)}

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
    if options.dependencies and project.site_packages:
        project.dependencies = _dependencies(project.site_packages)
    if environment and project.site_packages:
        installed, project.requires = locks.installed(project.site_packages)
        _settle(project, config, tree.root, installed)
    else:
        for folder, stated in _pins_of_folders(project, config, path).items():
            _settle(project, config, folder, stated)
        for file in tree.code:
            _settle(project, config, file, _pins_of_code(project, config, file))
    _note_unread(project, path)
    return project


def _dependencies(site_packages: Path) -> list[Tree]:
    trees = [files.walk(site_packages, use_gitignore=False)]
    for root in editable.roots(site_packages):
        if root.exists():
            trees.append(files.walk(root))
        else:
            trees.append(Tree(root, unreadable=[(root, "an editable install points here, but it is gone")]))
    return trees


def _note_unread(project: Project, named: Path) -> None:
    tree = project.tree
    for file, problem in project.team.problems:
        _note(project, file, problem)
    for walked in (tree, *project.dependencies):
        for path, why in walked.unreadable:
            _note(project, path, f"{tree.relative(path)}: {why}")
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


def _pins_of_folders(project: Project, config: Config, path: Path) -> dict[Path, list[Pin]]:
    tree = project.tree
    found: dict[Path, list[Pin]] = defaultdict(list)
    with_code = {folder for file in tree.code for folder in file.parents}
    for file in (*tree.others, *(file for file in tree.code if file.name == "setup.py")):
        stated = _pins_in(file, project, named=not tree.code and file.name == path.name)
        if stated and not file.name.endswith(".py.lock"):
            # Pins in a folder with no code, such as `docker/`, are about the code around it.
            found[next(f for f in file.parents if f in with_code or f == tree.root)] += stated
    known = {*config.packages, *_spellings(config)}
    for folder in git.ancestors(tree.root):
        if not any(pin.name in known for pin in found[tree.root]):
            beside = (file for file in sorted(folder.iterdir()) if pins.accepts(file) and file.is_file())
            found[tree.root] += [pin for file in beside for pin in _pins_in(file, project)]
    return found


def _pins_in(file: Path, project: Project, named: bool = False) -> list[Pin]:
    found, problems = pins.read(file, named)
    for problem in problems:
        _note(project, file, problem)
    return found


def _pins_of_code(project: Project, config: Config, file: Path) -> list[Pin]:
    """`pip install torch>=2` leaves alone the version that the project has, if that will do."""
    found, problems = pins.within(file)
    for problem in problems:
        _note(project, file, problem)
    if found and (lock := file.with_name(f"{file.name}.lock")).is_file():
        found += _pins_in(lock, project)

    def is_met(pin: Pin) -> bool:
        around = project.inherited(file.parent, _spellings(config).get(pin.name, pin.name))
        met = (not pin.specifier or (other.version and pin.admits(other.version)) for other in around)
        return bool(around) and not pin.version and all(met)

    return [pin for pin in found if not is_met(pin)]


def _spellings(config: Config) -> dict[str, str]:
    return {other: name for name, package in config.packages.items() for other in package.pinned_as}


def _settle(project: Project, config: Config, scope: Path, stated: list[Pin]) -> None:
    """Where two statements contradict each other, we cannot tell which is out of date, and keep both."""
    if not stated:
        return
    spellings, by_name = _spellings(config), defaultdict(list)
    for pin in stated:
        name = spellings.get(pin.name, pin.name)
        by_name[name].append(replace(pin, name=name))
    project.scopes[scope] = {}
    for name, some in by_name.items():
        best = _most_telling(some)
        against = [] if name in (PYTHON, CUDA) else _contradicting(some, best)
        project.scopes[scope][name] = best + against
        if name in config.packages or name in project.given.packages:
            project.unchecked += (_contradiction(project, pin, best[0]) for pin in against)


def _contradicting(stated: list[Pin], best: list[Pin]) -> list[Pin]:
    exact = {pin.version for pin in best if pin.version}
    return [
        pin
        for pin in dict.fromkeys(stated)
        if exact and pin.version not in exact and not any(map(pin.admits, exact))
    ]


def _contradiction(project: Project, pin: Pin, best: Pin) -> Unchecked:
    place = project.place(pin)
    stated = f"{pin.name} {pin.version}" if pin.version else f"{pin.name}{pin.specifier}"
    message = (
        f"which version is in use: {stated} in {place} contradicts {best.version} in {project.place(best)}"
    )
    return Unchecked(kind="pin", package=pin.name, path=place.path, message=message)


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
