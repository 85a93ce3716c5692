"""Rewrites the syntax of Python 3.12 to 3.15 as 3.11's. LibCST finds it, whatever Python we run on.

Text is overwritten in place, so names keep their lines and columns.
"""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

_MOST_TOKENS = 60_000  # In one part. It bounds the depth, which LibCST does not, and the memory.
_MOST_LEVELS = 8  # Of blocks that are cut apart.
_CLAUSES = ("else", "elif", "except", "finally", "case")
_LINE = re.compile(r"(?m)^(?P<indent>[ \t]*)(?P<word>\w+|@)")
_BETWEEN_STATEMENTS = re.compile(r"\n\n(?=[\w@])(?!(?:else|elif|except|finally)\b)")
_WORD_OR_SIGN = re.compile(r"\w+|\S")
# LibCST cannot join adjacent t-strings, so it is shown f-strings, which have the same grammar.
_TEMPLATE_PREFIX = re.compile(r"""\b(r?)t(?=r?["'])""", re.IGNORECASE)


class _Cut(NamedTuple):
    """A place where a statement may start."""

    position: int
    # Lines that open as many blocks as are open there.
    header: str = ""


def parse(text: str) -> ast.Module:
    """LibCST is a hundred times slower than `ast`, so it gets only the parts that `ast` refuses."""
    gaps = [0, *(gap.end() for gap in _BETWEEN_STATEMENTS.finditer(text)), len(text)]
    cuts: list[_Cut] = []
    for start, end in pairwise(gaps):
        cuts += _cuts(text, _Cut(start), end)
    cuts.append(_Cut(len(text)))
    parts = []
    late: list[ast.stmt] = []
    done = lines = 0
    while done < len(cuts) - 1:
        offset = lines - cuts[done].header.count("\n")
        taken, part, bounds = _next_part(text, cuts, done, offset)
        parts.append(part.removeprefix(cuts[done].header))
        late += (ast.increment_lineno(node, offset) for node in bounds)
        lines += text.count("\n", cuts[done].position, cuts[done + taken].position)
        done += taken
    # The old tree has no place for the bounds of type parameters. They are evaluated late, so they go last.
    return ast.Module(ast.parse("".join(parts)).body + late, [])


def _cuts(text: str, first: _Cut, end: int, indent: str = "", header: str = "") -> list[_Cut]:
    """Cuts what is too long for LibCST between its statements at `indent`, and those again between theirs."""
    if not _is_too_long(text[first.position : end]) or header.count("\n") == _MOST_LEVELS:
        return [first]
    lines = _LINE.finditer(text, first.position, end)
    cuts = [first]
    for before, line in pairwise(line for line in lines if line["indent"] == indent):
        if before["word"] != "@" and line["word"] not in _CLAUSES:
            cuts.append(_Cut(line.start(), header))
    found = []
    for cut, following in pairwise([*cuts, _Cut(end)]):
        indents = (line["indent"] for line in _LINE.finditer(text, cut.position, following.position))
        if deeper := min((other for other in indents if len(other) > len(indent)), key=len, default=""):
            found += _cuts(text, cut, following.position, deeper, f"{header}{indent}if 1:\n")
        else:
            found.append(cut)
    return found


def _next_part(text: str, cuts: list[_Cut], done: int, offset: int) -> tuple[int, str, list[ast.stmt]]:
    """A cut may lie inside a string. Then the part does not parse, and a longer one is tried."""
    start, header = cuts[done]
    taken, left = 1, len(cuts) - 1 - done
    while True:
        try:
            return taken, *_rewrite(header + text[start : cuts[done + taken].position])
        except SyntaxError as error:
            if taken == left:
                error.lineno = error.lineno and error.lineno + offset
                error.msg = re.sub(r"(?<=line )\d+", lambda line: str(int(line[0]) + offset), error.msg)
                raise
        taken = min(taken * 2, left)


def _rewrite(part: str) -> tuple[str, list[ast.stmt]]:
    """Returns the part in the old syntax, and the bounds of its type parameters."""
    try:
        ast.parse(part)
    except SyntaxError as error:
        if _is_too_long(part):
            error.msg += f", and newer syntax is read up to a limit of {_MOST_TOKENS:,} tokens in a statement"
            raise
        try:
            module = cst.parse_module(_TEMPLATE_PREFIX.sub(r"\1f", part))
        except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError):
            raise error from None
    else:
        return part, []
    rewriter = _Rewriter(part, module)
    module.visit(rewriter)
    rewritten = "".join(rewriter.cells)
    ast.parse(rewritten)
    return rewritten, list(rewriter.bounds())


def _is_too_long(part: str) -> bool:
    return len(part) > _MOST_TOKENS and len(_WORD_OR_SIGN.findall(part)) > _MOST_TOKENS


