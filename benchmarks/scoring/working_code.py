"""Checks released packages against a version that they support, where every `high` error is suspect."""

import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scoring import services
from scoring.cases import Options, Result, describe


class Case(NamedTuple):
    package: str
    version: str
    framework: str
    # The framework as it was two years earlier, and at a version that the package supports.
    old: str
    new: str

    def pins(self) -> tuple[str, str, str]:
        return (
            f"{self.package}=={self.version}",
            f"{self.framework}=={self.old}",
            f"{self.framework}=={self.new}",
        )


def pins(cases: list[Case]) -> set[str]:
    return set().union(*(case.pins() for case in cases))


def unpack(wheel: Path, folder: Path) -> int:
    """Unpacks the Python files, and returns how many lines they have."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder, [name for name in archive.namelist() if name.endswith(".py")])
    return sum(file.read_bytes().count(b"\n") for file in folder.rglob("*.py"))


def score(options: Options) -> Iterator[Result]:
    cases = [Case(*row.split()) for row in options.path("working-code.tsv").read_text("utf-8").splitlines()]
    chosen = [case for case in cases if options.chooses(case.package)]
    with services.tracker_with_wheels(options, pins(chosen), pins(cases)) as tracker:
        for case in chosen:
            package, old, new = case.pins()
            with tempfile.TemporaryDirectory() as folder:
                lines = unpack(services.find_wheel(package, options.wheels), Path(folder))
                report = tracker.check(folder, from_=[old], to=[new])
            errors = sum(f.confidence == "high" and f.change.effect == "error" for f in report.findings)
            counts = (
                f"{len(report.by_change())} changes\t{len(report.findings)} findings\t{errors} high errors"
            )
            details = describe("verdict", report)
            yield Result(case.package, not errors, f"{lines} lines\t{counts}", case.framework, details)
