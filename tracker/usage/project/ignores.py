"""Findings that a team has looked at and set aside, each with its reason."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from tracker.errors import InputError
from tracker.model.changes import Change
from tracker.model.report import Finding
from tracker.usage.pins.reader import PinFile
from tracker.usage.pins.syntax import dig
from tracker.usage.project.files import Tree, above
from tracker.util.text import read_text, suggest

_KEYS = ("change", "path", "reason")


@dataclass(frozen=True)
class Ignore:
    """`change` is an id, a reference number or a symbol. None is any change."""

    reason: str
    change: str | None = None
    path: str | None = None

    def covers(self, finding: Finding) -> bool:
        return self.change is None or self.names(finding.change, finding.spot, finding.symbol)

    def names(self, change: Change, *aliases: str | None) -> bool:
        names = {change.id, *change.symbols, *map(str, change.refs), *aliases}
        return any(name.strip().lstrip("#") in names for name in (self.change or "").split(",") if name)


@dataclass
class TeamSettings:
    """`[tool.tracker]` of each pyproject.toml, which speaks for the directory that it is in."""

    ignores: list[tuple[Path, Ignore]] = field(default_factory=list)
    rules: list[Path] = field(default_factory=list)
    # A file that does not parse may hold rules.
    problems: list[tuple[Path, str]] = field(default_factory=list)

    def reason(self, file: Path, finding: Finding) -> str | None:
        for folder, ignore in self.ignores:
            if file.is_relative_to(folder) and ignore.covers(finding):
                relative = file.relative_to(folder).as_posix()
                pattern = (ignore.path or "*").rstrip("/")
                if fnmatchcase(relative, pattern) or fnmatchcase(relative, f"{pattern}/*"):
                    return ignore.reason
        return None

    def dismisses(self, root: Path, change: Change) -> bool:
        """For a change that has no line. The ignore has to name it, and to speak for the whole project."""
        for folder, ignore in self.ignores:
            if root.is_relative_to(folder) and ignore.path is None and ignore.names(change):
                return True
        return False


def read(tree: Tree) -> TeamSettings:
    settings = TeamSettings()
    around = [folder / "pyproject.toml" for folder in above(tree.root)]
    for file in tree.others + around:
        if file.name != "pyproject.toml" or not file.is_file():
            continue
        try:
            data = PinFile(file, read_text(file)).toml()
        except InputError as error:
            settings.problems.append((file, str(error)))
            continue
        for path in dig(data, "tool.tracker.rules.*"):
            settings.rules.append(file.parent / str(path))
        for entry in dig(data, "tool.tracker.ignore.*"):
            settings.ignores.append((file.parent, _ignore(file, entry)))
    return settings


def _ignore(file: Path, entry: object) -> Ignore:
    where = f"{file}: [[tool.tracker.ignore]]"
    if not isinstance(entry, dict) or not str(entry.get("reason", "")).strip():
        raise InputError(f'{where}: each needs a reason, as in {{ change = "torch.clamp", reason = "..." }}')
    for key in entry.keys() - set(_KEYS):
        raise InputError(f"{where}: '{key}' is not a key. {suggest(key, _KEYS)}")
    if not entry.keys() & {"change", "path"}:
        raise InputError(f"{where}: give a 'change', a 'path' or both")
    return Ignore(**{key: str(value) for key, value in entry.items()})
