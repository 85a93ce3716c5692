"""One version's unpacked sources, read as they are asked for."""

import ast
import os
import pickle
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeVar, cast

import tracker.apidiff.api
import tracker.util
from tracker.apidiff.api import reader
from tracker.apidiff.api.definitions import ParsedModule
from tracker.apidiff.api.outline import Outline
from tracker.util import limits, parallel, syntax
from tracker.util.cache import unpickled
from tracker.util.fingerprint import code_version
from tracker.util.text import decode_python

T = TypeVar("T")

# What may be the name of an option, a flag or an environment variable.
OPTION = r"[\w-][\w.-]{2,59}"
# Between backticks, a word is only documentation.
_QUOTED = re.compile(rf"""["']({OPTION})["'](?!`)""".encode())
_HEADER = re.compile(rb"\n(?:def|class) (\w+)[(:]")
_NEXT_BLOCK = re.compile(rb"\n\n[A-Za-z_@]")
_CLASS = re.compile(rb"\nclass (\w+)")
_METHOD = re.compile(rb"\n    def (_?[a-z0-9]+_\w+|[a-z]{8,}(?=\())")
_SIGNATURE = re.compile(rb"\n    def ([a-z]\w*|__call__)\(((?:[^)]++|\)(?! ?(?:->|:)))*+)")
_PARAMETER = re.compile(rb",\s+([a-z_]\w++)(?= ?[:=])")
# A call that gives a compiled object its docstring, as in `add_newdoc("pkg", "name", """…""")`.
_ATTACHED = re.compile(rb'\n(?:\w+ = )?\w*add_\w*doc\w*\(([\s\w.,\'"(]{1,200}?),\s*r?"""')
# A syntax tree takes fifty times the memory of its text, so only those that were last used are kept.
_KEPT_FILES, _KEPT_BLOCKS = 50, 300


