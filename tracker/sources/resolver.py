"""Asks uv which versions go together. It reads metadata alone, and builds and installs nothing.

uv explains a conflict only in prose, from which we take the packages' names. So its range of versions is
pinned, and a test holds it to those words.
"""

import re
import sys
from pathlib import Path
from subprocess import CompletedProcess

from packaging.requirements import Requirement

from tracker.config import indexes
from tracker.errors import SourceError
from tracker.model.machines import PLATFORMS
from tracker.model.resolving import Answer, Conflict, Question
from tracker.sources.uv import WITH_PINS, Uv, complaint
from tracker.util import limits
from tracker.util.scratch import scratch_folder
from tracker.util.text import decode, unique

_NAME = r"([a-z0-9][a-z0-9-]*)(?:\[[^\]]*\])?(?:\{[^}]*\})?"
_SPECIFIER = r"((?:[<>=!~]=?[\w.*+!]*[\w*](?:, ?(?=[<>=!~]))?)*)"
# uv explains itself only in prose. These are all that we take from it, and tests hold uv to them.
_ASKED = re.compile(rf"(?:you require|(?<=[\d*]) and(?! you )) {_NAME}{_SPECIFIER}")
_NEEDED = re.compile(rf"depends? on(?: one of:)? {_NAME}{_SPECIFIER}")
_PART = re.compile(rf"(?:require|depends? on|versions? of) {_NAME}|(?<![\w.-]){_NAME}(?=[<>=!~])")
_REFUSED = re.compile(r"hint: An index .*\b40[13] (?:Unauthorized|Forbidden)")
_GONE = re.compile(rf"Failed to download `{_NAME}.*\b404\b")


def resolve(uv: Uv, question: Question) -> Answer:
    """Raises SourceError where uv could not tell."""
    apart = {}
    for line in question.overrides:
        name = Requirement(line).name
        if name in uv.pinned:
            apart[line] = name
    if not apart:
        return _resolve(uv, question)
    # In `uv pip`, an override unties a package from its index. So those are resolved on their own.
    overrides = tuple(line for line in question.overrides if line not in apart)
    alone = _resolve(uv, Question(question.machine, tuple(apart), (), overrides, question.excludes))
    if isinstance(alone, Conflict):
        return alone
    excludes = (*question.excludes, *apart.values())
    rest = _resolve(uv, question._replace(overrides=overrides, excludes=excludes))
    if isinstance(rest, Conflict):
        return rest
    return alone | rest


def _resolve(uv: Uv, question: Question) -> Answer:
    with scratch_folder() as folder:
        done = _compile(uv, question, folder)
    if done.returncode == 0:
        return dict(re.findall(r"(?m)^([\w.-]+)==([^\s;+]+)", decode(done.stdout)))
    message = complaint(done)
    if gone := _GONE.search(message):
        return Conflict(message, (gone[1],), gone=gone[1])
    if not _is_a_conflict(message):
        raise SourceError(f"uv failed: {message}")
    cause = message.partition("cause: ")[2].partition(" hint: ")[0]
    packages = unique(map("".join, _PART.findall(cause)))
    return Conflict(cause, packages, tuple(_ASKED.findall(cause)), tuple(_NEEDED.findall(cause)))


def _is_a_conflict(message: str) -> bool:
    """uv also finds no solution where it stops at an index that answers 401 or 403."""
    return message.startswith("No solution found") and not _REFUSED.search(message)


def _compile(uv: Uv, question: Question, folder: Path) -> CompletedProcess[bytes]:
    wanted = [Requirement(line).name for line in question.requirements]
    strategy = indexes.uv_flags(uv.settings.project, ["index-strategy"])
    command = ["pip", "compile", WITH_PINS, *_arguments(question, folder)]
    done = uv.resolve([*command, *strategy], folder, limits.RESOLVER_SECONDS, wanted)
    further = [index for index in uv.indexes if not index.is_default and not index.is_explicit]
    are_pips_indexes = further and not strategy and not any(index.is_final for index in further)
    # pip takes from all of its indexes. uv can too, but then it passes over one that refuses the login.
    if are_pips_indexes and _is_a_conflict(complaint(done)):
        command.append("--index-strategy=unsafe-best-match")
        return uv.resolve(command, folder, limits.RESOLVER_SECONDS, wanted)
    return done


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
        f"--python-version={python}.99",
        f"--python-platform={PLATFORMS[question.machine.platform].triple}",
        f"--resolution={'lowest-direct' if question.lowest else 'highest'}",
    ]
