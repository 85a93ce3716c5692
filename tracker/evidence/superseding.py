"""Finds the release in which a later change takes an earlier one's place, on the same subject.

A range that reaches that release leaves the earlier change out, since it no longer holds at the target.

A later requirement replaces a required version, a later default replaces a default, a removal replaces any
change to the name, and a fix replaces the known issue that it cites or whose error it quotes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tracker.classify import titles
from tracker.evidence import removals, requirements
from tracker.model import versions
from tracker.model.changes import Change, Trigger
from tracker.model.deprecations import Deprecation
from tracker.notes import markup
from tracker.util.dotted import holders, last_part
from tracker.util.grouping import group_by

_VERSIONED = re.compile(
    r"\b(python|(?:py)?torch|cuda|rocm|cudnn|macos|numpy|scipy|transformers|triton|glibc)\b"
    r"(?:[^.;,]{0,30}? |-|[>=]*)v?\d[\d.]*(?![\d.]*t\b)"
)
_SETS_VERSION = re.compile(
    r"\bmin(?:imum)?\b|requir|upgrad|updat|bump|default|\bship|\d\+|or (?:later|newer)"
)
_ENDS_PYTHON = re.compile(r"no longer|drop|remov")
_ONLY_SOME = re.compile(r"from source|\bbuilding\b|xpu|tpu|windows|aarch64|\bcpu\b")
_MENDS = re.compile(r"\b(?:fix|resolv|address|revert)", re.I)
_MOST_HEIRS = 3

# What became of a symbol, or of one of its parameters.
_Key = tuple[str, str, str | None]


def marked(
    changes: Sequence[Change], deprecations: Iterable[Deprecation], needs: Mapping[str, list[str]]
) -> list[Change]:
    """One package's changes, each with `replaced_in`. A removal takes on the advice of its deprecation."""
    later = _LaterChanges(changes, needs)
    by_id = {change.id: change for change in changes}
    for id_, rows in group_by(deprecations, lambda row: row.id).items():
        removing = {row.removed_by for row in rows}
        for removal in filter(None, map(by_id.get, filter(None, removing))):
            if id_ in by_id:
                by_id[removal.id] = _after_deprecation(by_id[id_], removal)
        later.add_deprecation(id_, rows)
    for change in changes:
        if version := later.replacing(change):
            by_id[change.id] = by_id[change.id].model_copy(update={"replaced_in": version})
    return list(by_id.values())


def holding(changes: Iterable[Change], upto: str | None) -> list[Change]:
    """Those that no release up to that version has replaced."""
    return [c for c in changes if not (c.replaced_in and versions.within(c.replaced_in, None, upto))]


def _after_deprecation(deprecation: Change, removal: Change) -> Change:
    """A rule's advice covers all its names. The notes' successors are clear only where they replace few."""
    update: dict[str, object] = {}
    if deprecation.is_written and not removal.is_written and "announced" not in removal.reason:
        update["reason"] = f"{removal.reason}; announced in {deprecation.version}"
    if not (removal.replacements or removal.advice):
        update["advice"] = deprecation.advice
        if len(set(map(last_part, deprecation.symbols + removal.symbols))) <= _MOST_HEIRS:
            update["replacements"] = deprecation.replacements
    return removal.model_copy(update=update)


