"""Tries a successor in the place of the old name.

A check of the edited code cannot do that: the old version lacks the new name, so there is nothing to compare.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Class, Import, Module
from tracker.apidiff.api.namespace import Namespace
from tracker.check.detectors.base import CheckContext
from tracker.check.successors.base import Successor
from tracker.check.version_pair import VersionPair


class _Made(NamedTuple):
    module: Module

    def definitions(self, path: str) -> Module:
        return self.module

    def content(self, path: str) -> bytes:
        return b""

    def tree(self, path: str) -> ast.Module:
        return ast.Module([], [])

    def block(self, path: str, name: str) -> ast.Module:
        return self.tree(path)


def serves(context: CheckContext, apis: VersionPair, successor: Successor) -> bool:
    """Whether all that the code does with the old name means the same with the new one behind it."""
    shimmed = VersionPair(context.lookups, apis.moving, apis.pins, apis.own)
    _shim(shimmed.new.namespace, apis.new.namespace, successor)
    word = successor.old.rpartition(".")[2]
    uses = [
        reference
        for file in context.files
        if word in file.code or not file.code
        for reference in file.references
    ]
    for reference in (reference for reference in uses if apis.concerns(routes.steps(reference.name)[0])):
        known = {change.fact for change, _ in apis.affecting(reference)}
        for change, match in shimmed.affecting(reference):
            if change.fact not in known and change.effect and match.confidence != "low":
                return False
    return True


def _shim(namespace: Namespace, plain: Namespace, successor: Successor) -> None:
    """`plain` is the same version's, and is asked so that `namespace` remembers nothing from before."""
    (owner, _, old), (home, _, new) = (name.rpartition(".") for name in successor[:2])
    holder, target = plain.at(owner), plain.at(successor.new)
    if successor.new in plain.modules and target and not target.name:
        names = {name: Import(successor.new, name) for name in plain.visible(successor.new)}
        namespace.modules.add(_Made(Module(dict(names))), [f"{successor.old.replace('.', '/')}.py"])
    elif holder and isinstance(holder.definition, Class):
        held = namespace.modules[holder.module].names.get(holder.name)
        if isinstance(held, Class) and target and target.definition:
            held.members[old] = target.definition
    else:
        if owner not in namespace.modules or not namespace.modules.files(owner)[1]:
            namespace.modules.add(_Made(Module({})), [f"{owner.replace('.', '/')}.py"])
        namespace.modules[owner].names[old] = Import(home, new)


def needs_import(apis: VersionPair, name: str) -> str | None:
    """The module that a dotted name leads into, unless each package on the way loads the next."""
    namespace, parts = apis.new.namespace, name.split(".")
    if apis.new.supplier(name) is None:
        return name.rpartition(".")[0]
    chain = [".".join(parts[:length]) for length in range(1, len(parts) + 1)]
    chain = [one for one in chain if one in namespace.modules]
    for package, module in pairwise(chain):
        if module not in _loaded(namespace, package):
            return chain[-1]
    return None


def _loaded(namespace: Namespace, package: str) -> Iterator[str]:
    for one in (one for one in namespace.modules[package].loads if not one.conditional):
        module = namespace.absolute(package, one.module)
        parts = (f"{module}.{one.name}" if one.name else module).split(".")
        yield from (".".join(parts[:length]) for length in range(1, len(parts) + 1))
