"""Checks released packages against a version that they support, where every `high` error is suspect."""

import argparse
import os
import runpy
import tempfile
import zipfile
from pathlib import Path

from upgrades import SHARED

from tracker import Tracker

# Each package, with its framework as it was two years earlier and at a version that the package supports.
PACKAGES = [line.split() for line in Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", type=Path, help="a folder with the wheels of the packages and frameworks")
    parser.add_argument("data", type=Path, help="a data folder, which may be used again")
    parser.add_argument("--only", nargs="*", help="the packages to check")
    parser.add_argument("--reports", type=Path, help="a folder for each package's code and report")
    args = parser.parse_args()
    with (
        runpy.run_path(str(SHARED / "upstream.py"))["Upstream"](wheels=args.wheels) as server,
        tempfile.TemporaryDirectory() as scratch,
    ):
        os.environ.update(server.env)
        tracker = Tracker(data_dir=args.data)
        print("package", "lines", "changes", "findings", "high errors", sep="\t")
        for name, version, framework, old, new in PACKAGES:
            if args.only and name not in args.only:
                continue
            folder = (args.reports or Path(scratch)) / name
            with zipfile.ZipFile(next(args.wheels.glob(f"{name}-{version}-*.whl"))) as wheel:
                wheel.extractall(folder, [member for member in wheel.namelist() if member.endswith(".py")])
            lines = sum(file.read_bytes().count(b"\n") for file in folder.rglob("*.py"))
            report = tracker.check(folder, from_=[f"{framework}=={old}"], to=[f"{framework}=={new}"])
            errors = sum(f.confidence == "high" and f.change.effect == "error" for f in report.findings)
            print(name, lines, len(report.by_change()), len(report.findings), errors, sep="\t", flush=True)
            if args.reports:
                (args.reports / f"{name}.json").write_text(report.model_dump_json(indent=1), "utf-8")


if __name__ == "__main__":
    main()
