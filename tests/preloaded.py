"""Does once, in the fork server, the work that every command would otherwise do as it starts."""

import gc
import importlib
import pkgutil

import caches
import pytest  # noqa: F401 - multiprocessing imports the main module in each child.
import rich.table  # noqa: F401

import tracker
from tracker.classify.rules.terms import Cue
from tracker.model.record import Record
from tracker.publish import templating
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


def compile_templates_and_patterns():
    environment = templating._environment()
    for name in environment.list_templates():
        environment.get_template(name)
    for cue in gc.get_objects():
        if isinstance(cue, Cue):
            cue("")


import_all(tracker)
compile_templates_and_patterns()
build_validators(Record)
code_version(tracker)
caches.install()
# A collection would touch every object, and so copy each page into the child.
gc.freeze()
