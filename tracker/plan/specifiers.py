"""Moves a specifier, as pip or Poetry writes it, to another version."""

import re

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tracker.check.planning.plan import is_newer
from tracker.model import versions
from tracker.usage.pins.pin import Pin

_SIGN, _NUMBER = r"[<>=!~^]+", r"\d[\w.*!]*(?:\+[\w.]+)?"
_CLAUSE = re.compile(rf"({_SIGN})?([ \t]*v?)({_NUMBER})")
# A whole specifier. Only Poetry's may lack a sign, and it is then quoted.
PATTERN = re.compile(rf"""(?:{_SIGN}[ \t]*v?|(?<=["'])){_NUMBER}(?:[ \t,]*{_SIGN}[ \t]*v?{_NUMBER})*""")


def is_behind(pin: Pin, version: str) -> bool:
    """Whether the pin gives an older version, or starts at one."""
    if pin.version:
        return is_newer(version, pin.version)
    return bool(pin.specifier) and all(is_newer(version, floor) for floor in pin.floors)


def excludes(pin: Pin, version: str) -> bool:
    """Whether the pin rules out that very version, which its author will have had a reason for."""
    clauses = [clause for clause in SpecifierSet(pin.specifier) if clause.operator == "!="]
    return not all(clause.contains(version, prereleases=True) for clause in clauses)


def may_spell(text: str, pin: Pin) -> bool:
    """Whether the first version in the text is one of the pin's."""
    clause = _CLAUSE.match(text)
    return clause is not None and clause[3] in pin.specifier


def moved(specifier: str, version: str, below: str | None = None) -> str:
    """Lower bounds become the version, and upper bounds rise as far as they must. The rest stays.

    `below` is to be the upper bound, also of a range that has none.
    """

    def rewritten(clause: re.Match[str]) -> str:
        sign, space, number = clause.groups("")
        if below and sign in ("<", "<="):
            return f"<{space}{below}"
        return (">=" if sign == ">" else sign) + space + _number(sign, number, version)

    result = _CLAUSE.sub(rewritten, specifier)
    return f"{result},<{below}" if below and "<" not in result else result


def _number(sign: str, old: str, version: str) -> str:
    number, plus, build = old.partition("+")
    release = [*map(str, Version(version).release), "0", "0", "0"]
    length = number.count(".") + 1
    if sign == "!=" or not versions.parse(number.removesuffix(".*")):
        return old
    if number.endswith(".*"):
        return ".".join([*release[: length - 1], "*"])
    if sign in ("<", "<=") and SpecifierSet(sign + number).contains(version, prereleases=True):
        return old
    if sign == "<":
        return _next_bound(Version(number).release, list(map(int, release)))
    # For these, the number of parts says how far the range goes.
    if sign in ("~=", "~") and not Version(version).is_prerelease:
        return ".".join(release[:length])
    return version + plus + build


def _next_bound(old: tuple[int, ...], release: list[int]) -> str:
    """`<2.3.0` allows a minor version, so for 2.5.1 it becomes `<2.6.0`."""
    last = max((place for place, part in enumerate(old) if part), default=0)
    parts = [*release[:last], release[last] + 1, *[0] * (len(old) - last - 1)]
    return ".".join(map(str, parts))
