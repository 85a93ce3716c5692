"""conda's environment files."""

import re
from collections.abc import Iterator

import yaml

from tracker.errors import InputError
from tracker.usage.pins import requirements
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import conda_spec, dig


def read(file: PinFile) -> Iterator[Pin]:
    if not re.search(r"(?m)^\W*dependencies\W*:", file.text):
        return
    try:
        data = yaml.safe_load(file.text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise invalid_yaml(file, error) from error
    for entry in dig(data, "dependencies.*"):
        if isinstance(entry, str):
            yield from conda_spec(entry, file.path, file.line_of("dependencies", entry))
        for line in dig(entry, "pip.*"):
            if isinstance(line, str):
                yield from requirements.read_line(file, line, file.line_of("pip", line))


def invalid_yaml(file: PinFile, error: Exception) -> InputError:
    line = 1
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        line += error.problem_mark.line
    return InputError(f"{file.path}:{line}: not valid YAML")


READER = PinReader(r"(?:env|conda).*\.ya?ml$", read, folders=("envs", "conda"), priority=-1)
