"""Asks uv which versions go together. It reads metadata alone, and builds and installs nothing."""

import re
import sys
import tempfile
from pathlib import Path

from tracker.errors import SourceError
from tracker.model.machines import PLATFORMS
from tracker.model.resolving import Answer, Conflict, Question
from tracker.sources.uv import Uv
from tracker.util import limits
from tracker.util.text import decode, unique

_NAME = r"([a-z0-9][a-z0-9-]*)(?:\[[^\]]*\])?(?:\{[^}]*\})?"
_SPECIFIER = r"((?:[<>=!~]=?[\w.*+!]*[\w*](?:, ?(?=[<>=!~]))?)*)"
# uv explains itself only in prose. These are all that we take from it, and tests hold uv to them.
_ASKED = re.compile(rf"(?:you require|(?<=[\d*]) and(?! you )) {_NAME}{_SPECIFIER}")
_NEEDED = re.compile(rf"depends? on(?: one of:)? {_NAME}{_SPECIFIER}")
_PART = re.compile(rf"(?:require|depends? on|versions? of) {_NAME}|(?<![\w.-]){_NAME}(?=[<>=!~])")
_GONE = re.compile(rf"Failed to download `{_NAME}.*\b404\b")


def resolve(uv: Uv, question: Question) -> Answer:
    """Raises SourceError where uv could not tell."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = _arguments(question, Path(folder))
        done = uv.run(["pip", "compile", *arguments], Path(folder), limits.RESOLVER_SECONDS)
    if done.returncode == 0:
        return dict(re.findall(r"(?m)^([\w.-]+)==([^\s;+]+)", decode(done.stdout)))
    said = uv.complaint(done.stderr)
    if gone := _GONE.search(said):
        return Conflict(said, (gone[1],), gone=gone[1])
    if not said.startswith("No solution found"):
        raise SourceError(f"uv failed: {said}")
    said = said.partition("cause: ")[2].partition(" hint: ")[0]
    return Conflict(
        said,
        unique(one or other for one, other in _PART.findall(said)),
        tuple(_ASKED.findall(said)),
        tuple(_NEEDED.findall(said)),
    )


def _arguments(question: Question, folder: Path) -> list[str]:
    lists = {
        "": question.requirements,
        "--constraints=": question.constraints,
        "--overrides=": question.overrides,
        "--excludes=": question.excludes,
        # uv keeps what its output file has already.
        "--output-file=": question.preferences,
    }
    arguments = []
    for number, (flag, lines) in enumerate(lists.items()):
        if lines:
            (folder / f"{number}.txt").write_text("\n".join(lines), "utf-8")
            arguments.append(f"{flag}{number}.txt")
    python = (question.machine.python or "3.11").rstrip("t")
    return [
        *arguments,
        *("--no-build", "--no-header", "--no-annotate", f"--python={sys.executable}"),
        # Nothing is installed, so a stranger's namesake can do no harm.
        "--index-strategy=unsafe-best-match",
        f"--python-version={python}.99",
        f"--python-platform={PLATFORMS[question.machine.platform].triple}",
        f"--resolution={'lowest-direct' if question.lowest else 'highest'}",
    ]
