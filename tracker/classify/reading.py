"""From one release's notes to its changes."""

import re
from collections.abc import Callable
from typing import Any

from tracker.classify import effect, folding, identity, kind, serious_fixes, subjects, titles
from tracker.classify.kind import Verdict
from tracker.classify.names import Vocabulary
from tracker.classify.rules import effects
from tracker.classify.wording import Wording, shape
from tracker.model.changes import Change, Effect
from tracker.notes import entries, markup
from tracker.notes.entries import Entry
from tracker.notes.headings import WARNING_ROLES, has_verb, is_statement


def classify_notes(
    text: str, package: str, version: str, vocabulary: Vocabulary, url: str | None = None
) -> list[Change]:
    """Every entry of one release's notes, in the order of the document."""
    wordings = list(map(Wording, entries.parse(text)))
    # Where entries share a reference, the one that explains it gets the plain id.
    by_priority = sorted(wordings, key=lambda wording: wording.entry.commit_line)
    stems = (identity.stem(package, version, w.entry.refs, w.sentences[0]) for w in by_priority)
    ids = dict(zip(by_priority, identity.distinct(stems), strict=True))
    prominence = _prominence([wording.entry for wording in wordings])
    pairs = []
    for wording in wordings:
        change = _change(wording, vocabulary, id=ids[wording], package=package, version=version, url=url)
        if change.warns and change.notable and (place := prominence(wording.entry)):
            change = change.model_copy(update={"reason": f"{change.reason}; {place}"})
        pairs.append((wording.entry, change))
    return folding.fold(pairs)


def _prominence(all_entries: list[Entry]) -> Callable[[Entry], str | None]:
    """Tells how the notes make an entry stand out. What they do for most entries does not."""
    has_few_highlights = 4 * sum(entry.role == "highlights" for entry in all_entries) < len(all_entries)
    warnings = [entry for entry in all_entries if entry.role in WARNING_ROLES]
    has_few_sections = 2 * sum(entry.headed for entry in warnings) < len(warnings)

    def place(entry: Entry) -> str | None:
        if entry.role == "highlights" and has_few_highlights:
            return "among the highlights"
        if entry.headed and has_few_sections and entry.role != "feature":
            return "has a section of its own"
        return None

    return place


def _change(wording: Wording, vocabulary: Vocabulary, **fields: Any) -> Change:
    entry, verdict = wording.entry, kind.decide(wording, vocabulary.module)
    outcome, reason = verdict.effect, verdict.reason
    if verdict.kind == "breaking" and not outcome:
        outcome, why = effect.decide(list(map(shape, verdict.focus)) or wording.shapes, entry.area)
        reason = f"{reason}; {outcome} because {why}"
    sentences = list(verdict.focus) or _with_verb(wording, verdict)
    if verdict.kind in ("breaking", "deprecation") and outcome != "platform":
        fields |= subjects.describe(sentences, entry.code, vocabulary, breaks=verdict.kind == "breaking")
    else:
        fields["symbols"] = vocabulary.spelled_out(sentences[0])[: subjects.MOST_SYMBOLS]
    corrects_results = verdict.kind == "fix" and _corrects_results(wording, verdict)
    if corrects_results and not fields["symbols"]:
        fields["symbols"] = vocabulary.known_in(sentences[0])
    return Change(
        **fields,
        kind=verdict.kind,
        effect=outcome,
        declared=verdict.declared,
        title=_title(wording, verdict, outcome),
        body=entry.body,
        area=entry.area,
        refs=entry.refs,
        confidence=verdict.confidence,
        reason=reason,
        removal_version=subjects.removal_version(sentences, vocabulary),
        wrong_results=corrects_results,
    )


def _corrects_results(wording: Wording, verdict: Verdict) -> bool:
    if wording.entry.role == "wrong-results":
        return True
    if wording.is_listing:
        return bool(verdict.focus)
    first, *rest = wording.sentences
    return serious_fixes.corrects_results(wording.tags + first, is_fix=True) or serious_fixes.explains_damage(
        first, rest
    )


def _title(wording: Wording, verdict: Verdict, outcome: Effect | None) -> str:
    if verdict.focus:
        focused = titles.of_clauses(verdict.focus)
        if wording.is_listing or not effects.LEANS_BACK(shape(verdict.focus[0])):
            return focused
        title = titles.with_the_point(titles.of_entry(wording.tags, wording.sentences[:1]), verdict.focus[0])
        return title if is_statement(title) else titles.fit(f"{title}: {focused}")
    title = _opening(wording, verdict)
    if verdict.kind != "breaking" or outcome == "platform":
        return title
    point = kind.breaking_sentence(wording)
    if point and effects.GOOD_NEWS(wording.shapes[0]) and (names := markup.code_spans(title)):
        return titles.fit(f"`{'`, `'.join(names[:3])}`: {point.partition(': ')[2] or point}")
    if point and "`" in point and "`" not in title:
        return titles.with_the_point(title, point)
    return title


def _opening(wording: Wording, verdict: Verdict) -> str:
    if verdict.kind not in ("breaking", "deprecation"):
        return titles.of_entry(wording.tags, wording.sentences)
    first, *rest = wording.sentences
    verb = _verb_in_heading(wording, verdict)
    names_a_subject = not (wording.entry.commit_line or has_verb(first))
    with_verb = first
    if verb and names_a_subject and wording.entry.role != "breaking-or-deprecation":
        with_verb = verb + (" " if first.startswith("`") else ": ") + first
    statement = next((sentence for sentence in rest[:8] if effects.STATES_CHANGE(shape(sentence))), None)
    if with_verb != first and not effects.NEWS(wording.shapes[0]):
        title = titles.of_entry(wording.tags, [with_verb, *rest])
    else:
        title = titles.of_entry(wording.tags, wording.sentences, statement)
    # Someone chose the heading as a title, which serves better than half a sentence, or than background.
    is_poor = title.endswith("…") or statement is None
    if wording.entry.headed and is_poor and len(first.split()) > 2:
        return titles.of_entry(wording.tags, [with_verb])
    return title


def _verb_in_heading(wording: Wording, verdict: Verdict) -> str | None:
    """Under "Removed", a bullet can be a bare name."""
    entry = wording.entry
    if entry.role not in ("breaking", "breaking-or-deprecation", "deprecation"):
        return None
    if not re.search(r"remov|delet|deprecat", entry.section or "", re.I):
        return None
    if verdict.kind == "deprecation":
        return "Deprecated"
    return "Removed"


def _with_verb(wording: Wording, verdict: Verdict) -> list[str]:
    first, *rest = wording.sentences
    verb = _verb_in_heading(wording, verdict)
    if verb and first.startswith("`") and not is_statement(first[:60]):
        first = f"{verb} {first}"
    return [first, *rest]
