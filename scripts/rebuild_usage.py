"""Counts which packages of scripts/sample.txt use each name of the tracked ones, for the baseline.

python scripts/rebuild_usage.py CACHE_DIR

Run it after a change to the sample or to sources.yaml. It downloads about 750 MB of wheels, and reads them
with the check's own reader. One version of each tracked package tells it which spellings mean one thing, and
which class a method comes from. It misses keywords in a dict that it cannot see into, and the methods of
objects of unknown class, except those that only tensors have. No package counts as a user of itself.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import downloads

from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.modules import Modules
from tracker.apidiff.api.namespace import OPAQUE, Declaration, Namespace
from tracker.apidiff.api.resolver import RouteResolver
from tracker.config import tracked
from tracker.evidence import usage
from tracker.evidence.usage import Usage
from tracker.frameworks.torch.flow import COMMON_METHODS
from tracker.model.references import Reference, has_unknown_head
from tracker.pipeline import inspection
from tracker.usage import readers
from tracker.usage.modules import PREFIX
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python.context import ScanFilter
from tracker.util.cache import Cache

CONFIG = tracked.load(tracked.shipped())
SAMPLE = Path(__file__).with_name("sample.txt")
# The versions that tell which spellings mean one thing, and whose a method is. They are as old as the sample.
DEFINITIONS = {
    "accelerate": "1.12.0",
    "datasets": "3.6.0",
    "diffusers": "0.33.0",
    "huggingface-hub": "0.36.0",
    "jax": "0.5.3",
    "keras": "3.0.0",
    "lightning": "2.5.5",
    "mlx": "0.26.2",
    "numpy": "2.0.0",
    "onnx": "1.18.0",
    "pandas": "1.4.0",
    "peft": "0.17.0",
    "scikit-learn": "1.1.0",
    "scipy": "1.9.0",
    "tensorflow": "2.16.1",
    "torch": "2.8.0",
    "torchvision": "0.21.0",
    "transformers": "4.54.0",
    "trl": "0.19.1",
    "vllm": "0.9.0",
    "xgboost": "1.6.0",
}
MODULES = {CONFIG.module(name): name for name in CONFIG.packages}
ALIASES = {short: full for package in CONFIG.packages.values() for short, full in package.aliases.items()}
SPELLINGS = {
    module: ALIASES[module]
    for package in CONFIG.packages.values()
    for name in package.pinned_as
    if (module := name.replace("-", "_")) in ALIASES
}
TENSORS = {
    CONFIG.module(name): package.tensor_class
    for name, package in CONFIG.packages.items()
    if package.tensor_class
}
LAST_POSITION = 4


class AnyWord(frozenset):
    """Makes the reader note every name."""

    def isdisjoint(self, other):
        return False


SCAN_FILTER = ScanFilter(
    modules=frozenset(MODULES),
    words=AnyWord(),
    tensor_classes=TENSORS,
    spellings=SPELLINGS,
    routed=frozenset([*MODULES, *SPELLINGS, PREFIX]),
)


def unpacked(name: str, version: str, cache: Path) -> Distribution:
    return inspection.read_wheel(downloads.wheel(name, version, cache), Cache(cache))


def module_of(name: str) -> str:
    return name.partition(".")[0]


class Counter:
    def __init__(self, namespace: Namespace) -> None:
        self.namespace, self.resolver = namespace, RouteResolver(namespace)
        self.usages: dict[str, Usage] = {}

    def count(self, file: ScannedFile, bit: int, own: str) -> None:
        for name, reference in (*self._named(file), *self._routed(file), *self._overridden(file)):
            if module_of(name) not in MODULES or module_of(name) == own:
                continue
            counted = self._usage(name, bit)
            if reference.called:
                counted.callers |= bit
                positions = range(min(len(reference.arguments), LAST_POSITION + 1))
                for way in (*filter(str.isidentifier, reference.keywords), *map(str, positions)):
                    counted.passers[way] |= bit

    def _usage(self, name: str, bit: int) -> Usage:
        key = self._key(name)
        if key not in self.usages:
            self.usages[key] = Usage(key, spellings=set(self._spellings(name)))
        self.usages[key].users |= bit
        owner = name.rpartition(".")[0]
        if owner.rpartition(".")[2][:1].isupper() and routes.CALL not in owner:
            self._usage(owner, bit)
        return self.usages[key]

    def _key(self, name: str) -> str:
        """Many routes lead to one member, and none of them spells it out, so they share a line."""
        if routes.CALL not in name or (found := self._found(name)) is None:
            return name
        return f"{module_of(name)}.{routes.CALL}.{found.module.partition('.')[2]}.{found.name}"

    def _named(self, file: ScannedFile) -> Iterator[tuple[str, Reference]]:
        """As in a check, a method that only tensors have is a tensor's, where its package is imported."""
        tensors = [tensor for module, tensor in TENSORS.items() if module in file.imported]
        for reference in file.references:
            for name in reference.dotted_names:
                method = name.rpartition(".")[2]
                if not has_unknown_head(name):
                    yield name, reference
                elif reference.called and method.rstrip("_") not in COMMON_METHODS and not is_builtin(method):
                    for tensor in tensors:
                        if self._found(f"{tensor}.{method}"):
                            yield f"{tensor}.{method}", reference

    def _routed(self, file: ScannedFile) -> Iterator[tuple[str, Reference]]:
        """The members of what a call gives, such as `load().generate`."""
        for reference in file.references:
            root, _, rest = reference.route.partition(".")
            route = f"{SPELLINGS.get(root, root)}.{rest}"
            is_member = f"{routes.CALL}." in rest and not rest.endswith(routes.CALL)
            if is_member and not has_unknown_head(route) and self._found(route):
                yield route, reference

    def _overridden(self, file: ScannedFile) -> Iterator[tuple[str, Reference]]:
        bases: dict[str, list[str]] = {}
        names_in_statement = defaultdict(list)
        for reference in file.references:
            names_in_statement[reference.span] += reference.dotted_names
            if reference.role == "class":
                bases[reference.route] = names_in_statement[reference.span]
            elif reference.role in ("method", "field"):
                owner, _, member = reference.route.rpartition(".")
                names = (f"{base}.{member}" for base in bases.get(owner, ()) if member != "__init__")
                yield from ((name, reference) for name in names if self._found(name))

    def _found(self, name: str) -> Declaration | None:
        for target in self.resolver.reach(routes.steps(name)):
            if target.declaration is not OPAQUE and target.declaration.name:
                return target.declaration
        return None

    def _spellings(self, name: str) -> Iterator[str]:
        if (found := self._found(name)) is None:
            return
        same = [found]
        if isinstance(found.definition, Class) and self.namespace.is_dataclass(found):
            same += [base for base in self.namespace.lineage(found).classes if base is not OPAQUE]
        for declaration in same:
            top, home = declaration.name.partition(".")[0], declaration.module
            meant = self.namespace.lookup(home, top)
            while module_of(home) == module_of(name):
                offered = self.namespace.lookup(home, top)
                if offered and meant and offered[:2] == meant[:2]:
                    yield f"{home}.{declaration.name}"
                home = home.rpartition(".")[0]


