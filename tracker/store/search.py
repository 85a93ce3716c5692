"""Finding changes by their words, by a symbol, or by the error that they cause."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from tracker.evidence import clues, fates, tracebacks, wholes
from tracker.evidence.clues import Clue
from tracker.evidence.tracebacks import Traceback
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.store import advisories
from tracker.store.changes import from_row
from tracker.store.database import Database, each_row, rows
from tracker.store.likeness import Likeness, phrase

_FROM = "FROM change_rows c JOIN release_rows r USING (package, version)"
_INDEXED = "row_id IN (SELECT rowid FROM change_search WHERE change_search MATCH ?)"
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
        clauses, values = ["withdrawn_at IS NULL", "NOT prerelease"], list[object]()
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
    failure = tracebacks.read(text)
    blamed = [clue for message in failure.messages for clue in clues.of(message)]
    packages = _packages(failure, blamed, filters)
    found = _causes(db, blamed, failure, packages, filters)
    if not any(change.kind in ("breaking", "deprecation") for change in found):
        found += _causes(
            db, [one for clue in blamed for one in clues.wider(clue)], failure, packages, filters
        )
    found += _with_words(db, failure.messages[0].text.split(), filters, limit)
    if len(found) < limit:
        found += _alike(db, failure, packages, filters)
    return list({change.id: change for change in found}.values())[:limit]


def advisories_named(db: Database, text: str, filters: Filters) -> list[Advisory]:
    """Those with an id or an alias that the text holds."""
    ids = set(re.findall(r"\b[A-Z]+-\w{4}-[\w-]+", text.upper()))
    known = (advisory for name in filters.packages if ids for advisory in advisories.of(db, name))
    return [a for a in known if not ids.isdisjoint(map(str.upper, (a.id, *a.aliases)))]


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
        return [from_row(row) for row in rows(db, sql, *values, limit)]
    # What users must act on, and what maintainers wrote, counts for more than a bare match.
    score = "bm25(change_search, 6, 1, 4) * (1 + notable) * (1 + 0.5 * from_notes) / (1 + 2 * private)"
    sql = f"""SELECT c.* {_FROM} JOIN change_search ON change_search.rowid = row_id
              WHERE change_search MATCH ? AND {where} ORDER BY {score}, sort_key DESC LIMIT ?"""
    return [from_row(row) for row in rows(db, sql, " ".join(map(phrase, indexed)), *values, limit)]


def _where(db: Database, condition: str, filters: Filters, *values: object) -> dict[int, Change]:
    """By row, the newest first."""
    where, more = filters.sql()
    sql = f"SELECT c.* {_FROM} WHERE ({condition}) AND {where} ORDER BY c.package, sort_key DESC, position"
    return {row["row_id"]: from_row(row) for row in each_row(db, sql, *values, *more)}


def _naming(db: Database, word: str, filters: Filters) -> Iterable[Change]:
    condition = "instr(c.symbols, ?) OR instr(c.parameters, ?)"
    return _where(db, condition, filters, f'{word}"', f'"{word}"').values()


def _around(db: Database, symbol: str, filters: Filters) -> list[Change]:
    """What happened to a module or a class that holds it."""
    parts = symbol.split(".")
    holders = [".".join(parts[:end]) for end in range(2, len(parts))][:8]
    return [
        change
        for holder in holders
        for change in _where(db, "instr(c.symbols, ?)", filters, f'"{holder}"').values()
        if fates.concerns_whole(change, holder)
    ]


def about(db: Database, symbol: str, filters: Filters, also: Sequence[str] = ()) -> list[Change]:
    """Oldest first, with the parts of wholes. `symbol` may be the end of a name, or a parameter."""
    own = [c for c in _naming(db, symbol.rpartition(".")[2], filters) if fates.names(c, symbol)]
    more = _where(db, "id IN (SELECT value FROM json_each(?))", filters, json.dumps(list(also))).values()
    found = {change.id: change for change in (*own, *_around(db, symbol, filters), *more)}
    return sorted(found.values(), key=lambda c: (c.package, versions.sort_key(c.version), c.urgency()))


def _packages(failure: Traceback, blamed: Sequence[Clue], filters: Filters) -> set[str]:
    """Those that the frames lie in or the error names. `pytorch_lightning` and `jaxlib` count for theirs."""
    named = [name.partition(".")[0] for m in failure.messages for name in (m.raised, *m.text.split()[:1])]
    roots = {*failure.modules, *named, *(clue.symbol.partition(".")[0] for clue in blamed)}
    roots |= {root.removesuffix("lib").rpartition("_")[2] for root in roots}
    return {name for name in filters.packages if filters.modules.get(name, name) in roots} | (
        set() if filters.packages else roots
    )


def _causes(
    db: Database, blamed: Sequence[Clue], failure: Traceback, packages: set[str], filters: Filters
) -> list[Change]:
    scores: dict[Change, float] = {}
    for number, clue in enumerate(clue for clue in dict.fromkeys(blamed) if not clues.is_anyones(clue)):
        worded = "evidence != '[\"wheel\"]' AND (? OR kind IN ('breaking', 'deprecation'))"
        told = _where(db, f"{_INDEXED} AND {worded}", filters, phrase(clue.word), clues.is_code(clue.word))
        for change in (*_naming(db, clue.word, filters), *_around(db, clue.symbol, filters), *told.values()):
            if fit := clues.fit(clue, change, failure.functions, change.package in packages):
                scores[change] = max(scores.get(change, 0), fit - 5 * number)
    return _ranked(scores)


def _alike(db: Database, failure: Traceback, packages: set[str], filters: Filters) -> list[Change]:
    # All that an error about a name says is that name, and one word is either there or not.
    messages = [m for m in failure.messages if (m.raised or " " in m.text) and not clues.is_only_a_name(m)]
    suspects = _in_frames(db, failure, packages, filters) if messages else {}
    likeness, scores = Likeness(db), dict[int, float]()
    for number, message in enumerate(messages):
        for row, score in likeness.scores(message.text, set(suspects)).items():
            scores[row] = max(scores.get(row, 0), score * (0.5 if number and message.warns else 1))
    found = _where(db, "row_id IN (SELECT value FROM json_each(?))", filters, json.dumps(list(scores)))

    def weight(row: int, change: Change) -> float:
        breaks = change.kind == "breaking" and change.notable
        matters = (1 + 0.5 * change.notable + 0.5 * breaks) * (1 + 0.3 * change.is_written)
        return matters * (1 + (change.package in packages)) * (1 + (row in suspects)) / (1 + change.private)

    # A new feature that shares some words with an error has not caused it.
    innocent = ("feature", "other") if failure.messages[0].raised else ()
    return _ranked({c: scores[row] * weight(row, c) for row, c in found.items() if c.kind not in innocent})


def _in_frames(db: Database, failure: Traceback, packages: set[str], filters: Filters) -> dict[int, Change]:
    """The changes of how a function behaves that the traceback passes through."""
    functions = [name for name in failure.functions if not name.startswith("__")][:_MOST_FUNCTIONS]
    if not functions:
        return {}
    query = f"symbols : ({' OR '.join(map(phrase, functions))})"
    found = _where(db, f"{_INDEXED} AND notable AND from_notes AND aspect != 'name'", filters, query)
    return {
        row: change
        for row, change in found.items()
        if change.package in packages and any(s.rpartition(".")[2] in functions for s in change.symbols)
    }


def _ranked(scores: dict[Change, float]) -> list[Change]:
    """A whole ranks as the best of its parts."""
    best: dict[str, float] = {}
    for change, score in scores.items():
        for id_ in filter(None, (change.id, change.part_of)):
            best[id_] = max(best.get(id_, 0), score)
    floor = _WEAKEST * max(best.values(), default=0)
    kept = (change for change in wholes.joined(list(scores)) if best[change.id] >= floor)
    return sorted(kept, key=lambda change: -best[change.id])
