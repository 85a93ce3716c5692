"""Reads a YAML file into a pydantic model, so that a mistake gets its line, its key and a suggestion."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from tracker.errors import InputError
from tracker.util.text import suggest

Model = TypeVar("Model", bound=BaseModel)
Location = tuple[int | str, ...]

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load(text: str, path: Path, model: type[Model]) -> Model:
    try:
        root = yaml.compose(text, _Loader)
        data = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(_syntax_error(error, text, path)) from error
    if not isinstance(data, dict):
        raise InputError(f"{path}:1: expected keys such as {', '.join(list(model.model_fields)[:3])}.")
    problems = [f"{path}:{line}: '{key}' is given twice. Keep one." for line, key in _repeats(root, set())]
    try:
        loaded = model.model_validate(data)
    except ValidationError as invalid:
        for detail in invalid.errors():
            key = ".".join(map(str, detail["loc"]))
            problems.append(f"{path}:{_line(root, detail['loc'])}: {key}: {_explain(detail, model)}")
    if problems:
        raise InputError("\n".join(problems))
    return loaded


def _syntax_error(error: Exception, text: str, path: Path) -> str:
    line = 1
    problem = str(error).split("\n")[0]
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        line += error.problem_mark.line
        problem = error.problem or problem
    message = f"{path}:{line}: not valid YAML: {problem}."
    if "\t" in text:
        message += " Indent with spaces, not tabs."
    return message


def _repeats(node: yaml.Node | None, visited: set[int]) -> Iterator[tuple[int, str]]:
    """YAML keeps the last of two equal keys without a word, which would drop a package."""
    if isinstance(node, yaml.MappingNode) and id(node) not in visited:
        visited.add(id(node))
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                yield key.start_mark.line + 1, key.value
            seen.add(str(key.value))
            yield from _repeats(value, visited)


def _line(node: Any, location: Location) -> int:
    line = node.start_mark.line
    for step in location:
        if isinstance(node, yaml.MappingNode):
            pair = next((pair for pair in node.value if pair[0].value == str(step)), None)
            if pair is None:
                break
            line, node = pair[0].start_mark.line, pair[1]
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
    return int(line) + 1


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models(inner)


def _explain(error: Any, model: type[BaseModel]) -> str:
    match error["type"]:
        case "extra_forbidden":
            for step in error["loc"][:-1]:
                if step in model.model_fields:
                    model = next(_models(model.model_fields[step].annotation), model)
            return f"unknown key. {suggest(str(error['loc'][-1]), model.model_fields)}"
        case "missing":
            return "this key is required. Add it."
        case "model_type" | "dict_type":
            return "expected keys below this one, like `name: {}`, and not a list or a value."
        case "tuple_type" | "list_type":
            return f"expected a list. Write [{error['input']}]."
        case "literal_error":
            return f"'{error['input']}' is not allowed. Use {error['ctx']['expected']}."
    message = str(error["msg"]).removeprefix("Value error, ")
    if not message.endswith((".", "?")):
        message += "."
    return message
