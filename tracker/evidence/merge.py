"""One change, several witnesses: attaches wheel, run and rule evidence to the notes entry that agrees."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, get_args

from tracker.classify import titles
from tracker.evidence import agreement, change_groups, corroboration, facts, reach, reverts
from tracker.evidence.baseline import Lasting
from tracker.model import versions
from tracker.model.changes import CONFIDENCE_RANK, Change, Evidence, Trigger
from tracker.model.comparisons import Comparison, Fact
from tracker.model.releases import Release
from tracker.util.dotted import last_part, owner_of
from tracker.util.text import unique

_MOST_MEASUREMENTS = 16


class Merger:
    """Holds the changes that evidence can attach to, and those that it has made or altered."""

    def __init__(self, entries: Sequence[Change]) -> None:
        self.all: dict[str, Change] = {}
        self.changed: dict[str, Change] = {}
        self.aliases: dict[str, list[str]] = defaultdict(list)
        # For each piece of evidence that a notes entry describes, that entry.
        self.described: dict[str, Change] = {}
        self._witness_ids: set[str] = set()
        self._ids_by_word: dict[str, dict[str, None]] = defaultdict(dict)
        self._ids_by_title_name: dict[str, list[str]] = defaultdict(list)
        for entry in entries:
            self._index(entry)
            for name in corroboration.names_in(entry.title):
                self._ids_by_title_name[name].append(entry.id)

    def add(self, witness: Change, fact: Fact | None = None) -> None:
        if fact and witness.id in self._witness_ids and witness.effect == "platform":
            return
        self._witness_ids.add(witness.id)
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
        self._index(merged)

    def _index(self, change: Change) -> None:
        self.all[change.id] = change
        words = list(change.symbols)
        # People write names loosely, so what they wrote is also found by the last part of a name.
        if change.is_written or change.effect == "platform":
            words = _search_words(change, change.title)
        for word in words:
            self._ids_by_word[word][change.id] = None

    def _on_its_own(self, witness: Change, fact: Fact | None) -> Change:
        if fact and fact.entry and fact.entry not in self.all:
            # The baseline knows which entry will describe it, so its id is right before the notes arrive.
            refs = (fact.entry_ref,) if fact.entry_ref else ()
            version = fact.entry_version or witness.version
            return witness.model_copy(update={"id": fact.entry, "version": version, "refs": refs})
        while witness.id in self.all:
            witness = witness.model_copy(update={"id": f"{witness.id}x"})
        return witness

    def _host(self, witness: Change, fact: Fact | None) -> Change | None:
        """The change that agrees best with the witness."""
        if fact and fact.entry in self.all and self.all[fact.entry].kind == witness.kind:
            return self.all[fact.entry]
        ids: dict[str, None] = {}
        for word in _search_words(witness, witness.body):
            ids |= self._ids_by_word.get(word, {})
        ranks = {}
        for host in self._in_range(ids, witness):
            if score := agreement.score(host, witness, fact):
                ranks[host.id] = score, host.declared, -CONFIDENCE_RANK[host.confidence]
        if ranks:
            return self.all[max(ranks, key=ranks.__getitem__)]
        return None

    def _entry_that_names(self, witness: Change, fact: Fact | None) -> Change | None:
        """An entry whose words alone did not tie it to what the wheels show."""
        if fact is None or not witness.notable:
            return None
        ranks = {}
        for entry in self._in_range(self._ids_by_title_name[corroboration.subject_of(fact)], witness):
            score = corroboration.score(entry, fact)
            if score and not versions.is_early(entry.version):
                ranks[entry.id] = entry.notable, score
        if not ranks:
            return None
        return corroboration.as_breaking(self.all[max(ranks, key=ranks.__getitem__)], witness)

    def _in_range(self, ids: Iterable[str], witness: Change) -> Iterator[Change]:
        for id_ in ids:
            version = self.all[id_].version
            if version == witness.version or (
                witness.since and versions.within(version, witness.since, witness.version)
            ):
                yield self.all[id_]


def _search_words(change: Change, text: str) -> list[str]:
    """The words that a change shares with any that may agree with it."""
    words = [*change.symbols, *map(last_part, change.symbols), *change.parameters]
    words += [f"#{ref}" for ref in change.refs[:8]]
    if change.is_written:
        words += agreement.quoted_words(text)
    if change.effect == "platform":
        words.append("platform")
    return words


def merge(
    entries: Sequence[Change],
    comparisons: Iterable[Comparison],
    rules: Iterable[Change],
    releases: Sequence[Release],
    lasting: Lasting | None = None,
) -> Merger:
    merger = Merger(entries)
    for rule in rules:
        merger.add(corroboration.with_symbols(rule, lasting.names) if lasting else rule)
    ordered = _narrowest_first(map(reverts.without_echoes, comparisons), releases)
    for comparison in ordered:
        for change, group in facts.to_changes(comparison):
            merger.add(change, group[0])
    runs = [comparison for comparison in ordered if comparison.witness == "run"]
    renamings = corroboration.Renamings(ordered)
    later_reverts = reverts.Reverts(ordered, entries)
    for change in merger.all.values():
        revised = later_reverts.marked(renamings.settled(_with_runs(change, runs)))
        if lasting:
            revised = reverts.without_misreadings(revised, lasting)
        if revised is not change:
            merger.changed[change.id] = revised
    _mark_undocumented(merger.changed, entries, releases)
    return merger


def alone(comparison: Comparison) -> list[Change]:
    """One comparison's changes, where those that describe one thing are one."""
    changes = merge([], [comparison], [], []).changed.values()
    return change_groups.fold(changes, reach.Census(comparison.package))


