"""Dockerfiles: the base image, and what is installed over it."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from tracker.check.project.pins import conda, requirements
from tracker.check.project.pins.pin import CUDA, PYTHON, Pin, cuda_in
from tracker.util.text import read_text

_IMAGES = {
    "pytorch/pytorch": "torch",
    "tensorflow/tensorflow": "tensorflow",
    "vllm/vllm-openai": "vllm",
    "nvidia/pytorch": "torch",
    "nvidia/tensorflow": "tensorflow",
    "rocm/pytorch": "torch",
}
_INSTALL = re.compile(r"\b(pip[\d.]*|conda|mamba|micromamba)(?: -\S+)* install\b([^&;|]*)")


def read(path: Path) -> Iterator[Pin]:
    variables: dict[str, str] = {}
    latest: dict[str, Pin] = {}
    for number, line in requirements.logical_lines(read_text(path)):
        line = re.sub(r"\$\{?(\w+)(?::-([^}]*))?\}?", lambda use: variables.get(use[1], use[2] or ""), line)
        verb, _, rest = line.replace("\t", " ").partition(" ")
        if verb.upper() in ("ARG", "ENV"):
            variables.update(
                (name, value.strip("'\"")[:200]) for name, value in re.findall(r"(\w+)=(\S+)", rest)
            )
        stated = _image(rest, path, number) if verb.upper() == "FROM" else _installs(line, path, number)
        for pin in stated:
            # A later install wins, unless it names no version and so leaves what is there.
            if pin.specifier or pin.name not in latest:
                latest[pin.name] = pin
    yield from latest.values()


def _image(text: str, path: Path, number: int) -> Iterator[Pin]:
    reference = next((word for word in text.split() if not word.startswith("--")), "")
    image, _, tag = reference.partition("@")[0].rpartition(":")
    image = image or tag
    if image.rpartition("/")[2] == PYTHON and (python := re.match(r"3\.\d+", tag)):
        yield Pin(PYTHON, f"=={python[0]}.*", path, number)
    for repository, package in _IMAGES.items():
        if f"/{image}".endswith(f"/{repository}"):
            # NVIDIA's tags are months, such as 24.05, and ROCm's end in the version.
            version = re.search(r"(?:^v?|pytorch_(?:release_)?)(\d\.\d+\.\d+)", tag)
            yield Pin(package, f"=={version[1]}" if version else "", path, number)
            if cuda := cuda_in(tag):
                yield Pin(CUDA, f"=={cuda}", path, number)


def _installs(line: str, path: Path, number: int) -> Iterator[Pin]:
    for tool, arguments in _INSTALL.findall(line):
        try:
            words = shlex.split(arguments)
        except ValueError:
            words = arguments.split()
        if tool.startswith("pip"):
            yield from (pin for pin in requirements.arguments(words, path, number) if isinstance(pin, Pin))
        else:
            named = [
                word for before, word in zip(["", *words], words, strict=False) if before not in ("-c", "-n")
            ]
            yield from (pin for word in named for pin in conda.spec(word, path, number))
