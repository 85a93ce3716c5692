"""The time of `plan` and `projects`, with the sources cached. It uses the index that your settings name.

python benchmarks/planning.py plan DATA PROJECT
python benchmarks/planning.py projects DATA PROJECT...    The projects are copied until there are fifty
"""

import shutil
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from speed import TRACKER, measure, median

from tracker.config import tracked as config

_PROJECTS = 50


def plan(data: str, project: str) -> None:
    checking, planning = ([TRACKER, command, project, "--data-dir", data] for command in ("check", "plan"))
    measure(planning)
    checks, plans = [], []
    for number in range(3):
        # No command may use what an earlier one has read of the project.
        for times, command in ((checks, checking), (plans, planning)):
            with tempfile.TemporaryDirectory() as folder:
                command[2] = shutil.copytree(project, Path(folder, str(number)))
                times.append(measure(command)[0])
    one_check, whole_plan = sorted(checks)[1], sorted(plans)[1]
    print(f"check {one_check:.1f} s; plan {whole_plan:.1f} s ({whole_plan / one_check:.1f} checks)")


def projects(data: str, *originals: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sources = Path(folder, "sources.yaml")
        sources.write_text(config.shipped().read_text("utf-8") + "watches: {all: {path: repos/*}}\n", "utf-8")
        for number, original in zip(range(_PROJECTS), cycle(originals)):
            shutil.copytree(original, Path(folder, "repos", f"{Path(original).name}-{number}"))
        for original in originals:
            measure([TRACKER, "check", original, "--data-dir", data])
        command = [TRACKER, "projects", "--sources", str(sources), "--data-dir", data]
        first, megabytes = measure(command)
        again = median(command, runs=3)
    print(f"{_PROJECTS} projects: {first:.1f} s, {megabytes:.0f} MB")
    print(f"unchanged: {again:.1f} s ({again / first:.2f} of that)")


if __name__ == "__main__":
    {"plan": plan, "projects": projects}[sys.argv[1]](*sys.argv[2:])
