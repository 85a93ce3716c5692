"""Starts the recorder under a name of its own, and off the script's path."""

import importlib
import importlib.util
import json
import sys
from pathlib import Path
from types import ModuleType


def load(folder: str, name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, Path(folder, "__init__.py"))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]
    load(str(here), "_recorder")
    importlib.import_module("_recorder.script").run(json.loads(Path(sys.argv[1]).read_bytes()), load)
