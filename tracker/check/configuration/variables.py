"""Variables of the environment that the old version reads, and the new one does not mention."""

import ast
import re
from collections.abc import Iterator

from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.modules import name_of
from tracker.check.configuration import classes, problems
from tracker.check.configuration.problems import Problem
from tracker.check.version_pair import VersionPair
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.usage.readers.configs.written import Word


class Variables:
    def __init__(self, apis: VersionPair) -> None:
        self._sides = apis
        self._readers: dict[str, str | None] = {}

    def problems(self, variable: Word) -> Iterator[Problem]:
        name = variable.text
        if name not in self._readers:
            self._readers[name] = self._last_reader(name)
        module = self._readers[name]
        if module is None or self._is_read_by_project(name):
            return
        # Compiled code and other programs read variables too, so this is never sure.
        fact = Fact(what="variable-unread", names=(name,))
        problem = problems.at(
            self._sides, variable.line, fact, Match("it is set here", Doubt.INFERRED), module
        )
        if not any(part in name for part in module.partition(".")[0].upper().split("_")):
            problem = problem.doubted(
                Doubt.NAME_ONLY, "it is named for something else, which may still read it"
            )
        yield problem

    def _is_read_by_project(self, name: str) -> bool:
        own = self._sides.own
        return any(
            _reads(own.tree(path), name) for path, file in own.paths.items() if name in own.files[file].code
        )

    def _last_reader(self, name: str) -> str | None:
        olds = [old for old, _ in classes.changed(self._sides) if name in old.strings]
        if not olds or any(name in new.strings for new in self._sides.new.distributions.values()):
            return None
        return next((module for old in olds if (module := _reader(old, name))), None)


def _reader(distribution: Distribution, name: str) -> str | None:
    paths = distribution.search(name, r"""["']{}["']""")
    return next((name_of(path) for path in paths if _reads(distribution.tree(path), name)), None)


def _reads(tree: ast.AST, name: str) -> bool:
    for node in ast.walk(tree):
        match node:
            case (
                ast.Call(source, [ast.Constant(asked), *_])
                | ast.Subscript(source, ast.Constant(asked), ast.Load())
                | ast.Compare(ast.Constant(asked), [ast.In() | ast.NotIn()], [source])
            ) if asked == name and re.search(r"(?i)(?<!put)env(?!.*\.setdefault)", dotted(source)):
                return True
    return False
