"""One change, several witnesses: attaches wheel, run and rule evidence to the notes entry that agrees."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, get_args

from tracker.classify import titles
from tracker.evidence import change_groups, corroboration, facts, reach, reverts
from tracker.evidence.baseline import Lasting
from tracker.model import versions
from tracker.model.changes import CONFIDENCE_RANK, Change, Evidence
from tracker.model.comparisons import Comparison, Fact
from tracker.model.releases import Release
from tracker.notes import markup
from tracker.util.text import unique

_NUMERIC = ("gradient", "result")
_MOST_MEASUREMENTS = 16


def _tail(symbol: str) -> str:
    return symbol.rpartition(".")[2]


def _quoted(text: str) -> list[str]:
    """The first word of each code span."""
    return [word for span in markup.code_spans(text) for word in re.findall(r"^\w+", span)]


def _is_written(change: Change) -> bool:
    return "notes" in change.evidence or "rule" in change.evidence


@dataclass
class Merger:
    """Holds the changes that evidence can attach to, and those that it has made or altered."""

    entries: Sequence[Change]
    changed: dict[str, Change] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # For each piece of evidence that a notes entry describes, that entry.
    described: dict[str, Change] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._all: dict[str, Change] = {}
        self._seen: set[str] = set()
        self._by_word: dict[str, dict[str, None]] = defaultdict(dict)
        self._naming: dict[str, list[str]] = defaultdict(list)
        for entry in self.entries:
            self._hold(entry)
            for word in corroboration.names_in(entry.title):
                self._naming[word].append(entry.id)

    def _hold(self, change: Change) -> None:
        self._all[change.id] = change
        words = {*change.symbols, *["platform"] * (change.effect == "platform")}
        # People write names loosely, so what they wrote is also found by the last part of a name.
        if _is_written(change):
            words |= {
                *_quoted(change.title),
                *map(_tail, change.symbols),
                *change.parameters,
                *(f"#{ref}" for ref in change.refs[:8]),
            }
        for word in words:
            self._by_word[word][change.id] = None

    def add(self, witness: Change, fact: Fact | None = None) -> None:
        if fact and witness.id in self._seen and witness.effect == "platform":
            return
        self._seen.add(witness.id)
        host = self._host(witness, fact) or self._entry_that_names(witness, fact)
        if host is None:
            merged = self._on_its_own(witness, fact)
        else:
            merged = _joined(host, witness)
            if "notes" in host.evidence:
                self.described[witness.id] = host
        if merged.id != witness.id:
            self.aliases[merged.id].append(witness.id)
        self.changed[merged.id] = merged
        self._hold(merged)

    def _on_its_own(self, witness: Change, fact: Fact | None) -> Change:
        if fact and fact.entry and fact.entry not in self._all:
            # The baseline knows which entry will describe it, so its id is right before the notes arrive.
            refs = (fact.entry_ref,) if fact.entry_ref else ()
            version = fact.entry_version or witness.version
            return witness.model_copy(update={"id": fact.entry, "version": version, "refs": refs})
        while witness.id in self._all:
            witness = witness.model_copy(update={"id": f"{witness.id}x"})
        return witness

    def _host(self, witness: Change, fact: Fact | None) -> Change | None:
        if fact and fact.entry in self._all and self._all[fact.entry].kind == witness.kind:
            return self._all[fact.entry]
        words = [
            *witness.symbols,
            *map(_tail, witness.symbols),
            *witness.parameters,
            *(f"#{ref}" for ref in witness.refs),
        ]
        words += _quoted(witness.body) if _is_written(witness) else []
        words += ["platform"] if witness.effect == "platform" else []
        candidates = (
            self._all[id_] for id_ in unique(id_ for word in words for id_ in self._by_word.get(word, ()))
        )
        scored = [
            (score, host)
            for host in candidates
            if _in_range(host, witness) and (score := _agreement(host, witness, fact))
        ]
        best = max(
            scored,
            key=lambda pair: (pair[0], pair[1].declared, -CONFIDENCE_RANK[pair[1].confidence]),
            default=None,
        )
        return best[1] if best else None

    def _entry_that_names(self, witness: Change, fact: Fact | None) -> Change | None:
        """An entry whose words alone did not tie it to what the wheels show."""
        if fact is None or not witness.notable:
            return None
        naming = (self._all[id_] for id_ in self._naming.get(corroboration.subject_of(fact) or "", ()))
        scored = [
            (score, entry)
            for entry in naming
            if _in_range(entry, witness)
            and not versions.is_early(entry.version)
            and (score := corroboration.support(entry, fact))
        ]
        best = max(scored, key=lambda pair: (pair[1].notable, pair[0]), default=None)
        return corroboration.as_breaking(best[1], witness) if best else None

    def settle(self, renamings: corroboration.Renamings) -> None:
        for change in renamings.settled(list(self._all.values())):
            self.changed[change.id] = self._all[change.id] = change

    def look_back(self, comebacks: reverts.Comebacks, lasting: Lasting | None) -> None:
        for change in list(self._all.values()):
            revised = comebacks.marked(change)
            if (
                lasting
                and "notes" in change.evidence
                and versions.within(change.version, None, lasting.version)
            ):
                revised = reverts.without_misreadings(revised, lasting.names)
            if revised is not change:
                self.changed[change.id] = self._all[change.id] = revised

    def ran_the_same(self, comparison: Comparison) -> None:
        """Says so on each suspected formula whose operator was run, and gave the same gradients."""
        same = {name for fact in comparison.facts if fact.what == "run-same" for name in fact.names}
        for change in list(self.changed.values()):
            suspected = change.evidence == ("wheel",) and change.aspect == "gradient"
            if (
                suspected
                and versions.within(change.version, comparison.since, comparison.version)
                and same & set(change.symbols)
            ):
                reason = (
                    f"the formula was rewritten, but {comparison.since} and {comparison.version} ran the "
                    "same on the inputs tried"
                )
                self.changed[change.id] = self._all[change.id] = change.model_copy(update={"reason": reason})


def _in_range(host: Change, witness: Change) -> bool:
    if witness.since is None:
        return host.version == witness.version
    return versions.within(host.version, witness.since, witness.version)


def _same_name(host: Change, witness: Change) -> bool:
    if set(host.symbols) & set(witness.symbols):
        return True
    # The notes' `pkg.Scheduler.step` is the wheel's `pkg.optim.Scheduler.step`.
    ends = tuple(f".{t.symbol.partition('.')[2]}" for t in host.triggers if not t.exact)
    patterns = [t.symbol for t in (*host.triggers, *witness.triggers) if "*" in t.symbol]
    others = {*host.symbols, *witness.symbols}
    if ends and any(name.endswith(ends) for name in witness.symbols):
        return True
    return bool(host.symbols and witness.symbols) and any(
        fnmatchcase(name, pattern)
        for pattern in patterns
        for name in others - set(_own(pattern, host, witness))
    )


def _own(pattern: str, host: Change, witness: Change) -> tuple[str, ...]:
    return host.symbols if any(t.symbol == pattern for t in host.triggers) else witness.symbols


def _agreement(host: Change, witness: Change, fact: Fact | None) -> int:
    """Above 0 where both tell of one change. A shared symbol alone is not enough."""
    if witness.refs and witness.refs[0] in host.refs and (host.kind == witness.kind or not host.declared):
        return 3
    if witness.effect == "platform":
        return int(host.effect == "platform" and fact is not None and _names_platform(host, fact))
    if host.kind != witness.kind:
        return 0
    named, shared = _same_name(host, witness), set(host.parameters) & set(witness.parameters)
    if not (named and shared) and _is_retold(host, witness, named):
        return 1
    if witness.aspect in _NUMERIC:
        return int(
            named and host.effect == "silent" and (host.aspect == witness.aspect or host.aspect == "result")
        )
    if witness.parameters:
        # Notes often say "the default" of a parameter that is new, required or gone, so only those differ.
        alike = (host.aspect == "default") == (witness.aspect == "default")
        return 2 * int(named and bool(shared) and alike)
    if not named or host.effect != witness.effect:
        return 0
    gone = [t.symbol for t in host.triggers if t.when == "used"]
    if any(
        name == g or name.endswith(f".{g.partition('.')[2]}")
        for g in gone
        for name in (t.symbol for t in witness.triggers)
    ):
        return 2
    # An entry that removes many names at once, and that we could not read name by name.
    return int(
        "notes" in host.evidence
        and host.aspect in ("behaviour", "parameter")
        and bool(re.search(r"(?i)remov|renam|delet|deprecat", host.title))
        and not host.parameters
    ) or int(witness.aspect == host.aspect == "behaviour")


def _is_retold(host: Change, witness: Change, named: bool) -> bool:
    """Whether notes tell of the same silent change, in words from which we drew no symbol or parameter."""
    if "notes" not in host.evidence or not host.effect == witness.effect == "silent":
        return False
    if named and witness.aspect == "default" and "default" in host.title.lower():
        return any(re.search(rf"\b{re.escape(name)}s?\b", host.title) for name in witness.parameters)
    settings = {word for word in _quoted(witness.body) if "_" in word} - set(map(_tail, witness.symbols))
    told = set(_quoted(host.title)) & {*settings, *witness.parameters}
    return _is_written(witness) and bool(told) and not any(trigger.exact for trigger in host.triggers)


def _names_platform(host: Change, fact: Fact) -> bool:
    title = titles.in_full(host).lower()
    if fact.what == "platform-dropped":
        system, _, machine = (fact.old or "").partition("-")
        return system[:3] in title and machine.partition("_")[0] in title
    minor = int((fact.old or "3.0")[2:].rstrip("t"))
    said = set(re.findall(r"(?<![\d.])3\.\d+t?", title)) if "python" in title else set()
    return fact.old in said or (f"3.{minor + 1}" in said and re.search(r"\bmin|require", title) is not None)


def _depth(change: Change) -> int:
    return change.symbols[0].count(".") if change.symbols else 0


def _joined(host: Change, witness: Change) -> Change:
    by_rule = witness.evidence == ("rule",)
    # A better witness replaces our reading of the prose: a rule wholly, a wheel where we only guessed.
    if by_rule and witness.triggers:
        kept = host.triggers if {"wheel", "run"} & set(host.evidence) else ()
    else:
        known = {*map(_tail, witness.symbols), *witness.parameters}
        kept = tuple(t for t in host.triggers if t.exact or _tail(t.symbol) not in known)
    guessed = {t.symbol for t in host.triggers if not t.exact} - {t.symbol for t in kept}
    better = {(t.symbol, t.when, t.parameter) for t in witness.triggers}
    kept = tuple(t for t in kept if (t.symbol, t.when, t.parameter) not in better)
    # A rule knows the conditions best, so a wheel adds only the names that the rule does not cover.
    ruled = [t.symbol for t in host.triggers] if "rule" in host.evidence and not by_rule else []
    added = tuple(t for t in witness.triggers if not any(fnmatchcase(t.symbol, pattern) for pattern in ruled))
    update: dict[str, Any] = {
        "evidence": tuple(e for e in get_args(Evidence) if e in host.evidence or e in witness.evidence),
        "symbols": unique([*(s for s in host.symbols if s not in guessed), *witness.symbols]),
        "parameters": unique(host.parameters + witness.parameters),
        "triggers": host.triggers + added if ruled else kept + added,
        "measurements": tuple(dict.fromkeys(host.measurements + witness.measurements))[:_MOST_MEASUREMENTS],
        "old_default": witness.old_default or host.old_default,
        "new_default": witness.new_default or host.new_default,
        "advice": witness.advice or host.advice,
        "private": host.private and witness.private,
    }
    if by_rule:
        update |= {"kind": witness.kind, "effect": witness.effect, "aspect": witness.aspect or host.aspect}
    surer = CONFIDENCE_RANK[witness.confidence] - CONFIDENCE_RANK[host.confidence]
    written = _is_written(host)
    if surer < 0 and not witness.private:
        update |= {
            "confidence": witness.confidence,
            "reason": f"{host.reason}; {witness.reason}" if written else witness.reason,
        }
    # With no one's words to go by, the surest witness names it, and then the one with the shortest name.
    if not written and (surer, _depth(witness)) < (0, _depth(host)) and not witness.private:
        update |= {
            "title": witness.title,
            "body": witness.body,
            "symbols": unique(witness.symbols + host.symbols),
        }
    return host.model_copy(update=update)


def merge(
    entries: Sequence[Change],
    comparisons: Iterable[Comparison],
    rules: Iterable[Change],
    releases: Sequence[Release],
    lasting: Lasting | None = None,
) -> Merger:
    merger = Merger(entries)
    for rule in rules:
        merger.add(corroboration.with_symbols(rule, lasting.names if lasting else ()))
    # Narrow comparisons go first, because they know best which version made a change.
    keys = sorted({versions.sort_key(release.version) for release in releases})
    rank = {key: number for number, key in enumerate(keys)}

    def width(c: Comparison) -> tuple[bool, int, str]:
        high = versions.sort_key(c.version)
        return c.witness == "run", rank.get(high, 0) - rank.get(versions.sort_key(c.since), 0), high

    ordered = sorted(comparisons, key=width)
    for comparison in ordered:
        for change, group in facts.to_changes(comparison):
            merger.add(change, group[0])
    for comparison in ordered:
        if comparison.witness == "run":
            merger.ran_the_same(comparison)
    merger.settle(corroboration.Renamings(ordered))
    merger.look_back(reverts.Comebacks(ordered, entries), lasting)
    _mark_undocumented(merger, releases)
    return merger


def alone(comparison: Comparison) -> list[Change]:
    """One comparison's changes, where those that tell of one thing are one."""
    return change_groups.fold(
        merge([], [comparison], [], []).changed.values(), reach.Census(comparison.package)
    )


def _mark_undocumented(merger: Merger, releases: Sequence[Release]) -> None:
    """Only where we hold the whole notes of every release compared, and none of them has the name."""
    stable = [release for release in releases if release.exists and not release.prerelease]

    @cache
    def mentioned(since: str, version: str) -> set[str] | None:
        inside = [release for release in stable if versions.within(release.version, since, version)]
        if not inside or not all(r.has_notes and r.whole and not r.possibly_cut for r in inside):
            return None
        bodies = (entry.body for entry in merger.entries if versions.within(entry.version, since, version))
        return {
            word
            for body in bodies
            for span in re.findall(r"`[^`\n]+`|\w+\.[\w.]+", body)
            for word in re.findall(r"\w+", span)
        }

    for change in merger.changed.values():
        if change.since and not change.private and not _is_written(change):
            words = mentioned(change.since, change.version)
            subject = change.parameters or map(_tail, change.symbols)
            if words is not None and words.isdisjoint(subject):
                merger.changed[change.id] = change.model_copy(update={"undocumented": True})
