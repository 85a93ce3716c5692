"""Entries to changes: kind, effect and symbols. Pure, offline and deterministic."""

import re
from typing import Any

from tracker.classify import effect, folding, identity, kind, mending, subjects
from tracker.classify.names import Vocabulary
from tracker.classify.wording import Wording, shape, title_of
from tracker.model.changes import Change, Kind
from tracker.notes import entries
from tracker.notes.headings import WARNING_ROLES, is_statement

__all__ = ["Vocabulary", "classify_notes"]


def classify_notes(
    text: str, package: str, version: str, words: Vocabulary, url: str | None = None
) -> list[Change]:
    """Every entry of one release's notes, in the order of the document."""
    found = [Wording(entry) for entry in entries.parse(text)]
    # Where entries share a reference, the one that explains it gets the plain id.
    order = sorted(range(len(found)), key=lambda n: found[n].entry.commit_line)
    stems = (identity.stem(package, version, found[n].entry.refs, found[n].sentences[0]) for n in order)
    ids = dict(zip(order, identity.distinct(stems), strict=True))
    common = {"package": package, "version": version, "url": url}
    return folding.fold([(w.entry, _change(w, words, id=ids[n], **common)) for n, w in enumerate(found)])


def _change(wording: Wording, words: Vocabulary, **known: Any) -> Change:
    entry, decision = wording.entry, kind.decide(wording, words.module)
    sentences = list(decision.focus) or _with_verb(wording, decision.kind)
    outcome, reason, title = None, decision.reason, wording.title
    if decision.focus:
        title = title_of("; ".join(clause.rstrip(".") for clause in decision.focus))
    if decision.kind == "breaking":
        shapes = [shape(clause) for clause in decision.focus] or wording.shapes
        outcome, why = effect.decide(shapes, entry.code, entry.area)
        reason = f"{reason}; {outcome} because {why}"
    mends = entry.role == "wrong-results" or (
        decision.kind == "fix" and mending.corrects_results(wording.tags + wording.sentences[0], is_fix=True)
    )
    return Change(
        **known,
        kind=decision.kind,
        effect=outcome,
        declared=decision.declared,
        title=title,
        body=entry.body,
        area=entry.area,
        refs=entry.refs,
        confidence=decision.confidence,
        reason=reason,
        wrong_results=mends and decision.kind == "fix",
        **subjects.describe(
            sentences,
            entry.code,
            words,
            warns=decision.kind in ("breaking", "deprecation") and outcome != "platform",
            breaks=decision.kind == "breaking",
        ),
    )


def _with_verb(wording: Wording, decided: Kind) -> list[str]:
    """Under "Removed", a bullet can be a bare name, whose verb is in the heading."""
    first, *rest = wording.sentences
    in_heading = wording.entry.role in WARNING_ROLES and re.search(
        r"remov|delet|deprecat", wording.entry.section or "", re.I
    )
    if in_heading and first.startswith("`") and not is_statement(first[:60]):
        return [f"{'Deprecated' if decided == 'deprecation' else 'Removed'} {first}", *rest]
    return wording.sentences
