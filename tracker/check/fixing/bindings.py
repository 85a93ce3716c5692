"""What the names of one Python file are bound to, as far as an edit can be sure of it."""

import ast
from collections import defaultdict
from typing import NamedTuple


class ImportedName(NamedTuple):
    meaning: str
    statement: ast.stmt


class FileBindings:
    def __init__(self, nodes: list[ast.AST]) -> None:
        self.nodes = nodes
        self.has_star_import = False
        # The modules that an `import` statement names.
        self.modules: set[str] = set()
        self._imports: dict[str, list[ImportedName]] = defaultdict(list)
        self._assigned: set[str] = set()
        self._mentioned: set[str] = set()
        for node in nodes:
            self._record(node)

    def _record(self, node: ast.AST) -> None:
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                self._assigned.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                self._assigned.add(name)
            case ast.Name(name):
                self._mentioned.add(name)
            case ast.alias("*"):
                self.has_star_import = True
            case ast.Import(aliases):
                for alias in aliases:
                    self.modules.add(alias.name)
                    meaning = alias.name if alias.asname else alias.name.partition(".")[0]
                    self._imports[alias.asname or meaning].append(ImportedName(meaning, node))
            case ast.ImportFrom(module, aliases, 0):
                for alias in aliases:
                    imported = ImportedName(f"{module}.{alias.name}", node)
                    self._imports[alias.asname or alias.name].append(imported)
            case ast.ImportFrom(_, aliases):
                self._assigned.update(alias.asname or alias.name for alias in aliases)

    def imported(self, name: str) -> ImportedName | None:
        """Returns a name's outermost import, if only imports bind the name, and all to one thing."""
        imports = self._imports.get(name, [])
        if name in self._assigned or len({imported.meaning for imported in imports}) != 1:
            return None
        outermost = min(imports, key=lambda each: (each.statement.col_offset, each.statement.lineno))
        # Of several imports in functions, we cannot tell which one a line goes with.
        if len(imports) > 1 and outermost.statement.col_offset:
            return None
        return outermost

    def full_name(self, node: ast.expr) -> str | None:
        """Returns `numpy.inf` for `np.inf`, and None for what does not start at an import."""
        match node:
            case ast.Attribute(value, attribute) if owner := self.full_name(value):
                return f"{owner}.{attribute}"
            case ast.Name(name) if imported := self.imported(name):
                return imported.meaning
        return None

    def can_import(self, name: str) -> bool:
        """Whether `import name` would hide nothing."""
        if imported := self.imported(name):
            return imported.meaning == name
        return not self.has_star_import and name not in {*self._imports, *self._assigned, *self._mentioned}
