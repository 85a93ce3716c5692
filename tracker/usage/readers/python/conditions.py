"""What a condition says of the code under it: which versions run it."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from tracker.util.syntax import last_name

_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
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
    """Or of what a version can do, as `is_torch_with_mps` does."""
    if _ABOUT_VERSIONS.search(name.lower()):
        return True
    flag = _CAPABILITY.fullmatch(name.lower())
    return flag is not None and flag[1] in modules


def asks_for_newer(test: ast.expr, body: Sequence[ast.AST], modules: frozenset[str]) -> bool:
    """Whether an `if` has its `else` for versions that lack a feature, or a method which its body calls."""
    match test:
        case ast.Call(ast.Name("hasattr"), [_, ast.Constant(str(method))]):
            calls = (part for one in body for part in ast.walk(one) if isinstance(part, ast.Call))
            return "_" in method.strip("_") and any(last_name(call.func) == method for call in calls)
        case ast.Name() | ast.Attribute() | ast.Call(_, []):
            name = last_name(getattr(test, "func", test))
            return speaks_of_a_version(name, modules) and not _LOOKS_BACK.search(name.lower())
    return False


def instances(test: ast.expr, taken: bool) -> Iterator[tuple[str, ast.expr]]:
    """Each variable that is known to be of a class where a test comes out as `taken`, with that class."""
    match test:
        case ast.Call(
            ast.Name("isinstance"),
            [ast.Name(name), ast.Name() | ast.Attribute(ast.Name() | ast.Attribute()) as kind],
        ) if taken:
            yield name, kind
        case ast.UnaryOp(ast.Not(), inner):
            yield from instances(inner, not taken)
        case ast.BoolOp(operator, parts) if isinstance(operator, ast.And) == taken:
            yield from (found for part in parts for found in instances(part, taken))


class Versions:
    """Answers tests of a package's version for the versions that the upgrade ends at."""

    def __init__(self, targets: Mapping[str, tuple[str, ...]], module_of: Callable[[ast.expr], str]) -> None:
        self._targets, self._module_of = targets, module_of

    def truth(self, test: ast.expr, flag: Callable[[str], bool | None]) -> bool | None:
        """None where it depends on something else. `flag` gives the truth of a variable."""
        match test:
            case ast.Name(name):
                known = flag(name)
                return self._by_its_name(name) if known is None else known
            case ast.Attribute(_, name) | ast.Call(ast.Name(name), []):
                return self._by_its_name(name)
            case ast.UnaryOp(ast.Not(), inner):
                return None if (found := self.truth(inner, flag)) is None else not found
            case ast.BoolOp(operator, parts):
                truths, decisive = {self.truth(part, flag) for part in parts}, isinstance(operator, ast.Or)
                return decisive if decisive in truths else None if None in truths else not decisive
            case ast.Compare(left, [operator], [right]) if type(operator) in _SIGNS:
                sign = _SIGNS[type(operator)]
                if bound := _numbers(right):
                    return self._compare(self._subject(left), sign, bound, getattr(right, "value", None))
                if bound := _numbers(left):
                    return self._compare(
                        self._subject(right), _MIRRORED.get(sign, sign), bound, getattr(left, "value", None)
                    )
            case ast.Call(function, [ast.Constant(str(sign)), limit]) if sign in _SIGNS.values():
                if (asked := re.fullmatch(r"_?is_(\w+)_version", last_name(function))) and (
                    bound := _numbers(limit)
                ):
                    return self._compare(asked[1], sign, bound)
        return None

    def _by_its_name(self, name: str) -> bool | None:
        """For a flag from another file, such as `TORCH_GREATER_EQUAL_2_1`."""
        found = _NAMED_BOUND.fullmatch(name.lower())
        if not found:
            return None
        bound = tuple(map(int, found["bound"].split("_")))
        return self._compare(found["module"], ">=" if found["above"] else "<", bound)

    def _subject(self, node: ast.expr) -> str:
        """The module whose version this is, or its first parts."""
        module = ""
        for part in ast.walk(node):
            if isinstance(part, ast.Subscript):
                start = part.slice.lower if isinstance(part.slice, ast.Slice) else part.slice
                cuts_text = last_name(part.value) == "__version__"
                if cuts_text or (start is not None and getattr(start, "value", None) != 0):
                    return ""
            elif isinstance(part, ast.Attribute) and part.attr in ("__version__", "__version_info__"):
                module = self._module_of(part.value)
            elif named := _INSTALLED.fullmatch(
                last_name(part.func) + "()" if isinstance(part, ast.Call) else last_name(part)
            ):
                module = module or (named[1] or named[2]).lower()
        return module

    def _compare(self, module: str, sign: str, bound: tuple[int, ...], text: object = None) -> bool | None:
        targets = self._targets.get(module, ())
        answers = {_answer(_parts(target), sign, bound) for target in targets}
        # Compared as text, "2.15" is below "2.6".
        if isinstance(text, str) and any((one >= text) != (_parts(one) >= bound) for one in targets):
            return None
        return answers.pop() if len(answers) == 1 else None


def _answer(target: tuple[int, ...], sign: str, bound: tuple[int, ...]) -> bool | None:
    head = (*target, 0, 0, 0)[: len(bound)]
    if head == bound:
        # Whether 2.1.1 is above "2.1" depends on how the code cut the version.
        return {">=": True, "<": False}.get(sign)
    return sign in ((">", ">=", "!=") if head > bound else ("<", "<=", "!="))


def _parts(version: str) -> tuple[int, ...]:
    found = re.match(r"\d{1,9}(?:\.\d{1,9}){0,2}", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def _numbers(node: ast.expr) -> tuple[int, ...]:
    """A version that is written out: `"2.1"`, `(2, 1)` or `parse("2.1")`."""
    match node:
        case ast.Constant(str(text)) | ast.Call(_, [ast.Constant(str(text))]):
            return _parts(text)
        case ast.Tuple(parts) if all(type(getattr(part, "value", None)) is int for part in parts):
            return tuple(getattr(part, "value", 0) for part in parts)
    return ()


def called_in(block: list[ast.stmt]) -> set[str]:
    parts = (part for statement in block for part in ast.walk(statement))
    return {ast.dump(part.func) for part in parts if isinstance(part, ast.Call)}
