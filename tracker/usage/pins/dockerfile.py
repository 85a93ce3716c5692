"""Dockerfiles: the base image, and what is installed over it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tracker.model import machines
from tracker.usage.pins import commands
from tracker.usage.pins.pin import PLATFORM, PYTHON, Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import cuda_pin, logical_lines

_IMAGES = {
    "pytorch/pytorch": "torch",
    "tensorflow/tensorflow": "tensorflow",
    "vllm/vllm-openai": "vllm",
    "nvidia/pytorch": "torch",
    "nvidia/tensorflow": "tensorflow",
    "rocm/pytorch": "torch",
}


def read(file: PinFile) -> Iterator[Pin]:
    """Any stage can be the one that is built, so each gives the versions that it ends with."""
    installed: dict[str, Pin] = {}
    # A stage that starts from another is of its group.
    groups: dict[str, str] = {}
    group = ""
    for number, verb, arguments in _instructions(file.text):
        if verb == "FROM":
            yield from installed.values()
            installed = {}
            image, *aliases = re.sub(r"(?<!\S)--\S*", "", arguments).split() or [""]
            group = groups.get(image.lower(), str(number))
            for alias in aliases[1:]:
                groups[alias.lower()] = group
            pins = _image(image, arguments, file.path, number)
        else:
            pins = commands.installs(f"{verb.lower()} {arguments}", file.path, number)
        for pin in pins:
            # A later install wins, unless it names no version and so leaves what is there.
            if pin.specifier or pin.name not in installed:
                installed[pin.name] = replace(pin, group=group)
    yield from installed.values()


def _instructions(text: str) -> Iterator[tuple[int, str, str]]:
    """Yields each instruction's line, its verb, and its arguments with the variables filled in."""
    variables: dict[str, str] = {}
    for number, line in logical_lines(text):
        line = re.sub(r"\$\{?(\w+)(?::-([^}]*))?\}?", lambda use: variables.get(use[1], use[2] or ""), line)
        verb, _, arguments = line.replace("\t", " ").partition(" ")
        verb = verb.upper()
        if verb in ("ARG", "ENV"):
            assignments = re.sub(r"^(\w+) +([^=\s]+)$", r"\1=\2", arguments)
            for name, value in re.findall(r"(\w+)=(\S+)", assignments):
                variables[name] = value.strip("'\"")[:200]
        if verb == "RUN" and arguments.startswith("["):
            arguments = re.sub(r'"\s*,\s*"', " ", arguments).strip('[]" ')
        yield number, verb, arguments


def _image(reference: str, arguments: str, path: Path, number: int) -> Iterator[Pin]:
    image, _, tag = reference.partition("@")[0].rpartition(":")
    image = image or tag
    if (flag := re.search(r"--platform=(\S+)", arguments)) and (platform := machines.named(flag[1])):
        yield Pin(PLATFORM, "", path, number, address=platform)
    if image.rpartition("/")[2] == PYTHON and (python := re.match(r"3\.\d+", tag)):
        yield Pin(PYTHON, f"=={python[0]}.*", path, number)
    if package := _IMAGES.get("/".join(image.split("/")[-2:])):
        # NVIDIA's tags are months, such as 24.05, and ROCm's end in the version.
        version = re.search(r"(?:^v?|pytorch_(?:release_)?)(\d\.\d+\.\d+)", tag)
        yield Pin(package, f"=={version[1]}" if version else "", path, number, address=f"{image}:{tag}")
    for pin in cuda_pin(f"{image.rpartition('/')[2]}:{tag}", path, number):
        yield replace(pin, address=f"{image}:{tag}")


READER = PinReader(
    r"[/.](?:docker|container)file(?:[._-](?!dockerignore|md$|py$)[\w.-]+)?$", read, priority=-3
)
