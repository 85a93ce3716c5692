"""Decides an entry's kind: by the maintainers' heading or marker, or else by what it says.

- Under a breaking or deprecation heading, or with a marker, it is of that kind, and declared.
- Under "Compatibility" or a mixed heading, it is notable unless it is a fix, an addition or a reassurance.
- In a migration guide, it is notable where it names code and says what became of it.
- Among the highlights, it is breaking where it opens with a new default, implementation or requirement.
  Plans, opt-in features and news for one kind of accelerator are not.
- In a list of commits, only its title counts.

A title that its maintainers marked as breaking stays in the feeds even if it says little, since the marker
may be the only warning there is.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from tracker.classify import serious_fixes
from tracker.classify.rules import context, effects, headlines, hints, kinds
from tracker.classify.wording import Wording, shape, statement
from tracker.model.changes import CONFIDENCE_RANK, Confidence, Effect, Kind
from tracker.notes import markers, markup
from tracker.notes.headings import WARNING_ROLES, Role

_FIRM_RULES = [*kinds.PLAIN_RULES, *kinds.RULES]
_ALL_RULES = [*_FIRM_RULES, *hints.RULES]
_API = re.compile(
    r"§ (?:arg|param|kwarg|keyword|option|flag|method|function|class|module|propert|attribute|hook)"
    r"|^§|module §"
)
_BY_ROLE: dict[Role | None, Kind] = {
    "security": "security",
    "regression": "regression",
    "wrong-results": "fix",
    "fix": "fix",
    "feature": "feature",
}


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    declared: bool
    confidence: Confidence
    reason: str
    # Where an entry lists unrelated things, the clauses that the verdict is about.
    focus: tuple[str, ...] = ()
    removal: bool = False
    # Where the rule that gave the kind knows it.
    effect: Effect | None = None


class _Sign(NamedTuple):
    """A clause that meets a rule."""

    sentence_number: int
    clause: str
    rule: kinds.KindRule


def decide(wording: Wording, module: str) -> Verdict:
    heading = f'under the heading "{wording.entry.section}"'
    if wording.entry.role == "breaking":
        return _as_harmless(wording, heading) or Verdict("breaking", True, "high", heading)
    inferred = _infer(wording, module)
    return (
        _by_declaration(wording, inferred, heading)
        or _as_warning(wording, inferred, heading, module)
        or _as_routine(wording, heading)
    )


def breaking_sentence(wording: Wording) -> str | None:
    """One of the first few that follow the opening, if it tells what is taken away or replaced."""
    for sentence, form in zip(wording.sentences[1:3], wording.shapes[1:3], strict=True):
        rule = _match(form, plain_only=False)
        if rule and rule.kind == "breaking" and (rule.removal or " instead of " in form):
            return sentence
    return None


def _as_harmless(wording: Wording, heading: str) -> Verdict | None:
    """Maintainers file fixes and additions as breaking too, just in case."""
    first = statement(wording.shapes[0])
    if not (context.FIX(first) or context.ADDITION(first)):
        return None
    if any(map(context.NO_ACTION, wording.shapes)):
        kind: Kind = "fix" if context.FIX(first) else "feature"
        return Verdict(kind, False, "medium", f"{heading}, but says that no action is needed")
    if context.ADDITION(first) and not any(map(effects.MAY_HURT, wording.shapes)):
        return Verdict("breaking", True, "low", f"{heading}, but only describes an addition")
    return None


def _by_declaration(wording: Wording, inferred: Verdict | None, heading: str) -> Verdict | None:
    """What a marker or a heading of warnings says."""
    role, lead = wording.entry.role, wording.entry.lead
    if role not in WARNING_ROLES and wording.tags.strip() == "[API]" and not wording.entry.commit_line:
        role, heading = "compatibility", 'marked "API"'
        if inferred and inferred.confidence == "medium":
            return Verdict(inferred.kind, True, "high", f"{heading}, and {inferred.reason}")
    if role == "security" and context.PAPERWORK(wording.sentences[0].lower()):
        return Verdict("other", False, "medium", f"{heading}, but fixes no vulnerability")
    if role == "regression" and context.SETTLED(" ".join(wording.shapes)):
        return Verdict("fix", False, "medium", f"{heading}, but says that it is settled")
    if not markers.is_marked(lead):
        if role == "changed-results":
            fails = effects.TAKES_AWAY(wording.shapes[0]) or effects.FAILS_NOW(wording.shapes[0])
            return Verdict("breaking", True, "high", heading, effect=None if fails else "silent")
        if role == "breaking-or-deprecation":
            return Verdict(inferred.kind if inferred else "breaking", True, "high", heading)
        if role == "deprecation":
            # Some projects file the end of a deprecation beside its start.
            if inferred and inferred.removal and _has_ended(wording, inferred):
                return replace(inferred, confidence="medium", reason=f"{heading}, but {inferred.reason}")
            return Verdict("deprecation", True, "high", heading)
        if role == "compatibility" and inferred and inferred.kind == "deprecation":
            return _under_compatibility(wording, inferred, heading)
    if declared := markers.declared(lead):
        kind, reason = declared
        return Verdict(kind, True, "high", reason)
    if role in ("security", "regression", "wrong-results"):
        return Verdict(_BY_ROLE[role], True, "high", heading)
    if role == "compatibility":
        return _under_compatibility(wording, inferred, heading)
    return None


def _as_warning(wording: Wording, inferred: Verdict | None, heading: str, module: str) -> Verdict | None:
    """What the words say of a break, a deprecation or a vulnerability that nobody declared."""
    if inferred and inferred.confidence == "medium":
        return inferred
    if headline := _headline(wording, module):
        return headline
    role = wording.entry.role
    if inferred and (role == "partly-breaking" or _is_for_users(wording, inferred)):
        return replace(inferred, confidence="medium")
    if role == "partly-breaking":
        return Verdict("breaking", False, "low", f"{heading}, which also holds other changes")
    if _closes_a_flaw(wording):
        flaws = _listed(wording, serious_fixes.closes_a_flaw)
        return Verdict("security", False, "medium", "names a vulnerability", flaws)
    if role in _BY_ROLE:
        return None
    return inferred


def _as_routine(wording: Wording, heading: str) -> Verdict:
    """A fix, a feature or something else."""
    role, tags = wording.entry.role, wording.tags.lower()
    if role == "feature":
        return Verdict("feature", True, "high", heading)
    is_fix = role == "fix" or context.FIX(wording.shapes[0]) or "fix" in tags
    corrected = _listed(wording, lambda clause: serious_fixes.corrects_results(clause, is_fix))
    if role == "fix":
        return Verdict("fix", True, "high", heading, corrected)
    if tags.strip() == "[fix]" and not wording.entry.commit_line:
        return Verdict("fix", True, "high", 'marked "Fix"', corrected)
    if (
        is_fix
        or corrected
        or (not wording.is_listing and serious_fixes.corrects_results(wording.sentences[0], False))
    ):
        return Verdict("fix", False, "medium", "worded as a fix", corrected)
    if context.ADDITION(wording.shapes[0]) or "feat" in tags:
        return Verdict("feature", False, "medium", "worded as an addition")
    return Verdict("other", False, "medium", "no heading, marker or wording gives it a kind")


def _listed(wording: Wording, is_wanted: Callable[[str], bool]) -> tuple[str, ...]:
    """Some of the unrelated things that one bullet strings together."""
    if wording.is_listing:
        return tuple(filter(is_wanted, wording.clauses(wording.sentences[0])))
    return ()


def _closes_a_flaw(wording: Wording) -> bool:
    chore = wording.entry.role == "internal" or context.HOUSEKEEPING_TAG(wording.tags.lower())
    return not chore and serious_fixes.closes_a_flaw(wording.sentences[0])


def _has_ended(wording: Wording, inferred: Verdict) -> bool:
    """Whether an entry among deprecations opens with a removal, and not with a warning of one."""
    opening = _match(wording.shapes[0], plain_only=False)
    if opening is None or opening.kind == "deprecation":
        return False
    return inferred.confidence == "medium" or context.REMOVES(statement(wording.shapes[0]))


def _under_compatibility(wording: Wording, inferred: Verdict | None, heading: str) -> Verdict | None:
    """The heading says that users meet it, and leaves the kind to the words."""
    if inferred:
        # The whole entry is to be minded, unless it strings several changes into one sentence.
        focus = tuple(clause for clause in inferred.focus if clause not in wording.sentences)
        return replace(inferred, confidence="medium", reason=f"{heading}, and {inferred.reason}", focus=focus)
    first = statement(wording.shapes[0])
    if any(cue(first) for cue in (context.FIX, context.ADDITION, context.GAIN, context.REASSURES)):
        return None
    return Verdict("breaking", False, "medium", heading)


def _is_for_users(wording: Wording, inferred: Verdict) -> bool:
    """A weak sign is enough where maintainers address users, and name what they have to look for."""
    form = shape(inferred.focus[0]) if inferred.focus else wording.shapes[0]
    return wording.entry.role == "migration" and "§" in form and effects.STATES_CHANGE(form)


def _headline(wording: Wording, module: str) -> Verdict | None:
    entry = wording.entry
    if entry.commit_line or entry.role in ("internal", "fix"):
        return None
    opening = wording.clauses(wording.sentences[0])[0]
    form, highlighted = shape(opening), entry.headed or (entry.role == "highlights" and not entry.area)
    with_context = f"{wording.tags} {entry.area} {form}".lower()
    if headlines.NOT_FOR_ALL(with_context) or context.ADDITION(statement(form)):
        return None
    for rule in headlines.RULES:
        # A package's own version is no requirement.
        own = rule.effect == "platform" and module and f"{module} #" in form
        if (highlighted or rule.anywhere) and not own and (rule.cue(form) or rule.cue(statement(form))):
            focus = (opening,) if wording.is_listing else ()
            return Verdict("breaking", False, "medium", rule.reason, focus, effect=rule.effect)
    return None


def _infer(wording: Wording, module: str) -> Verdict | None:
    """The strongest sign of a breaking change or a deprecation in the entry's own words."""
    entry, first = wording.entry, statement(wording.shapes[0])
    if entry.role == "internal" or context.HOUSEKEEPING_TAG(wording.tags.lower().replace("refactor", "")):
        return None
    # The rest of a fix or an addition explains it, and may well say "no longer" or "removed".
    benign = not wording.is_listing and (
        context.FIX(first) or context.ADDITION(first) or "fix" in wording.tags.lower()
    )
    signs = []
    for number, sentence in enumerate(wording.sentences):
        for clause in wording.clauses(sentence):
            rule = _match(shape(clause), plain_only=benign)
            if rule and (rule.confidence == "medium" or number == 0 or not (benign or context.GAIN(first))):
                signs.append(_Sign(number, clause, rule))
    if not signs:
        return None
    candidates = signs if wording.is_listing else _read_together(signs)
    best = min(candidates, key=lambda sign: CONFIDENCE_RANK[sign.rule.confidence])
    rule = best.rule
    confidence = rule.confidence if _is_firm(wording, best, module) else "low"
    verdict = Verdict(rule.kind, False, confidence, rule.reason, removal=rule.removal)
    # "This is a breaking change" is about what came before it.
    if (wording.is_listing or best.sentence_number > 0) and not context.REFERS_BACK(shape(best.clause)):
        alike = [s.clause for s in signs if (s.rule.kind, s.rule.confidence) == (rule.kind, rule.confidence)]
        return replace(verdict, focus=tuple(alike))
    return verdict


