"""Confirms `tracker inspect` by importing both versions.

python benchmarks/confirm_removals.py OLD.whl NEW.whl OLD_PYTHON NEW_PYTHON
"""

import json
import subprocess
import sys
from pathlib import Path

from tracker.pipeline import inspection

_EXISTS = """
import importlib, json, sys, warnings
warnings.simplefilter("ignore")

def exists(path):
    parts = path.split(".")
    found = importlib.import_module(parts[0])
    for n, part in enumerate(parts[1:], 2):
        try:
            if n < len(parts) or not hasattr(found, part):
                found = importlib.import_module(".".join(parts[:n]))
                continue
        except ModuleNotFoundError as error:
            if not ".".join(parts[:n]).startswith(error.name or "?"):
                return None  # It needs a package that is not installed.
        except BaseException:
            return None
        try:
            found = getattr(found, part)
        except AttributeError:
            return False
        except Exception:
            return None
    return True

print("\\n" + json.dumps([exists(path) for path in json.load(sys.stdin)]))
"""


def exists(python: str, names: list[str]) -> list[bool | None]:
    done = subprocess.run(
        [python, "-c", _EXISTS], input=json.dumps(names), capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


def main() -> None:
    old_wheel, new_wheel, old_python, new_python = sys.argv[1:]
    facts = inspection.compare_files(Path(old_wheel), Path(new_wheel)).facts
    removals = [fact for fact in facts if fact.what in ("name-removed", "module-removed")]
    names = [fact.names[0] for fact in removals]
    results = list(zip(removals, exists(old_python, names), exists(new_python, names), strict=True))
    for label, private in (("public", False), ("private", True)):
        chosen = [row for row in results if row[0].private == private]
        tried = [row for row in chosen if None not in row[1:]]
        wrong = [row for row in tried if row[1:] != (True, False)]
        print(
            f"{label}: {len(tried) - len(wrong)} of {len(tried)} confirmed; {len(chosen) - len(tried)} "
            "could not be imported"
        )
        print(
            f"  {sum(bool(row[2]) for row in wrong)} are still there; the rest were absent from the old "
            "version too"
        )
        for fact, _, after in sorted(wrong, key=lambda row: not row[2])[:10]:
            print(f"  {fact.names[0]}: {'is still there' if after else 'was never there'}")


if __name__ == "__main__":
    main()
