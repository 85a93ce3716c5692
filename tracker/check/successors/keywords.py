"""The new name of a keyword, or of a dataclass's field."""

import ast
import difflib
from collections.abc import Iterator

from tracker.apidiff.api import bodies
from tracker.apidiff.api.definitions import Class, Parameter
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import Callee, Steps
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds import ApiChange
from tracker.check.successors import forwarding, likeness, messages
from tracker.check.successors.base import Successor, Told
from tracker.check.version_pair import VersionPair

_CLOSE = 0.8


class Keyword:
    def __init__(self, apis: VersionPair, api_change: ApiChange, route: Steps) -> None:
        self.apis, self.word, self.found = apis, api_change.fact.parameter or "", api_change.declaration
        self.old, self.new = apis.old.callee_at(route), apis.new.callee_at(route)

    def message(self) -> Told | None:
        for api, callee in ((self.apis.old, self.old), (self.apis.new, self.new)):
            for found, node in self._code(api, callee):
                if text := messages.announcing([node], self.word) or self._help(node):
                    return messages.told(api, found, text)
        return None

    def successors(self, told: list[Told]) -> Iterator[Successor]:
        """The best founded first."""
        for new, evidence, proven in self._candidates(told):
            if new != self.word and self.is_taken(new):
                yield Successor(self.word, new, evidence, proven, is_keyword=True)

    def is_taken(self, name: str) -> bool:
        if self.new is None or not name.isidentifier():
            return False
        return self.apis.new.keywords.fate(self.new, name).outcome == "taken"

    def _candidates(self, told: list[Told]) -> Iterator[tuple[str, str, bool]]:
        code = list(self._code(self.apis.old, self.old))
        given = {name for _, node in code for name in forwarding.keyword_targets(node, self.word)}
        heirs = sorted(filter(self.is_taken, given))
        yield from ((name, "the old keyword only stood for it", len(heirs) == 1) for name in heirs)
        before, after = _named(self.old), _named(self.new)
        appeared = [name for name in after if name not in before]
        alike = [
            name for name in appeared if self.word in before and after[name][1:] == before[self.word][1:]
        ]
        twins = [name for name in alike if self._is_twin(name)]
        yield from ((name, "the code is the same but for that name", len(twins) == 1) for name in twins)
        for one in told:
            for name in (name.rpartition(".")[2].replace("-", "_") for name in one.recommended):
                yield name, f"{one.source} says so", one.says_renamed and name in alike
        close = difflib.get_close_matches(self.word, alike, n=1, cutoff=_CLOSE)
        yield from ((name, "it is new, and spelled much the same", False) for name in close)

    def _is_twin(self, name: str) -> bool:
        assert self.old and self.new
        ours = likeness.words(bodies.node(self.apis.old.namespace, self.old.found), self.word)
        theirs = likeness.words(bodies.node(self.apis.new.namespace, self.new.found), name)
        # Named once, it is only in a signature, which says nothing of what it means.
        return likeness.is_same(ours, theirs) and ours.count("") > 1

    def _code(self, api: Api, callee: Callee | None) -> Iterator[tuple[Declaration, ast.AST]]:
        """The definitions that may deal with the keyword."""
        if callee is None:
            return
        places = [callee.found, api.keywords.fate(callee, self.word).where]
        if callee.owner and api.namespace.is_dataclass(callee.owner):
            places += [
                one for one in api.namespace.lineage(callee.owner)[0] if isinstance(one.definition, Class)
            ]
        for found in {one[:2]: one for one in places if one.module}.values():
            if bodies.mentions(api.namespace, found.module, self.word) and (
                node := bodies.node(api.namespace, found)
            ):
                yield found, node

    def _help(self, node: ast.AST) -> str | None:
        for statement in getattr(node, "body", ()):
            match statement:
                case ast.AnnAssign(ast.Name(name)) if name == self.word:
                    return messages.announcing([statement], None)
        return None


def _named(callee: Callee | None) -> dict[str, Parameter]:
    signatures = callee.function.signatures if callee else ()
    return {
        one.name: one for signature in signatures for one in signature if one.kind in ("either", "keyword")
    }