def _narrowest_first(comparisons: Iterable[Comparison], releases: Sequence[Release]) -> list[Comparison]:
    """Narrow comparisons know best which version made a change. Runs come last."""
    keys = sorted({versions.sort_key(release.version) for release in releases})
    rank = {key: number for number, key in enumerate(keys)}

    def order(comparison: Comparison) -> tuple[bool, int, str]:
        low, high = versions.sort_key(comparison.since), versions.sort_key(comparison.version)
        return comparison.witness == "run", rank.get(high, 0) - rank.get(low, 0), high

    return sorted(comparisons, key=order)


def _with_runs(change: Change, runs: list[Comparison]) -> Change:
    """Says so on a suspected formula whose operator was run, and gave the same gradients."""
    if change.evidence != ("wheel",) or change.aspect != "gradient":
        return change
    for run in reversed(runs):
        is_same = any(f.what == "run-same" and set(f.names) & set(change.symbols) for f in run.facts)
        if is_same and versions.within(change.version, run.since, run.version):
            reason = f"the formula was rewritten, but {run.since} and {run.version} ran the same"
            return change.model_copy(update={"reason": f"{reason} on the inputs tried"})
    return change


def _joined(host: Change, witness: Change) -> Change:
    triggers = _joined_triggers(host, witness)
    wrong_guesses = {t.symbol for t in host.triggers if not t.exact}
    wrong_guesses -= {t.symbol for t in _trusted_triggers(host, witness)}
    symbols = [symbol for symbol in host.symbols if symbol not in wrong_guesses]
    update: dict[str, Any] = {
        "evidence": tuple(e for e in get_args(Evidence) if e in host.evidence + witness.evidence),
        "symbols": unique([*symbols, *witness.symbols]),
        "parameters": unique(host.parameters + witness.parameters),
        "triggers": triggers,
        "measurements": tuple(dict.fromkeys(host.measurements + witness.measurements))[:_MOST_MEASUREMENTS],
        "old_default": witness.old_default or host.old_default,
        "new_default": witness.new_default or host.new_default,
        "advice": witness.advice or host.advice,
        "private": host.private and witness.private,
    }
    if witness.evidence == ("rule",):
        update.update(kind=witness.kind, effect=witness.effect, aspect=witness.aspect or host.aspect)
    if CONFIDENCE_RANK[witness.confidence] < CONFIDENCE_RANK[host.confidence] and not witness.private:
        reason = f"{host.reason}; {witness.reason}" if host.is_written else witness.reason
        update.update(confidence=witness.confidence, reason=reason)
    if not host.is_written and not witness.private and _title_rank(witness) < _title_rank(host):
        update.update(title=witness.title, body=witness.body, symbols=unique(witness.symbols + host.symbols))
    if host.is_written and witness.aspect == "gradient" and witness.measurements and not host.measurements:
        update["title"] = _measured_title(host, witness)
    return host.model_copy(update=update)


