"""What stands against a target by itself: malware, and the Python, platform and CUDA that it lacks."""

from collections.abc import Iterator

from tracker.check.installing.setups import Setups, pythons
from tracker.check.planning.plan import Step, is_newer, malware
from tracker.evidence import support
from tracker.model import versions
from tracker.model.machines import Machine
from tracker.model.releases import Support
from tracker.model.report import Blocker, BlockerKind, Unchecked
from tracker.usage.pins.pin import PYTHON, Option, Pin
from tracker.usage.project.project import Project

# A string is a warning.
Note = Blocker | Unchecked | str


def blocker(project: Project, pin: Pin | None, package: str, kind: BlockerKind, message: str) -> Blocker:
    place = project.place(pin).model_dump() if pin else {}
    return Blocker(package=package, kind=kind, message=message, **place)


def blocked_option(project: Project, option: Option, blocker: Blocker) -> str:
    """Returns the warning for what blocks one option, and not the project."""
    name = f"file {project.tree.relative(option.path)}"
    if option.name:
        name = f"`{option.name}` in {project.tree.relative(option.path)}"
    place = f" ({blocker.place})" if blocker.place else ""
    return f"The upgrade blocks the optional {name}: {blocker.message}{place}."


class TargetChecks:
    def __init__(self, setups: Setups) -> None:
        self.setups = setups
        self.project = setups.project
        self.lookups = setups.lookups

    def examine(self, step: Step) -> Iterator[Note]:
        yield from self.malware(step.package, step.new, step.pin)
        if not step.moves:
            return
        if record := malware(self.lookups, step.package, step.old):
            yield f"{step.package} {step.old} is malware ({record}). Replace every secret that it could read."
        yield from self._builds(step)

    def missing_build(self, step: Step) -> str | None:
        """Returns the first blocker's message, of those that an installer, too, would see."""
        for note in self._builds(step):
            if isinstance(note, Blocker) and note.kind != "cuda":
                return note.message
        return None

    def malware(self, package: str, version: str, pin: Pin | None) -> Iterator[Blocker]:
        if record := malware(self.lookups, package, version):
            message = f"{package} {version} is malware ({record}). Do not install it"
            yield blocker(self.project, pin, package, "malware", message)

    def _builds(self, step: Step) -> Iterator[Note]:
        applies = step.applies_on(self.setups.machine(step.directory))
        row = self.lookups.history.matrix(step.package).get(versions.line(step.new))
        if applies:
            yield from self._pythons(step, row)
        yield from self._platform(step)
        if applies and self.lookups.config.package(step.package).matrix:
            yield from self._cuda(step, row)

    def _platform(self, step: Step) -> Iterator[Note]:
        old = self.setups.listing(step.package, step.old)
        new = self.setups.listing(step.package, step.new)
        if not old or not new or not (new.wheels or new.sdist):
            return
        for platform, pin in self.setups.platforms(step.directory):
            machine = Machine(platform)
            if machine.has_wheel(new) or not machine.has_wheel(old) or not step.applies_on(machine):
                continue
            message = f"{step.package} {step.new} has no wheel for {platform}, as {step.old} had"
            if not new.wheels and "any" in old.wheels:
                yield f"{message}, and will be built from source."
                continue
            if new.wheels:
                message += f"; it has {', '.join(sorted(new.wheels))}"
            yield blocker(self.project, pin or step.pin, step.package, "platform", message)

    def _pythons(self, step: Step, row: Support | None) -> Iterator[Note]:
        listing = self.setups.listing(step.package, step.new)
        if listing and listing.yanked:
            reason = listing.yanked_reason or "no reason is given"
            yield f"{step.package} {step.new} is yanked from the index: {reason}."
        if given := self.project.given.python:
            yield from self._python(step, row, [given], None)
            return
        for pin in self.project.pins.inherited(step.directory, PYTHON):
            yield from self._python(step, row, pythons(pin.specifier), pin)

    def _python(self, step: Step, row: Support | None, wanted: list[str], pin: Pin | None) -> Iterator[Note]:
        """`wanted` are the Pythons that one pin admits, oldest first."""
        listing = self.setups.listing(step.package, step.new)
        target = f"{step.package} {step.new}"
        if not listing and not row:
            message = f"which Pythons {target} supports"
            yield Unchecked(kind="requirements", package=step.package, message=message, incomplete=False)
            return
        for python in wanted:
            if listing and support.supports(listing, python):
                if python != wanted[0] and pin and ">" in pin.specifier:
                    place = self.project.place(pin)
                    yield f"{target} needs Python {python} or newer, and {place} still allows {wanted[0]}."
                return
        offered = row.pythons if row else ()
        elsewhere = [python for python in wanted if python in offered]
        if elsewhere and not self._was_on_the_index(step, elsewhere[0]):
            if listing:
                lacking = "but the package index does not carry that build"
                yield f"{target} is built for Python {elsewhere[0]}, {lacking}."
        elif wanted:
            if listing:
                offered = listing.pythons or (listing.requires_python or "",)
            message = f"{target} does not support Python {wanted[-1]}; it supports {', '.join(offered)}"
            yield blocker(self.project, pin, step.package, "python", message)

    def _was_on_the_index(self, step: Step, python: str) -> bool:
        """If it was, and the matrix still has it, a patch release has dropped it."""
        return any(
            release.listing and python in release.listing.pythons and not is_newer(release.version, step.new)
            for release in self.lookups.fetch_releases(step.package)
        )

    def _cuda(self, step: Step, row: Support | None) -> Iterator[Note]:
        cuda, pin = self.project.given.cuda, None
        if not cuda and (stated := self.project.cuda(step.directory, step.package)):
            cuda, pin = stated
        if not cuda:
            return
        if row is None or not row.cuda:
            line = versions.line(step.new)
            message = f"CUDA {cuda}, since the compatibility matrix lacks {step.package} {line}"
            yield Unchecked(kind="cuda", package=step.package, message=message)
        elif not any(f"{built}.".startswith(f"{cuda}.") for built in row.cuda):
            message = f"{step.package} {step.new} has no build for CUDA {cuda}; it has {', '.join(row.cuda)}"
            found = blocker(self.project, pin, step.package, "cuda", message)
            if pin and pin.option and not self.setups.is_all_about(pin.option, step.package):
                yield blocked_option(self.project, pin.option, found)
            else:
                yield found
