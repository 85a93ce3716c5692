"""What one module says about a command line: the flags that it adds, and the classes that it parses."""

import ast
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tracker.apidiff.api import bodies
from tracker.apidiff.api.expressions import dotted
from tracker.usage.readers.configs.written import plain
from tracker.util.syntax import last_name

# What a module has to hold, to have any part in a command line.
SIGNS = re.compile(
    r"add_argument|Parser\(|\b(?:click|typer|tyro|fire|simple_parsing|draccus|pyrallis)\b|DEFINE_"
)

_ADDS = re.compile(r"add_argument|add_option|[oO]ption|Argument|DEFINE_\w+")
_PARSES = re.compile(r"\w*Parser|add_(?:class_)?arguments|cli|CLI|parse")
_SWITCHES = re.compile(r"store_(?:true|false|const)|count|check_env")


class Flag(NamedTuple):
    # None where the code does not list them.
    choices: frozenset[str] | None = None
    # Whether it may have choices that are listed elsewhere.
    chooses: bool = False
    is_switch: bool = False


@dataclass
class Parser:
    flags: dict[str, Flag] = field(default_factory=dict)
    # The names of what may be classes: those given to a parser, and those that it makes flags of itself.
    parsed: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    # Each a module and a name in it, also of those in functions.
    imports: dict[str, tuple[str, str]] = field(default_factory=dict)
    # Whether it hands the rest of the line to a script.
    launches: bool = False
    abbreviates: bool = True
    # Whether it passes over flags that it does not know.
    is_lenient: bool = False


def read(tree: ast.Module) -> Parser:
    parser = Parser()
    calls, functions, listed, classes = [], [], [], []
    for node in ast.walk(tree):
        match node:
            case ast.Call():
                calls.append(node)
            case ast.FunctionDef():
                functions.append(node)
            case ast.ClassDef(name):
                classes.append(name)
            case ast.Assign(_, ast.Tuple(items) | ast.List(items)):
                listed += items
            case ast.Compare(ast.Constant(str(text)), [ast.In()]) if re.fullmatch(r"--[\w-]+", text):
                # It is picked out of the line before any parser sees it.
                parser.flags[plain(text)] = Flag()
            case ast.Import(names):
                parser.imports |= {alias.asname or alias.name: (alias.name, "") for alias in names}
            case ast.ImportFrom(module, names, level):
                origin = "." * level + (module or "")
                parser.imports |= {alias.asname or alias.name: (origin, alias.name) for alias in names}
    for call in calls:
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        name = last_name(call.func)
        if _ADDS.fullmatch(name) and not _add(parser, call, keywords):
            parser.sources = classes + _names([argument for other in calls for argument in other.args])
        elif _PARSES.fullmatch(name) and (given := _names([*call.args[:1], keywords.get("dataclass_types")])):
            parser.parsed += given + _names(listed)
        parser.abbreviates &= getattr(keywords.get("allow_abbrev"), "value", True) is not False
        remaining = getattr(keywords.get("return_remaining_strings"), "value", False)
        parser.is_lenient |= name == "parse_known_args" or remaining is True
    if any(origin in ("typer", "fire") for origin, _ in parser.imports.values()):
        # These make a flag of each parameter.
        parameters = (one for function in functions for one in ast.walk(function.args))
        parser.flags = {one.arg: Flag() for one in parameters if isinstance(one, ast.arg)} | parser.flags
    return parser


def _add(parser: Parser, call: ast.Call, keywords: dict[str | None, ast.expr]) -> bool:
    """False where the name of the flag is computed."""
    written = [one.value for one in call.args if isinstance(one, ast.Constant) and isinstance(one.value, str)]
    rest = keywords.get("nargs")
    parser.launches |= rest is not None and last_name(rest) == "REMAINDER"
    choices, action = keywords.get("choices"), keywords.get("action")
    flag = Flag(
        literals(choices),
        chooses=choices is not None or None in keywords,
        is_switch=action is not None and _SWITCHES.search(ast.unparse(action)) is not None,
    )
    if last_name(call.func).startswith("DEFINE_"):
        written = [f"--{name}" for name in written[:1]]
    for name in (name.strip() for both in written for name in both.split("/")):
        if name.startswith("-"):
            # Two subcommands may each have a flag of one name.
            parser.flags[plain(name)] = flag if parser.flags.get(plain(name), flag) == flag else Flag()
    is_computed = not written and any(not isinstance(one, ast.Starred) for one in call.args)
    return not (is_computed and last_name(call.func) == "add_argument")


def literals(node: ast.expr | None) -> frozenset[str] | None:
    if isinstance(node, ast.List | ast.Tuple | ast.Set) and all(
        isinstance(e, ast.Constant) for e in node.elts
    ):
        return frozenset(bodies.strings(node))
    return None


def _names(nodes: list[ast.expr | None] | list[ast.expr]) -> list[str]:
    items = (item for node in nodes for item in getattr(node, "elts", [node]))
    return [dotted(item) for item in items if isinstance(item, ast.Name | ast.Attribute)]