class Distribution:
    def __init__(self, outline: Outline, root: Path, paths: Sequence[str], unread: Sequence[str]) -> None:
        self.outline, self.root = outline, root
        self.paths = [path for path in paths if path.endswith((".py", ".pyi"))]
        # The files that are over the limit, or that were asked for and do not parse.
        self.unread = set(unread)
        self._modules: dict[str, ParsedModule] = {}
        # For each file, where its top-level definitions start.
        self._starts: dict[str, dict[bytes, int]] = {}
        self._parse_file = lru_cache(_KEPT_FILES)(_parse_file)
        self._parse_block = lru_cache(_KEPT_BLOCKS)(_parse_block)
        self._contents: dict[str, bytes] = {}
        self._mentioned: dict[tuple[str, str, str], bool] = {}
        self._memo_has_grown = False

    def __str__(self) -> str:
        return f"{self.outline.name} {self.outline.version}"

    def content(self, path: str) -> bytes:
        if path not in self._contents:
            try:
                self._contents[path] = (self.root / path).read_bytes()
            except OSError:
                self._contents[path] = b""
                self.unread.add(path)
        return self._contents[path]

    def definitions(self, path: str) -> ParsedModule:
        if path not in self._modules and path in self._memo:
            self._modules[path] = unpickled(self._memo[path])
        if path not in self._modules:
            content = self.content(path)
            if path in self.unread:
                return ParsedModule({}, open=True, problem=self.why_unread(path))
            self._add_module(path, reader.read(content))
        if self._modules[path].problem:
            self.unread.add(path)
        return self._modules[path]

    def why_unread(self, path: str) -> str:
        if not (self.root / path).exists():
            return f"larger than the limit of {limits.MEMBER_BYTES // limits.MB} MB"
        module = self._modules.get(path)
        return (module and module.problem) or "it does not parse"

    def read_with(self, newer: "Distribution") -> None:
        """Reads all files of both versions, on several cores. A file that has not changed is read once."""
        for path in set(newer.paths).intersection(self._memo).difference(newer._memo):
            if newer.content(path) == self.content(path):
                newer._add_module(path, self.definitions(path))
        owners = defaultdict(list)
        for distribution in (self, newer):
            for path in set(distribution.paths) - distribution._memo.keys() - distribution.unread:
                owners[path, distribution.content(path)].append(distribution)
        contents = [content for _, content in owners]
        # Bodies are cut out before parsing, and are about three quarters of the text.
        modules = parallel.map_all(reader.read, contents, sum(map(len, contents)) // 4)
        for (path, content), module in zip(owners, modules, strict=True):
            for distribution in owners[path, content]:
                distribution._add_module(path, module)

    def source_of(self, path: str, name: str) -> bytes:
        """The text of one top-level definition, or the whole file where that cannot be cut out."""
        content = self.content(path)
        if path not in self._starts:
            self._starts[path] = {header[1]: header.start() for header in _HEADER.finditer(content)}
        start = self._starts[path].get(name.encode())
        if start is None:
            return content
        # From the blank line before it, to the next one that a top-level line follows.
        following = _NEXT_BLOCK.search(content, start + 1)
        return content[content.rfind(b"\n\n", 0, start + 1) + 1 : following and following.start()]

    def tree(self, path: str) -> ast.Module:
        """A file's syntax tree, with the bodies of its functions. Empty where the file does not parse."""
        tree = self._parse_file(self.content(path))
        if tree is None:
            self.unread.add(path)
            return ast.Module([], [])
        return tree

    def block(self, path: str, name: str) -> ast.Module:
        """A tree that has a top-level definition: that alone where it parses so, which is quicker."""
        text = self.source_of(path, name)
        if text is self.content(path):
            return self.tree(path)
        return self._parse_block(text) or self.tree(path)

    def search(self, word: str, pattern: str = r"\b{}\b") -> Iterator[str]:
        """The files with a line that matches `pattern`, in which `{}` stands for the word."""
        wanted = re.compile(pattern.replace("{}", re.escape(word)).encode())
        encoded = word.encode()
        for path in self.paths:
            content = self.content(path)
            if encoded in content and any(map(wanted.search, _lines_with(encoded, content))):
                yield path

    def mentions(self, word: str, pattern: str = r"\b{}\b", within: str = "") -> bool:
        """`within` is how the paths start that count."""
        key = word, pattern, within
        if key not in self._mentioned:
            self._mentioned[key] = any(path.startswith(within) for path in self.search(word, pattern))
        return self._mentioned[key]

    @cached_property
    def strings(self) -> frozenset[str]:
        """Every quoted word that looks like an `OPTION`."""
        return self._memoized("<options>", lambda: self._words(_QUOTED))

    @cached_property
    def methods(self) -> frozenset[str]:
        """The names of its methods and properties, where they have several words or are long."""
        return self._memoized("<methods>", lambda: self._words(_METHOD))

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        """The files that define a class of each name."""
        return self._memoized("<classes>", self._find_classes)

    @cached_property
    def keywords(self) -> dict[str, dict[str, str]]:
        """For each parameter: the names of the methods that have it, each with a file."""
        return self._memoized("<keywords>", self._find_keywords)

    def _find_keywords(self) -> dict[str, dict[str, str]]:
        keywords: dict[str, dict[str, str]] = {}
        # Of several classes with one method, that in the shortest path is likeliest to be the usual one.
        for path in sorted(self.paths, key=len):
            for method, parameters in _SIGNATURE.findall(self.content(path)):
                for keyword in _PARAMETER.findall(parameters):
                    keywords.setdefault(keyword.decode(), {}).setdefault(method.decode(), path)
        return keywords

    def attached_docstring(self, name: str) -> str | None:
        """`name` is a function's or a class's, or a member's with its class."""
        if name not in self._attached:
            return None
        path, start = self._attached[name]
        content = self.content(path)
        return content[start : content.find(b'"""', start)].decode(errors="replace")

    @cached_property
    def _attached(self) -> dict[str, tuple[str, int]]:
        return self._memoized("<docstrings>", self._find_attached)

    def _find_attached(self) -> dict[str, tuple[str, int]]:
        """The file and the offset of each. A name that two objects share has none."""
        places = defaultdict(list)
        for path in filter(lambda path: "doc" in path, self.paths):
            for call in _ATTACHED.finditer(self.content(path)):
                names = [argument.rpartition(".")[2] for argument in re.findall(r"[\w.]+", call[1].decode())]
                places[".".join(names[1:] or names)].append((path, call.end()))
        return {name: found[0] for name, found in places.items() if len(found) == 1}

    def _words(self, pattern: re.Pattern[bytes]) -> frozenset[str]:
        words = set()
        for path in self.paths:
            words.update(pattern.findall(self.content(path)))
        return frozenset(map(bytes.decode, words))

    def _find_classes(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.paths:
            for name in _CLASS.findall(b"\n" + self.content(path)):
                paths.setdefault(name.decode(), []).append(path)
        return paths

    @property
    def _memo_file(self) -> Path:
        return self.root.parent / f"definitions-{code_version(tracker.apidiff.api, tracker.util)}"

    @cached_property
    def _memo(self) -> dict[str, bytes]:
        """What this and earlier checks have read, by path. Each value is unpickled only when it is needed."""
        try:
            return dict(unpickled(self._memo_file.read_bytes()))
        except Exception:  # Whatever is wrong with it, the sources can be read again.
            return {}

    def _memoized(self, key: str, compute: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = pickle.dumps(compute())
            self._memo_has_grown = True
        return cast(T, unpickled(self._memo[key]))

    def _add_module(self, path: str, module: ParsedModule) -> None:
        self._modules[path] = module
        self._memo[path] = pickle.dumps(module)
        self._memo_has_grown = True

    def remember(self) -> None:
        """Saves what was parsed, for the next check. A failure costs only time."""
        if not self._memo_has_grown:
            return
        with suppress(OSError):
            for outdated in self.root.parent.glob("definitions-*"):
                outdated.unlink()
            handle, partial = tempfile.mkstemp(prefix="definitions-", dir=self.root.parent)
            with os.fdopen(handle, "wb") as file:
                pickle.dump(self._memo, file)
            Path(partial).replace(self._memo_file)


def _parse_file(content: bytes) -> ast.Module | None:
    """Returns None in place of raising, so that a failure is cached too."""
    try:
        return syntax.parse(decode_python(content))
    except (SyntaxError, ValueError, LookupError, RecursionError):
        return None


def _parse_block(text: bytes) -> ast.Module | None:
    try:
        return syntax.parse_plain(text.decode())
    except (SyntaxError, ValueError, RecursionError):
        return None


def _lines_with(word: bytes, content: bytes) -> Iterator[bytes]:
    """Finding a word is a hundred times as fast as trying a pattern everywhere."""
    position = content.find(word)
    while position >= 0:
        end = content.find(b"\n", position)
        if end < 0:
            end = len(content)
        yield content[content.rfind(b"\n", 0, position) + 1 : end]
        position = content.find(word, end)
