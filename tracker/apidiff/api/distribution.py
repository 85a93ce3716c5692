"""One version's unpacked sources, read as they are asked for."""

import ast
import os
import pickle
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

import tracker.apidiff.api
from tracker.apidiff.api import reader
from tracker.apidiff.api.definitions import Module, unpickled
from tracker.apidiff.api.outline import Outline
from tracker.util import limits, parallel, syntax
from tracker.util.fingerprint import code_version
from tracker.util.text import decode_python

# What may be the name of an option, a flag or a variable of the environment.
OPTION = r"[\w-][\w.-]{2,59}"
# Between backticks, it is only documentation.
_QUOTED = re.compile(rf"""["']({OPTION})["'](?!`)""".encode())
_NEXT_BLOCK = re.compile(rb"\n\n[A-Za-z_@]")
_CLASS = re.compile(rb"\nclass (\w+)")
_METHOD = re.compile(rb"\n    def (_?[a-z0-9]+_\w+)")
# Keys of the memo, beside the paths.
_STRINGS, _METHODS, _CLASSES = "<options>", "<methods>", "<classes>"


class Distribution:
    def __init__(self, outline: Outline, root: Path, paths: Sequence[str], unread: Sequence[str]) -> None:
        self.outline, self.root = outline, root
        self.paths = [path for path in paths if path.endswith((".py", ".pyi"))]
        # The files that are over the limit, or that were asked for and do not parse.
        self.unread = set(unread)
        self._modules: dict[str, Module] = {}
        self._trees: dict[str, ast.Module] = {}
        self._read: dict[str, bytes] = {}
        self._mentioned: dict[tuple[str, str], bool] = {}
        self._learned = False

    def __str__(self) -> str:
        return f"{self.outline.name} {self.outline.version}"

    def content(self, path: str) -> bytes:
        if path not in self._read:
            try:
                self._read[path] = (self.root / path).read_bytes()
            except OSError:
                self._read[path] = b""
                self.unread.add(path)
        return self._read[path]

    def definitions(self, path: str) -> Module:
        if path not in self._modules and path in self._memo:
            self._modules[path] = unpickled(self._memo[path])
        if path not in self._modules:
            content = self.content(path)
            if path in self.unread:
                return Module({}, open=True, problem=self.why_unread(path))
            self._learn(path, reader.read(content))
        if self._modules[path].problem:
            self.unread.add(path)
        return self._modules[path]

    def why_unread(self, path: str) -> str:
        if not (self.root / path).exists():
            return f"larger than the limit of {limits.MEMBER_BYTES // limits.MB} MB"
        module = self._modules.get(path)
        return (module and module.problem) or "it does not parse"

    def _learn(self, path: str, module: Module) -> None:
        self._modules[path] = module
        self._memo[path] = pickle.dumps(module)
        self._learned = True

    def read_with(self, newer: "Distribution") -> None:
        """Reads all files of both versions, on several cores. What they have in common is read once."""
        versions: dict[str, dict[bytes, list[Distribution]]] = defaultdict(dict)
        for distribution in (self, newer):
            for path in set(distribution.paths) - distribution._memo.keys() - distribution.unread:
                versions[path].setdefault(distribution.content(path), []).append(distribution)
        jobs = [list(contents) for contents in versions.values()]
        size = sum(map(len, chain.from_iterable(jobs)))
        # Bodies are cut out before parsing, and are about three quarters of the text.
        results = parallel.map_all(reader.read_versions, jobs, size // 4)
        for (path, contents), modules in zip(versions.items(), results, strict=True):
            for holders, module in zip(contents.values(), modules, strict=True):
                for holder in holders:
                    holder._learn(path, module)

    def source_of(self, path: str, name: str) -> bytes:
        """The text of one top-level definition, or the whole file where that cannot be cut out."""
        return _definition(self.content(path), name) or self.content(path)

    def tree(self, path: str) -> ast.Module:
        """With the bodies of its functions. Empty where it does not parse."""
        if path not in self._trees:
            try:
                self._trees[path] = syntax.parse(decode_python(self.content(path)))
            except (SyntaxError, ValueError, LookupError, RecursionError):
                self._trees[path] = ast.Module([], [])
                self.unread.add(path)
        return self._trees[path]

    def block(self, path: str, name: str) -> ast.Module:
        """A tree with one top-level definition in it: of that alone where it parses, which is quicker."""
        if path in self._trees:
            return self._trees[path]
        key = f"{path}:{name}"
        if key not in self._trees:
            text = _definition(self.content(path), name)
            try:
                self._trees[key] = syntax.parse_plain(text.decode()) if text else self.tree(path)
            except (SyntaxError, ValueError, RecursionError):
                self._trees[key] = self.tree(path)
        return self._trees[key]

    def search(self, word: str, pattern: str = r"\b{}\b") -> Iterator[str]:
        """The files that match `pattern`, in which `{}` stands for the word."""
        plain, wanted = word.encode(), re.compile(pattern.replace("{}", re.escape(word)).encode())
        for path, content in self._contents():
            if plain in content and any(wanted.search(line) for line in _lines_with(plain, content)):
                yield path

    def mentions(self, word: str, pattern: str = r"\b{}\b") -> bool:
        if (word, pattern) not in self._mentioned:
            self._mentioned[word, pattern] = next(self.search(word, pattern), None) is not None
        return self._mentioned[word, pattern]

    @cached_property
    def strings(self) -> frozenset[str]:
        """Every quoted word that looks like an `OPTION`."""
        return self._words(_STRINGS, _QUOTED)

    @cached_property
    def methods(self) -> frozenset[str]:
        """The names of its methods and properties, where they have several words."""
        return self._words(_METHODS, _METHOD)

    def _words(self, key: str, pattern: re.Pattern[bytes]) -> frozenset[str]:
        if key not in self._memo:
            found = {word for _, content in self._contents() for word in pattern.findall(content)}
            self._memo[key], self._learned = b" ".join(found), True
        return frozenset(self._memo[key].decode().split())

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        """The files that define a class of each name."""
        if _CLASSES not in self._memo:
            found = defaultdict(list)
            for path, content in self._contents():
                for name in _CLASS.findall(b"\n" + content):
                    found[name.decode()].append(path)
            self._memo[_CLASSES], self._learned = pickle.dumps(dict(found)), True
        return dict(unpickled(self._memo[_CLASSES]))

    def _contents(self) -> Iterator[tuple[str, bytes]]:
        return ((path, self.content(path)) for path in self.paths)

    @property
    def _memo_file(self) -> Path:
        return self.root.parent / f"definitions-{code_version(tracker.apidiff.api, syntax)}"

    @cached_property
    def _memo(self) -> dict[str, bytes]:
        try:
            return dict(unpickled(self._memo_file.read_bytes()))
        except Exception:  # Whatever is wrong with it, the sources can be read again.
            return {}

    def remember(self) -> None:
        """Saves what was parsed, for the next check. Failing to costs only time."""
        if not self._learned:
            return
        with suppress(OSError):
            for outdated in self.root.parent.glob("definitions-*"):
                outdated.unlink()
            handle, partial = tempfile.mkstemp(prefix="definitions-", dir=self.root.parent)
            with os.fdopen(handle, "wb") as file:
                pickle.dump(self._memo, file)
            Path(partial).replace(self._memo_file)


def _definition(content: bytes, name: str) -> bytes:
    """From the blank line before it to the next that a top-level line follows."""
    start = max(
        content.rfind(f"\n{keyword} {name}{after}".encode()) for keyword in ("def", "class") for after in "(:"
    )
    if start < 0:
        return b""
    end = _NEXT_BLOCK.search(content, start + 1)
    return content[content.rfind(b"\n\n", 0, start + 1) + 1 : end.start() if end else None]


def _lines_with(word: bytes, content: bytes) -> Iterator[bytes]:
    """Finding a word is a hundred times as fast as trying a pattern everywhere."""
    position = content.find(word)
    while position >= 0:
        end = content.find(b"\n", position)
        end = len(content) if end < 0 else end
        yield content[content.rfind(b"\n", 0, position) + 1 : end]
        position = content.find(word, end)
