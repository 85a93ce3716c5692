"""Answers the code's tests of a package's version, for the versions that the upgrade ends at."""

import ast
import re
from functools import lru_cache

from tracker.usage.readers.python.reader import Reader
from tracker.util.syntax import last_name

_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_MIRRORED = str.maketrans("<>", "><")
# A variable such as `torch_version` may as well be that of a checkpoint.
_INSTALLED = re.compile(r"_*([A-Z]+)_VERSION|_*(?:get_)?([a-z]+)_version\(\)")
_NAMED_BOUND = re.compile(
    r"_*(?:is_)?(?P<module>[a-z]+)_(?:version_)?(?:(?P<above>greater_(?:or_)?equal|ge|gte|at_least)|lt|less|lesser)"
    r"(?:_than)?_?v?(?P<bound>\d{1,4}(?:_\d{1,4}){0,2})"
)
_CAPABILITY = re.compile(r"_*(?:is|has)_([a-z]+)_(?!available$|installed$)\w+")
_LOOKS_BACK = re.compile(r"(?:^|_)(?:old|legacy|l[te]|less|below|before|pre|v?\d+$)")
_ABOUT_VERSIONS = re.compile(
    r"version(?!_info$)|greater_|lesser_|at_least|_(?:ge|gte|gt|le|lt|v)_?\d|_\d+_\d+"
)


@lru_cache(maxsize=4096)
def speaks_of_a_version(name: str, modules: frozenset[str]) -> bool:
    """Whether a name is about a version, or about what one can do, as `is_torch_with_mps` is."""
    if _ABOUT_VERSIONS.search(name.lower()):
        return True
    flag = _CAPABILITY.fullmatch(name.lower())
    return flag is not None and flag[1] in modules


def speaks_of_a_newer_version(name: str, modules: frozenset[str]) -> bool:
    return speaks_of_a_version(name, modules) and not _LOOKS_BACK.search(name.lower())


def truth(reader: Reader, test: ast.expr) -> bool | None:
    """Returns the outcome of a test after the upgrade, or None where it depends on something else."""
    match test:
        case ast.Name(name) if reader.variable(name).truth is not None and name not in reader.writes.rebound:
            return reader.variable(name).truth
        case ast.Name(name) | ast.Attribute(_, name) | ast.Call(ast.Name(name), []):
            # A flag from another file, such as `TORCH_GREATER_EQUAL_2_1`.
            if flag := _NAMED_BOUND.fullmatch(name.lower()):
                bound = _parts(flag["bound"].replace("_", "."))
                return _compare(reader, flag["module"], ">=" if flag["above"] else "<", bound)
        case ast.UnaryOp(ast.Not(), inner):
            outcome = truth(reader, inner)
            if outcome is not None:
                return not outcome
        case ast.BoolOp(operator, parts):
            outcomes, decisive = {truth(reader, part) for part in parts}, isinstance(operator, ast.Or)
            if decisive in outcomes:
                return decisive
            if None not in outcomes:
                return not decisive
        case ast.Compare(left, [operator], [right]) if type(operator) in _SIGNS:
            return _comparison(reader, left, _SIGNS[type(operator)], right)
        case ast.Call(function, [ast.Constant(str(sign)), limit]) if sign in _SIGNS.values():
            if helper := re.fullmatch(r"_?is_(\w+)_version", last_name(function)):
                return _compare(reader, helper[1], sign, _written_version(limit))
    return None


def _comparison(reader: Reader, left: ast.expr, sign: str, right: ast.expr) -> bool | None:
    if not _written_version(right):
        left, sign, right = right, sign.translate(_MIRRORED), left
    bound = _written_version(right)
    if not bound:
        return None
    module = _versioned_module(reader, left)
    if isinstance(right, ast.Constant):
        # Compared as text, "2.15" is below "2.6".
        for target in reader.filter.targets.get(module, ()):
            if (target >= str(right.value)) != (_parts(target) >= bound):
                return None
    return _compare(reader, module, sign, bound)


def _versioned_module(reader: Reader, node: ast.expr) -> str:
    """Returns the module whose version an expression gives, whole or its first parts."""
    module = ""
    for part in ast.walk(node):
        match part:
            case ast.Subscript(whole, _) if last_name(whole) == "__version__":
                return ""
            case ast.Subscript(_, ast.Constant(0) | ast.Slice(None | ast.Constant(0))):
                pass
            case ast.Subscript():
                return ""
            case ast.Attribute(ast.Name(name), "__version__" | "__version_info__"):
                module = reader.symbols.value_of(reader.variable(name).route).name
            case _:
                spelling = f"{last_name(part.func)}()" if isinstance(part, ast.Call) else last_name(part)
                if installed := _INSTALLED.fullmatch(spelling):
                    module = module or (installed[1] or installed[2]).lower()
    return module


def _compare(reader: Reader, module: str, sign: str, bound: tuple[int, ...]) -> bool | None:
    outcomes = {_outcome(_parts(target), sign, bound) for target in reader.filter.targets.get(module, ())}
    if not bound or len(outcomes) != 1:
        return None
    return outcomes.pop()


def _outcome(target: tuple[int, ...], sign: str, bound: tuple[int, ...]) -> bool | None:
    head = (*target, 0, 0, 0)[: len(bound)]
    if head > bound:
        return sign in (">", ">=", "!=")
    if head < bound:
        return sign in ("<", "<=", "!=")
    # Whether 2.1.1 is above "2.1" depends on how the code cut the version.
    return {">=": True, "<": False}.get(sign)


def _parts(version: str) -> tuple[int, ...]:
    if numbers := re.match(r"\d{1,9}(?:\.\d{1,9}){0,2}", version):
        return tuple(map(int, numbers[0].split(".")))
    return ()


def _written_version(node: ast.expr) -> tuple[int, ...]:
    """Returns the version in `"2.1"`, `(2, 1)` or `parse("2.1")`, and () for anything else."""
    match node:
        case ast.Constant(str(text)) | ast.Call(_, [ast.Constant(str(text))]):
            return _parts(text)
        case ast.Tuple(parts):
            numbers = [p.value for p in parts if isinstance(p, ast.Constant) and type(p.value) is int]
            if len(numbers) == len(parts):
                return tuple(numbers)
    return ()