def _read_together(signs: list[_Sign]) -> list[_Sign]:
    """Without the signs that another sentence of the entry puts in a different light."""
    firm = [sign for sign in signs if sign.rule.confidence == "medium"]
    deprecations = [sign.clause for sign in firm if sign.rule.kind == "deprecation"]

    def gives_way(sign: _Sign) -> bool:
        if sign.rule.kind == "deprecation":
            return len(deprecations) < len(firm) and context.PAST_DEPRECATION(shape(sign.clause))
        old_name = markup.code_spans(sign.clause)[:1]
        return sign.rule.softens and any(
            context.OLD_NAME(shape(clause)) or markup.code_spans(clause)[:1] == old_name
            for clause in deprecations
        )

    return [sign for sign in signs if not gives_way(sign)] or signs


def _match(form: str, plain_only: bool) -> kinds.KindRule | None:
    """The first rule that a clause meets."""
    text = statement(form)
    if plain_only and not context.GIVES_AND_TAKES(text):
        rules = kinds.PLAIN_RULES
    else:
        rules = _FIRM_RULES if context.GAIN(text) else _ALL_RULES
    for rule in rules:
        found = rule.cue.regex.search(text)
        if not found or (rule.unless and rule.unless(text)):
            continue
        # Only the words up to the rule's own count: advice after them may mention tests or docs.
        subject = form[: len(form) - len(text) + found.end() + 25]
        is_housekeeping = context.HOUSEKEEPING(subject) and not _names_api(subject)
        if not (is_housekeeping or context.RELIEF(subject) or context.ELSEWHERE(form)):
            return rule
    return None


def _names_api(form: str) -> bool:
    """Removing "the unused `x` argument" breaks its callers; removing an "unused import" does not."""
    if re.search(r"\b(?:tests?|docs?|ci|examples?)\b", form):
        return False
    return bool(_API.search(form)) or context.ADDRESSED(form)


def _is_firm(wording: Wording, sign: _Sign, module: str) -> bool:
    """Whether a sign is firm enough for the feeds."""
    entry, form = wording.entry, shape(sign.clause)
    if ("¤" in form and "§" not in form) or context.HOUSEKEEPING(form[:60]):
        return False
    terse = len(entry.refs) > 2 or (entry.refs and len(wording.sentences) == 1 and context.IMPERATIVE(form))
    # A pull request's title is written for other maintainers, and is mostly about internals.
    if (entry.commit_line or terse) and entry.role not in WARNING_ROLES:
        is_public = re.search(rf"(?<![\w-])--\w|`{re.escape(module)}\.[a-zA-Z]", sign.clause)
        return bool(is_public) or (context.FOR_USERS(form) and context.SPECIFIC(form))
    if entry.role in ("feature", "fix") and sign.sentence_number > 0:
        return sign.rule in kinds.PLAIN_RULES or sign.rule.kind == "deprecation"
    return True
