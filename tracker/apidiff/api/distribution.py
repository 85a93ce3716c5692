"""One version's sources, read as they are asked for."""

import ast
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Self

import tracker.apidiff.api
import tracker.util
from tracker.apidiff.api import reader
from tracker.apidiff.api.archive import Member
from tracker.apidiff.api.definitions import ParsedModule
from tracker.apidiff.api.outline import Outline
from tracker.errors import InputError
from tracker.util import limits, parallel, syntax
from tracker.util.cache import Cache, Memo, reader_version
from tracker.util.text import decode_python, digest

# What may be the name of an option, a flag or an environment variable.
OPTION = r"[\w-][\w.-]{2,59}"
# Between backticks, a word is only documentation.
_QUOTED = re.compile(rf"""["']({OPTION})["'](?!`)""".encode())
_HEADER = re.compile(rb"\n(?:def|class) (\w+)[(:]")
# A blank line parts two definitions. In a stub, the first may just end in dots.
_NEXT_BLOCK = re.compile(rb"\n(?:\n|(?<=\.\.\.\n))[A-Za-z_@]")
_CLASS = re.compile(rb"\nclass (\w+)")
_METHOD = re.compile(rb"\n    def (_?[a-z0-9]+_\w+|[a-z]{8,}(?=\())")
_SIGNATURE = re.compile(rb"\n    def ([a-z]\w*|__call__)\(((?:[^)]++|\)(?! ?(?:->|:)))*+)")
_PARAMETER = re.compile(rb",\s+([a-z_]\w++)(?= ?[:=])")
# A call that gives a compiled object its docstring, as in `add_newdoc("pkg", "name", """…""")`.
_ATTACHED = re.compile(rb'\n(?:\w+ = )?\w*add_\w*doc\w*\(([\s\w.,\'"(]{1,200}?),\s*r?"""')
# A syntax tree takes fifty times the memory of its text, so only those that were last used are kept.
_KEPT_FILES, _KEPT_BLOCKS = 50, 300


