"""A compatibility matrix: a Markdown table of release lines, with their Python, CUDA and ROCm versions."""

import re

from tracker.model.releases import Support


def parse(text: str) -> list[Support]:
    found: dict[str, Support] = {}
    heads: list[str] = []
    for row in text.split("\n"):
        cells = list(map(str.strip, row.strip().strip("|").split("|")))
        if "|" not in row:
            heads = []
        elif not heads:
            heads = [cell.lower() for cell in cells]
        elif "python" in heads and re.fullmatch(r"\d+\.\d+", cells[0]):
            columns = list(zip(heads, cells, strict=False))
            support = Support(
                line=cells[0],
                pythons=_pythons(dict(columns).get("python", "")),
                cuda=_numbered("cuda", columns),
                rocm=_numbered("rocm", columns),
            )
            found.setdefault(support.line, support)
    return list(found.values())


def _pythons(cell: str) -> tuple[str, ...]:
    minors = list(map(int, re.findall(r"\b3\.(\d\d?)", cell)))
    if not minors:
        return ()
    plain = [f"3.{minor}" for minor in range(min(minors), max(minors) + 1)]
    return (*plain, *re.findall(r"\b3\.\d+t", cell))


def _numbered(name: str, columns: list[tuple[str, str]]) -> tuple[str, ...]:
    cells = " ".join(cell for head, cell in columns if name in head)
    return tuple(dict.fromkeys(re.findall(rf"(?i)\b{name} (\d+\.\d+)", cells)))
