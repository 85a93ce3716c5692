"""Which packages of a fixed sample use each name of a package, as the baseline ships it.

`usage.txt` has a line of JSON about the sample, then a line for each name as some package wrote it: the name,
who uses it, who calls it, who passes each keyword or position, and its other spellings. A set of packages
is a number, with one bit for each, so that a union counts none of them twice. A member that was reached
through the result of a call stands under `()`.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tracker.evidence import baseline


@dataclass(slots=True)
class Usage:
    name: str
    users: int = 0
    callers: int = 0
    # By keyword, and by position as a numeral.
    passers: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    # Where it is defined, where else it is offered, and the classes from which it takes its fields.
    spellings: set[str] = field(default_factory=set)


def _file(package: str) -> Path:
    return baseline.ROOT / package / "usage.txt"


@cache
def sample(package: str) -> tuple[int, int] | None:
    """How many of the sampled packages use it, and how many there are. None where it was not measured."""
    if not _file(package).exists():
        return None
    with _file(package).open(encoding="utf-8") as file:
        head = json.loads(file.readline())
    return len(head["users"]), head["sampled"]


def read(package: str) -> Iterator[Usage]:
    if sample(package) is None:
        return
    head, *rows = _file(package).read_text("utf-8").splitlines()
    module = json.loads(head)["module"]
    for row in rows:
        name, users, callers, passers, spellings = row.split("\t")
        pairs = (pair.split("=") for pair in passers.split())
        yield Usage(
            module + name,
            int(users, 16),
            int(callers, 16),
            {parameter: int(bits, 16) for parameter, bits in pairs},
            {module + spelling for spelling in spellings.split()},
        )


def write(package: str, module: str, usages: Iterable[Usage], sampled: Sequence[str]) -> None:
    """The first of `sampled` has the lowest bit."""
    rows, everyone = [], 0
    for usage in sorted(usages, key=lambda usage: usage.name):
        everyone |= usage.users
        passers = " ".join(f"{parameter}={bits:x}" for parameter, bits in sorted(usage.passers.items()))
        spellings = " ".join(sorted(name.removeprefix(module) for name in usage.spellings - {usage.name}))
        rows.append(
            f"{usage.name.removeprefix(module)}\t{usage.users:x}\t{usage.callers:x}\t{passers}\t{spellings}"
        )
    users = {name: f"{1 << bit:x}" for bit, name in enumerate(sampled) if everyone >> bit & 1}
    head = json.dumps({"module": module, "sampled": len(sampled), "users": users})
    _file(package).parent.mkdir(parents=True, exist_ok=True)
    _file(package).write_text("".join(f"{line}\n" for line in (head, *rows)), "utf-8", newline="\n")
    sample.cache_clear()
