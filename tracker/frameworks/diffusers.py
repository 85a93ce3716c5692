"""diffusers' `deprecate`, which warns until the version that it names, and raises from then on."""

import ast

from tracker.model import versions


def has_expired(call: ast.Call, version: str) -> bool:
    match call:
        case ast.Call(ast.Name("deprecate"), [_, ast.Constant(str(due)), _, *_]) if versions.parse(due):
            return versions.sort_key(due) <= versions.sort_key(version)
    return False