def _measured_title(entry: Change, witness: Change) -> str:
    """The entry's subject, with the two values that a run gave in the place of its explanation."""
    subject, _, explanation = entry.title.partition(" now ")
    old, new = (values.partition(", ")[0] for values in witness.measurements[0].difference())
    if not explanation or re.search(r"\d", explanation):
        return entry.title
    where = " at a bound" if any(trigger.bounds for trigger in witness.triggers) else ""
    return titles.fit(
        f"{subject} change: the gradient of `{witness.symbols[0]}`{where} was {old} and is {new}"
    )


def _title_rank(change: Change) -> tuple[int, int]:
    """With no one's words to go by, the surest witness gives the title, and then the shortest name."""
    return CONFIDENCE_RANK[change.confidence], "".join(change.symbols[:1]).count(".")


def _trusted_triggers(host: Change, witness: Change) -> list[Trigger]:
    """A better witness replaces our reading of the prose: a rule wholly, a wheel where we only guessed."""
    if witness.evidence == ("rule",) and witness.triggers:
        if {"wheel", "run"} & set(host.evidence):
            return list(host.triggers)
        return []
    return [t for t in host.triggers if t.exact or not _knows_better(witness, t.symbol)]


def _knows_better(witness: Change, guess: str) -> bool:
    """What a wheel shows of one class's member says nothing of a namesake in another class."""
    if last_part(guess) in witness.parameters:
        return True
    owners = {owner_of(symbol) for symbol in witness.symbols if last_part(symbol) == last_part(guess)}
    return bool(owners) and (None in owners or owner_of(guess) in (None, *owners))


def _joined_triggers(host: Change, witness: Change) -> tuple[Trigger, ...]:
    if "rule" in host.evidence and witness.evidence != ("rule",) and host.triggers:
        # A rule knows the conditions best, so a wheel adds only the names that the rule does not cover.
        triggers = list(host.triggers)
        for trigger in witness.triggers:
            if not any(fnmatchcase(trigger.symbol, ruled.symbol) for ruled in host.triggers):
                triggers.append(trigger)
        return tuple(triggers)
    better = {(t.symbol, t.when, t.parameter) for t in witness.triggers}
    kept = [t for t in _trusted_triggers(host, witness) if (t.symbol, t.when, t.parameter) not in better]
    return (*kept, *witness.triggers)


def _mark_undocumented(
    changes: dict[str, Change], entries: Sequence[Change], releases: Sequence[Release]
) -> None:
    """Only where we hold the whole notes of every release compared, and none of them has the name."""
    stable = [release for release in releases if release.exists and not release.prerelease]

    @cache
    def mentioned(since: str, version: str) -> set[str] | None:
        inside = [release for release in stable if versions.within(release.version, since, version)]
        if not inside or not all(r.has_notes and r.whole and not r.possibly_cut for r in inside):
            return None
        text = "\n".join(entry.body for entry in entries if versions.within(entry.version, since, version))
        code = " ".join(re.findall(r"`[^`\n]+`|\w+\.[\w.]+", text))
        return set(re.findall(r"\w+", code))

    for change in changes.values():
        if change.since and not change.private and not change.is_written:
            words = mentioned(change.since, change.version)
            if words is not None and words.isdisjoint(change.parameters or map(last_part, change.symbols)):
                changes[change.id] = change.model_copy(update={"undocumented": True})
