"""Starts the recorder under a name of its own, and off the script's path."""

import importlib
import importlib.util
import json
import sys
from pathlib import Path
from types import ModuleType


def load(module: str) -> ModuleType:
    """Imports one of the recorder's modules."""
    if "_recorder" not in sys.modules:
        spec = importlib.util.spec_from_file_location("_recorder", Path(__file__).with_name("__init__.py"))
        assert spec
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"_recorder.{module}")


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]
    load("script").run(json.loads(Path(sys.argv[1]).read_bytes()))
