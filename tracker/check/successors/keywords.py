"""The new name of a keyword, or of a dataclass's field."""

import ast
import re
from collections.abc import Iterable, Iterator

from tracker.apidiff.api import bodies, notices
from tracker.apidiff.api.definitions import Parameter
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.routes import Callee
from tracker.apidiff.api.version import Api
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds import ApiChange
from tracker.check.successors import messages
from tracker.check.successors.base import Recommendation, Successor
from tracker.classify import renamings
from tracker.model.changes import Change
from tracker.notes import markup
from tracker.util import syntax

_Definition = ast.ClassDef | bodies.FunctionNode
_RENAMING_DECORATOR = re.compile(r"(?i)deprecat|renam|alias")


def message(change: ApiChange) -> Recommendation | None:
    """Returns what either version says of the keyword, in a warning, an error or a field's help."""
    call, keyword = change.symbol.call, change.parameter
    if call is None or keyword is None:
        return None
    for api, callee in ((call.old_api, call.old), (call.new_api, call.new)):
        for module, node in _definitions(api, callee, keyword):
            field = [s for s in node.body if isinstance(s, ast.AnnAssign) and _name(s.target) == keyword]
            if text := notices.first([node], keyword) or notices.first(field):
                return messages.recommendation(api, module, text)
    return None


def successors(change: ApiChange, recommendations: list[Recommendation]) -> Iterator[Successor]:
    """Yields the best founded first."""
    call, keyword = change.symbol.call, change.parameter
    if call is None or keyword is None:
        return
    receivers: set[str] = set()
    for _, node in _definitions(call.old_api, call.old, keyword):
        receivers.update(_receivers(node, keyword))
    taken = sorted(name for name in receivers if name != keyword and is_taken(call, name))
    for name in taken:
        yield Successor(keyword, name, "the old keyword was only an alias of it", len(taken) == 1)
    for recommendation in recommendations:
        for written in recommendation.names:
            name = written.rpartition(".")[2].replace("-", "_")
            if name != keyword and is_taken(call, name):
                proven = recommendation.says_renamed and _is_new_and_alike(call, keyword, name)
                yield Successor(keyword, name, f"{recommendation.source} says so", proven)


def in_the_notes(change: ApiChange, entries: Iterable[Change]) -> Iterator[Successor]:
    """Yields what the entries rename the keyword to, unless they speak of another callable."""
    call, keyword = change.symbol.call, change.parameter
    if call is None or keyword is None:
        return
    ours = set(".".join([*change.names, call.old.declaration.name]).split("."))
    parameters = {*_parameters(call.old), *_parameters(call.new)}
    for entry in entries:
        for line in (entry.title, *entry.body.splitlines()):
            for sentence in markup.sentences(line) if keyword in line else ():
                owners = (renamings.owners(sentence) or renamings.owners(entry.title)) - parameters
                if owners and ours.isdisjoint([*owners, *markup.code_spans(sentence)]):
                    continue
                for old, new, is_same in renamings.find(sentence):
                    if old == keyword and is_taken(call, new):
                        proven = is_same and _is_new_and_alike(call, old, new)
                        yield Successor(old, new, "the release note says so", proven)


def is_taken(call: CallPair | None, keyword: str) -> bool:
    """Whether the new function takes a keyword."""
    if call is None or not keyword.isidentifier():
        return False
    return call.new_api.keywords.outcome(call.new, keyword).status == "taken"


def _is_new_and_alike(call: CallPair, old: str, new: str) -> bool:
    """Whether only the new signature has `new`, and with the default that `old` had."""
    before, after = _parameters(call.old), _parameters(call.new)
    if old not in before or new in before or new not in after:
        return False
    return after[new].default == before[old].default


def _parameters(callee: Callee) -> dict[str, Parameter]:
    parameters: dict[str, Parameter] = {}
    for signature in callee.function.signatures:
        parameters |= {p.name: p for p in signature if p.kind in ("either", "keyword")}
    return parameters


def _definitions(api: Api, callee: Callee, keyword: str) -> Iterator[tuple[str, _Definition]]:
    """Yields the definitions that may deal with a keyword, each with its module."""
    declarations = [callee.declaration, api.keywords.outcome(callee, keyword).decided_in]
    if callee.owner and api.namespace.is_dataclass(callee.owner):
        declarations += api.ancestry(callee.owner)
    for declaration in {each.place: each for each in declarations}.values():
        if not bodies.mentions(api.namespace, declaration.module, keyword):
            continue
        if node := bodies.node(api.namespace, declaration):
            yield declaration.module, node


def _receivers(node: _Definition, keyword: str) -> Iterator[str]:
    """Yields the names that get a keyword's value as it is, by a decorator or by an assignment."""
    for decorator in node.decorator_list:
        if isinstance(decorator, ast.Call) and _RENAMING_DECORATOR.search(dotted(decorator.func)):
            yield from _renamed_by(decorator, keyword)
    if notices.first([node], keyword):
        for part in syntax.walk(node):
            if isinstance(part, ast.Assign) and _holds(part.value, keyword):
                yield from map(_name, part.targets)


def _renamed_by(decorator: ast.Call, keyword: str) -> list[str]:
    """Reads `@renamed(old="new")`, `@renamed({"old": "new"})` and `@renamed("old", "new")`."""
    values = [argument.value for argument in decorator.keywords if argument.arg == keyword]
    for argument in decorator.args:
        if isinstance(argument, ast.Dict):
            entries = zip(argument.keys, argument.values, strict=True)
            values += [value for key, value in entries if _name(key) == keyword]
    if values:
        return list(map(_name, values))
    words = []
    for argument in (*decorator.args, *(named.value for named in decorator.keywords)):
        # Anything but a constant may be a way to convert the value.
        if not isinstance(argument, ast.Constant):
            return []
        if _name(argument).isidentifier():
            words.append(_name(argument))
    return words[1:2] if words[:1] == [keyword] else []


def _name(node: ast.expr | None) -> str:
    """Returns the name of a variable, a field or a key, or the text of a string."""
    match node:
        case ast.Name(name) | ast.Attribute(ast.Name("self"), name) | ast.Constant(str(name)):
            return name
        case ast.Subscript(_, ast.Constant(str(name))):
            return name
        case ast.Call(ast.Attribute(_, "pop" | "get"), [ast.Constant(str(name)), *_]):
            return name
    return ""


def _holds(value: ast.expr, keyword: str) -> bool:
    match value:
        case ast.IfExp(_, body, other):
            return _holds(body, keyword) or _holds(other, keyword)
        case ast.BoolOp(ast.Or(), options):
            return any(_holds(option, keyword) for option in options)
    return _name(value) == keyword and not isinstance(value, ast.Constant)
