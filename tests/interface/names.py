"""The Python API: `tracker.__all__`, and every class that can be reached from it."""

import inspect
from functools import cached_property
from typing import get_args, get_type_hints

import tracker


def collect():
    exported = {name: getattr(tracker, name) for name in tracker.__all__}
    found = {"tracker": sorted(exported)}
    waiting, seen = [value for value in exported.values() if inspect.isclass(value)], set()
    while waiting:
        if (cls := waiting.pop()) in seen:
            continue
        seen.add(cls)
        fields = {name: field.annotation for name, field in getattr(cls, "model_fields", {}).items()}
        found[cls.__name__] = list(fields)
        annotations = list(fields.values())
        for name, member in _members(cls).items():
            function = _function(member)
            annotations += get_type_hints(function, localns=exported).values()
            if isinstance(member, property | cached_property):
                found[cls.__name__].append(name)
            else:
                found[cls.__name__].append(f"{name}()")
                found[f"{cls.__name__}.{name}()"] = list(_parameters(function))
        waiting += _classes(annotations)
    return {name: entries for name, entries in sorted(found.items()) if entries}


def _is_ours(value):
    return inspect.isclass(value) and value.__module__.partition(".")[0] == "tracker"


def _members(cls):
    return {
        name: member
        for base in filter(_is_ours, reversed(cls.__mro__))
        for name, member in vars(base).items()
        if (name == "__init__" or not name.startswith("_")) and inspect.isfunction(_function(member))
    }


def _function(member):
    if isinstance(member, property):
        return member.fget
    if isinstance(member, cached_property):
        return member.func
    return getattr(member, "__func__", member)


def _parameters(function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in ("self", "cls")]
    for position, parameter in enumerate(parameters, 1):
        name = parameter.name
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield str(parameter.replace(annotation=parameter.empty))
            continue
        if parameter.kind != parameter.POSITIONAL_ONLY:
            yield f"{name}="
        if parameter.kind != parameter.KEYWORD_ONLY:
            yield f"{name} at {position}"
        if parameter.default is not parameter.empty:
            yield f"{name} is optional"


def _classes(annotations):
    for annotation in annotations:
        if _is_ours(annotation):
            yield annotation
        yield from _classes(get_args(annotation))
