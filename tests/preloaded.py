"""Does once, in the fork server, the work that every command would otherwise do as it starts."""

import gc
import importlib
import pkgutil

import pytest  # noqa: F401 - multiprocessing imports the main module in each child.
import rich.table  # noqa: F401
import schema_cache

import tracker
from tracker.model.record import Record
from tracker.util.fingerprint import code_version

# These are programs, or run only in the environment under test.
_NOT_IMPORTED = ("__main__", "sitecustomize", "adapter", "recording")


def import_all(package):
    for module in pkgutil.iter_modules(package.__path__):
        if module.name not in _NOT_IMPORTED:
            imported = importlib.import_module(f"{package.__name__}.{module.name}")
            if module.ispkg:
                import_all(imported)


def build_validators(model):
    model.model_rebuild(raise_errors=False)
    for subclass in model.__subclasses__():
        build_validators(subclass)


import_all(tracker)
build_validators(Record)
code_version(tracker)
schema_cache.install()
# A collection would touch every object, and so copy each page into the child.
gc.freeze()
