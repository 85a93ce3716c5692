"""Whether a wheel, a run or a rule (the witness) is about a change that we already hold (the host)."""

import re
from fnmatch import fnmatchcase
from itertools import product

from tracker.classify import titles
from tracker.model.changes import Change
from tracker.model.comparisons import Fact
from tracker.notes import markup
from tracker.util.dotted import last_part, may_be_short_for


def score(host: Change, witness: Change, fact: Fact | None) -> int:
    """Above 0 where both describe one change, and the higher the surer. A shared symbol is not enough."""
    if witness.refs and witness.refs[0] in host.refs and (host.kind == witness.kind or not host.declared):
        return 3
    if witness.effect == "platform":
        return int(host.effect == "platform" and fact is not None and _names_platform(host, fact))
    if host.kind != witness.kind:
        return 0
    shares_name = _share_a_name(host, witness)
    shares_parameter = shares_name and set(host.parameters) & set(witness.parameters)
    if not shares_parameter and _title_describes(host, witness, shares_name):
        return 1
    if not shares_name:
        return 0
    if witness.aspect in ("gradient", "result"):
        return int(host.effect == "silent" and host.aspect in (witness.aspect, "result"))
    if witness.parameters:
        # Notes often say "the default" of a parameter that is new, required or gone, so only those differ.
        is_alike = (host.aspect == "default") == (witness.aspect == "default")
        if shares_parameter and is_alike:
            return 2
        return 0
    if host.effect != witness.effect:
        return 0
    for gone, trigger in product(host.triggers, witness.triggers):
        if gone.when == "used" and may_be_short_for(gone.symbol, trigger.symbol):
            return 2
    return int(witness.aspect == host.aspect == "behaviour" or _removes_many_names(host))


def quoted_words(text: str) -> list[str]:
    """The first word of each code span."""
    return re.findall(r"(?m)^\w+", "\n".join(markup.code_spans(text)))


def _share_a_name(host: Change, witness: Change) -> bool:
    if not host.symbols or not witness.symbols:
        return False
    if set(host.symbols) & set(witness.symbols):
        return True
    guesses = [trigger.symbol for trigger in host.triggers if not trigger.exact]
    if any(may_be_short_for(guess, name) for guess, name in product(guesses, witness.symbols)):
        return True
    return _pattern_covers(host, witness) or _pattern_covers(witness, host)


def _pattern_covers(rule: Change, other: Change) -> bool:
    patterns = [trigger.symbol for trigger in rule.triggers if "*" in trigger.symbol]
    return any(fnmatchcase(name, pattern) for name, pattern in product(other.symbols, patterns))


def _removes_many_names(entry: Change) -> bool:
    """True for an entry that removes many names at once, and that we could not read name by name."""
    if "notes" not in entry.evidence or entry.aspect not in ("behaviour", "parameter") or entry.parameters:
        return False
    return bool(re.search(r"(?i)remov|renam|delet|deprecat", entry.title))


def _title_describes(host: Change, witness: Change, shares_name: bool) -> bool:
    """Whether notes describe the same silent change, in words from which we drew no symbol or parameter."""
    if "notes" not in host.evidence or not host.effect == witness.effect == "silent":
        return False
    if shares_name and witness.aspect == "default" and "default" in host.title.lower():
        return any(re.search(rf"\b{re.escape(name)}s?\b", host.title) for name in witness.parameters)
    if not witness.is_written or any(trigger.exact for trigger in host.triggers):
        return False
    settings = {word for word in quoted_words(witness.body) if "_" in word}
    settings -= set(map(last_part, witness.symbols))
    return not settings.union(witness.parameters).isdisjoint(quoted_words(host.title))


def _names_platform(host: Change, fact: Fact) -> bool:
    title, dropped = titles.in_full(host).lower(), fact.old or ""
    if fact.what == "platform-dropped":
        system, _, machine = dropped.partition("-")
        return system[:3] in title and machine.partition("_")[0] in title
    if fact.what != "python-dropped" or "python" not in title:
        return False
    pythons = re.findall(r"(?<![\d.])3\.\d+t?", title)
    successor = f"3.{int(last_part(dropped).rstrip('t')) + 1}"
    return dropped in pythons or (successor in pythons and bool(re.search(r"\bmin|require", title)))
