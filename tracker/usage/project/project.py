"""A project as the check sees it: its code, and the pins that govern each directory."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tracker.classify.scope import devices
from tracker.config.tracked import Config
from tracker.errors import InputError
from tracker.evidence import rules
from tracker.model import versions
from tracker.model.changes import Change
from tracker.model.places import Place
from tracker.model.report import Unchecked
from tracker.model.versions import Window
from tracker.usage import pins
from tracker.usage.pins.pin import CUDA, NOT_PACKAGES, Pin, by_name, versioned
from tracker.usage.project import base, environments, files, ignores, imports
from tracker.usage.project.base import Base
from tracker.usage.project.files import Tree
from tracker.usage.project.ignores import TeamSettings
from tracker.usage.project.kinds import text_of
from tracker.usage.project.options import Given, Options, parse
from tracker.usage.project.scopes import Scopes
from tracker.util.text import plural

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
    # With `--env`: what each installed version requires.
    requires: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    # The installed code, where `--deps` asks for it.
    dependencies: list[Tree] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)

    @property
    def changed(self) -> set[Path]:
        return self.base.changed if self.base else set()

    @property
    def scopes(self) -> dict[Path, dict[str, list[Pin]]]:
        return self.pins.effective

    def scope(self, file: Path) -> Path:
        """Returns where the search for a file's pins starts."""
        return file if file in self.scopes else file.parent

    @cached_property
    def imports(self) -> frozenset[str]:
        return imports.roots(self.tree.code)

    @property
    def windows(self) -> dict[str, Window]:
        """For each package whose oldest version in use is stated: the versions that a check can be about."""
        stated = self.pins.all()
        bare = set()
        if self.base:
            earlier = self.base.pins
            stated += earlier.all()
            for loose in self.base.loose:
                stated += loose.before + loose.now
            bare = {pin.name for pin in earlier.effective_in(*earlier.effective) if not pin.specifier}
        windows = {}
        for name, own in (by_name(versioned(stated)) | self.given.old).items():
            oldest = [versions.parse(pin.version or min(pin.floors, default="")) for pin in own]
            if name not in self.pins.config.packages or name in bare or None in oldest:
                continue
            ordered = sorted(filter(None, oldest))
            upto = self.given.new.get(name)
            if self.base and all(pin.version for pin in own):
                upto = versions.normalise(ordered[-1])
            windows[name] = Window(versions.normalise(ordered[0]), upto)
        return windows

    def may_import(self, package: str) -> bool:
        return not self.imports.isdisjoint(imports.guesses(package))

    @cached_property
    def devices(self) -> set[str]:
        """The accelerators, other than NVIDIA's, that the code or the pins name."""
        found = {"rocm" for pin in self.pins.all() if "rocm" in pin.specifier}
        for file in self.tree.code:
            found |= devices(" ".join(_DEVICE.findall(text_of(file))))
        return found

    def mentions(self, pattern: str, files: Iterable[Path] | None = None) -> bool:
        """Whether the text of any of the files, by default the code, has a match."""
        key = pattern, None if files is None else tuple(files)
        if key not in self._mentioned:
            searched = self.tree.code if key[1] is None else key[1]
            self._mentioned[key] = any(re.search(pattern, text_of(file)) for file in searched)
        return self._mentioned[key]

    @cached_property
    def _mentioned(self) -> dict[object, bool]:
        return {}

    @cached_property
    def files_by_word(self) -> dict[str, set[Path]]:
        """Of the code."""
        files = defaultdict(set)
        for file in self.tree.code:
            for word in set(re.findall(r"\w+", text_of(file))):
                files[word].add(file)
        return dict(files)

    def exact_pins(self, directory: Path) -> dict[str, Pin]:
        """Returns each package's nearest exact pin, for the code in a directory."""
        found = {}
        for folder in reversed((directory, *directory.parents)):
            for name, (pin, *_) in self.scopes.get(folder, {}).items():
                if pin.version and name not in NOT_PACKAGES and not pin.native:
                    found[name] = pin
        return found

    def place(self, pin: Pin) -> Place:
        return Place(path=self.tree.relative(pin.path), line=pin.line)

    def cuda(self, directory: Path, package: str) -> tuple[str, Pin] | None:
        """Returns the CUDA version that a package is built for, and the pin that says so."""
        found = [(pin.cuda, pin) for pin in self.scopes.get(directory, {}).get(package, []) if pin.cuda]
        # A wheel brings its own CUDA, so the index that it comes from says more than the image under it.
        for pin in sorted(self.pins.inherited(directory, CUDA), key=lambda pin: bool(pin.address)):
            if pin.specifier.startswith("=="):
                found.append((versions.line(pin.specifier[2:]), pin))
        return min(found, key=lambda stated: stated[1].option is not None, default=None)


