"""Entries to changes: kind, effect and symbols. Pure, offline and deterministic."""

import re
from typing import Any

from tracker.classify import effect, folding, identity, kind, mending, subjects, titles
from tracker.classify.names import Vocabulary
from tracker.classify.rules import effects, setting
from tracker.classify.wording import Wording, shape
from tracker.model.changes import Change, Kind
from tracker.notes import entries
from tracker.notes.headings import WARNING_ROLES, has_verb, is_statement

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
    outcome, reason = decision.effect, decision.reason
    if decision.kind == "breaking" and not outcome:
        shapes = [shape(clause) for clause in decision.focus] or wording.shapes
        outcome, why = effect.decide(shapes, entry.code, entry.area)
        reason = f"{reason}; {outcome} because {why}"
    return Change(
        **known,
        kind=decision.kind,
        effect=outcome,
        declared=decision.declared,
        title=_title(wording, decision),
        body=entry.body,
        area=entry.area,
        refs=entry.refs,
        confidence=decision.confidence,
        reason=reason,
        wrong_results=decision.kind == "fix" and _corrects_results(wording, decision),
        **subjects.describe(
            sentences,
            entry.code,
            words,
            warns=decision.kind in ("breaking", "deprecation") and outcome != "platform",
            breaks=decision.kind == "breaking",
        ),
    )


def _corrects_results(wording: Wording, decision: kind.Decision) -> bool:
    if wording.entry.role == "wrong-results":
        return True
    if wording.is_listing:
        return bool(decision.focus)
    first, *rest = wording.sentences
    return mending.corrects_results(wording.tags + first, is_fix=True) or mending.explains_damage(first, rest)


def _title(wording: Wording, decision: kind.Decision) -> str:
    if decision.focus:
        return titles.of_clauses(decision.focus)
    if decision.kind not in ("breaking", "deprecation"):
        return titles.of_entry(wording.tags, wording.sentences)
    (first, *rest), form = wording.sentences, wording.shapes[0]
    silent_on_it = not effects.NEWS(form) and not wording.entry.commit_line
    is_bare = silent_on_it and not has_verb(first) and wording.entry.role != "breaking-or-deprecation"
    if is_bare and (verb := _verb_in_heading(wording, decision.kind)):
        return titles.of_entry(wording.tags, [f"{verb}{' ' if first[0] == '`' else ': '}{first}", *rest])
    telling = (s for s, said in zip(rest[:8], wording.shapes[1:], strict=False) if effects.TELLS(said))
    told = next(telling, None)
    if told and silent_on_it and setting.BACKGROUND(form) and not setting.REFERS_BACK(shape(told)):
        return titles.of_clauses([told])
    return titles.of_entry(wording.tags, wording.sentences, told)


def _verb_in_heading(wording: Wording, decided: Kind) -> str | None:
    """Under "Removed", a bullet can be a bare name."""
    entry = wording.entry
    declares = entry.role in WARNING_ROLES and entry.role != "compatibility"
    if not declares or not re.search(r"remov|delet|deprecat", entry.section or "", re.I):
        return None
    return "Deprecated" if decided == "deprecation" else "Removed"


def _with_verb(wording: Wording, decided: Kind) -> list[str]:
    first, *rest = wording.sentences
    if (
        first.startswith("`")
        and not is_statement(first[:60])
        and (verb := _verb_in_heading(wording, decided))
    ):
        return [f"{verb} {first}", *rest]
    return wording.sentences
