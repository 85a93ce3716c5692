"""Merges the changes that several sources tell of one version. Pure."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tracker.classify import identity
from tracker.config.tracked import kind_of
from tracker.model.changes import Change

# Shares of the pairs of adjacent words that two entries have in common.
_SAME_WORDS, _ALIKE = 0.75, 0.5
# An entry with fewer pairs than this may stand inside another by chance.
_QUOTABLE = 6
# A reference or a pair of words that more entries have tells none of them apart.
_COMMON = 60
_CITATION = re.compile(r"https?://[^\s)]+|#\d+|\bby @[\w-]+(?: in\b)?")


@dataclass(frozen=True, eq=False)
class Telling:
    """One source's entry for a change."""

    source: str
    change: Change

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        words = re.findall(r"\w+", _CITATION.sub("", self.change.body or self.change.title).lower())
        return set(pairwise(["", *words]))

    @cached_property
    def subjects(self) -> set[str]:
        """The names and numbers in its title, which tell apart entries that are worded alike."""
        title = _CITATION.sub("", self.change.title)
        code = " ".join(re.findall(r"`([^`]+)`", title))
        return set(re.findall(r"\b[^\W\d]\w*\b(?!\.\w)", code)) | _numbers(title)

    @cached_property
    def mentions(self) -> set[str]:
        text = _CITATION.sub("", f"{self.change.title} {self.change.body}")
        return set(re.findall(r"\w+", text)) | _numbers(text)

    @property
    def keys(self) -> set[object]:
        return {*self.change.refs, *self.change.symbols, *self.pairs}

    @property
    def warns(self) -> bool:
        return self.change.kind in ("breaking", "deprecation") and self.change.notable


# The tellings of one change, with that of the most trusted source first.
Story = list[Telling]


def merge(told: Mapping[str, Sequence[Change]], old: Sequence[Change] = ()) -> list[tuple[Change, set[str]]]:
    """Each change with the sources that tell it.

    `told` has the most trusted source first, and a change takes its id from the first that tells it.
    `old` are the release's stored entries, whose ids come before that.
    """
    stories: list[Story] = []
    for source, changes in told.items():
        stories += _attach(stories, [Telling(source, change) for change in changes])
    places = {change.body: place for place, change in reversed(list(enumerate(old)))}
    followed = identity.follow(old, [_as_stored(story, places) for story in stories])
    return [
        (_combined(story).model_copy(update={"id": known.id}), {telling.source for telling in story})
        for story, known in zip(stories, followed, strict=True)
    ]


def _as_stored(story: Story, places: Mapping[str, int]) -> Change:
    """The telling by which we knew the change, which need not be the one that we now show."""
    stored = [telling for telling in story if telling.change.body in places]
    return min(stored, key=lambda telling: places[telling.change.body], default=story[0]).change


def _attach(stories: list[Story], tellings: list[Telling]) -> list[Story]:
    """Adds one source's entries to the stories that they tell. Returns the stories that are new."""
    if not stories:
        return [[telling] for telling in tellings]
    matches = sorted(_matches(stories, tellings), key=lambda match: (-match[0], *match[1:]))
    left = dict(enumerate(tellings))
    # First one to one, so that entries that share a pull request each find their own counterpart.
    for _, entry, story in matches:
        if entry in left and stories[story][-1].source != left[entry].source:
            stories[story].append(left.pop(entry))
    # What remains may be a highlight of an entry that the same source also lists.
    for _, entry, story in matches:
        telling = left.get(entry)
        if telling is None or not _adds_nothing(telling, stories[story]):
            continue
        rivals = (other for other in stories[story] if other.source == telling.source)
        if not (telling.change.declared and any(other.change.declared for other in rivals)):
            stories[story].append(left.pop(entry))
        elif telling.warns and _repeats(telling, stories[story]):
            # Two declared entries of one source are never merged, but a reader need not meet both.
            update = {"confidence": "low", "reason": "retells a declared change"}
            left[entry] = Telling(telling.source, telling.change.model_copy(update=update))
    return [[telling] for telling in left.values()]


def _matches(stories: list[Story], tellings: list[Telling]) -> Iterator[tuple[float, int, int]]:
    """A score, an entry's number and a story's, wherever the two may be one change."""
    having: dict[object, list[int]] = defaultdict(list)
    for number, story in enumerate(stories):
        for key in set().union(*(telling.keys for telling in story)):
            having[key].append(number)
    for entry, telling in enumerate(tellings):
        shared = (having.get(key, []) for key in telling.keys)
        near = Counter(number for numbers in shared if len(numbers) <= _COMMON for number in numbers)
        for number in near:
            if score := max(_likeness(other, telling) for other in stories[number]):
                yield score, entry, number


