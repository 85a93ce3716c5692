"""Which detections a rename can mend for certain.

The proof is one of these, and may come from a release on the way: the definition or its module has moved; the
old name only forwarded to the new one; the names differ only in case and underscores; or a warning or the
notes say "renamed". For a keyword in the notes, the new signature has to gain the new name, with the old
default.

A place is left if it is ignored, has a fallback or a test of the version, has `**` beside the keyword, or
also runs under other pins. So is a name that the project defines, patches or reads by name, and a key that
another file or a command overrides.
"""

import re
from itertools import accumulate, pairwise

from tracker.apidiff.api import binding
from tracker.apidiff.api.version import Api
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds import ApiChange
from tracker.check import successors
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.fixing import releases_between, shims
from tracker.check.fixing.splices import Rename
from tracker.check.successors.base import Successor
from tracker.check.version_pair import VersionPair

# Never written, whatever it is renamed from: it lets a checkpoint run code.
_BARRED = "weights_only"


class Prover:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._successors: dict[object, Successor | None] = {}

    def rename(self, detection: Detection) -> Rename | None:
        apis, change = self._context.apis, detection.api_change
        if apis is None or change is None or not _is_certain(detection, change):
            return None
        key = change.fact, detection.reference.route, detection.in_settings
        if key not in self._successors:
            self._successors[key] = self._successor(apis, detection, change)
        successor = self._successors[key]
        if successor is None:
            return None
        old, new, evidence, _ = successor
        if not change.parameter:
            is_member = "." in change.declaration.name
            module = _module_to_import(apis.new, new)
            return Rename(detection, "member" if is_member else "name", old, new, evidence, module)
        if change.symbol.call is None or _may_clash(change.symbol.call, detection, successor):
            return None
        return Rename(detection, "keyword", old, new, evidence)

    def _successor(self, apis: VersionPair, detection: Detection, change: ApiChange) -> Successor | None:
        context, successor = self._context, detection.successor
        if successor is None or not successor.proven:
            successor = releases_between.find_successor(apis, detection, change)
        if successor is None or successor.new == _BARRED:
            return None
        if change.parameter:
            return successor
        # A patch by that name would no longer reach the code that is edited.
        if not detection.in_settings and context.project.mentions(rf"""["']{re.escape(successor.old)}\b"""):
            return None
        return successor if shims.serves(context, apis, successor) else None


def _is_certain(detection: Detection, change: ApiChange) -> bool:
    """Not where the code tests a version, or we are unsure of the object or of who reads a setting."""
    if detection.is_weakened or detection.reference.guard or detection.reference.tried:
        return False
    if detection.confidence != "medium":
        return detection.confidence == "high"
    if change.parameter:
        return change.kind in successors.KEYWORD_KINDS and not detection.in_settings
    # Only a module's name can be followed for certain where the module may supply any.
    return "." not in change.declaration.name


def _may_clash(call: CallPair, detection: Detection, successor: Successor) -> bool:
    """Whether the call may give the new keyword already, or means something else by it."""
    reference = detection.reference
    if not detection.in_settings and (reference.more_keywords or reference.more_positional):
        return True
    if successor.new in reference.keywords:
        return True
    # `None` for a keyword on its way out says that it is not given, which the new one may take otherwise.
    passes_none = reference.keywords.get(successor.old) == "None"
    for signature in call.new.function.signatures:
        if successor.new in binding.slots(signature)[: len(reference.arguments)]:
            return True
        for parameter in signature:
            if passes_none and parameter.name == successor.new and parameter.default != "None":
                return True
    return False


def _module_to_import(api: Api, name: str) -> str | None:
    """Returns the module that a dotted name leads into, unless each package on the way loads the next."""
    if api.supplier(name) is None:
        return name.rpartition(".")[0]
    prefixes = accumulate(name.split("."), "{}.{}".format)
    modules = [prefix for prefix in prefixes if prefix in api.namespace.modules]
    if all(_loads(api, package, module) for package, module in pairwise(modules)):
        return None
    return modules[-1]


def _loads(api: Api, package: str, module: str) -> bool:
    for load in api.namespace.modules[package].loads:
        loaded = f"{api.namespace.absolute(package, load.module)}.{load.name or ''}."
        if not load.conditional and loaded.startswith(f"{module}."):
            return True
    return False
