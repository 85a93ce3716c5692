"""Whether ten times the files, places or bumps take more than ten times the processor time.

python benchmarks/upgrade_growth.py    It exits with 1 if one does, and needs Linux or macOS
"""

import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from scoring.index import WheelIndex
from speed import TRACKER

OLD = "def sumAll(a): return a + 1\ndef old_solve(): ..."
NEW = "def sum_all(a): return a + 1"
FACTOR = 10
MOST_PACKAGES = 300


def wheel(folder: Path, name: str, version: str, code: str) -> Path:
    path, info = folder / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{name}/__init__.py", code)
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
    return path


def files(project: Path, count: int) -> list[str]:
    for number in range(count):
        (project / f"m{number}.py").write_text(f"from gadget0 import sumAll\nx = sumAll({number})\n")
    return ["--diff", "--from=gadget0==1.0", "--to=gadget0==2.0"]


def places(project: Path, count: int) -> list[str]:
    calls = "".join(f"x{number} = gadget0.sumAll({number})\n" for number in range(count))
    (project / "a.py").write_text(f"import gadget0\n{calls}")
    return ["--diff", "--from=gadget0==1.0", "--to=gadget0==2.0"]


def bumps(project: Path, count: int) -> list[str]:
    pins = "".join(f"gadget{number}==1.0\n" for number in range(count))
    (project / "requirements.txt").write_text(pins)
    for number in range(count):
        (project / f"m{number}.py").write_text(f"import gadget{number}\ngadget{number}.old_solve()\n")
    git = ["git", "-C", project, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Pin"]):
        subprocess.run([*git, *arguments], check=True)
    (project / "requirements.txt").write_text(pins.replace("==1.0", "==2.0"))
    return ["--base", "HEAD"]


def seconds(make: Callable[[Path, int], list[str]], count: int, variables: dict[str, str]) -> float:
    """Of a first check, with an empty data folder."""
    with tempfile.TemporaryDirectory() as project, tempfile.TemporaryDirectory() as data:
        command = [TRACKER, "check", project, "--data-dir", data, *make(Path(project), count)]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != 1 or ("--diff" in command and done.stdout.count("sum_all(") < count):
        raise SystemExit(f"{make.__name__}: not the expected result\n{done.stdout[:2000]}{done.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        wheels = []
        for number in range(MOST_PACKAGES):
            wheels += [wheel(Path(folder), f"gadget{number}", *each) for each in (("1.0", OLD), ("2.0", NEW))]
        with WheelIndex(wheels) as index:
            variables = index.env | {"PIP_CONFIG_FILE": os.devnull, "PIP_FIND_LINKS": ""}
            for make, count in ((files, 100), (places, 300), (bumps, MOST_PACKAGES // FACTOR)):
                small, large = seconds(make, count, variables), seconds(make, FACTOR * count, variables)
                times = f"{small:.1f} s and {large:.1f} s ({large / small:.1f} times)"
                print(f"{count:,} {make.__name__} and {FACTOR * count:,}: {times}")
                worst = max(worst, large / small)
    return int(worst > FACTOR)


if __name__ == "__main__":
    sys.exit(main())
