"""The kinds of change between two versions. Each module here defines one, and is found by itself.

To add a kind, copy a module such as `now_property.py`, and the example beside it. `check`, `inspect`, the run
and the baseline all find it, and `base.py` explains each attribute.

- `find(symbol)` yields the changes in one symbol. `symbol.definitions` has the two definitions,
  `working_call` the two functions, `removal` a name that is gone, and `subclass` a class with its bases.
  `symbol.old` and `symbol.new` resolve any other route with `reach`, and `api/bodies.py` gives a definition's
  syntax tree.
- `affects(reference)` returns a `Match` that says why the code is harmed, or None.
- `NAME.toml` is the test, which `tests/apidiff/test_kinds.py` runs: a tiny `old` and `new` package, code that
  is `affected` and `unaffected`, and the `title`.

A new fact about a definition is a field in `api/definitions.py`, set in `functions.py` or `classes.py`. A new
fact about the user's code is a field of `Reference`, set in `usage/readers/python/`. For the kind to reach
stored comparisons, raise `DIFFER_VERSION` and run `scripts/rebuild_baseline.py`.
"""

import importlib
import pkgutil

from tracker.apidiff.kinds.base import KINDS, ApiChange

__all__ = ["KINDS", "ApiChange"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
