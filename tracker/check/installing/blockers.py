"""What stands against a target by itself: malware, and the Python, platform and CUDA that it lacks."""

from collections.abc import Iterator
from dataclasses import dataclass

from tracker.check.installing import setups
from tracker.check.installing.setups import Setups
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Step, malware
from tracker.evidence import support
from tracker.model import versions
from tracker.model.machines import Machine
from tracker.model.releases import Listing, Support
from tracker.model.report import Blocker, Unchecked
from tracker.usage.pins.pin import PYTHON, Pin
from tracker.usage.project.project import Project

Note = Blocker | Unchecked | str


@dataclass
class Fitting:
    project: Project
    lookups: Lookups
    setups: Setups

    def examine(self, step: Step) -> Iterator[Note]:
        """Blockers, what could not be checked, and warnings."""
        yield from self.malware(step.package, step.new, step.pin)
        if step.old == step.new:
            return
        if record := malware(self.lookups, step.package, step.old):
            yield f"{step.package} {step.old} is malware ({record}). Replace every secret that it could read."
        yield from self.builds(step)
        if self._applies(step):
            yield from self._cuda(step)

    def builds(self, step: Step) -> Iterator[Note]:
        """The part that an installer, too, would see."""
        if self._applies(step):
            yield from self._python(step)
        yield from self._platform(step)

    def malware(self, package: str, version: str, pin: Pin | None) -> Iterator[Blocker]:
        if record := malware(self.lookups, package, version):
            place = self.project.place(pin).model_dump() if pin else {}
            message = f"{package} {version} is malware ({record}). Do not install it"
            yield Blocker(package=package, kind="malware", message=message, **place)

    def _applies(self, step: Step) -> bool:
        return not step.pin or self.setups.machine(step.directory).meets(step.pin.marker)

    def _platform(self, step: Step) -> Iterator[Note]:
        old, new = (setups.listing(self.lookups, step.package, end) for end in (step.old, step.new))
        if not old or not new or not (new.wheels or new.sdist):
            return
        for platform, pin in self.setups.platforms(step.directory):
            machine = Machine(platform)
            if machine.has_wheel(new) or not machine.has_wheel(old):
                continue
            if step.pin and not machine.meets(step.pin.marker):
                continue
            message = f"{step.package} {step.new} has no wheel for {platform}, as {step.old} had"
            if new.sdist and "any" in old.wheels:
                yield f"{message}, and will be built from source."
            else:
                offered = f"; it has {', '.join(sorted(new.wheels))}" if new.wheels else ""
                yield self._blocker(step, pin or step.pin, kind="platform", message=message + offered)

    def _blocker(self, step: Step, pin: Pin | None, **fields: str) -> Blocker:
        place = self.project.place(pin).model_dump() if pin else {}
        return Blocker.model_validate({"package": step.package, **fields, **place})

    def _row(self, step: Step) -> Support | None:
        return self.lookups.history.matrix(step.package).get(versions.line(step.new))

    def _python(self, step: Step) -> Iterator[Note]:
        listing = setups.listing(self.lookups, step.package, step.new)
        if listing and listing.yanked:
            reason = listing.yanked_reason or "no reason is given"
            yield f"{step.package} {step.new} is yanked from the index: {reason}."
        if given := self.project.given.python:
            notes = [self._one_python(step, listing, [given], None)]
        else:
            stated = self.project.pins.inherited(step.directory, PYTHON)
            notes = [self._one_python(step, listing, setups.pythons(pin.specifier), pin) for pin in stated]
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
        listings = [r.listing for r in self.lookups.fetch_releases(step.package) if r.listing]
        return not any(
            python in one.pythons for one in listings if versions.within(one.version, None, step.new)
        )

    def _cuda(self, step: Step) -> Iterator[Note]:
        given = self.project.given.cuda
        stated = (given, None) if given else self.project.cuda(step.directory, step.package)
        if not stated or not self.lookups.config.package(step.package).matrix:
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
