"""Dockerfiles: the base image, and what is installed over it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tracker.model import machines
from tracker.usage.pins import commands, requirements
from tracker.usage.pins.pin import CUDA, PLATFORM, PYTHON, Pin, cuda_in
from tracker.util.text import read_text

_IMAGES = {
    "pytorch/pytorch": "torch",
    "tensorflow/tensorflow": "tensorflow",
    "vllm/vllm-openai": "vllm",
    "nvidia/pytorch": "torch",
    "nvidia/tensorflow": "tensorflow",
    "rocm/pytorch": "torch",
}


def read(path: Path) -> Iterator[Pin]:
    """Any stage can be the one that is built, so each gives the versions that it ends with."""
    variables: dict[str, str] = {}
    latest: dict[str, Pin] = {}
    # A stage that starts from another is of its group.
    stages, group = dict[str, str](), ""
    for number, line in requirements.logical_lines(read_text(path)):
        line = re.sub(r"\$\{?(\w+)(?::-([^}]*))?\}?", lambda use: variables.get(use[1], use[2] or ""), line)
        verb, _, rest = line.replace("\t", " ").partition(" ")
        if verb.upper() in ("ARG", "ENV"):
            variables.update(
                (name, value.strip("'\"")[:200]) for name, value in re.findall(r"(\w+)=(\S+)", rest)
            )
        if verb.upper() == "ENV" and (spaced := re.fullmatch(r"(\w+) +([^=\s]+)", rest)):
            variables[spaced[1]] = spaced[2].strip("'\"")[:200]
        if verb.upper() == "RUN" and rest.startswith("["):
            line = re.sub(r'"\s*,\s*"', " ", rest).strip('[]" ')
        if verb.upper() == "FROM":
            yield from latest.values()
            latest, names = {}, [word for word in rest.lower().split() if not word.startswith("--")] or [""]
            group = stages.get(names[0], str(number))
            stages |= dict.fromkeys(names[2:], group)
        stated = (
            _image(rest, path, number) if verb.upper() == "FROM" else commands.installs(line, path, number)
        )
        for pin in stated:
            # A later install wins, unless it names no version and so leaves what is there.
            if pin.specifier or pin.name not in latest:
                latest[pin.name] = replace(pin, group=group)
    yield from latest.values()


def _image(text: str, path: Path, number: int) -> Iterator[Pin]:
    reference = next((word for word in text.split() if not word.startswith("--")), "")
    image, _, tag = reference.partition("@")[0].rpartition(":")
    image = image or tag
    if (asked := re.search(r"--platform=(\S+)", text)) and (platform := machines.named(asked[1])):
        yield Pin(PLATFORM, "", path, number, address=platform)
    if image.rpartition("/")[2] == PYTHON and (python := re.match(r"3\.\d+", tag)):
        yield Pin(PYTHON, f"=={python[0]}.*", path, number)
    for repository, package in _IMAGES.items():
        if f"/{image}".endswith(f"/{repository}"):
            # NVIDIA's tags are months, such as 24.05, and ROCm's end in the version.
            version = re.search(r"(?:^v?|pytorch_(?:release_)?)(\d\.\d+\.\d+)", tag)
            yield Pin(package, f"=={version[1]}" if version else "", path, number, address=f"{image}:{tag}")
            if cuda := cuda_in(tag):
                yield Pin(CUDA, f"=={cuda}", path, number)
