"""Tries a successor in the place of the old name.

A check of the edited code cannot do that: the old version lacks the new name, so there is nothing to compare.
"""

import ast
from typing import NamedTuple

from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Class, Import, ParsedModule
from tracker.apidiff.api.namespace import Namespace
from tracker.check.detectors.base import CheckContext
from tracker.check.successors.base import Successor
from tracker.check.version_pair import VersionPair


class _ShimFile(NamedTuple):
    """A module that has definitions and no text."""

    module: ParsedModule

    def definitions(self, path: str) -> ParsedModule:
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
    _add_shim(shimmed.new.namespace, apis.new.namespace, successor)
    word = successor.old.rpartition(".")[2]
    for file in context.files:
        if file.code and word not in file.code:
            continue
        for reference in file.references:
            if not apis.concerns(routes.steps(reference.route)[0]):
                continue
            known = {change.fact for change, _ in apis.affecting(reference)}
            for change, match in shimmed.affecting(reference):
                # The old name's own warning is meant to go.
                is_new = change.fact not in known and change.kind != "warning-expired"
                if is_new and change.effect and match.confidence != "low":
                    return False
    return True


def _add_shim(namespace: Namespace, original: Namespace, successor: Successor) -> None:
    """`original` is the same version's, and is asked so that `namespace` caches nothing from before."""
    old_owner, _, old_name = successor.old.rpartition(".")
    new_owner, _, new_name = successor.new.rpartition(".")
    owner, target = original.at(old_owner), original.at(successor.new)
    if successor.new in original.modules and target and not target.name:
        module = ParsedModule({name: Import(successor.new, name) for name in original.visible(successor.new)})
        _add_module(namespace, successor.old, module)
    elif owner and owner.is_class:
        definition = namespace.modules[owner.module].names.get(owner.name)
        if isinstance(definition, Class) and target and target.definition:
            members = definition.members | {old_name: target.definition}
            namespace.modules.define(owner.module, owner.name, definition._replace(members=members))
    else:
        if old_owner not in namespace.modules or not namespace.modules.files(old_owner)[1]:
            _add_module(namespace, old_owner, ParsedModule({}))
        namespace.modules.define(old_owner, old_name, Import(new_owner, new_name))


def _add_module(namespace: Namespace, name: str, module: ParsedModule) -> None:
    namespace.modules.add(_ShimFile(module), [f"{name.replace('.', '/')}.py"])
