"""Which pins govern each directory, and each script or notebook that states its own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from tracker.config.tracked import Config
from tracker.model.machines import Machine
from tracker.usage import pins
from tracker.usage.pins.pin import NOT_PACKAGES, PYTHON, Pin
from tracker.usage.project import files
from tracker.usage.project.files import Tree

# A file's pins, and what could not be read. The flag is true for what code states for itself.
Reader = Callable[[Path, bool], tuple[list[Pin], list[str]]]
# Their pins are for building the documents, and not for the project.
_APART = ("doc", "docs")


@dataclass
class Scopes:
    config: Config
    # For each scope: each name's most telling pins, and all that is stated.
    telling: dict[Path, dict[str, list[Pin]]] = field(default_factory=dict)
    stated: dict[Path, list[Pin]] = field(default_factory=dict)
    # Each pin that contradicts a more telling one, with that one.
    contradictions: list[tuple[Pin, Pin]] = field(default_factory=list)
    problems: list[tuple[Path, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # What each file of pins states, with the files that it includes.
    by_file: dict[Path, list[Pin]] = field(default_factory=dict)
    # All that were looked into, those above the project too.
    files: list[Path] = field(default_factory=list)

    def __post_init__(self) -> None:
        packages = self.config.packages.items()
        self._spellings = {other: name for name, package in packages for other in package.pinned_as}

    def inherited(self, directory: Path, name: str) -> list[Pin]:
        folders = (directory, *directory.parents)
        return next((self.telling[one][name] for one in folders if name in self.telling.get(one, {})), [])

    def spelled(self, name: str) -> str:
        return self._spellings.get(name, name)

    @cached_property
    def by_path(self) -> dict[Path, list[Pin]]:
        """The pins that stand in each file itself. Ask once all are gathered."""
        found = defaultdict(list)
        for pin in (pin for stated in self.stated.values() for pin in stated):
            found[pin.path].append(pin)
        return found

    def gather(self, tree: Tree, others: Iterable[Path], code: Sequence[Path], read: Reader) -> None:
        def pins_in(file: Path, within: bool = False) -> list[Pin]:
            found, problems = read(file, within)
            self.problems += ((file, problem) for problem in problems)
            self.files += [file] if found or problems or pins.accepts(file) else []
            self.by_file |= {file: found} if found and not within else {}
            return found

        found: dict[Path, list[Pin]] = defaultdict(list)
        homes = {tree.root, *(folder for file in tree.code for folder in file.parents)} - {*tree.root.parents}
        for file in (file for file in others if not file.name.endswith(".py.lock")):
            if stated := pins_in(file):
                # Pins in a folder with no code, such as `docker/`, are about the code around it.
                own = (f for f in file.parents if f in homes or (f.name in _APART and tree.root in f.parents))
                found[next(own, tree.root)] += stated
        known = {*self.config.packages, *self._spellings}
        for folder in files.above(tree.root):
            if not any(pin.name in known for pin in found[tree.root]):
                beside = (file for file in files.pin_files(folder) if file not in self.files)
                found[tree.root] += [pin for file in beside for pin in pins_in(file)]
        for folder, stated in found.items():
            self.settle(folder, stated)
        for file in code:
            stated = pins_in(file, within=True)
            if stated and (lock := file.with_name(f"{file.name}.lock")).is_file():
                stated += pins_in(lock)
            self.settle(file, [pin for pin in stated if not self._is_met(pin, file.parent)])

    def _is_met(self, pin: Pin, folder: Path) -> bool:
        """`pip install torch>=2` leaves alone the version that the project has, if that will do."""
        around = self.inherited(folder, self.spelled(pin.name))
        met = (not pin.specifier or (other.version and pin.admits(other.version)) for other in around)
        return bool(around) and not pin.version and all(met)

    def settle(self, scope: Path, stated: list[Pin]) -> None:
        """Where two statements contradict each other, we cannot tell which is out of date, and keep both."""
        if not stated:
            return
        self.stated[scope] = [replace(pin, name=self.spelled(pin.name)) for pin in stated]
        by_name = defaultdict(list)
        for pin in self.stated[scope]:
            by_name[pin.name].append(pin)
        self.telling[scope] = {}
        for name, some in by_name.items():
            best = _most_telling(some)
            against = [] if name in NOT_PACKAGES else _contradicting(some, best)
            self.telling[scope][name] = best + against
            self.contradictions += ((pin, best[0]) for pin in against if _share_a_machine(pin, best))


def _share_a_machine(pin: Pin, others: list[Pin]) -> bool:
    return Machine().meets(pin.marker) and any(Machine().meets(other.marker) for other in others)


def _contradicting(stated: list[Pin], best: list[Pin]) -> list[Pin]:
    exact = {pin.version for pin in best if pin.version}
    return [
        pin
        for pin in dict.fromkeys(stated)
        if exact and pin.version not in exact and not any(map(pin.admits, exact))
    ]


def _most_telling(stated: list[Pin]) -> list[Pin]:
    """A lock knows better than a pin, a pin than a range, and a range than a bare name."""

    def rank(pin: Pin) -> tuple[bool, bool, bool]:
        exact = pin.specifier.startswith("==") if pin.name == PYTHON else pin.version is not None
        return pin.locked and exact, exact, bool(pin.specifier)

    best = max(map(rank, stated))
    return list(dict.fromkeys(pin for pin in stated if rank(pin) == best))
