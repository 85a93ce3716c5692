"""Can the target be installed at all? Its Python, its CUDA, and the pins around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packaging.specifiers import SpecifierSet

from tracker.check.knowledge import Knowledge
from tracker.check.project.pins.pin import CUDA, PYTHON, Pin
from tracker.check.project.plan import Step, requirements
from tracker.check.project.project import Project
from tracker.check.report import Blocker, Unchecked
from tracker.evidence import support
from tracker.model import versions
from tracker.model.releases import Listing, Support
from tracker.surface.outline import Outline

Note = Blocker | Unchecked | str


@dataclass
class Surroundings:
    """All that an upgrade has to fit."""

    project: Project
    knowledge: Knowledge
    steps: list[Step]

    def examine(self, step: Step) -> Iterator[Note]:
        """Blockers, what could not be checked, and warnings."""
        if step.old != step.new:
            yield from self.fit(step)
            yield from self._needs(step)

    def fit(self, step: Step) -> Iterator[Note]:
        """The part that needs nothing fetched about the target itself."""
        yield from self._python(step)
        yield from self._cuda(step)
        yield from self._held_back(step)

    def _blocker(self, step: Step, pin: Pin | None, **fields: str) -> Blocker:
        place = self.project.place(pin).model_dump() if pin else {}
        return Blocker.model_validate({"package": step.package, **fields, **place})

    def _row(self, step: Step) -> Support | None:
        return self.knowledge.matrix(step.package).get(versions.line(step.new))

    def _python(self, step: Step) -> Iterator[Note]:
        releases = self.knowledge.releases(step.package)
        listing = next((release.listing for release in releases if release.version == step.new), None)
        if listing and listing.yanked:
            reason = listing.yanked_reason or "no reason is given"
            yield f"{step.package} {step.new} is yanked from the index: {reason}."
        if given := self.project.given.python:
            notes = [self._one_python(step, listing, [given], None)]
        else:
            stated = self.project.inherited(step.directory, PYTHON)
            notes = [self._one_python(step, listing, _pythons(pin.specifier), pin) for pin in stated]
        yield from filter(None, notes)

    def _one_python(
        self, step: Step, listing: Listing | None, wanted: list[str], pin: Pin | None
    ) -> Note | None:
        """`wanted` are the Pythons that one statement admits, oldest first."""
        row, target = self._row(step), f"{step.package} {step.new}"
        if not listing and not row:
            message = f"which Pythons {target} supports"
            return Unchecked(kind="requirements", package=step.package, message=message, incomplete=False)
        if not wanted:
            return None
        if oldest := next(
            (python for python in wanted if listing and support.supports(listing, python)), None
        ):
            if oldest == wanted[0] or not pin or ">" not in pin.specifier:
                return None
            place = self.project.place(pin)
            return f"{target} needs Python {oldest} or newer, and {place} still admits {wanted[0]}."
        offered = row.pythons if row else ()
        elsewhere = next((python for python in wanted if python in offered), None)
        if elsewhere and self._is_extra(step, elsewhere):
            lacking = "but the package index does not carry that build"
            return f"{target} is built for Python {elsewhere}, {lacking}." if listing else None
        if listing:
            offered = listing.pythons or (listing.requires_python or "",)
        message = f"{target} does not support Python {wanted[-1]}; it supports {', '.join(offered)}"
        return self._blocker(step, pin, kind="python", message=message)

    def _is_extra(self, step: Step, python: str) -> bool:
        """Whether the index never had this Python. If it had, a patch release has dropped it."""
        listings = [r.listing for r in self.knowledge.releases(step.package) if r.listing]
        return not any(
            python in one.pythons for one in listings if versions.within(one.version, None, step.new)
        )

    def _cuda(self, step: Step) -> Iterator[Note]:
        given = self.project.given.cuda
        stated = (given, None) if given else self.project.cuda(step.directory, step.package)
        if not stated or not self.knowledge.config.package(step.package).matrix:
            return
        cuda, pin = stated
        row = self._row(step)
        if row is None or not row.cuda:
            message = (
                f"CUDA {cuda}, since the compatibility matrix lacks {step.package} {versions.line(step.new)}"
            )
            yield Unchecked(kind="cuda", package=step.package, message=message)
        elif not any(f"{built}.".startswith(f"{cuda}.") for built in row.cuda):
            message = f"{step.package} {step.new} has no build for CUDA {cuda}; it has {', '.join(row.cuda)}"
            yield self._blocker(step, pin, kind="cuda", message=message)

    def _staying(self, step: Step) -> list[Pin]:
        """The exact pins beside an upgrade that are not upgraded themselves."""
        moving = {other.package for other in self.steps if other.old != other.new}
        folders = [step.directory] if step.pin else list(self.project.scopes)
        scopes = [self.project.scopes.get(folder, {}) for folder in folders]
        return [
            pin
            for pins in scopes
            for name in pins
            if name not in (*moving, PYTHON, CUDA)
            for pin in pins[name]
            if pin.version
        ]

    def _held_back(self, step: Step) -> Iterator[Note]:
        worth_asking = {
            *self.knowledge.config.packages,
            *self.knowledge.config.package(step.package).companions,
        }
        staying = self._staying(step)
        unknown = ((pin.name, pin.version or "") for pin in staying)
        outlines = self.knowledge.outlines(key for key in unknown if key not in self.project.requires)
        for pin in staying:
            lines: Sequence[str] | None = self.project.requires.get((pin.name, pin.version or ""))
            if pin.name not in worth_asking and isinstance(
                held := outlines.get((pin.name, pin.version or "")), Outline
            ):
                lines = held.requires
            if lines is None and pin.name in worth_asking:
                lines = self.knowledge.requirements(pin.name, pin.version or "")
                if lines is None:
                    message = f"whether {pin.name} {pin.version} allows {step.package} {step.new}"
                    yield Unchecked(kind="requirements", package=pin.name, message=message)
            for name, wanted in requirements(lines):
                if name == step.package and not wanted.specifier.contains(step.new, prereleases=True):
                    message = f"{pin.name} {pin.version} holds {name} at {wanted.specifier}"
                    if _asks_for_newer(wanted.specifier, step.new):
                        yield f"{message}, which neither {step.old} nor {step.new} reaches."
                    else:
                        yield self._blocker(step, pin, kind="requirement", message=message)

    def _needs(self, step: Step) -> Iterator[Note]:
        """The target's own requirements, against the other tracked packages as they will be."""
        others: list[tuple[str, str, Pin | None]] = [
            (pin.name, pin.version or "", pin)
            for pin in self._staying(step)
            if pin.name in self.knowledge.config.packages
        ]
        others += [
            (o.package, o.new, o.pin)
            for o in self.steps
            if o.directory == step.directory and o.package != step.package
        ]
        if not others:
            return
        lines = self.knowledge.requirements(step.package, step.new)
        if lines is None:
            message = f"what {step.package} {step.new} requires"
            yield Unchecked(kind="requirements", package=step.package, message=message, incomplete=False)
        for name, wanted in requirements(lines):
            for other, version, pin in others:
                if other == name and not wanted.specifier.contains(version, prereleases=True):
                    message = f"{step.package} {step.new} needs {name}{wanted.specifier}, not {version}"
                    yield self._blocker(step, pin, kind="requirement", message=message)


def _asks_for_newer(specifier: SpecifierSet, version: str) -> bool:
    """Such a conflict was there before the upgrade, which only brings its end nearer."""
    unmet = [part for part in specifier if not part.contains(version, prereleases=True)]
    return all(part.operator in (">", ">=") for part in unmet)


def _pythons(specifier: str) -> list[str]:
    if specifier.endswith("+t"):
        return [specifier[2:].replace("+", "")]
    # `==3.11` in `requires-python` means the line, though PEP 440 would say 3.11.0 alone.
    return support.admitted(specifier)
