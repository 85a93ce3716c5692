"""What pytest imports for `-p tracker_recorder`, also in xdist's workers. The hooks are in `suite.py`."""

import json
import os
import runpy
from pathlib import Path
from typing import Any


def pytest_addoption(pluginmanager: Any) -> None:
    """It is the first hook, and comes before any `conftest.py` is imported."""
    load = runpy.run_path(str(Path(__file__).parents[1] / "__main__.py"))["load"]
    plan = json.loads(Path(os.environ["TRACKER_RECORDER_PLAN"]).read_bytes())
    pluginmanager.register(load("suite").SuiteRecorder(plan))