class Distribution:
    def __init__(
        self, outline: Outline, files: dict[str, bytes | None], content_digest: str, cache: Cache
    ) -> None:
        """`files` has None for one that is over the limit. `cache` keeps what is parsed, by the digest."""
        self.outline, self.files, self.content_digest = outline, files, content_digest
        self.paths = [path for path in files if path.endswith((".py", ".pyi"))]
        # The files that are over the limit, or that were asked for and do not parse.
        self.unread = {path for path, content in files.items() if content is None}
        self.size = sum(len(content or b"") for content in files.values())
        self._cache = cache
        # For each file, where its top-level definitions start.
        self._starts: dict[str, dict[bytes, int]] = {}
        self._parse_file = lru_cache(_KEPT_FILES)(_parse_file)
        self._parse_block = lru_cache(_KEPT_BLOCKS)(_parse_block)
        self.source_of = lru_cache(_KEPT_BLOCKS)(self._source_of)

    @classmethod
    def of(cls, outline: Outline, members: Iterable[Member], cache: Cache) -> Self:
        files, size, hashed = {}, 0, hashlib.sha256()
        for path, content in members:
            files[path] = content
            size += len(content or b"")
            hashed.update(f"{path} {size}".encode() + (content or b""))
            if size > limits.WHEEL_SOURCE_BYTES:
                most = limits.WHEEL_SOURCE_BYTES // limits.MB
                raise InputError(
                    f"{outline.name} {outline.version} holds more Python source than the limit of {most} MB"
                )
        return cls(outline, files, hashed.hexdigest(), cache)

    def __str__(self) -> str:
        return f"{self.outline.name} {self.outline.version}"

    def content(self, path: str) -> bytes:
        """Empty for a file that it lacks."""
        return self.files.get(path) or b""

    def is_too_large(self, path: str) -> bool:
        return self.files[path] is None

    def definitions(self, path: str) -> ParsedModule:
        if self.is_too_large(path):
            return ParsedModule({}, open=True, problem=self.why_unread(path))
        module = self._memo.get(path, lambda: reader.read(self.content(path)))
        if module.problem:
            self.unread.add(path)
        return module

    def why_unread(self, path: str) -> str:
        if self.is_too_large(path):
            return f"larger than the limit of {limits.MEMBER_BYTES // limits.MB} MB"
        return self.definitions(path).problem or "it does not parse"

    def read_with(self, newer: "Distribution") -> None:
        """Reads all files of both versions, on several cores. A file that has not changed is read once."""
        for path in filter(self._memo.has, newer.paths):
            if not newer._memo.has(path) and newer.files[path] == self.files[path]:
                newer._memo.put(path, self.definitions(path))
        owners = defaultdict(list)
        for distribution in (self, newer):
            for path in distribution.paths:
                if not distribution._memo.has(path) and not distribution.is_too_large(path):
                    owners[path, distribution.content(path)].append(distribution)
        contents = [content for _, content in owners]
        # Bodies are cut out before parsing, and are about three quarters of the text.
        modules = parallel.map_all(reader.read, contents, sum(map(len, contents)) // 4, "Reading the sources")
        for (path, content), module in zip(owners, modules, strict=True):
            for distribution in owners[path, content]:
                distribution._memo.put(path, module)

    def _source_of(self, path: str, name: str) -> bytes:
        """The text of one top-level definition, or the whole file where that cannot be cut out."""
        content = self.content(path)
        if path not in self._starts:
            self._starts[path] = {header[1]: header.start() for header in _HEADER.finditer(content)}
        header = self._starts[path].get(name.encode())
        if header is None:
            return content
        # Its decorators have to be in it. A cut through one of them does not parse, and so does no harm.
        start = content.rfind(b"\n\n", 0, header + 1) + 1
        if (dots := content.rfind(b"...\n", start, header + 1)) >= 0:
            start = dots + len(b"...")
        following = _NEXT_BLOCK.search(content, header + 1)
        return content[start : following and following.start()]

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

    def search(self, word: str, pattern: str = r"\b{}\b") -> list[str]:
        """The files with a line that matches `pattern`, in which `{}` stands for the word."""
        return self._memo.get(f"<{digest(word, pattern)}>", lambda: list(self._search(word, pattern)))

    def _search(self, word: str, pattern: str) -> Iterator[str]:
        wanted = re.compile(pattern.replace("{}", re.escape(word)).encode())
        encoded = word.encode()
        for path in self.paths:
            content = self.content(path)
            if encoded in content and any(map(wanted.search, _lines_with(encoded, content))):
                yield path

    def mentions(self, word: str, pattern: str = r"\b{}\b", within: str = "") -> bool:
        """`within` is how the paths start that count."""
        return any(path.startswith(within) for path in self.search(word, pattern))

    @cached_property
    def strings(self) -> frozenset[str]:
        """Every quoted word that looks like an `OPTION`."""
        return self._memo.get("<options>", lambda: self._words(_QUOTED))

    @cached_property
    def methods(self) -> frozenset[str]:
        """The names of its methods and properties, where they have several words or are long."""
        return self._memo.get("<methods>", lambda: self._words(_METHOD))

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        """The files that define a class of each name."""
        return self._memo.get("<classes>", self._find_classes)

    @cached_property
    def keywords(self) -> dict[str, dict[str, str]]:
        """For each parameter: the names of the methods that have it, each with a file."""
        return self._memo.get("<keywords>", self._find_keywords)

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
        return self._memo.get("<docstrings>", self._find_attached)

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

    @cached_property
    def _memo(self) -> Memo:
        readers = reader_version(tracker.apidiff.api, tracker.util)
        return Memo(self._cache, "parsed", digest(self.content_digest, readers))

    def remember(self) -> None:
        """Saves what was parsed, for the next check."""
        if "_memo" in vars(self):
            self._memo.save()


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
