"""What users set: sources.yaml, rules, `[tool.tracker]` and the environment."""

import re
from pathlib import Path

from pydantic import BaseModel

import tracker
from interface import keys

_VARIABLE = re.compile(r'"((?:TRACKER|GITHUB|GH|PIP|UV|VIRTUAL|CONDA)_[A-Z_]+)"')


def collect(report):
    """Takes the report on the sample's project."""
    return {
        **_file("sources.yaml", known_by=("packages", keys.ANY_NAME, "github")),
        **_file("rules file", known_by=("rules", keys.ITEM, "match")),
        "[tool.tracker]": _team_settings(report),
        "environment": _variables(),
    }


def _file(label, known_by):
    """The model of a file is not public, so it is found by a key that only that file has."""
    schemas = (
        keys.of_schema(model.model_json_schema())
        for model in _subclasses(BaseModel)
        if model.__module__.startswith("tracker.")
        and model.model_config.get("extra") == "forbid"
        and known_by[0] in model.model_fields
    )
    paths = next((paths for paths in schemas if known_by in paths), {})
    choices = [_choice(path, value) for path, values in paths.items() for value in values]
    return keys.by_parent(label, [*paths, *choices])


def _choice(path, value):
    *parents, key = path[:-1] if path[-1] == keys.ITEM else path
    return (*parents, f"{key}={value}")


def _subclasses(base):
    for model in base.__subclasses__():
        yield model
        yield from _subclasses(model)


def _team_settings(report):
    """A key counts where it had its effect."""
    ignored = report.get("ignored", ())
    worked = {
        "rules": any("rule" in finding["change"]["evidence"] for finding in report["findings"]),
        "ignore.change": {finding["symbol"] for finding in ignored} == {"widget.solve"},
        "ignore.path": {finding["path"] for finding in ignored} == {"legacy.py"},
        "ignore.reason": {finding["ignored_because"] for finding in ignored} == {"frozen"},
    }
    return [key for key, did in worked.items() if did]


def _variables():
    """Those that the source names. Many are read only as a last resort, so no one run shows them all."""
    files = Path(tracker.__file__).parent.rglob("*.py")
    return sorted({name for file in files for name in _VARIABLE.findall(file.read_text("utf-8"))})