def _likeness(one: Telling, other: Telling) -> float:
    """Above 0 where the two tell one change, and the higher the surer."""
    first, second = one.change, other.change
    alike = _alike(one, other)
    if _share_a_reference(first, second):
        # One pull request may make several breaks.
        distinct = one.warns and other.warns and _name_other_things(one, other)
        return 0 if distinct else 1 + alike + (first.title == second.title)
    agree = one.subjects <= other.mentions or other.subjects <= one.mentions
    if not agree or _have_other_symbols(first, second):
        return 0
    if first.refs and second.refs:
        # One cites the issue and the other the pull request, or a number is mistyped.
        same = one.subjects and one.subjects == other.subjects and alike >= _ALIKE
        return alike if same and one.warns and other.warns else 0
    if alike >= _SAME_WORDS or (one.subjects and one.subjects == other.subjects and alike >= _ALIKE):
        return alike
    if _quotes(one, other) or (one.warns and other.warns and _do_the_same(one, other)):
        return 0.1 + alike / 2
    return 0


def _alike(one: Telling, other: Telling) -> float:
    return 2 * len(one.pairs & other.pairs) / (len(one.pairs) + len(other.pairs) or 1)


def _quotes(one: Telling, other: Telling) -> bool:
    """Whether the longer holds the shorter, as where two sources divide one text otherwise."""
    short, long = sorted((one, other), key=lambda telling: len(telling.pairs))
    # The longer may warn of something else, and the shorter's warning would be lost in it.
    if short.warns and long.warns and short.change.kind != long.change.kind:
        return False
    return len(short.pairs) >= _QUOTABLE and len(short.pairs & long.pairs) >= _SAME_WORDS * len(short.pairs)


def _share_a_reference(first: Change, second: Change) -> bool:
    """A later reference of both is often one that they only cite in passing."""
    return bool({*first.refs[:1]} & {*second.refs} or {*second.refs[:1]} & {*first.refs})


def _name_other_things(one: Telling, other: Telling) -> bool:
    if _have_other_symbols(one.change, other.change):
        return True
    return not (one.subjects <= other.mentions or other.subjects <= one.mentions)


def _have_other_symbols(first: Change, second: Change) -> bool:
    """Notes often leave out a name's module, so `pkg.Loader` may be `pkg.data.Loader`."""
    ours, theirs = ([f".{name.partition('.')[2]}" for name in c.symbols] for c in (first, second))
    return bool(ours and theirs) and not any(a.endswith(b) or b.endswith(a) for a in ours for b in theirs)


def _do_the_same(one: Telling, other: Telling) -> bool:
    """A symbol alone is not enough, since a release may change one function in several ways."""
    first, second = one.change, other.change
    if not (first.symbols and second.symbols):
        return False
    if (first.kind, first.aspect, {*first.parameters}) != (second.kind, second.aspect, {*second.parameters}):
        return False
    return first.kind == "deprecation" or first.aspect in ("name", "parameter", "default", "required")


def _adds_nothing(telling: Telling, story: Story) -> bool:
    if not telling.change.notable:
        return True
    mentioned = set().union(*(other.mentions for other in story))
    if not telling.subjects <= mentioned:
        return False
    return telling.change.declared or any(other.change.notable for other in story)


def _repeats(telling: Telling, story: Story) -> bool:
    """Whether it is a copy of the story's warning, or a section that explains it at length."""
    same_kind = [other for other in story if other.warns and other.change.kind == telling.change.kind]
    explains = "\n\n" in telling.change.body
    return any(
        _alike(telling, other) >= _SAME_WORDS
        or telling.change.title == other.change.title
        or (telling.subjects and telling.subjects == other.subjects)
        or (explains and other.source != telling.source and _share_a_reference(telling.change, other.change))
        for other in same_kind
    )


def _knowledge(telling: Telling) -> tuple[bool, ...]:
    change = telling.change
    return change.notable and change.declared, change.notable, change.declared, change.kind != "other"


def _best_informed(story: Story) -> Telling:
    first, best = story[0], max(story, key=_knowledge)
    if not best.change.notable:
        return best if first.change.kind == "other" and _alike(first, best) >= _ALIKE else first
    # A guess from the same words knows less than the heading above them.
    is_guess = first.change.declared and not best.change.declared and _alike(first, best) >= _SAME_WORDS
    return first if is_guess else best


def _combined(story: Story) -> Change:
    """The best-informed kind, in the words of the first source that gives it."""
    if len(story) == 1:
        return story[0].change
    best = _best_informed(story)
    verdict = best.change
    agreeing = [telling.change for telling in story if telling.change.kind == verdict.kind]
    update: dict[str, object] = {
        name: tuple(dict.fromkeys(item for change in agreeing for item in getattr(change, name)))
        for name in ("refs", "symbols", "parameters", "triggers", "replacements")
    }
    update |= {name: getattr(verdict, name) for name in ("declared", "confidence")}
    if verdict is not agreeing[0]:
        update["reason"] = f"{verdict.reason} (in the {kind_of(best.source)})"
    update["wrong_results"] = any(change.wrong_results for change in agreeing)
    update["removal_version"] = next((c.removal_version for c in agreeing if c.removal_version), None)
    return agreeing[0].model_copy(update=update)


def _numbers(text: str) -> set[str]:
    return set(re.findall(r"\b\d+(?:\.\d+)*", text))
