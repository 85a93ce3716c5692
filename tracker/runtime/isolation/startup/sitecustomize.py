"""Starts the guard, leaves the path, and then runs the environment's own `sitecustomize`."""

import importlib
import importlib.util
import json
import os
import sys
from pathlib import Path


def start() -> None:
    here = Path(__file__).parent
    sys.path[:] = [entry for entry in sys.path if Path(entry) != here]
    spec = importlib.util.spec_from_file_location("_tracker_guard", here / "__init__.py")
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    rules = json.loads(Path(os.environ["TRACKER_GUARD_RULES"]).read_bytes())
    for part in ("redirect", "guard", "landlock"):
        importlib.import_module(f"{spec.name}.{part}").install(rules)
    sys.dont_write_bytecode = False


start()
_ours = sys.modules.pop("sitecustomize")
try:
    importlib.import_module("sitecustomize")
except ModuleNotFoundError as error:
    if error.name != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", _ours)
