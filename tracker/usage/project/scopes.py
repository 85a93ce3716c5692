"""Which pins govern each directory, and each script or notebook that states its own."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from tracker.config.tracked import Config
from tracker.errors import InputError
from tracker.model.machines import Machine
from tracker.usage import pins
from tracker.usage.pins.pin import NOT_PACKAGES, PYTHON, Option, Pin, by_name
from tracker.usage.pins.reader import Load
from tracker.usage.project import files, optional_files
from tracker.util.text import decode, read_bytes

# Their pins are for building the documents, and not for the project.
_DOCUMENTATION = ("doc", "docs")


class Scopes:
    """A scope is a directory, or a file of code with pins of its own."""

    def __init__(self, config: Config, load: Load = read_bytes, named: Collection[Path] = ()) -> None:
        """The `named` files are read for pins whatever they are called."""
        self.config = config
        self._load = load
        self._named = named
        # For each scope and name: the pins that decide the version.
        self.effective: dict[Path, dict[str, list[Pin]]] = {}
        # For each scope: every pin.
        self.stated: dict[Path, list[Pin]] = {}
        # Each pin that contradicts a more exact one, with that one.
        self.contradictions: list[tuple[Pin, Pin]] = []
        self.problems: list[tuple[Path, str]] = []
        # What each file of pins states, with the files that it includes.
        self.by_file: dict[Path, list[Pin]] = {}
        # All files that were looked into, those above the project too.
        self.files: list[Path] = []
        self._tracked_names: dict[str, str] = {}
        for name, package in config.packages.items():
            self._tracked_names.update(dict.fromkeys([name, *package.pinned_as], name))

    def tracked_name(self, name: str) -> str:
        """Returns the name under which a package is tracked, such as torch for conda's pytorch."""
        return self._tracked_names.get(name, name)

    def renamed(self, found: list[Pin]) -> list[Pin]:
        renamed = []
        for pin in found:
            if pin.name in self._tracked_names:
                # conda's metapackages, such as `pytorch-gpu`, name no Python in their builds.
                pin = replace(pin, name=self.tracked_name(pin.name), build="")
            renamed.append(pin)
        return renamed

    def inherited(self, scope: Path, name: str) -> list[Pin]:
        """Returns the pins of the nearest scope that has any for a package."""
        for folder in (scope, *scope.parents):
            if found := self.effective.get(folder, {}).get(name):
                return found
        return []

    def effective_in(self, *scopes: Path) -> list[Pin]:
        found: list[Pin] = []
        for scope in scopes:
            found += chain(*self.effective.get(scope, {}).values())
        return found

    def all(self) -> list[Pin]:
        return list(chain(*self.stated.values()))

    def gather(self, tree: files.Tree, others: Iterable[Path], code: Sequence[Path]) -> None:
        """Reads the `others` for the pins of directories, and the `code` for those of single files."""
        with_code = tree.code_folders()
        found: dict[Path, dict[Path, list[Pin]]] = defaultdict(dict)
        for file in others:
            if not file.name.endswith(".py.lock") and ((stated := self._read(file)) or pins.accepts(file)):
                found[_scope_of(file, tree.root, with_code)][file] = stated
        for folder in files.above(tree.root):
            if by_name(chain(*found[tree.root].values())).keys() & self._tracked_names:
                break
            for file in files.pin_files(folder):
                if file not in self.files:
                    found[tree.root][file] = self._read(file)
        for folder, by_file in found.items():
            self.add(folder, optional_files.marked(by_file, self._text))
        for file in code:
            stated = self._record(file, *pins.read_inline(file, self._load))
            if stated and (lock := file.with_name(f"{file.name}.lock")).is_file():
                stated += self._read(lock)
            self.add(file, [pin for pin in stated if not self._is_met(pin, file.parent)])

    def narrowed(self, option: Option | None) -> "Scopes":
        """Returns the pins of an installation with one option alone, or with none."""
        narrowed = Scopes(self.config)
        for scope, stated in self.stated.items():
            chosen = [pin for pin in stated if pin.option in (None, option)]
            # A lock holds the packages of every option.
            unwanted = by_name(stated).keys() - {pin.name for pin in chosen if not pin.locked}
            unwanted &= {pin.name for pin in stated if pin.option}
            restated = {pin.name for pin in chosen if pin.option and pin.version}
            kept = []
            for pin in chosen:
                is_replaced = pin.name in restated and pin.version and not pin.option
                if pin.option or not (is_replaced or pin.name in unwanted):
                    kept.append(pin)
            narrowed.add(scope, kept)
        return narrowed

    def _text(self, file: Path) -> str:
        try:
            return decode(self._load(file) or b"")
        except InputError:
            return ""  # Reading its pins has reported that.

    def _read(self, file: Path) -> list[Pin]:
        found = self._record(file, *pins.read(file, self._load, file in self._named))
        if found:
            self.by_file[file] = found
        return found

    def _record(self, file: Path, found: list[Pin], problems: list[str]) -> list[Pin]:
        for problem in problems:
            self.problems.append((file, problem))
        if found or problems or pins.accepts(file):
            self.files.append(file)
        return self.renamed(found)

    def _is_met(self, pin: Pin, folder: Path) -> bool:
        """`pip install torch>=2` leaves alone the version that the project has, if that will do."""
        around = self.inherited(folder, pin.name)
        if pin.version or not around:
            return False
        return not pin.specifier or all(other.version and pin.admits(other.version) for other in around)

    def add(self, scope: Path, stated: list[Pin]) -> None:
        if not stated:
            return
        self.stated[scope] = stated
        self.effective[scope] = {}
        for name, rivals in by_name(dict.fromkeys(stated)).items():
            self.effective[scope][name] = self._decide(rivals)

    def _decide(self, rivals: list[Pin]) -> list[Pin]:
        """Where two pins contradict each other, we cannot tell which is out of date, and keep both."""
        highest = max(map(_authority, rivals))
        best = [pin for pin in rivals if _authority(pin) == highest]
        exact = {pin.version for pin in best if pin.version}
        if not exact or best[0].name in NOT_PACKAGES:
            return best
        applies = any(Machine().meets(pin.marker) for pin in best)
        for pin in rivals:
            if pin.version not in exact and not any(map(pin.admits, exact)):
                best.append(pin)
                if applies and Machine().meets(pin.marker):
                    self.contradictions.append((pin, best[0]))
        return best


def _scope_of(file: Path, root: Path, with_code: set[Path]) -> Path:
    """Pins in a folder with no code, such as `docker/`, are about the code around it."""
    for folder in file.parents:
        if folder in with_code or (folder.name in _DOCUMENTATION and root in folder.parents):
            return folder
    return root


def _authority(pin: Pin) -> tuple[bool, bool, bool]:
    """A lock knows better than a pin, a pin than a range, and a range than a bare name."""
    is_exact = bool(pin.version) or (pin.name == PYTHON and pin.specifier.startswith("=="))
    return pin.locked and is_exact, is_exact, bool(pin.specifier)