def read(paths: Sequence[Path], config: Config, options: Options) -> Project:
    # A file that is named alone is read for pins, whatever it is called.
    named = [files.normal(paths[0].absolute())] if len(paths) == 1 else []
    scopes = Scopes(config, named=named)
    given = parse(options, scopes.tracked_name)
    tree = files.walk_all(paths)
    team = ignores.read(tree)
    project = Project(tree, options, given, team, rules.load([*team.rules, *options.rules]), scopes)
    if options.dependencies:
        project.dependencies = _dependencies(options.environment or usual_environment(tree.root, "--deps"))
    if options.environment:
        installed, project.requires = environments.installed(environments.site_packages(options.environment))
        scopes.add(tree.root, scopes.renamed(installed))
    else:
        scopes.gather(tree, [*tree.others, *filter(pins.accepts, tree.code)], tree.code)
    if options.base is not None:
        project.base = base.read(tree, scopes, options.base, paths)
    gaps = [*_unread_files(project), *_contradictions(project), *_unread_code(tree, paths[0])]
    project.unchecked = list(dict.fromkeys(gaps))
    return project


def _dependencies(environment: Path) -> list[Tree]:
    site_packages = environments.site_packages(environment)
    trees = [files.walk(site_packages, use_gitignore=False)]
    for root in environments.editable_roots(site_packages):
        if root.exists():
            trees.append(files.walk(root))
        else:
            trees.append(Tree(root, unreadable=[(root, "an editable install points here, but it is gone")]))
    return trees


def _unread_files(project: Project) -> Iterator[Unchecked]:
    tree = project.tree
    problems = project.pins.problems + project.team.problems
    if project.base:
        problems += project.base.problems
    for walked in (tree, *project.dependencies):
        for path, why in walked.unreadable:
            problems.append((path, f"{tree.relative(path)}: {why}"))
    for path, problem in problems:
        message = problem.replace(f"{tree.root}{os.sep}", "")
        yield Unchecked(kind="file", path=tree.relative(path), message=message)


def _contradictions(project: Project) -> Iterator[Unchecked]:
    for pin, best in project.pins.contradictions:
        if pin.name not in project.pins.config.packages and pin.name not in project.given.packages:
            continue
        place = project.place(pin)
        stated = f"{pin.name} {pin.version}" if pin.version else pin.name + pin.specifier
        message = (
            f"which version is in use: {stated} in {place} "
            f"contradicts {best.version} in {project.place(best)}"
        )
        # Both versions are checked.
        yield Unchecked(kind="pin", package=pin.name, path=place.path, message=message, uncompared=False)


def _unread_code(tree: Tree, named: Path) -> Iterator[Unchecked]:
    if tree.data:
        first = message = tree.relative(tree.data[0])
        if len(tree.data) > 1:
            message += f" and {plural(len(tree.data) - 1, 'other file')}"
        message += ", taken for data by size or number"
        yield Unchecked(kind="file", path=first, message=message, incomplete=False)
    if tree.code:
        return
    if named.is_file():
        yield Unchecked(kind="file", message=f"the code, since only {named.name} was named; name its folder")
    # A repository of deployments has commands and manifests, and no Python.
    elif all(map(pins.accepts, tree.configs)):
        message = (
            "the code, since no Python file or notebook was found, outside environments and what git ignores"
        )
        yield Unchecked(kind="file", message=message)


def usual_environment(root: Path, flag: str) -> Path:
    """Returns the environment in the project's folder, or else the active one."""
    for name in (".venv", "venv", "env"):
        if (root / name / "pyvenv.cfg").exists() or (name == ".venv" and (root / name).is_dir()):
            return root / name
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if (active := os.environ.get(variable)) and Path(active).is_dir():
            return Path(active)
    raise InputError(
        f"{flag} needs an environment, and none is in the project or active. Name one with --env."
    )
