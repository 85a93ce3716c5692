"""Turns a name as notes write it into the name that users import."""

import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from tracker.util.dotted import last_part, parent
from tracker.util.text import unique

_LIBRARIES = {"numpy", "scipy", "pandas", "torch", "jax"}
_FOREIGN = {*sys.stdlib_module_names, *_LIBRARIES, "np", "tf", "self", "ctx", "model"}
_PROJECTS = {*_LIBRARIES, "python", "tensorflow", "keras", "transformers", "cuda"}
_DOTTED = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+")
_IMPORT = re.compile(r"\bfrom ([\w.]+) import \(?\s*([\w, ]+)")


@dataclass(frozen=True)
class Vocabulary:
    """What we know of a package's names. `known` maps a last part to the public names that end in it."""

    module: str = ""
    aliases: Mapping[str, str] = field(default_factory=dict)
    tensor_class: str | None = None
    known: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # From a parameter to the public callables that are known to have taken it.
    parameters: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def owners(self, parameter: str) -> list[str]:
        """Whose parameter it is, where it is distinctive enough to tell."""
        if "_" not in parameter:
            return []
        found = self.parameters.get(parameter, ())
        nearest = [name for name in found if name.count(".") == 1]
        if len(nearest) <= 3:
            return nearest
        return []

    def is_another_project(self, words: str) -> bool:
        """For the words before a version: "NumPy 2.0" is no version of ours."""
        named = set(words.lower().replace("pytorch", "torch").split()) & _PROJECTS
        return bool(named) and bool(self.module) and self.module not in named

    def expand(self, name: str) -> str:
        head, dot, rest = name.partition(".")
        if dot and head in self.aliases:
            return self.aliases[head] + dot + rest
        return name

    def owns(self, name: str) -> bool:
        if self.module:
            return name.partition(".")[0] == self.module
        return "." in name

    def knows(self, name: str) -> bool:
        if self.known:
            return name in self.known.get(last_part(name), ())
        return parent(name) == self.tensor_class

    def spelled_out(self, text: str) -> list[str]:
        """The package's qualified names that a text spells out or imports."""
        found = _DOTTED.findall(text)
        for module, names in _IMPORT.findall(text):
            found += [f"{module}.{name.split()[0]}" for name in names.split(",") if name.strip()]
        return list(filter(self.owns, unique(map(self.expand, found))))

    def known_in(self, sentence: str) -> list[str]:
        """The full names of those of its code spans that the package is known to have."""
        found = []
        for span in re.findall(r"`([\w.]+)(?:\(\))?`", sentence):
            found += self.qualify(span, [], guess=False)
        return list(unique(found))

    def qualify(self, name: str, nearby: list[str], guess: bool, surely: bool = False) -> list[str]:
        """`nearby` are the qualified names elsewhere in the entry, which are the best witnesses.

        `guess` puts an unknown name at the top of the package. Where the package's names are known,
        that needs the entry to say `surely` that it is one, since a removed name may be too old to know.
        """
        name = self.expand(name)
        head, dot, rest = name.partition(".")
        if name == self.module:
            return []
        if self.owns(name):
            return [name]
        if found := ending_in(name, nearby):
            return found[:2]
        if not self.module:
            return [name] if guess else []
        if dot and (owners := ending_in(head, nearby)):
            return [f"{owners[0]}.{rest}"]
        if found := self._lookup(name):
            return found
        if dot and (owners := self._lookup(head)) and head[0].isupper():
            return [f"{owners[0]}.{rest}"]
        if dot and (head in _FOREIGN or (self.known and head.islower() and head not in self.known)):
            return []
        if guess and (surely or bool(dot) or not self.known):
            return [f"{self.module}.{name}"]
        return []

    def as_method(self, symbol: str) -> str | None:
        """`torch.clamp` is also `Tensor.clamp`."""
        module, _, name = symbol.rpartition(".")
        method = f"{self.tensor_class}.{name}"
        exists = self.knows(method) if self.known else name.islower()
        if self.tensor_class and module == self.module and exists:
            return method
        return None

    def _lookup(self, name: str) -> list[str]:
        """The one or two known names nearest the top of the package that end in `name`."""
        found = ending_in(name, self.known.get(last_part(name), ()))
        depth = min((other.count(".") for other in found), default=0)
        # A plain word that is a name only somewhere deep in the package is a coincidence.
        if name.isalpha() and name.islower() and depth > 1:
            return []
        nearest = [other for other in found if other.count(".") == depth]
        if len(nearest) <= 2:
            return nearest
        return []


def ending_in(name: str, names: Iterable[str]) -> list[str]:
    return [other for other in names if other.endswith(f".{name}")]
