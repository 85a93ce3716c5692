"""An entry as sentences, and a sentence as the shape that rules are written against."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from tracker.notes import markers, markup
from tracker.notes.entries import Entry

# An entry that is longer than this is an essay, and has said what it changes by then.
_SENTENCES, _SENTENCE_WIDTH = 80, 3000

# Ids are made from the words of the first sentence, so these two must always take the same words from it.
_EMOJI = r"(?<![\w:]):[a-z_]{3,20}:(?!:)|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]"
_TAGS = re.compile(
    r"(?:\W{0,4}\[[^\]]{1,40}\])+[^\w`]*|^\W*(?:feat|fix|chore|docs?|ci|tests?|refactor|perf|style|build"
    rf"|{markers.BREAKING}"
    r"|warning|note|important)(?:\([^)]{1,30}\))?!?: *",
    re.I,
)
_NAME = re.compile(
    r"`([^`]+)`|(?<![\w./-])(--[a-z][\w-]+|[A-Za-z_]\w+(?:\.[A-Za-z_]\w+)+|\w*[a-z\d]_\w+|[A-Z]+_[A-Z_\d]+"
    r"|(?:[A-Z][a-z\d]+){2,}|\w+(?=\(\)))"
)
_LABEL = re.compile(
    r"(?:(?:(?:pr|issue|gh)[ -]?#?\d+|#\d+)[ :,-]+|\([^()]{1,25}\):? "
    r"|(?![^:]*(?:deprecat|remov|renam|default|break|\bmin|\b(?:fix"
    r"|add)))[\w/&.-]+(?: [\w/&.-]+){0,2}: ){1,3}(?=\S)"
)
_PRODUCT = re.compile(r"PyTorch|TensorFlow|NumPy|SciPy|GitHub|TensorBoard|ManyLinux|x86_64|sm_\d+|CXX11_ABI")
_REQUIREMENT = re.compile(r"(?:[\w-]*(?=[ <>=])|[^\W_]*-?)\s?[<>=]*\s?\d[\d.]+\w?")
# "Several fixes were made, including A, B, and C" says nothing before its list.
_SUMMARY = re.compile(
    r"[^,;]{0,200}\b(?:fixes|improvements|changes|updates|enhancements)\b[^;]{0,200}?, including (?=[^.]*, )"
)
_OUTSIDE_CODE = r"(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)"
_VERSION = re.compile(r"(?<![\w.])v?\d+(?:\.(?:\d+|x))+\w*|(?<=[a-z])\d\.\d+")


@lru_cache(maxsize=4096)
def shape(sentence: str) -> str:
    """Lower case, with names and versions replaced by signs. `rules` lists them."""
    if "://" in sentence:
        sentence = re.sub(r"https?://[^\s`)]+", "link", sentence)
    return _VERSION.sub("#", _NAME.sub(_sign, sentence).lower().replace("’", "'")).lstrip(" -–—:,.!|>")


def statement(form: str) -> str:
    """A shape from its first real word: without "PR 12 -", "(linux)" or "registry:"."""
    label = _LABEL.match(form)
    if label:
        return form[label.end() :]
    return form


def _sign(found: re.Match[str]) -> str:
    name = found[1] or found[2]
    if name.endswith(("FutureWarning", "DeprecationWarning")):
        return "deprecation warning"
    if re.match(r"\w*(?:Error|Exception)\b", name):
        return "an_error"
    if _PRODUCT.fullmatch(name) or _REQUIREMENT.fullmatch(name):
        return name
    if re.match(r"(?:\w+\.)*_(?!_)", name):
        return "¤"
    return "§"


@dataclass(frozen=True, eq=False)
class Wording:
    entry: Entry

    @cached_property
    def is_listing(self) -> bool:
        """Whether one entry strings together unrelated things."""
        return self._has_many_refs or _SUMMARY.match(self.sentences[0]) is not None

    def clauses(self, sentence: str) -> list[str]:
        """The things that a sentence of a listing tells of. Any other sentence tells of one."""
        if not self.is_listing:
            return [sentence]
        if not self._has_many_refs and (summary := _SUMMARY.match(sentence)):
            return re.split(rf", (?:and )?(?![^()]*\)){_OUTSIDE_CODE}", sentence[summary.end() :])
        return re.split(f"; {_OUTSIDE_CODE}", sentence)

    @property
    def _has_many_refs(self) -> bool:
        return len(self.entry.refs) > 2 and len(self.entry.paragraphs) == 1 and not self.entry.commit_line

    @cached_property
    def _lead(self) -> str:
        # References at the end of a line end the title too, even where no full stop does.
        lead = re.sub(
            r"(#\d+(?:\]\([^()]{1,200}\))?\))(?:<br>)? *\n\s*(?=[A-Z])",
            r"\1. ",
            self.entry.lead[: _SENTENCE_WIDTH * 3],
        )
        if self._has_many_refs:
            lead = re.sub(r"(#\d+(?:\]\([^()]{1,200}\))?\)), (?!fixed by)(?:and |plus )?", r"\1; ", lead)
        text = markup.plain(re.sub(r"^\[!\w+\]\s+", "", lead))
        return " ".join(re.sub(_EMOJI, " ", text).split()) or text

    @cached_property
    def tags(self) -> str:
        """What stands before the words of the title: "[Core]", "fix:"."""
        found = _TAGS.match(self._lead)
        if found and found.end() < len(self._lead):
            return found[0]
        return ""

    @cached_property
    def sentences(self) -> list[str]:
        found = markup.sentences(self._lead[len(self.tags) :])
        for paragraph in self.entry.paragraphs[1:_SENTENCES]:
            found += markup.sentences(markup.plain(paragraph[: _SENTENCE_WIDTH * 3]))
        if not found:
            return [self._lead or self.entry.lead]
        return [sentence[:_SENTENCE_WIDTH] for sentence in found[:_SENTENCES]]

    @cached_property
    def shapes(self) -> list[str]:
        return list(map(shape, self.sentences))
