"""Shell scripts, and the pieces of shell in other files. Any text is taken, and none is an error."""

import re
from collections.abc import Iterator, Sequence

from tracker.usage.readers.configs.config_file import UNKNOWN, ConfigFile, Word, is_flag

_DEEPEST = 4
_MOST_WORDS = 2000  # In one variable, which a script may double on each line.

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`"
_QUOTED = r"""'[^']*+'|"(?:\\.|[^"\\])*+\""""
_TOKEN = re.compile(
    rf"""(?P<blank>[ \t]+|[\\^`][ \t]*\n|\#[^\n]*|`\#[^`]*`)
    |<<-?[ \t]*['"]?(?P<here>[A-Za-z_]\w*)['"]?
    |(?P<array>\w+\+?=)\(
    |(?P<end>[\n;()]|(?<![<>])[&|]+)
    |(?P<word>(?:{_QUOTED}|{_SUBSTITUTION}|\$\{{[^{{}}\n]*+\}}|\\[^\n]|[^\s;&|()\\])++)""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = re.compile(r"(?:\$env:)?([A-Za-z_]\w*)(\+?)=(.*)", re.DOTALL)
_REFERENCE = re.compile(r"\$(\w+)|\$[{(](\w+)(?:\[[@*]\]|:?[-=]([^{}]*))?[})]")
_DECLARES = ("export", "local", "declare", "readonly", "typeset", "set")
_GRAMMAR = ("if", "then", "else", "elif", "do", "while", "until", "!", "{")
# Their arguments are spoken of, not run.
_ONLY_NAMES = ("echo", "printf", "which", "type", "hash", "grep", "sed", "awk", "pkill", "pgrep", "rem", "::")
_RUNS_ITS_ARGUMENT = re.compile(r"-\w*c|eval|--wrap")
# Jinja, Go's templates and the expressions of CI services.
_TEMPLATE = re.compile(r"\$?\{\{(?:(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\}", re.DOTALL)


def read_shell(file: ConfigFile, text: str, line: int = 1) -> None:
    with Shell(file) as shell:
        shell.read(text, line)


def untemplated(text: str, between: str = "") -> str:
    """Line for line. A line that only steers the template becomes `between`."""
    marked = _TEMPLATE.sub(lambda found: "\0" + "\n\0" * found[0].count("\n"), text)
    return re.sub(r"(?m)^[ \t]*\0[ \t\0]*$", lambda _: between, marked).replace("\0", UNKNOWN)


class Shell:
    """It keeps track of variables, so that flags count for the command that is given them in the end."""

    def __init__(self, file: ConfigFile) -> None:
        self._file = file
        self._values: dict[str, list[Word]] = {}
        self._used: set[Word] = set()
        self._depth = 0

    def __enter__(self) -> "Shell":
        return self

    def __exit__(self, *_: object) -> None:
        """Flags that no command here is given may be meant for one elsewhere."""
        for words in list(self._values.values()):
            if any(is_flag(word) and word not in self._used for word in words):
                self.run(words)

    def read(self, text: str, line: int) -> None:
        if self._depth < _DEEPEST:
            self._depth += 1
            for words in self._statements(text, line):
                self._statement(words)
            self._depth -= 1

    def words(self, text: str, line: int) -> list[Word]:
        if self._depth >= _DEEPEST:
            return []
        self._depth += 1
        found = []
        for words in self._statements(text, line):
            found += self._expanded(words)
        self._depth -= 1
        return found

    def run(self, words: Sequence[Word]) -> None:
        """For a command that is split into words already."""
        if not words or words[0].text.lstrip("@").lower() in _ONLY_NAMES:
            return
        self._used.update(words)
        command: list[Word] = []
        for before, word in zip((Word("", 0), *words), words, strict=False):
            if variable := re.match(r"(?:--env=)?(\w+)=", word.text):
                self._file.add_variable(variable[1], word.line)
            if not re.search(r"\s", word.text):
                command.append(word)
            elif re.match(r"--[\w-]+\s", word.text):
                command += self.words(*word)
            elif _RUNS_ITS_ARGUMENT.fullmatch(before.text) or re.search(r"\s--\w", word.text):
                self.read(re.sub(r"^--[\w-]+=", "", word.text), word.line)
            else:
                command.append(word)
        self._file.commands.append(tuple(command))

    def _statements(self, text: str, line: int) -> Iterator[list[Word]]:
        if self._depth == 1:
            text = untemplated(text, "\\")
        text += "\n"
        words: list[Word] = []
        array = here = None
        position = counted = 0
        while token := _TOKEN.search(text, position):
            line += text.count("\n", counted, token.start())
            counted, position = token.span()
            if token["word"]:
                words.append(Word(token["word"], line))
            elif token["here"]:
                here = token["here"], text[text.rfind("\n", 0, counted) + 1 : text.index("\n", counted)]
            elif token["array"]:
                array, words = token["array"], []
            elif array and token["end"] == ")":
                self._assign(array.rstrip("+="), self._expanded(words), adds="+" in array)
                array, words = None, []
            elif token["end"] and not array:
                yield words
                words = []
            if here and token["end"] == "\n":
                closing = re.compile(rf"(?m)^[ \t]*{here[0]}[ \t]*$").search(text, position)
                if closing:
                    self._here_document(here[1], Word(text[position : closing.start()], line + 1))
                    position = closing.end()
                here = None
        yield words

    def _here_document(self, opening: str, body: Word) -> None:
        if saved := re.search(r"[\w.-]+\.(?:ya?ml|json|toml)\b", opening):
            self._file.embedded.append((saved[0], body))
        elif "kubectl " in opening:
            self._file.embedded.append(("-.yaml", body))
        elif not re.search(r"\bpython[\d.]* +(?:- +)?<<|\bcat +<<[^>|]*(?:>&2)?$|^\s*: ", opening):
            self.read(*body)

    def _statement(self, words: list[Word]) -> None:
        for word in words:
            for inner in re.finditer(_SUBSTITUTION, word.text):
                if re.search(r"\s", inner[0]) and not word.text.startswith("'"):
                    start = word.line + word.text.count("\n", 0, inner.start())
                    self.read(inner[0][1:-1].removeprefix("("), start)
        start = 0
        for word in words:
            if assigned := _ASSIGNMENT.fullmatch(_unquoted(word.text)):
                name, adds, value = assigned.groups()
                self._file.add_variable(name, word.line)
                self._assign(name, self.words(value, word.line), bool(adds))
            elif word.text not in _DECLARES + _GRAMMAR:
                break
            start += 1
        self.run(self._expanded(words[start:]))

    def _assign(self, name: str, words: list[Word], adds: bool) -> None:
        """Flags add up, since each assignment may stand in a branch of its own."""
        before, given = self._values.get(name, []), set(words)
        stays = adds or (before and is_flag(before[0]) and self._used.isdisjoint(before))
        if stays:
            words = [word for word in before if word not in given] + words
        self._values[name] = words[:_MOST_WORDS]

    def _expanded(self, words: list[Word]) -> list[Word]:
        found: list[Word] = []
        for word in words:
            text = _unquoted(word.text)
            whole = _REFERENCE.fullmatch(text)
            if whole and (name := whole[1] or whole[2]) in self._values:
                found += self._values[name]
            elif whole and whole[3]:
                found += self.words(whole[3], word.line)
            else:
                found.append(Word(_REFERENCE.sub(self._one_word, text), word.line))
        return found

    def _one_word(self, reference: re.Match[str]) -> str:
        match self._values.get(reference[1] or reference[2]):
            case [Word(text, _)] if len(text) < 200:
                return text
        return reference[0]


def _unquoted(text: str) -> str:
    return re.sub(_QUOTED, lambda quoted: quoted[0][1:-1].replace('\\"', '"'), text, flags=re.DOTALL)
