"""Records a release's interface in tests/promises/VERSION.yaml, which tests/test_promises.py then holds.

It records the tracker that is importable. For another checkout, put that on PYTHONPATH.
"""

import sys
import tempfile
from pathlib import Path

import yaml

import tracker

TESTS = Path(__file__).resolve().parent.parent / "tests"
HEADER = "# What {} offers, from scripts/record_interface.py. Users rely on each entry, so none may go.\n"


class Dumper(yaml.SafeDumper):
    def write_plain(self, text: str, split: bool = True) -> None:
        """Lines break between entries, never inside one."""
        super().write_plain(text, split=False)


def main() -> None:
    sys.path.insert(0, str(TESTS))
    from interface import collect

    target = TESTS / "promises" / f"{tracker.__version__}.yaml"
    if target.exists():
        sys.exit(f"{target}: this version is already recorded. Raise `tracker.__version__` first.")
    with tempfile.TemporaryDirectory() as folder:
        found = collect(Path(folder))
    sampled = {subject.split()[0] for subject in found["json"]}
    for command, entries in found["commands"].items():
        if "--format json" in entries and command.split()[-1] not in sampled:
            sys.exit(f"`{command}` prints JSON. Add a sample of it to tests/interface/outputs.py.")
    text = yaml.dump(found, Dumper=Dumper, default_flow_style=None, sort_keys=False, width=90)
    target.write_text(HEADER.format(tracker.__version__) + text, "utf-8", newline="\n")
    print(f"Recorded {Path(tracker.__file__).parent} in {target}")


if __name__ == "__main__":
    main()