class _Rewriter(cst.CSTVisitor):
    def __init__(self, text: str, module: cst.Module) -> None:
        self._text = text
        self._ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        self._starts = [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]
        self._bounds: list[tuple[cst.BaseExpression, str]] = []
        # What each character of the text has become.
        self.cells = list(self._text)

    def bounds(self) -> Iterator[ast.stmt]:
        for node, code in self._bounds:
            line = self._ranges[node].start.line
            indent = " " * len(self._text[self._starts[line - 1] : self._span(node)[0]].encode())
            value = ast.increment_lineno(ast.parse(f"(\n{indent}{code})", mode="eval").body, line - 2)
            yield ast.copy_location(ast.Expr(value), value)

    def on_visit(self, node: cst.CSTNode) -> bool:
        if not isinstance(node, cst.FormattedString | cst.ConcatenatedString):
            return True
        start, end = self._span(node)
        if not _is_old(self._text[start:end]):
            self._string(node)
        return False

    def on_leave(self, original_node: cst.CSTNode) -> None:
        match node := original_node:
            case cst.TypeAlias():
                self._alias(node)
            case cst.FunctionDef(type_parameters=cst.TypeParameters() as parameters):
                self._generic(parameters, has_parentheses=True)
            case cst.ClassDef(type_parameters=cst.TypeParameters() as parameters):
                self._generic(parameters, has_parentheses=isinstance(node.lpar, cst.LeftParen))
            case (
                cst.ExceptHandler(type=cst.Tuple() as kinds)
                | cst.ExceptStarHandler(type=cst.Tuple() as kinds)
            ):
                self._parenthesise(kinds)
            case cst.ListComp() | cst.SetComp() | cst.GeneratorExp() if isinstance(
                node.elt, cst.StarredElement
            ):
                self._write(self._text.rindex("*", 0, self._span(node.elt.value, outer=True)[0]), " ")
            case cst.MatchValue(value=number) | cst.MatchMappingElement(key=number):
                start, _ = self._span(number)
                self.cells[start] = self.cells[start].replace("+", " ")
            case _:
                self._rewrite_newest(node)

    def _rewrite_newest(self, node: Any) -> None:
        """These go by their names, since the LibCST for Intel Macs has no classes for them."""
        match type(node).__name__:
            case "LazyImport":
                self._lazy(node, "import")
            case "LazyImportFrom":
                self._lazy(node, "from")
            case "StarredDictComp":
                self._write(self._text.rindex("**", 0, self._span(node.value, outer=True)[0]), "_:")

    def _string(self, node: cst.BaseString) -> None:
        """It becomes a call of some unknown function, with its fields as the arguments."""
        start, end = self._span(node)
        position = start
        ends = {}
        for field in _fields(node):
            first, ends[field] = self._span(field, outer=True)
            self._blank(position, first)
            position = ends[field]
        self._blank(position, end)
        for field, last in ends.items():
            field.visit(self)
            if isinstance(field, cst.Tuple | cst.Yield):
                self._parenthesise(field)
            self._write(last, ",")
        self._write(start, "_(")
        self._write(end - 1, ")")

    def _alias(self, node: cst.TypeAlias) -> None:
        start, _ = self._span(node)
        if node.type_parameters:
            self._write(start, "(   ")
            self._write(self._take_out(node.type_parameters)[1] - 1, ")")
        else:
            self._move_back(node.name.value, start, self._span(node.name)[1])

    def _generic(self, parameters: cst.TypeParameters, has_parentheses: bool) -> None:
        """The parenthesis opens where the bracket did, since the parameters may take several lines."""
        start, end = self._take_out(parameters)
        self._write(start, "(")
        if has_parentheses:
            self._write(self._text.index("(", end), " ")
        else:
            self._write(end - 1, ")")

    def _take_out(self, parameters: cst.TypeParameters) -> tuple[int, int]:
        for parameter in parameters.params:
            bound = parameter.param.bound if isinstance(parameter.param, cst.TypeVar) else None
            for node in filter(None, (bound, parameter.default)):
                self._bounds.append((node, "".join(self.cells[slice(*self._span(node))])))
        start, end = self._span(parameters.lbracket)[0], self._span(parameters.rbracket)[1]
        self._blank(start, end)
        return start, end

    def _parenthesise(self, node: cst.BaseExpression) -> None:
        """The one rewrite that needs more room: it shifts the rest of its line by a column or two."""
        if node.lpar:
            return
        start, end = self._span(node)
        self.cells[start - 1] = self.cells[start - 1].strip(" ") + "("
        self.cells[end - 1] += ")"

    def _lazy(self, node: cst.CSTNode, keyword: str) -> None:
        start, _ = self._span(node)
        self._move_back(keyword, start, self._text.index(keyword, start) + len(keyword))

    def _move_back(self, word: str, start: int, end: int) -> None:
        """The last word of a range takes the place of the first, where a blank would be an indent."""
        self.cells[end - len(word) : end] = [""] * len(word)
        self._write(start, "    ")
        self.cells[start] = word + " "

    def _span(self, node: cst.CSTNode, outer: bool = False) -> tuple[int, int]:
        """`outer` takes in the parentheses around an expression."""
        first = last = node
        if outer and isinstance(node, cst.BaseExpression) and node.lpar:
            first, last = node.lpar[0], node.rpar[-1]
        start, end = self._ranges[first].start, self._ranges[last].end
        return self._starts[start.line - 1] + start.column, self._starts[end.line - 1] + end.column

    def _blank(self, start: int, end: int) -> None:
        # `ast` counts columns in bytes.
        for position in range(start, end):
            character = self._text[position]
            self.cells[position] = "\n" if character == "\n" else " " * len(character.encode())

    def _write(self, start: int, text: str) -> None:
        """Over blanks or ASCII. A line end that is in the way stays."""
        for position, character in enumerate(text, start):
            old = self.cells[position]
            self.cells[position] = character + (old if old == "\n" else old[1:])


def _is_old(string: str) -> bool:
    try:
        ast.parse(f"({string})")
    except SyntaxError:
        return False
    return True


def _fields(node: cst.CSTNode) -> Iterator[cst.BaseExpression]:
    """The expressions in a string, in their order."""
    if isinstance(node, cst.ConcatenatedString):
        yield from _fields(node.left)
        yield from _fields(node.right)
    elif isinstance(node, cst.FormattedString):
        for part in node.parts:
            yield from _fields(part)
    elif isinstance(node, cst.FormattedStringExpression):
        yield node.expression
        for part in node.format_spec or ():
            yield from _fields(part)
