"""What a default stands for, and whether the new version takes it as an argument."""

import ast
import builtins
import re

from tracker.apidiff.api import binding, bodies, checks
from tracker.apidiff.api.definitions import Import
from tracker.apidiff.api.routes import Callee
from tracker.check.resolving import running
from tracker.check.resolving.version_pair import Api, VersionPair
from tracker.model.references import Reference

_PLACEHOLDER = re.compile(
    r"(?i)'(?:warn|deprecated|unset)'|[\w.]*(?:deprecat|sentinel|unset|missing|no_?default|no_?value)[\w.()]*"
)
# The entry of a parameter in a docstring, in NumPy's style or in Google's.
_DOCUMENTED = r"""(?m)^\s*{} ?[:(].*?\bdefault(?:s to |[=:] ?| )`?("[^"]*"|'[^']*'|[\w.+-]*\w)"""


def is_placeholder(default: str) -> bool:
    """Whether it only tells the function that no argument was given."""
    return _PLACEHOLDER.fullmatch(default) is not None


def meant(api: Api, callee: Callee, reference: Reference, parameter: str, default: str | None) -> str | None:
    """For a placeholder, the value that the body or the docstring puts in its place, where they tell."""
    if default is None or not is_placeholder(default):
        return default
    return (
        running.default(api, callee, reference, parameter) or _documented(api, callee, parameter) or default
    )


def _documented(api: Api, callee: Callee, parameter: str) -> str | None:
    name = callee.found.name
    for owner in (name, name.removesuffix(".__init__")):
        node = bodies.node(api.namespace, callee.found._replace(name=owner))
        text = ast.get_docstring(node) if node else None
        entry = re.search(_DOCUMENTED.format(re.escape(parameter)), text or "")
        if entry and (literal := checks.argument(parameter, entry[1], passed=False)):
            return repr(literal.value)
    return None


def is_accepted(apis: VersionPair, old: Callee, new: Callee, parameter: str, value: str) -> bool:
    """Whether the user can write `parameter=value`, as far as the signature and its module show."""
    is_named = any(binding.takes_by_name(signature, parameter) for signature in new.function.signatures)
    if not is_named and apis.new.keywords.fate(new, parameter).outcome in ("refused", "ignored"):
        return False
    literal = checks.argument(parameter, value, passed=False)
    if literal is None:
        # `np.float32` means the same in the user's code. A constant of the package's module does not.
        first = re.split(r"\W", value)[0]
        held = apis.old.namespace.modules[old.found.module].names.get(first)
        return hasattr(builtins, first) or (isinstance(held, Import) and held.name is None)
    if not isinstance(literal.value, str) or not literal.value.isidentifier():
        return True
    files = bodies.files(apis.old.namespace, old.found.module)
    was_an_option = any(bodies.selects_by(owner.tree(path), literal.value) for owner, path in files)
    return not was_an_option or literal.value in apis.new.quoted(new.found.module)
