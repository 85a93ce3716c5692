"""Environments with small stand-in packages."""

import io
import os
import sysconfig
import venv
import zipfile
from pathlib import Path

import wheels

WIDGET = """
import dataclasses, logging, os, random, time, warnings
NEW = {new}
def squash(xs): return [max(x, 0.0) + NEW * (x == 0) for x in xs]
def steady(xs): return [x * (1 + 1e-9 * NEW) for x in xs]
def shuffled(xs): return xs[::-1] if NEW else xs
def rebuilt(xs): return list(helper(xs)) if NEW else xs
def helper(xs): return (x for x in xs)
def tokens(text): return {{"ids": [len(text)] + [0] * NEW}}
def noise(): return [random.random() for _ in range(3)]
def clock(): return time.time()
def masked(xs): return [-1e9, *(x / (1 + NEW) for x in xs)]
def scores(): return {{"took": time.time() % 1, "accuracy": 0.9 - NEW / 2}}
def fitted(): return Fit(0.5 + NEW)
Fit = dataclasses.make_dataclass("Fit", ["score"])
def each(xs, call): return [call(x) for x in xs[:1] * NEW + xs][NEW:]
def crash(): return os.abort() if NEW else 1.0
def hang(): return time.sleep(600 * NEW)
def legacy():
    if NEW: warnings.warn("`legacy` is deprecated", DeprecationWarning, stacklevel=2)
def logged():
    if NEW: logging.getLogger("widget").warning("`logged` is deprecated")
def reworded(): warnings.warn(f"It goes in {{3 + NEW}}.0", FutureWarning, stacklevel=2)
def inner(): legacy()
def count(): return 3.0 if NEW else 3
def fill(xs): xs[:] = xs if NEW else [x or 8 for x in xs]
def check(x):
    if not NEW: raise ValueError(x)
class Query:
    def save(self, name): open(name, "wb").write(bytes([255, *self.run()]))
    def __init__(self, rows): self._rows = rows
    def run(self): return self._rows[NEW:]
def save(xs, name): open(name, "wb").write(bytes([255, NEW, *xs]))
def soon(): return NEW or warnings.warn("It will be 1", FutureWarning, stacklevel=2) or 0
if not NEW:
    def old_solve(): ...
"""


def install(environment, name, version, code, requires=()):
    folder = site_packages(environment)
    with zipfile.ZipFile(
        io.BytesIO(wheels.build(name, version, {f"{name}/__init__.py": code}, requires))
    ) as wheel:
        wheel.extractall(folder)
        (folder / wheel.namelist()[-1]).write_text("".join(f"{path},,\n" for path in wheel.namelist()))


def site_packages(environment):
    return Path(sysconfig.get_path("purelib", vars={"base": str(environment)}, scheme="venv"))


def make_environments(folder, with_pytest=False):
    made = [folder / "old", folder / "new"]
    for new, version in enumerate(("1.0.0", "2.0.0")):
        venv.create(made[new], symlinks=os.name != "nt")
        install(made[new], "widget", version, WIDGET.format(new=new))
        if with_pytest:
            (site_packages(made[new]) / "ours.pth").write_text(sysconfig.get_path("purelib"))
    return made
