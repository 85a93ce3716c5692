"""conda's environment files and its way of writing a version."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.usage.pins import requirements
from tracker.usage.pins.manifests import dig
from tracker.usage.pins.pin import CUDA, Pin, cuda_in, line_of, specifier
from tracker.util.text import read_text

_CUDA_PACKAGES = ("pytorch-cuda", "cudatoolkit", "cuda-version", "cuda-toolkit")


def read(path: Path) -> requirements.Read:
    text = read_text(path)
    if not re.search(r"(?m)^\W*dependencies\W*:", text):
        return
    try:
        data = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise invalid(path, error) from error
    for stated in dig(data, "dependencies", "*"):
        if isinstance(stated, str):
            yield from spec(stated, path, line_of(text, "dependencies", stated))
        for line in dig(stated, "pip", "*"):
            if isinstance(line, str):
                yield from requirements.one_line(line, path, line_of(text, "pip", line), set())


def invalid(path: Path, error: Exception) -> InputError:
    mark = getattr(error, "problem_mark", None)
    return InputError(f"{path}:{mark.line + 1 if mark else 1}: not valid YAML")


def spec(text: str, path: Path, line: int | None) -> Iterator[Pin]:
    """Such as `pytorch::pytorch=2.1.0=py3.10_cuda12.1_0`."""
    found = re.fullmatch(r"(?:\S+::)?([A-Za-z0-9][\w.-]*)\s*(.*)", text.strip())
    if not found:
        return
    name, stated = canonical(found[1]), found[2]
    if plain := re.fullmatch(r"(==?)?\s*(\d[\w.+]*?)\.?(\*?)(?:[= ]+(\S+))?", stated):
        # One equals sign makes a prefix: `=2.1` is any 2.1.x.
        prefix = plain[3] or (plain[1] != "==" and plain[2].count(".") < 2)
        stated = f"=={plain[2]}{'.*' if prefix else ''}"
        if cuda := cuda_in(plain[4] or ""):
            yield Pin(CUDA, f"=={cuda}", path, line)
    yield Pin(CUDA if name in _CUDA_PACKAGES else name, specifier(stated), path, line, conda=True)
