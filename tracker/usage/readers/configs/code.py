"""The command lines that Python code puts together, and the variables of the environment that it sets."""

import ast
import re

from tracker.usage.readers.configs.config_file import UNKNOWN, ConfigFile, Word
from tracker.usage.readers.configs.shell import Shell
from tracker.util.syntax import last_name

_SIGNS = re.compile(r"subprocess|os\.system|popen|putenv|environ(?:\[.*\] *=|\.setdefault|\.update|\.copy)")
_FLAG = re.compile(r"""--[a-z]|-m["' ]""")
_STARTS = re.compile(r"system|[pP]open|run|call|check_(?:call|output)|get(?:status)?output|split|\w*_shell")
_STARTED = re.compile(rf"\b(?:{_STARTS.pattern})\((\w+)")
_PROGRAM = re.compile(r"\s*(?:\w+=\S*\s+)*(?:[\w./$-]+\s+){1,8}(?:\\\s+)?--?\w")


def may_matter(text: str) -> bool:
    """Whether a file is worth parsing again. One that only adds flags to a parser is not."""
    return bool(_SIGNS.search(text)) or len(_FLAG.findall(text)) > text.count("add_argument(")


def read(file: ConfigFile, tree: ast.Module) -> None:
    """It goes in the order of the text, and so takes what is added to a list to be part of it."""
    lists: dict[str, list[Word]] = {}
    with Shell(file) as shell:
        commands: list[list[Word]] = []
        pending: list[ast.AST] = [tree]
        while pending:
            node = pending.pop()
            for variable in filter(None, _variables(node)):
                file.add_variable(*_word(variable))
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
                    value and (words := _words(value, lists, shell))
                ):
                    lists[name] = words
                    commands.append(words)
                case ast.AugAssign(ast.Name(name), ast.Add(), value) | ast.Call(
                    ast.Attribute(ast.Name(name), "append" | "extend"), [value]
                ) if name in lists:
                    lists[name] += _words(value, lists, shell) or shell.words(*_word(value))
                case ast.Call(function, [ast.Constant(str()) | ast.JoinedStr() as text, *_]) if (
                    _STARTS.fullmatch(last_name(function))
                ):
                    shell.read(*_word(text))
                case ast.Call(function, [ast.List(items), *_]) if _STARTS.fullmatch(last_name(function)):
                    shell.run(_items(items, lists))
                    pending += node.keywords
                case ast.List() | ast.Tuple() | ast.BinOp() if words := _words(node, lists, shell):
                    commands.append(words)
                case _:
                    pending += reversed(list(ast.iter_child_nodes(node)))
        started = _STARTED.findall("\n".join(file.lines))
        for words in commands:
            if any(word.text[:1] == "-" for word in words) or any(lists.get(n) is words for n in started):
                shell.run(words)


def _words(node: ast.expr, lists: dict[str, list[Word]], shell: Shell) -> list[Word]:
    """Empty for what does not look like a command line, or like a part of one."""
    match node:
        case ast.List(items) | ast.Tuple(items):
            is_nested = any(isinstance(item, ast.List | ast.Tuple | ast.Dict) for item in items)
            words = _items(items, lists)
            if not is_nested and any(word.text != UNKNOWN for word in words):
                return words
        case ast.BinOp(ast.Name(name), ast.Add(), ast.List() as right):
            return lists.get(name, []) + _words(right, lists, shell)
        case ast.BinOp(ast.List() as left, ast.Add(), ast.List() | ast.Name() as right):
            return _words(left, lists, shell) + (
                _words(right, lists, shell) or lists.get(last_name(right), [])
            )
        case ast.Constant(str()) | ast.JoinedStr() if _PROGRAM.match(_word(node).text):
            return shell.words(*_word(node))
    return []


def _items(items: list[ast.expr], lists: dict[str, list[Word]]) -> list[Word]:
    words = []
    for item in items:
        if isinstance(item, ast.Starred):
            words += lists.get(last_name(item.value), [])
        else:
            words.append(_word(item))
    return words


def _word(node: ast.expr) -> Word:
    match node:
        case ast.Constant(str(text)):
            return Word(text, node.lineno)
        case ast.JoinedStr(parts):
            return Word("".join(_word(part).text for part in parts), node.lineno)
    return Word(UNKNOWN, node.lineno)


def _variables(node: ast.AST) -> list[ast.expr | None]:
    """Returns the names that a node sets in the environment."""
    match node:
        case ast.Subscript(owner, name, ast.Store()) if "env" in last_name(owner).lower():
            return [name]
        case ast.Call(ast.Attribute(owner, "setdefault" | "update"), [key, *_]) if "env" in last_name(owner):
            return key.keys if isinstance(key, ast.Dict) else [key]
        case ast.Call(ast.Attribute(_, "putenv"), [name, *_]):
            return [name]
        case ast.keyword("env", ast.Dict(keys)):
            return keys
    return []