class _LaterChanges:
    def __init__(self, changes: Sequence[Change], needs: Mapping[str, list[str]]) -> None:
        self._needs = {version: requirements.specifiers(lines) for version, lines in needs.items()}
        self._versions: dict[object, list[str]] = defaultdict(list)
        self._removed_in: dict[str, str] = {}
        final = [change for change in changes if not versions.is_early(change.version)]
        self._mending = [c for c in final if c.kind == "fix" or (c.is_written and _MENDS.search(c.title))]
        # What a range nets out cannot stand for anything else.
        undoing = {(t.what, t.symbol, t.parameter, t.restored_in) for c in changes for t in c.triggers}
        for change in final:
            if change.kind != "breaking" or change.confidence == "low":
                continue
            for removal in removals.removals(change):
                # Notes alone may be misread, and the earlier change would then be lost for nothing.
                is_sure = removal.subject.is_certain and change.evidence != ("notes",)
                if is_sure and not removal.restored_in:
                    self._versions["gone", *removal.subject[:2]].append(change.version)
            for trigger in change.triggers:
                is_netted = (trigger.what, trigger.symbol, trigger.parameter, change.version) in undoing
                if trigger.when == "omitted" and not trigger.restored_in and not is_netted:
                    self._versions["default", trigger.symbol, trigger.parameter].append(change.version)
            if subject := _platform_subject(change):
                self._versions[subject].append(change.version)

    def add_deprecation(self, id_: str, rows: Sequence[Deprecation]) -> None:
        if version := _last(row.removed_in for row in rows):
            self._removed_in[id_] = version

    def replacing(self, change: Change) -> str | None:
        if change.kind == "regression":
            return self._mended_in(change)
        if not change.warns:
            return None
        if subject := _platform_subject(change):
            found = [*self._versions[subject], *self._requirement_changes(subject[0], change.version)]
            return versions.first_after(change.version, found)
        if change.kind == "deprecation" and self._removed_in.get(change.id, change.version) != change.version:
            return self._removed_in[change.id]
        # The wheels give many spellings of one name, and the first is the usual one.
        triggers = change.triggers if change.is_written else change.triggers[:1]
        return _last(self._overtaken_in(change, trigger) for trigger in triggers)

    def _overtaken_in(self, change: Change, trigger: Trigger) -> str | None:
        found: list[str] = []
        for key in _overtaking(change, trigger):
            found += self._versions.get(key, ())
        return versions.first_after(change.version, found)

    def _requirement_changes(self, name: str, since: str) -> Iterator[str]:
        """The versions whose metadata asks for another version of a package than that of `since` does."""
        if asked := self._needs.get(since, {}).get(name):
            for version, needs in self._needs.items():
                if needs.get(name, asked).partition(",")[0] != asked.partition(",")[0]:
                    yield version

    def _mended_in(self, issue: Change) -> str | None:
        """By a fix that cites the issue, or that quotes the same error."""
        spans = markup.code_spans(titles.in_full(issue))
        errors = [f"`{span}`" for span in spans if re.fullmatch(r"[A-Z]+(?:_[A-Z]+){2,}", span)]
        found = []
        for fix in self._mending:
            if set(issue.refs[:1]) & set(fix.refs) or any(error in fix.body for error in errors):
                found.append(fix.version)
        return versions.first_after(issue.version, found)


def _last(found: Iterable[str | None]) -> str | None:
    """The newest of some versions. None unless there is one for each."""
    all_versions = list(found)
    if not all_versions or None in all_versions:
        return None
    return max(filter(None, all_versions), key=versions.sort_key)


def _overtaking(change: Change, trigger: Trigger) -> Iterator[_Key]:
    """What would make a change beside the point for the code that meets this trigger."""
    symbol, parameter = trigger.symbol, trigger.parameter
    if change.kind == "breaking" and trigger.when == "used":
        return  # The first release that lacks a name is the one to tell.
    for name in (symbol, *holders(symbol)):
        yield "gone", name, None
    if parameter and trigger.what != "parameter-removed":
        yield "gone", symbol, parameter
    announces_default = change.kind == "deprecation" and "default" in change.title
    if parameter and (trigger.when == "omitted" or announces_default):
        yield "default", symbol, parameter


def _platform_subject(change: Change) -> tuple[str, str] | None:
    """What a change sets the version of, such as Python, and for which builds."""
    title = change.title.replace("`", "").lower()
    named = _VERSIONED.search(title)
    if change.effect != "platform" or not named:
        return None
    name = named[1].replace("pytorch", "torch")
    if not (_SETS_VERSION.search(title) or (name == "python" and _ENDS_PYTHON.search(title))):
        return None
    builds = " ".join(_ONLY_SOME.findall(title))
    is_minimum = name in ("cuda", "rocm") and re.search(r"\bmin|requir", title)
    return name, f"{builds} minimum" if is_minimum else builds
