"""Finding changes by their words, by a symbol, or by the error that they cause."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tracker.evidence import wholes
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.store import advisories
from tracker.store.changes import from_row
from tracker.store.database import Database, rows

_NAME = r"""["'‘`]?([\w.]+)["'’`]?"""
# Each gives the parts of a symbol.
_MISSING_NAME = [
    (rf"module {_NAME} has no attribute {_NAME}", "{0}.{1}"),
    (rf"{_NAME} object has no attribute {_NAME}", "{0}.{1}"),
    (rf"type object {_NAME} has no attribute {_NAME}", "{0}.{1}"),
    (rf"cannot import name {_NAME} from {_NAME}", "{1}.{0}"),
    (rf"No module named {_NAME}", "{0}"),
    (rf"has no attribute {_NAME}", "{0}"),
    (rf"cannot import name {_NAME}", "{0}"),
]
_BAD_ARGUMENT = rf"(?:unexpected keyword argument|required [\w-]+ arguments?:) {_NAME}"
_FROM = "FROM change_rows c JOIN release_rows r USING (package, version)"


@dataclass(frozen=True)
class Filters:
    packages: Sequence[str] = ()
    kinds: Sequence[str] = ()
    effects: Sequence[str] = ()
    after: str | None = None
    upto: str | None = None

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
    """The best first. An error message finds its cause, and then whatever has its words."""
    words = re.sub(r"^\s*[\w.]*(?:Error|Exception|Warning):\s+(?=\S)", "", text)
    found = wholes.joined(_causes(db, text, filters)) + _with_words(db, words.split(), filters, limit)
    return list({change.id: change for change in found}.values())[:limit]


def advisories_named(db: Database, text: str, filters: Filters) -> list[Advisory]:
    """Those with an id or an alias that the text holds."""
    ids = set(re.findall(r"\b[A-Z]+-\w{4}-[\w-]+", text.upper()))
    known = (advisory for name in filters.packages if ids for advisory in advisories.of(db, name))
    return [a for a in known if not ids.isdisjoint(map(str.upper, (a.id, *a.aliases)))]


def _phrase(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'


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
    return [from_row(row) for row in rows(db, sql, " ".join(map(_phrase, indexed)), *values, limit)]


def _naming(db: Database, word: str, column: str, filters: Filters) -> list[Change]:
    where, values = filters.sql()
    sql = f"SELECT c.* {_FROM} WHERE instr(c.{column}, ?) AND {where} ORDER BY c.package, sort_key, position"
    return [from_row(row) for row in rows(db, sql, word, *values)]


def about(db: Database, symbol: str, filters: Filters) -> list[Change]:
    """Oldest first. `symbol` may be only the end of a name. The removal of a module around it counts too."""
    parts = symbol.split(".")
    own = [
        c
        for c in _naming(db, f'{parts[-1]}"', "symbols", filters)
        if any(f".{s}".endswith(f".{symbol}") for s in c.symbols)
    ]
    around = [".".join(parts[:n]) for n in range(2, len(parts))]
    lost = [
        c
        for module in around
        for c in _naming(db, f'"{module}"', "symbols", filters)
        if any(t.symbol == module and t.when == "used" for t in c.triggers)
    ]
    found = wholes.joined(list({change.id: change for change in own + lost}.values()))
    return sorted(
        found, key=lambda change: (change.package, versions.sort_key(change.version), change.urgency())
    )


def _missing_name(text: str) -> str | None:
    for pattern, form in _MISSING_NAME:
        if parts := re.search(pattern, text):
            return form.format(*parts.groups()).strip(".")
    return None


def _causes(db: Database, text: str, filters: Filters) -> list[Change]:
    found: list[Change] = []
    callee = ""
    if argument := re.search(_BAD_ARGUMENT, text):
        named = re.search(r"(\w+)(?:\.__init__)?\(\)", text)
        callee = named[1] if named else ""
        found = _naming(db, f'"{argument[1]}"', "parameters", filters)
    elif (symbol := _missing_name(text)) is not None:
        found = about(db, symbol, filters)

    def likelihood(change: Change) -> tuple[bool, ...]:
        calls_it = any(symbol.endswith(f".{callee}") for symbol in change.symbols)
        return (
            change.effect != "error",
            not calls_it,
            change.private,
            "notes" not in change.evidence,
            not change.declared,
        )

    return sorted((change for change in found if change.kind in ("breaking", "deprecation")), key=likelihood)
