"""What the user asks of a check, beside the project's own files."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tracker.errors import InputError
from tracker.model import machines
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.syntax import requirement
from tracker.util.text import suggest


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
    # A git revision, whose pins are what the project upgrades from.
    base: str | None = None
    platform: str | None = None
    # For a watch, which has no one to ask: a package that is not pinned may be at any version.
    assume_oldest: bool = False

    def arguments(self) -> list[str]:
        """Returns those that decide a check's result, as a command line has them."""
        given: dict[str, Sequence[object]] = {
            "--base": [self.base],
            "--from": self.from_,
            "--to": self.to,
            "--python": [self.python],
            "--cuda": [self.cuda],
            "--platform": [self.platform],
            "--env": [self.environment],
            "--rules": self.rules,
        }
        words = []
        for flag, values in given.items():
            for value in filter(None, values):
                words += [flag, str(value)]
        return words


@dataclass(frozen=True)
class Given:
    """The versions among the options, parsed. A target of None is the latest."""

    old: dict[str, list[Pin]]
    new: dict[str, str | None]
    python: str | None
    cuda: str | None
    platform: str | None
    # For `tracker plan`: each target is only the most that is wanted, and the other pins follow.
    are_ceilings: bool = False
    # And where each package is to end up. Knowing that spares the search for a version that mends it.
    goals: Mapping[str, str] = field(default_factory=dict)

    @property
    def packages(self) -> list[str]:
        return list(dict.fromkeys([*self.old, *self.new]))

    @property
    def is_whole_stack(self) -> bool:
        """Whether every pin that is tracked or imported moves, and not only those that are named."""
        if self.are_ceilings:
            return not self.new
        return not self.packages


def parse(options: Options, tracked_name: Callable[[str], str]) -> Given:
    if options.base is not None and (options.from_ or options.to or options.environment):
        raise InputError("--base takes both versions from the pins. Leave out --from, --to and --env.")
    old: dict[str, list[Pin]] = {}
    built_for = None
    for text in options.from_:
        pin = _pin("--from", text)
        name = tracked_name(pin.name)
        old.setdefault(name, []).append(Pin(name, pin.specifier, pin.path))
        built_for = built_for or pin.cuda
    new = {}
    for text in options.to:
        pin = _pin("--to", text)
        new[tracked_name(pin.name)] = pin.version
    python = _numbered("--python", options.python, "3.12")
    cuda = _numbered("--cuda", options.cuda, "12.6") or built_for
    return Given(old, new, python, cuda, _platform(options.platform))


def _platform(text: str | None) -> str | None:
    if text is None:
        return None
    if platform := machines.named(text):
        return platform
    raise InputError(f"--platform: '{text}' is not known. {suggest(text, machines.PLATFORMS)}")


def target(text: str) -> str:
    """Returns what `--to` names, as a requirement. A bare name is the latest."""
    pin = _pin("--to", text)
    if not pin.version:
        return pin.name
    return pin.name + pin.specifier


def _pin(flag: str, text: str) -> Pin:
    means_latest = flag == "--to" and re.fullmatch(r"(?!\d)[\w.-]+(?:==latest)?", text.strip())
    for pin in requirement(text, Path(), None):
        if pin.version or means_latest:
            return pin
    raise InputError(f"{flag}: '{text}' is not a package and a version. Write it like torch==2.14.0.")


def _numbered(flag: str, text: str | None, example: str) -> str | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d+\.\d+)(?:\.\d+)?(t?)", text)
    if not found:
        raise InputError(f"{flag}: '{text}' is not a version. Write it like {example}.")
    return found[1] + found[2]
