"""What a default stands for, and whether the user can still pass it."""

import ast
import builtins
import re

from tracker.apidiff.api import bodies, checks, docstrings
from tracker.apidiff.api.checks import CallOutcome
from tracker.apidiff.api.definitions import Import
from tracker.apidiff.api.evaluation import NOT_GIVEN, is_sentinel
from tracker.apidiff.api.routes import Callee
from tracker.apidiff.api.version import Api
from tracker.apidiff.calls import CallPair
from tracker.model.confidence import Doubt

_LITERAL = re.compile(r"True|False|-?\d[\d.e_-]*|'[^']*'|[(\[][\d., -]*[)\]]")
# Parameters that decide only what is printed.
_COSMETIC = re.compile(r"verbos|log_level|progress|tqdm|quiet")
# Other ways to write one default.
_SPELLINGS = {"'no'": "False", "'off'": "False"}


def is_placeholder(default: str) -> bool:
    """Whether it only tells the function that no argument was given."""
    if default.startswith("'"):
        return default.lower() in ("'warn'", "'deprecated'", "'unset'")
    return is_sentinel(default) and re.fullmatch(r"[\w.()]+", default) is not None


def are_equal(old: str, new: str) -> bool:
    """A stub writes `...` for a default that it does not tell."""
    try:
        return "Ellipsis" in (old, new) or old == new or bool(ast.literal_eval(old) == ast.literal_eval(new))
    except (ValueError, SyntaxError, TypeError):
        return False


def doubt(parameter: str, old: str, new: str) -> Doubt:
    """How far two different defaults, as they are written, leave open that anything changes."""
    old, new = _respelled(old), _respelled(new)
    # 'deprecated' stands for "not given" while a parameter is retired.
    if new in (old, "'deprecated'") or _COSMETIC.search(parameter):
        return Doubt.SUSPECTED
    # A number that becomes a tuple is a new way to say it, more often than a new value.
    if old.startswith("(") != new.startswith("("):
        return Doubt.SUSPECTED
    # None or a constant's name usually stands for the real default, which has moved into the function.
    if not _LITERAL.fullmatch(old) or not _LITERAL.fullmatch(new):
        return Doubt.SUSPECTED
    return Doubt.MAY_BE_EQUIVALENT


def _respelled(default: str) -> str:
    if default.startswith(("(", "[")):
        return f"({default[1:-1].rstrip(',')})"
    return _SPELLINGS.get(default, default)


def filled_in(callee: Callee, outcome: CallOutcome | None, parameter: str) -> str | None:
    """The value that a function's body puts in the place of a parameter that was left out."""
    if outcome is None:
        return None
    replacement = outcome.replaced.get(f"self.{parameter}" if callee.declaration.is_class else parameter)
    if replacement and isinstance(replacement.value, bool | int | float | str):
        return repr(replacement.value)
    return None


def meant(api: Api, callee: Callee, outcome: CallOutcome | None, parameter: str, default: str) -> str:
    """For a placeholder, the value that the body or the docstring puts in its place, where they tell."""
    if not is_placeholder(default):
        return default
    filled = filled_in(callee, outcome, parameter)
    return filled or documented(docstrings.of_call(api, callee), parameter) or default


def documented(docstring: docstrings.Docstring, parameter: str) -> str | None:
    """The default that a docstring states, where that is a literal."""
    literal = checks.argument(parameter, docstring.default(parameter), passed=False)
    return repr(literal.value) if literal and literal.value is not NOT_GIVEN else None


def is_accepted(call: CallPair, parameter: str, value: str) -> bool:
    """Whether the user can write `parameter=value`, as far as the signature and its module show."""
    if call.new_api.keywords.outcome(call.new, parameter).status in ("refused", "ignored"):
        return False
    literal = checks.argument(parameter, value, passed=False)
    if is_placeholder(value):
        return False
    if literal is None:
        # `np.float32` means the same in the user's code. A constant of the package's module does not.
        first = re.split(r"\W", value)[0]
        meaning = call.old_api.namespace.modules[call.old.declaration.module].names.get(first)
        return hasattr(builtins, first) or (isinstance(meaning, Import) and meaning.name is None)
    if not isinstance(literal.value, str) or not literal.value.isidentifier():
        return True
    files = bodies.files(call.old_api.namespace, call.old.declaration.module)
    was_an_option = any(bodies.selects_by(owner.tree(path), literal.value) for owner, path in files)
    return not was_an_option or literal.value in call.new_api.namespace.modules.quoted(
        call.new.declaration.module
    )


def keeping(parameter: str, old_default: str) -> str | None:
    """The advice for a changed default."""
    if is_placeholder(old_default):
        return None
    return f"Keep the old behaviour with `{parameter}={old_default}`."
