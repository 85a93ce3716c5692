"""Decides an entry's kind: by the maintainers' heading or marker, or else by what it says."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from tracker.classify import mending
from tracker.classify.rules import effects, headlines, hints, kinds, setting
from tracker.classify.wording import Wording, shape, statement
from tracker.model.changes import CONFIDENCE_RANK, Confidence, Effect, Kind
from tracker.notes import markers, markup
from tracker.notes.headings import WARNING_ROLES, Role

_Sign = tuple[int, str, kinds.KindRule]  # A sentence's place, its words, and the rule that they meet.
_BY_ROLE: dict[Role | None, Kind] = {
    "breaking": "breaking",
    "deprecation": "deprecation",
    "security": "security",
    "regression": "regression",
    "wrong-results": "fix",
    "fix": "fix",
    "feature": "feature",
}


@dataclass(frozen=True)
class Decision:
    kind: Kind
    declared: bool
    confidence: Confidence
    reason: str
    # Where an entry lists unrelated things, the clauses that the decision is about.
    focus: tuple[str, ...] = ()
    removal: bool = False
    # Where the rule that gave the kind knows it.
    effect: Effect | None = None


def decide(wording: Wording, module: str) -> Decision:
    entry = wording.entry
    heading = f'under the heading "{entry.section}"'
    by_heading = _BY_ROLE.get(entry.role)
    if by_heading == "breaking":
        return Decision("breaking", True, "high", heading)
    said = _infer(wording, module)
    marked = markers.is_marked(entry.lead)
    if entry.role == "breaking-or-deprecation" and not marked:
        return Decision(said.kind if said else "breaking", True, "high", heading)
    if by_heading == "deprecation" and not marked:
        # Some projects file the end of a deprecation beside its start.
        if said and said.removal and _has_ended(wording, said):
            return replace(said, confidence="medium", reason=f"{heading}, but {said.reason}")
        return Decision("deprecation", True, "high", heading)
    if entry.role == "compatibility" and said and said.kind == "deprecation" and not marked:
        return _to_be_minded(wording, said, heading) or said
    if declared := markers.declared(entry.lead):
        kind, reason = declared
        return Decision(kind, True, "high", reason)
    if by_heading in ("security", "regression") or entry.role == "wrong-results":
        return Decision(by_heading or "fix", True, "high", heading)
    if entry.role == "compatibility" and (minded := _to_be_minded(wording, said, heading)):
        return minded
    if not (said and said.confidence == "medium") and (news := _headline(wording, module)):
        return news
    if said and _is_for_users(wording, said):
        said = replace(said, confidence="medium")
    if entry.role == "partly-breaking":
        mixed = f"{heading}, which also holds other changes"
        return replace(said, confidence="medium") if said else Decision("breaking", False, "low", mixed)
    if _closes_a_flaw(wording) and not (said and said.confidence == "medium"):
        flaws = _listed(wording, mending.closes_a_flaw)
        return Decision("security", False, "medium", "names a vulnerability", flaws)
    if said and (said.confidence == "medium" or not by_heading):
        return said
    is_fix = by_heading == "fix" or bool(
        setting.FIX(wording.shapes[0]) or re.search(r"fix", wording.tags, re.I)
    )
    corrected = _listed(wording, lambda clause: mending.corrects_results(clause, is_fix))
    if by_heading:
        return Decision(by_heading, True, "high", heading, corrected if by_heading == "fix" else ())
    alone = not wording.is_listing and mending.corrects_results(wording.sentences[0], is_fix)
    if is_fix or corrected or alone:
        return Decision("fix", False, "medium", "worded as a fix", corrected)
    if setting.ADDITION(wording.shapes[0]) or re.search(r"feat", wording.tags, re.I):
        return Decision("feature", False, "medium", "worded as an addition")
    return Decision("other", False, "medium", "no heading, marker or wording gives it a kind")


def _listed(wording: Wording, is_wanted: Callable[[str], bool]) -> tuple[str, ...]:
    """Some of the unrelated things that one bullet strings together."""
    return tuple(filter(is_wanted, wording.clauses(wording.sentences[0]))) if wording.is_listing else ()


def _closes_a_flaw(wording: Wording) -> bool:
    chore = wording.entry.role == "internal" or setting.HOUSEKEEPING_TAG(wording.tags.lower())
    return not chore and mending.closes_a_flaw(wording.sentences[0])


def _has_ended(wording: Wording, said: Decision) -> bool:
    """Whether an entry among deprecations opens with a removal, and not with a warning of one."""
    opening = _match(wording.shapes[0], plain_only=False)
    if opening is None or opening.kind == "deprecation":
        return False
    return said.confidence == "medium" or setting.REMOVES(statement(wording.shapes[0]))


def _to_be_minded(wording: Wording, said: Decision | None, heading: str) -> Decision | None:
    """The heading says that users meet it, and leaves the kind to the words."""
    if said:
        # The whole entry is to be minded, unless it strings several changes into one sentence.
        focus = tuple(clause for clause in said.focus if clause not in wording.sentences)
        return replace(said, confidence="medium", reason=f"{heading}, and {said.reason}", focus=focus)
    first = statement(wording.shapes[0])
    if setting.FIX(first) or setting.ADDITION(first) or setting.GAIN(first) or setting.REASSURES(first):
        return None
    return Decision("breaking", False, "medium", heading)


def _is_for_users(wording: Wording, said: Decision) -> bool:
    """A weak sign is enough where maintainers address users, and name what they have to look for."""
    form = shape(said.focus[0]) if said.focus else wording.shapes[0]
    return wording.entry.role == "migration" and "§" in form and effects.TELLS(form)


def _headline(wording: Wording, module: str) -> Decision | None:
    entry = wording.entry
    if entry.commit_line or entry.role in ("internal", "fix"):
        return None
    opening = wording.clauses(wording.sentences[0])[0]
    form, highlighted = shape(opening), entry.headed or (entry.role == "highlights" and not entry.area)
    with_context = f"{wording.tags} {entry.area} {form}".lower()
    if headlines.NOT_FOR_ALL(with_context) or setting.ADDITION(statement(form)):
        return None
    for rule in headlines.RULES:
        # A package's own version is no requirement.
        own = rule.effect == "platform" and module and f"{module} #" in form
        if (highlighted or rule.anywhere) and not own and (rule.cue(form) or rule.cue(statement(form))):
            focus = (opening,) if wording.is_listing else ()
            return Decision("breaking", False, "medium", rule.reason, focus, effect=rule.effect)
    return None


def _infer(wording: Wording, module: str) -> Decision | None:
    """The strongest sign of a breaking change or a deprecation in the entry's own words."""
    entry, first = wording.entry, statement(wording.shapes[0])
    if entry.role == "internal" or setting.HOUSEKEEPING_TAG(wording.tags.lower().replace("refactor", "")):
        return None
    listing = wording.is_listing
    # The rest of a fix or an addition explains it, and may well say "no longer" or "removed".
    benign = not listing and (setting.FIX(first) or setting.ADDITION(first) or "fix" in wording.tags.lower())
    signs: list[_Sign] = []
    for index, (sentence, form) in enumerate(zip(wording.sentences, wording.shapes, strict=True)):
        for clause in wording.clauses(sentence):
            rule = _match(shape(clause) if listing else form, plain_only=benign)
            if rule and (rule.confidence == "medium" or index == 0 or not (benign or setting.GAIN(first))):
                signs.append((index, clause, rule))
    if not signs:
        return None
    index, clause, rule = min(
        signs if listing else _read_together(signs), key=lambda s: (CONFIDENCE_RANK[s[2].confidence], s[0])
    )
    confidence = rule.confidence if _is_telling(wording, index, clause, rule, module) else "low"
    # "This is a breaking change" is about what came before it.
    apart = (listing or index > 0) and not setting.REFERS_BACK(shape(clause))
    focus = tuple(
        c for _, c, other in signs if other.kind == rule.kind and other.confidence == rule.confidence
    )
    return Decision(rule.kind, False, confidence, rule.reason, focus if apart else (), rule.removal)


