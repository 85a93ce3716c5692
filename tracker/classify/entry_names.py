"""The names in an entry, sorted by what happens to them."""

import re
from dataclasses import replace
from itertools import chain, takewhile

from tracker.classify import mentions
from tracker.classify.mentions import Mention, Part
from tracker.classify.names import Vocabulary, ending_in
from tracker.classify.rules import effects
from tracker.util.dotted import last_part
from tracker.util.text import unique

_STATES_CHANGE = re.compile(r"\b(?:now|no longer|same|also|covers|affects|applies|including|too)\b")
_LISTS_PARAMETERS = re.compile(r"\b(?:arguments|parameters|options|kwargs)\b.*(?: (?:in|of|from|to) §|:$)")
_GOES_ON = re.compile(r"(?:this|these|they|that|the list) (?:includes?|are|is)(?: the following)?:|namely:")
# After "Removed old code in:" come the places, which stay.
_OPENS_LIST = re.compile(r"(?<! in)(?<! from):$")


class EntryNames:
    """Believes the title first, then the examples, and then the rest of the prose."""

    def __init__(
        self, sentences: list[str], shapes: list[str], examples: str, vocabulary: Vocabulary
    ) -> None:
        # What is removed, renamed or deprecated, and what stays but changes.
        self.gone: list[str] = []
        self.affected: list[str] = []
        self.replacements: list[str] = []
        # Each with the value that the entry gives it.
        self.parameters: dict[str, str | None] = {}
        self._sentences, self._shapes, self._examples = sentences, shapes, examples
        self._vocabulary = vocabulary
        self._spelled_out = vocabulary.spelled_out("\n".join([*sentences, examples]))
        self._exact = set(self._spelled_out)
        self._guessed_owners: list[str] = []
        self._is_python = not re.search(r"\w::\w|C\+\+", sentences[0])
        # The last part of each quoted call's name, with a keyword that it is quoted with.
        self._quoted_keywords: set[tuple[str, str]] = set()

        title, rest = mentions.find(sentences[0], is_title=True), list(map(mentions.find, sentences[1:]))
        # In "`f(fast=True)` now caches by default", `fast` says when, and its default stays.
        self.is_conditional = (
            shapes[0].startswith("§ now")
            and all(mention.called for mention in _playing("parameter", title))
            and any(mention.value for mention in title)
        )
        self._read_parameters(title, rest)
        self._read_rest(rest, home=self._read_title(title))
        self.replacements = self._qualified(list(chain(title, *rest[:4])), "replacement")
        if self.gone and not self.parameters:
            self.affected = []  # They were only the homes of those that go.
        for replacement in self.replacements:
            self.gone = [name for name in self.gone if not replacement.startswith(f"{name}.")]

    def is_exact(self, symbol: str) -> bool:
        """Whether the entry, or the package itself, spells the name out."""
        return symbol not in self._guessed_owners and (
            symbol in self._exact or self._vocabulary.knows(symbol)
        )

    def parameters_of(self, symbol: str) -> dict[str, str | None]:
        """In "`f(a=)` and `g(b=)`", `b` is not one of `f`'s."""
        own = {name for callee, name in self._quoted_keywords if symbol.endswith(f".{callee}")}
        if not own:
            return self.parameters
        others = {name for _, name in self._quoted_keywords} - own
        return {name: value for name, value in self.parameters.items() if name not in others}

    def _read_parameters(self, title: list[Mention], rest: list[list[Mention]]) -> None:
        self._add_parameters(_playing("parameter", title))
        gone, subjects = _playing("gone", title), {mention.name for mention in _playing("subject", title)}
        taken_by = self._vocabulary.parameters
        self._add_parameters([m for m in gone if subjects.intersection(taken_by.get(m.name, ()))])
        if not _playing("owner", title) and any(map(self._is_known_parameter, gone)):
            # Those that are listed with a parameter are parameters too, unless the package has such names.
            plain = (m for m in gone if m.name.isalpha() and _may_be_parameter(m) and not m.called)
            unknown = [mention for mention in plain if mention.name not in self._vocabulary.known]
            self._add_parameters([m for m in gone if m in unknown or self._is_known_parameter(m)])
        if not self.parameters and _LISTS_PARAMETERS.search(self._shapes[0]):
            for line in rest:
                leading = list(takewhile(lambda m: m.part in ("gone", "subject", "parameter"), line))[:4]
                self._add_parameters(list(filter(_may_be_parameter, leading)))
        if not self.parameters and effects.DEFAULT(self._shapes[0]):
            self._add_parameters(self._hinted_parameters(rest)[:1])

    def _read_title(self, title: list[Mention]) -> str | None:
        """Returns the module or class that the title places its names in."""
        owners = self._qualified(title, "owner")
        home = owners[0] if owners else None
        if not self._add_gone(title, home) or self.parameters:
            self.affected += owners
        self.affected += self._qualified(title, "subject")
        # The example after a list shows what to write instead, which may take the same keywords.
        if self.parameters and not self.affected and not self._sentences[0].endswith(":"):
            self.affected += self._callees()
        if not self.affected and not self.gone:
            for parameter in self.parameters:
                self._guessed_owners += self._vocabulary.owners(parameter)
            self.affected += self._guessed_owners
        return home

    def _read_rest(self, rest: list[list[Mention]], home: str | None) -> None:
        title_removes = effects.GOES_AWAY(self._shapes[0])
        is_named = bool(self.gone or self.affected)
        in_list = False
        for index, found in enumerate(rest):
            if is_named and self.parameters:
                break
            form = self._shapes[index + 1]
            if title_removes and (index == 0 or _GOES_ON.fullmatch(self._shapes[index])):
                in_list |= bool(_OPENS_LIST.search(self._sentences[index]))
            if in_list and not effects.GOES_AWAY(form):
                found = list(map(_as_list_item, found))
            owners = self._qualified(found, "owner")
            if (title_removes or not is_named) and self._add_gone(found, owners[0] if owners else home):
                continue
            if not is_named and not self.gone and (index == 0 or (index < 6 and _STATES_CHANGE.search(form))):
                self.affected += self._qualified(found, "subject") or owners
                if title_removes and effects.GOES_AWAY(form):
                    self._add_parameters(_playing("parameter", found))
                is_named = bool(self.parameters and self.affected)

    def _qualified(self, found: list[Mention], part: Part) -> list[str]:
        names = []
        for mention in _playing(part, found):
            if mention.name in self.parameters or mention.value is not None:
                continue
            # A lone lower-case word is often a parameter or a value, so it has to be what changes.
            is_distinctive = mention.called or "." in mention.name or mention.name[0].isupper()
            guess = self._is_python and (is_distinctive or part in ("gone", "subject"))
            names += self._vocabulary.qualify(mention.name, self._spelled_out, guess, surely=part == "gone")
        return names

    def _add_parameters(self, found: list[Mention]) -> None:
        for mention in found:
            self.parameters.setdefault(mention.name, None if mention.value in ("", "...") else mention.value)
            if mention.callee:
                self._quoted_keywords.add((last_part(mention.callee), mention.name))

    def _add_gone(self, found: list[Mention], home: str | None) -> bool:
        """In "`a` and `b` are gone from `pkg.module`", those two go. Returns whether the home had such."""
        others, has_members = [], False
        for mention in _playing("gone", found):
            if not home or "." in mention.name or mention.name in self.parameters:
                others.append(mention)
                continue
            has_members = True
            member = f"{home}.{mention.name}"
            if home in self._spelled_out:
                # Elsewhere in the entry, the same last part is often the replacement's.
                self._exact.add(member)
                self.gone.append(member)
            else:
                self.gone += ending_in(mention.name, self._spelled_out)[:1] or [member]
        self.gone += self._qualified(others, "gone")
        return has_members

    def _is_known_parameter(self, mention: Mention) -> bool:
        """Whether the package has it as a parameter, and never had it as a name."""
        if mention.called or mention.name in self._vocabulary.known:
            return False
        return bool(self._vocabulary.owners(mention.name)) and not ending_in(mention.name, self._spelled_out)

    def _hinted_parameters(self, rest: list[list[Mention]]) -> list[Mention]:
        """The parameter of "default opset is now 18": one that the entry names, and its title hints at."""
        prose = [mention for mention in chain(*rest) if _may_be_parameter(mention) and not mention.called]
        candidates = [mention for mention in prose if mention.value or mention.part == "parameter"]
        for keyword in re.findall(r"[(,]\s*([a-z_]\w*)=", self._examples):
            candidates.append(Mention(keyword, "parameter"))
        candidates += [mention for mention in prose if "_" in mention.name]
        hints = set(re.findall(r"\w{4,}", re.sub(r"\w+\.[\w.]+|default", "", self._sentences[0].lower())))
        return [mention for mention in candidates if hints & {mention.name, mention.name.split("_")[0]}]

    def _callees(self) -> list[str]:
        """The functions to which the entry's examples pass one of the parameters."""
        names = "|".join(map(re.escape, self.parameters))
        call = rf"(?<![\w.])([A-Za-z_][\w.]{{0,100}})\((?:[^()]|\([^()]{{0,200}}\)){{0,400}}?\b(?:{names}) ?="
        found = []
        for callee in unique(re.findall(call, self._examples)):
            found += self._vocabulary.qualify(callee, self._spelled_out, guess=False)
        return found


def _playing(part: Part, found: list[Mention]) -> list[Mention]:
    return [mention for mention in found if mention.part == part]


def _may_be_parameter(mention: Mention) -> bool:
    return mention.name.islower() and "." not in mention.name


def _as_list_item(mention: Mention) -> Mention:
    """In a list of what goes, a bare name goes too."""
    if mention.part == "subject" and not mention.example:
        return replace(mention, part="gone")
    return mention
