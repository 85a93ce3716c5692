"""Finding changes by their words, by a symbol, or by the error that they cause."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse

from tracker import brief
from tracker.config.tracked import canonical
from tracker.evidence import change_groups, clues, removals, topics, tracebacks
from tracker.evidence.clues import Clue
from tracker.evidence.topics import Topic
from tracker.evidence.tracebacks import Traceback
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.store import advisories, changes, releases
from tracker.store.changes import from_row
from tracker.store.database import Database
from tracker.store.likeness import Likeness, phrase
from tracker.util.dotted import holders, last_part

_FROM = "FROM change_rows c JOIN release_rows r USING (package, version)"
_INDEXED = "row_id IN (SELECT rowid FROM change_search WHERE change_search MATCH ?)"
_NOT_ONLY_WHEEL = "evidence != '[\"wheel\"]'"
_MENTIONS = (
    f"({_INDEXED} OR instr(advice, ?)) AND {_NOT_ONLY_WHEEL}"
    " AND (? OR kind IN ('breaking', 'deprecation') OR instr(title, ?))"
)
_DOTTED = re.compile(r"(?<![\w./])(?:[a-z]\w+\.)+([a-z]\w+)(?![\w/])")
_MOST_FUNCTIONS = 40
# A result that is this much weaker than the best of its sort is noise.
_WEAKEST = 0.4


@dataclass(frozen=True)
class Filters:
    packages: Sequence[str] = ()
    kinds: Sequence[str] = ()
    effects: Sequence[str] = ()
    after: str | None = None
    upto: str | None = None
    # The name under which each package is imported.
    modules: Mapping[str, str] = field(default_factory=dict)

    def sql(self) -> tuple[str, list[object]]:
        clauses = ["withdrawn_at IS NULL", "NOT prerelease"]
        values: list[object] = []
        for column, allowed in (("c.package", self.packages), ("kind", self.kinds), ("effect", self.effects)):
            if allowed:
                clauses.append(f"{column} IN (SELECT value FROM json_each(?))")
                values.append(json.dumps(list(allowed)))
        for comparison, bound in ((">", self.after), ("<=", self.upto)):
            if bound:
                clauses.append(f"sort_key {comparison} ?")
                values.append(versions.sort_key(bound))
        return " AND ".join(clauses), values


def search(db: Database, text: str, filters: Filters, limit: int) -> list[Change]:
    """The causes of an error, then what has all of its words, then what has enough of them."""
    if release := release_named(db, text, filters):
        return brief.ordered(changes.of_release(db, *release))[:limit]
    failure = tracebacks.read(text)
    blamed: list[Clue] = []
    for message in failure.messages:
        blamed += clues.of(message)
    packages = _packages(db, failure, blamed, filters)
    found = _causes(db, blamed, failure, packages, filters)
    is_explained = any(change.kind in ("breaking", "deprecation") for change in found)
    found += _with_words(db, failure.messages[0].text.split(), filters, limit)
    if len(found) < limit:
        found += _alike(db, failure, packages, filters)
    if not is_explained:
        # A guess must not push out the best of what the error itself points to.
        found[1:1] = _on_topic(db, topics.of(failure.messages[0], blamed), packages, filters)
    return list({change.id: change for change in found}.values())[:limit]


def release_named(db: Database, text: str, filters: Filters) -> tuple[str, str] | None:
    """The package and version, where the text is such as "torch 2.14" and nothing else is asked."""
    words = re.fullmatch(r"([\w.-]+?)(?:==| +)v?(\d[\w.]*)", text.strip())
    version = versions.parse(words[2]) if words else None
    if not words or not version or filters.kinds or filters.effects:
        return None
    package, number = canonical(words[1]).replace("pytorch", "torch"), versions.normalise(version)
    if package in filters.packages and releases.stored(db, package, number):
        return package, number
    return None


def advisories_named(db: Database, text: str, filters: Filters) -> list[Advisory]:
    """Those with an id or an alias that the text holds."""
    ids = set(re.findall(r"\b[A-Z]+-\w{4}-[\w-]+", text.upper()))
    if not ids:
        return []
    found = []
    for package in filters.packages:
        for advisory in advisories.of(db, package):
            if ids.intersection(map(str.upper, (advisory.id, *advisory.aliases))):
                found.append(advisory)
    return found


def _with_words(db: Database, terms: list[str], filters: Filters, limit: int) -> list[Change]:
    """The index sees only letters and digits, so a term with punctuation is also sought as it stands."""
    if not terms:
        return []
    where, values = filters.sql()
    where += " AND part_of IS NULL"
    for term in terms:
        if not term.isalnum():
            where += " AND instr(lower(c.title || ' ' || c.body || ' ' || c.symbols), lower(?))"
            values.append(term)
    indexed = [term for term in terms if re.search(r"[^\W_]", term)]
    if not indexed:
        sql = f"SELECT c.* {_FROM} WHERE {where} ORDER BY notable DESC, sort_key DESC LIMIT ?"
        return [from_row(row) for row in db.rows(sql, *values, limit)]
    # What users must act on, and what maintainers wrote, counts for more than a bare match.
    score = "bm25(change_search, 6, 1, 4) * (1 + notable) * (1 + 0.5 * from_notes) / (1 + 2 * private)"
    sql = f"""SELECT c.* {_FROM} JOIN change_search ON change_search.rowid = row_id
              WHERE change_search MATCH ? AND {where} ORDER BY {score}, sort_key DESC LIMIT ?"""
    return [from_row(row) for row in db.rows(sql, " ".join(map(phrase, indexed)), *values, limit)]


def _where(db: Database, condition: str, filters: Filters, *values: object) -> dict[int, Change]:
    """By row, the newest first."""
    where, more = filters.sql()
    sql = f"SELECT c.* {_FROM} WHERE ({condition}) AND {where} ORDER BY c.package, sort_key DESC, position"
    return {row["row_id"]: from_row(row) for row in db.rows(sql, *values, *more)}


def _naming(db: Database, word: str, filters: Filters) -> Iterable[Change]:
    condition = "instr(c.symbols, ?) OR instr(c.parameters, ?)"
    return _where(db, condition, filters, f'{word}"', f'"{word}"').values()


def _around(db: Database, symbol: str, filters: Filters) -> Iterator[Change]:
    """What happened to a module or a class that holds the symbol."""
    condition = f"{_INDEXED} AND instr(c.symbols, ?)"
    for holder in holders(symbol)[:8]:
        values = f"symbols : {phrase(holder)}", f'"{holder}"'
        for change in _where(db, condition, filters, *values).values():
            if removals.concerns_whole(change, holder):
                yield change


def about(db: Database, symbol: str, filters: Filters, also: Sequence[str] = ()) -> list[Change]:
    """A symbol's changes, oldest first, with the members of groups. `also` are ids to add.

    `symbol` may be the end of a name, or a parameter.
    """
    word = last_part(symbol)
    own = [change for change in _naming(db, word, filters) if removals.names(change, symbol)]
    if clues.is_code(word):
        # An entry may be about a name that we drew no symbol from.
        quoting = "notable AND from_notes AND instr(title, ?)"
        own += _where(db, quoting, filters, f"`{word}`").values()
    more = _where(db, "id IN (SELECT value FROM json_each(?))", filters, json.dumps(list(also))).values()
    found = {change.id: change for change in (*own, *_around(db, symbol, filters), *more)}
    return sorted(found.values(), key=lambda c: (c.package, versions.sort_key(c.version), c.urgency()))


def _packages(db: Database, failure: Traceback, blamed: Sequence[Clue], filters: Filters) -> set[str]:
    """The packages that the frames lie in, that the error names, or that have a class which it names."""
    names = [clue.symbol for clue in blamed]
    for message in failure.messages:
        names += [message.raised, *message.text.split()[:1]]
    roots = {name.partition(".")[0] for name in names}.union(failure.modules)
    # `pytorch_lightning` and `jaxlib` count for lightning and jax.
    roots |= {root.removesuffix("lib").rpartition("_")[2] for root in roots}
    known = filters.packages or [name for (name,) in db.execute("SELECT DISTINCT package FROM release_rows")]
    packages = {name for name in known if filters.modules.get(name, name) in roots}
    where, values = filters.sql()
    sql = f"SELECT DISTINCT c.package {_FROM} WHERE {_INDEXED} AND instr(c.symbols, ?) AND {where}"
    for owner in {last_part(clue.owner) for clue in blamed}:
        if owner[:1].isupper():
            for row in db.rows(sql, f"symbols : {phrase(owner)}", f".{owner}.", *values):
                packages.add(row["package"])
    return packages


def _on_topic(db: Database, sought: Iterable[Topic], packages: set[str], filters: Filters) -> list[Change]:
    condition = f"{_INDEXED} AND notable AND {_NOT_ONLY_WHEEL}"
    found: list[Change] = []
    for topic in sought:
        found += filter(
            topic.is_told_by, _where(db, condition, filters, f"title : {phrase(topic.word)}").values()
        )
    own = [change for change in found if change.package in packages]
    return sorted(own or found, key=lambda change: -(change.reach or 0))


def _causes(
    db: Database, blamed: Sequence[Clue], failure: Traceback, packages: set[str], filters: Filters
) -> list[Change]:
    scores: dict[Change, float] = {}
    for number, clue in enumerate(filterfalse(clues.is_anyones, dict.fromkeys(blamed))):
        candidates = [*_naming(db, clue.word, filters), *_around(db, clue.symbol, filters)]
        if clue.owner[:1].isupper():
            candidates += _naming(db, last_part(clue.owner), filters)
        values = phrase(clue.word), clue.word, clues.is_code(clue.word), f"`{clue.word}`"
        candidates += _where(db, _MENTIONS, filters, *values).values()
        for change in candidates:
            if fit := clues.fit(clue, change, failure.functions, change.package in packages):
                scores[change] = max(scores.get(change, 0), fit - 5 * number)
    return _ranked(scores)


def _alike(db: Database, failure: Traceback, packages: set[str], filters: Filters) -> list[Change]:
    # All that an error about a name says is that name, and one word is either there or not.
    messages = [m for m in failure.messages if (m.raised or " " in m.text) and not clues.is_only_a_name(m)]
    if not messages:
        return []
    suspects = set(_in_frames(db, failure, packages, filters))
    likeness = Likeness(db)
    scores: dict[int, float] = {}
    for number, message in enumerate(messages):
        share = 0.5 if number and message.warns else 1
        for row, score in likeness.scores(message.text, suspects).items():
            scores[row] = max(scores.get(row, 0), score * share)
    found = _where(db, "row_id IN (SELECT value FROM json_each(?))", filters, json.dumps(list(scores)))
    weighted = {}
    for row, change in found.items():
        # A new feature that shares some words with an error has not caused it.
        if not (failure.messages[0].raised and change.kind in ("feature", "other")):
            weighted[change] = scores[row] * _prior(change, change.package in packages, row in suspects)
    # Nor has a package that the traceback never enters.
    if failure.modules and any(change.package in packages for change in weighted):
        weighted = {change: score for change, score in weighted.items() if change.package in packages}
    return _ranked(weighted)


def _prior(change: Change, is_in_package: bool, is_in_frames: bool) -> float:
    """How likely a change is to be the cause, whatever its words."""
    weight = 1.0
    if change.notable:
        weight = 2.0 if change.kind == "breaking" else 1.5
    for sign in (change.is_written, is_in_package, is_in_frames):
        if sign:
            weight *= 2
    if change.private:
        weight /= 2
    return weight


def _in_frames(db: Database, failure: Traceback, packages: set[str], filters: Filters) -> Iterator[int]:
    """The rows that change how a function behaves that the traceback passes through, or its error names."""
    named = _DOTTED.findall(" ".join(message.text for message in failure.messages))
    functions = [name for name in (*named, *failure.functions) if not name.startswith("__")][:_MOST_FUNCTIONS]
    if not functions:
        return
    query = f"{{title symbols}} : ({' OR '.join(map(phrase, functions))})"
    condition = f"{_INDEXED} AND notable AND {_NOT_ONLY_WHEEL} AND kind = 'breaking'"
    for row, change in _where(db, condition, filters, query).items():
        subjects = {last_part(symbol) for symbol in change.symbols if change.aspect != "name"}
        if change.package in packages:
            if not change.symbols:
                subjects.update(change.title.split())
            if subjects.intersection(functions):
                yield row
        elif not packages and subjects.intersection(named):
            yield row


def _ranked(scores: dict[Change, float]) -> list[Change]:
    """A group ranks as the best of its parts."""
    best: dict[str, float] = {}
    for change, score in scores.items():
        for id_ in filter(None, (change.id, change.part_of)):
            best[id_] = max(best.get(id_, 0), score)
    floor = _WEAKEST * max(best.values(), default=0)
    kept = (change for change in change_groups.joined(list(scores)) if best[change.id] >= floor)
    return sorted(kept, key=lambda change: -best[change.id])
