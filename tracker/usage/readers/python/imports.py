"""Import statements, at which routes start."""

import ast

from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.symbols import UNKNOWN_SYMBOL, RouteMeaning
from tracker.usage.readers.python.values import Value


def run_import(reader: Reader, node: ast.Import) -> None:
    for alias in node.names:
        value = _load(reader, alias.name, alias, takes_a_name=False)
        if alias.asname:
            reader.scope[alias.asname] = value
        else:
            top = alias.name.partition(".")[0]
            reader.scope[top] = value._replace(route=top, grad=False)


def run_import_from(reader: Reader, node: ast.ImportFrom) -> None:
    package = reader.module.split(".")[: -node.level]  # Empty for an absolute import.
    if node.module:
        package.append(node.module)
    # A relative import from outside the project, or from above it, leads nowhere that we know.
    is_lost = node.level > reader.module.count(".")
    for alias in node.names:
        route = ".".join([*package, alias.name])
        if route == "__future__.annotations":
            reader.annotations_run = False
        if alias.name == "*":
            if not is_lost:
                _import_all(reader, ".".join(package), alias)
            continue
        local, symbol = alias.asname or alias.name, _guessed_symbol(reader, node, alias.name)
        if is_lost:
            reader.scope[local] = Value(reader.symbols.head_for(symbol or UNKNOWN_SYMBOL))
            continue
        reader.scope[local] = _load(reader, route, alias, takes_a_name=True)
        if symbol:
            reader.symbols.declare(route, symbol)


def _import_all(reader: Reader, module: str, alias: ast.alias) -> None:
    _load(reader, module, alias, takes_a_name=False)
    if reader.symbols.tracked_names(module):
        reader.starred.append(module)


def _guessed_symbol(reader: Reader, node: ast.ImportFrom, name: str) -> RouteMeaning | None:
    """Returns what an imported name stands for, where the import's spelling does not tell."""
    if node.module and not node.level and reader.symbols.tracked_names(node.module):
        return None
    if name in reader.filter.customary:
        # `from .compat import torch` hands on the real thing.
        return RouteMeaning("name", (reader.filter.customary[name],), probable=True)
    return UNKNOWN_SYMBOL if node.level else None


def _load(reader: Reader, route: str, alias: ast.alias, takes_a_name: bool) -> Value:
    """Records an import, and returns the value to bind."""
    top, dot, rest = route.partition(".")
    name = reader.filter.spellings.get(top, top) + dot + rest
    module = name.partition(".")[0]
    reader.file.imported.add(module)
    value = Value(route, tried=reader.tried(name))
    if module in reader.filter.modules:
        value = value._replace(grad=False)
    if reference := reader.refer(value, alias.lineno, "import"):
        reference.modules = route.count(".")
        if not takes_a_name:
            reference.modules += 1
    return reader.guarded(value)
