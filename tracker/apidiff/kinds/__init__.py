"""The kinds of change between two versions. Each module here defines one, and is found by itself.

To add a kind, copy a module and the example beside it. `base.py` says what each part means.
"""

import importlib
import pkgutil

from tracker.apidiff.kinds.base import KINDS, ApiChange

__all__ = ["KINDS", "ApiChange"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
