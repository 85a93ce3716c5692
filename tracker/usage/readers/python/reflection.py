"""Calls that name something in a string: `getattr`, `import_module`, `patch` and their kin."""

import ast

from tracker.frameworks.torch import flow
from tracker.usage.readers.python import entries, names
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.values import UNKNOWN, Value
from tracker.util.syntax import last_name

_PATCHES = frozenset({"delattr", "object", "patch", "setattr"})


def lookup(reader: Reader, call: ast.Call, callee: str) -> Value | None:
    """Returns what `getattr` or `import_module` gives, and None for a call that is read as any other."""
    members = reader.position.instance.members
    match last_name(call.func), call.args:
        case "hasattr", [_, ast.Constant(str(name)), *_]:
            reader.file.attributes.probed.add(name)
        case "getattr", [owner, ast.Constant(str(name)), *default] if name.isidentifier():
            return _getattr(reader, call, owner, name, default)
        case _, [ast.Constant(str(name)), *_] if callee == "importlib.import_module" and names.is_dotted(
            name
        ):
            module = Value(name, grad=False, tried=reader.tried(name))
            reader.refer(module, call.lineno)
            return module
        case _, [ast.Constant(str(name)), *_] if callee.endswith(flow.ADDS_BUFFER) and members is not None:
            members[name] = Value(reader.symbols.head_for(reader.symbols.tensor(flow.MODULE)), grad=False)
    return None


def _getattr(reader: Reader, call: ast.Call, owner: ast.expr, name: str, default: list[ast.expr]) -> Value:
    value = names.member(reader, names.resolve(reader, owner), name)
    for node in default:
        reader.file.attributes.probed.add(name)
        names.hand_on(reader, node)
    if not value.is_access and reader.kind(value) != "name":
        return value
    with reader.under(guard="exists" if default else reader.position.guard):
        reader.refer(value, call.lineno)
    if default or reader.kind(value) == "unknown":
        return UNKNOWN
    return value._replace(is_access=False)


def patch(reader: Reader, call: ast.Call, arguments: list[Value]) -> None:
    """Records what `patch("torch.qr")` and `setattr(torch, "qr", f)` replace."""
    if last_name(call.func) not in _PATCHES:
        return
    match call.args:
        case [ast.Constant(str(name)), *_] if names.is_dotted(name):
            replaced = Value(name)
        case [_, ast.Constant(str(name)), *_] if names.is_dotted(name) and arguments[0].members is None:
            replaced = names.member(reader, arguments[0], name)
        case _:
            return
    # A test's patch raises where the name is missing, unless it is told not to.
    options = {(keyword.arg, entries.literal(keyword.value)) for keyword in call.keywords}
    is_builtin = isinstance(call.func, ast.Name) and call.func.id == "setattr"
    adds = is_builtin or options & {("create", "True"), ("raising", "False")}
    reader.refer(replaced, call.lineno, "write" if adds else "read")