def is_builtin(method: str) -> bool:
    return any(hasattr(kind, method) for kind in (str, list, dict, set))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder for wheels, which may be used again")
    cache = parser.parse_args().cache
    cache.mkdir(parents=True, exist_ok=True)
    modules = Modules()
    for name, version in DEFINITIONS.items():
        distribution = unpacked(name, version, cache)
        modules.add(distribution, distribution.paths)
    counter = Counter(Namespace(modules))
    pins = [line for line in SAMPLE.read_text("utf-8").splitlines() if not line.startswith("#")]
    for number, (name, version) in enumerate(pin.split("==") for pin in pins):
        print(f"Reading {name} {version}", flush=True)
        user = unpacked(name, version, cache)
        sources = {cache / path: user.content(path) for path in user.paths if path.endswith(".py")}
        scan_filter = replace(SCAN_FILTER, home=(cache, PREFIX), drafts=sources)
        for file in readers.scan(list(sources), scan_filter, Cache(), only_importers=True):
            counter.count(file, 1 << number, CONFIG.module(name))
    by_module = defaultdict(list)
    for counted in counter.usages.values():
        by_module[module_of(counted.name)].append(counted)
    for module, package in MODULES.items():
        usage.write(package, module, by_module[module], pins)


if __name__ == "__main__":
    main()
