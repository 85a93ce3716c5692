"""What to install, so that a project can be run under its pins and under an upgrade."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tracker.check.planning.plan import Span
from tracker.model import versions
from tracker.model.runs import Requirements
from tracker.usage.pins.pin import NOT_PACKAGES, PYTHON, Pin
from tracker.usage.project.project import Project
from tracker.usage.project.scopes import Scopes

_XDIST_FLAGS = ("-n", "--numprocesses", "--dist")


def before(project: Project, spans: Sequence[Span], command: Sequence[str]) -> Requirements:
    scopes = project.base.pins if project.base else project.pins
    pins = _pins(project, scopes)
    for span in reversed(spans):
        pins[span.package] = [_at_version(span.package, pins.get(span.package, []), span.old)]
    for name, own in project.given.old.items():
        pins[name] = own[:1]
    for tool in _test_tools(command):
        pins[tool] = [replace(pin, passive=False) for pin in pins.get(tool, [Pin(tool, "", Path())])]
    upgraded = {span.package for span in spans}
    needed, others, constraints = [], [], []
    for name, own in pins.items():
        lines = list(map(_line, own))
        if name in upgraded or name.startswith("pytest") or project.may_import(name):
            needed += lines
        elif not any(pin.passive or pin.conda for pin in own):
            others += lines
        constraints += [_line(replace(pin, extras="")) for pin in own if pin.specifier]
    root = project.tree.root
    return Requirements(
        python=_python(project, scopes),
        needed=tuple(needed),
        others=tuple(others),
        constraints=tuple(constraints),
        paths=tuple(str(folder) for folder in (root / "src", root) if folder.is_dir()),
    )


def after(project: Project, spans: Sequence[Span], installed: Mapping[str, str]) -> list[str]:
    """Returns the targets, and with `--base` every other pin that the old environment does not meet."""
    pins = _pins(project, project.pins)
    targets = {}
    for name, own in pins.items() if project.base else ():
        is_wanted = name in installed or project.may_import(name)
        if is_wanted and not (name in installed and all(pin.admits(installed[name]) for pin in own)):
            targets[name] = _line(own[0])
    for span in reversed(spans):
        targets[span.package] = _line(_at_version(span.package, pins.get(span.package, []), span.new))
    return list(targets.values())


def _pins(project: Project, scopes: Scopes) -> dict[str, list[Pin]]:
    """Returns the pins of the project's top folder, and of the folders below for what only they name."""
    pins: dict[str, list[Pin]] = {}
    for scope in sorted(scopes.effective, key=lambda folder: len(folder.parts)):
        for name, own in scopes.effective[scope].items():
            # What comes from a repository or a path would have to be built.
            from_index = [pin for pin in own if not pin.address]
            if name not in NOT_PACKAGES and from_index and not scope.is_file():
                # Of pins that contradict each other, the first is the best. Markers may tell them apart.
                pins.setdefault(name, list({pin.marker: pin for pin in reversed(from_index)}.values()))
    return pins


def _at_version(name: str, pins: Sequence[Pin], version: str) -> Pin:
    """Keeps the extras, and a build's tag such as `+cpu`."""
    for pin in pins:
        if pin.version == version:
            return replace(pin, marker="")
    return Pin(name, f"=={version}", Path(), extras=pins[0].extras if pins else "")


def _line(pin: Pin) -> str:
    requirement = f"{pin.name}{pin.extras}{pin.specifier}"
    return f"{requirement} ; {pin.marker}" if pin.marker else requirement


def _test_tools(command: Sequence[str]) -> list[str]:
    if list(command[:2]) != ["-m", "pytest"]:
        return []
    if any(word.startswith(_XDIST_FLAGS) for word in command):
        return ["pytest", "pytest-xdist"]
    return ["pytest"]


def _python(project: Project, scopes: Scopes) -> str | None:
    if project.given.python:
        return project.given.python
    for pin in scopes.inherited(project.tree.root, PYTHON):
        if pin.specifier.startswith("=="):
            return versions.line(pin.specifier.strip("=.*"))
        return pin.specifier
    return None
