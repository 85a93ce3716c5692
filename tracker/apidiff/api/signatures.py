"""What a caller of one function has to change to call another."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from tracker.apidiff.api.definitions import Function, Parameter
from tracker.model.comparisons import What

Signature = tuple[Parameter, ...]


class Difference(NamedTuple):
    what: What
    parameter: str | None = None
    position: int | None = None
    old: str | None = None
    new: str | None = None


def compare(old: Function, new: Function) -> Iterator[Difference]:
    if new.raises and not old.raises:
        yield Difference("only-raises", new=new.raises)
        return
    if new.deprecated and not old.deprecated:
        yield Difference("deprecated")
    if old.raises or not old.signatures or not new.signatures or old.signatures == new.signatures:
        return
    if len(old.signatures) == len(new.signatures) == 1:
        # A new decorator may itself pass the parameters that were put in front.
        is_rewrapped = not set(new.decorators) <= set(old.decorators)
        was, now = old.signatures[0], new.signatures[0]
        if not (is_rewrapped and was and now[-len(was) :] == was):
            yield from _one(was, now)
        return
    # Among overloads, we can be sure only of a keyword that none of them takes.
    after = [parameter for signature in new.signatures for parameter in signature]
    before = dict.fromkeys(
        p.name for signature in old.signatures for p in signature if p.kind in ("either", "keyword")
    )
    if all(parameter.kind != "**" for parameter in after):
        yield from (
            Difference("parameter-removed", name) for name in before if all(p.name != name for p in after)
        )


def _positions(signature: Signature) -> list[str]:
    return [parameter.name for parameter in signature if parameter.kind in ("positional", "either")]


def _is_only_in(parameter: Parameter, namesake: Parameter | None) -> bool:
    """Whether the other signature lacks it. A keyword with another default only eases a renaming."""
    if namesake is None:
        return True
    return namesake.kind == "keyword" and namesake.default not in (None, parameter.default)


def _one(old: Signature, new: Signature) -> Iterator[Difference]:
    before, after = ({p.name: p for p in signature if p.kind not in ("*", "**")} for signature in (old, new))
    was, now = _positions(old), _positions(new)
    stars = {parameter.kind for parameter in new}
    # One name in the place of another is the same parameter to a caller who passes it by position.
    renamed = {
        a: b
        for a, b in zip(was, now, strict=False)
        if _is_only_in(before[a], after.get(a)) and _is_only_in(after[b], before.get(b))
    }
    shifted = False
    for name, parameter in before.items():
        position = was.index(name) if name in was else None
        heir = after.get(renamed.get(name, name))
        lost_place = position is not None and name not in renamed and now[position : position + 1] != [name]
        lost_place = lost_place and not ("*" in stars and position is not None and position >= len(now))
        if name not in after and parameter.kind != "positional" and "**" not in stars:
            yield Difference("parameter-removed", name, position if lost_place else None)
            shifted = shifted or lost_place
        elif lost_place and not shifted:
            yield Difference("parameter-moved", name, position)
            shifted = True
        if name in after and after[name].kind == "positional" != parameter.kind and "**" not in stars:
            yield Difference("parameter-by-position", name)
        if heir and parameter.default is not None and name not in renamed.values():
            place = now.index(heir.name) if heir.name in now else None
            if heir.default is None:
                yield Difference("parameter-required", heir.name, place)
            elif name not in renamed and not same_value(parameter.default, heir.default):
                yield Difference("default-changed", name, place, parameter.default, heir.default)
    if not any(parameter.kind in ("*", "**") for parameter in old):
        for name, parameter in after.items():
            if parameter.default is None and name not in before and name not in renamed.values():
                yield Difference("parameter-required", name, now.index(name) if name in now else None)


def same_value(old: str, new: str) -> bool:
    """A stub writes `...` for a default that it does not tell."""
    try:
        return "Ellipsis" in (old, new) or old == new or bool(ast.literal_eval(old) == ast.literal_eval(new))
    except (ValueError, SyntaxError, TypeError):
        return False