def _read_together(signs: list[_Sign]) -> list[_Sign]:
    """Without the signs that another sentence of the entry puts in a different light."""
    firm = [(text, rule) for _, text, rule in signs if rule.confidence == "medium"]
    warnings = [text for text, rule in firm if rule.kind == "deprecation"]

    def gives_way(text: str, rule: kinds.KindRule) -> bool:
        if rule.kind == "deprecation":
            return len(warnings) < len(firm) and setting.PAST_DEPRECATION(shape(text))
        old = markup.code_spans(text)[:1]
        return rule.softens and any(
            setting.OLD_NAME(shape(warning)) or markup.code_spans(warning)[:1] == old for warning in warnings
        )

    return [sign for sign in signs if not gives_way(*sign[1:])] or signs


def _match(form: str, plain_only: bool) -> kinds.KindRule | None:
    said = statement(form)
    rules = _FIRM_RULES if setting.GAIN(said) else _ALL_RULES
    for rule in kinds.PLAIN_RULES if plain_only and not setting.GIVES_AND_TAKES(said) else rules:
        if (found := rule.cue.regex.search(said)) and not (rule.unless and rule.unless(said)):
            # Only the words up to the rule's own count: advice after them may mention tests or docs.
            subject = form[: len(form) - len(said) + found.end() + 25]
            if (
                setting.RELIEF(subject)
                or setting.ELSEWHERE(form)
                or (setting.HOUSEKEEPING(subject) and not _names_api(subject))
            ):
                continue
            return rule
    return None


def _names_api(form: str) -> bool:
    """ "Remove the unused `x` argument" breaks its callers; "Remove unused import" does not."""
    api = (
        r"§ (?:arg|param|kwarg|keyword|option|flag|method|function|class|module|propert|attribute|hook)"
        r"|^§|module §"
    )
    return (re.search(api, form) is not None or setting.ADDRESSED(form)) and not re.search(
        r"\b(?:tests?|docs?|ci|examples?)\b", form
    )


def _is_telling(wording: Wording, index: int, clause: str, rule: kinds.KindRule, module: str) -> bool:
    """Whether a match is firm enough for the feeds."""
    form = shape(clause)
    if ("¤" in form and "§" not in form) or setting.HOUSEKEEPING(form[:60]):
        return False
    entry = wording.entry
    terse = len(entry.refs) > 2 or (entry.refs and len(wording.sentences) == 1 and setting.IMPERATIVE(form))
    # A pull request's title is written for other maintainers, and is mostly about internals.
    if (entry.commit_line or terse) and entry.role not in WARNING_ROLES:
        public = re.search(rf"(?<![\w-])--\w|`{re.escape(module)}\.[a-zA-Z]", clause) is not None
        return public or (setting.FOR_USERS(form) and setting.SPECIFIC(form))
    if wording.entry.role in ("feature", "fix") and index > 0:
        return rule in kinds.PLAIN_RULES or rule.kind == "deprecation"
    return True


_FIRM_RULES = [*kinds.PLAIN_RULES, *kinds.RULES]
_ALL_RULES = [*_FIRM_RULES, *hints.RULES]
