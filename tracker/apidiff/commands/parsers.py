"""What one module says about a command line: the flags that it adds, and the classes that it parses."""

import ast
import re
from collections.abc import Iterable
from typing import NamedTuple

from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.fields import literals
from tracker.util import syntax
from tracker.util.syntax import last_name

_LIBRARIES = ("click", "typer", "tyro", "fire", "simple_parsing", "draccus", "pyrallis")
_FLAG = re.compile(r"--[\w-]+")
_ADDS = re.compile(r"add_argument|add_option|[oO]ption|Argument|DEFINE_\w+")
_PARSES = re.compile(r"\w*Parser|add_(?:class_)?arguments|cli|CLI|parse")
_SWITCHES = re.compile(r"store_(?:true|false|const)|count|check_env")


class Option(NamedTuple):
    """A flag of a parser. Its name has no dashes in front, and `_` for those inside."""

    name: str
    # Where it is defined.
    module: str
    # None where the code does not list them.
    choices: frozenset[str] | None = None
    # Whether it may have choices that are listed elsewhere.
    has_choices: bool = False
    is_switch: bool = False
    # For a field: the class that is parsed.
    owner: Declaration | None = None


def has_signs(code: str) -> bool:
    """Whether a module may have any part in a command line."""
    if "add_argument" in code or "Parser(" in code or "DEFINE_" in code:
        return True
    return any(name in code and re.search(rf"\b{name}\b", code) for name in _LIBRARIES)


def option_name(written: str) -> str:
    """Most parsers take `-` for `_`."""
    return written.lstrip("-").replace("-", "_")


class Parser:
    def __init__(self, module: str, tree: ast.Module) -> None:
        self.module = module
        self.options: dict[str, Option] = {}
        # The names that it may give to subcommands.
        self.subcommands: set[str] = set()
        # For each name that it imports, also in a function: the module, and the name in that module.
        self.imports: dict[str, tuple[str, str]] = {}
        # The names of what may be classes: those given to a parser, and those that it makes flags of itself.
        self.parsed: list[str] = []
        self.sources: list[str] = []
        # Whether it hands the rest of the line to a script.
        self.launches = False
        self.abbreviates = True
        # Whether it passes over flags that it does not know.
        self.is_lenient = False
        self._computes_flags = False
        self._read(syntax.walk(tree))

    def _read(self, nodes: list[ast.AST]) -> None:
        listed, candidates, parameters = [], [], []
        for node in nodes:
            match node:
                case ast.Call(args=arguments):
                    self._read_call(node)
                    candidates += _names(arguments)
                case ast.arg(name):
                    parameters.append(name)
                case ast.ClassDef(name):
                    candidates.append(name)
                case ast.Assign(_, ast.Tuple(items) | ast.List(items)):
                    listed += _names(items)
                case ast.Assign([ast.Name("name")], ast.Constant(str(name))):
                    self.subcommands.add(name)
                case ast.Compare(ast.Constant(str(flag)), [ast.In() | ast.NotIn()]) if _FLAG.fullmatch(flag):
                    # It is picked out of the line before any parser sees it.
                    self._add(Option(option_name(flag), self.module))
                case ast.Import(aliases):
                    for alias in aliases:
                        self.imports[alias.asname or alias.name] = alias.name, ""
                case ast.ImportFrom(origin, aliases, level):
                    for alias in aliases:
                        self.imports[alias.asname or alias.name] = "." * level + (origin or ""), alias.name
        if self.parsed:
            self.parsed += listed
        if self._computes_flags:
            self.sources = candidates
        if any(origin in ("typer", "fire") for origin, _ in self.imports.values()):
            # These make a flag of each parameter.
            for name in parameters:
                self.options.setdefault(name, Option(name, self.module))

    def _read_call(self, call: ast.Call) -> None:
        function = last_name(call.func)
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        if _ADDS.fullmatch(function):
            self._read_flag(function, call.args, keywords)
        elif _PARSES.fullmatch(function):
            self.parsed += _names([*call.args[:1], keywords.get("dataclass_types")])
        elif function in ("add_parser", "command"):
            self.subcommands.update(_texts(call.args[:1]))
        match keywords:
            case {"allow_abbrev": ast.Constant(False)}:
                self.abbreviates = False
            case {"return_remaining_strings": ast.Constant(True)}:
                self.is_lenient = True
        self.is_lenient |= function == "parse_known_args"

    def _read_flag(
        self, function: str, arguments: list[ast.expr], keywords: dict[str | None, ast.expr]
    ) -> None:
        flags = _texts(arguments)
        if function.startswith("DEFINE_") and flags:
            flags = [f"--{flags[0]}"]
        if function == "add_argument" and not flags:
            self._computes_flags |= any(not isinstance(argument, ast.Starred) for argument in arguments)
        self.launches |= "nargs" in keywords and last_name(keywords["nargs"]) == "REMAINDER"
        choices = literals(keywords.get("choices"))
        has_choices = "choices" in keywords or None in keywords
        is_switch = "action" in keywords and bool(_SWITCHES.search(ast.unparse(keywords["action"])))
        # click writes a flag and its negation as `--a / --no-a`.
        for flag in re.findall(r"(?:^|/) *(-[^/ ]+)", "/".join(flags)):
            self._add(Option(option_name(flag), self.module, choices, has_choices, is_switch))

    def _add(self, option: Option) -> None:
        """Two subcommands may each have a flag of one name. Then only that name is known."""
        if self.options.setdefault(option.name, option) != option:
            self.options[option.name] = Option(option.name, self.module)


def _texts(nodes: list[ast.expr]) -> list[str]:
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def _names(nodes: Iterable[ast.expr | None]) -> list[str]:
    """Returns the dotted names among the nodes, and in the lists among them."""
    names = []
    for node in nodes:
        if isinstance(node, ast.List | ast.Tuple):
            names += _names(node.elts)
        elif isinstance(node, ast.Name | ast.Attribute):
            names.append(dotted(node))
    return names
