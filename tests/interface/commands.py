"""The commands, with their arguments, flags and choices."""

import re
from typing import get_args

import typer.main

import tracker
from interface.sample import invoke
from tracker.cli import app

# These commands check the values of `--kind` and `--effect` themselves, so each value has to be tried.
_FILTERED = {"changes": ("widget", ".."), "search": ("solve",)}


def collect():
    root = typer.main.get_command(app)
    found = {"tracker": [*_parameters(root), *sorted(root.commands)]}
    for name, command in sorted(root.commands.items()):
        found[f"tracker {name}"] = [*_parameters(command), *_filters(name)]
    return found


def _parameters(command):
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for position, argument in enumerate(arguments, 1):
        yield f"argument {position}"
        if not argument.required:
            yield f"argument {position} is optional"
        if argument.nargs == -1:
            yield f"argument {position} may repeat"
    for option in command.params:
        if option not in arguments:
            yield from _option(option, command)


def _option(option, command):
    # Typer's versions keep the choices in different places, but all of them show them in the help.
    usage, _ = option.get_help_record(command.context_class(command)) or ("", "")
    choices = re.findall(r"[\w-]+(?=\|)|(?<=\|)[\w-]+", usage)
    for flag in (*option.opts, *option.secondary_opts):
        yield flag if option.is_flag else f"{flag} VALUE"
        yield from (f"{flag} {choice}" for choice in choices)
        if option.multiple:
            yield f"{flag} may repeat"


def _filters(command):
    if command not in _FILTERED:
        return
    for field in ("kind", "effect"):
        for value in _literals(tracker.Change.model_fields[field].annotation):
            if invoke(command, *_FILTERED[command], f"--{field}", value).exit_code in (0, 3):
                yield f"--{field} {value}"


def _literals(annotation):
    if isinstance(annotation, str):
        return [annotation]
    return [value for part in get_args(annotation) for value in _literals(part)]
