"""Scans the code, and holds each file against the changes of the upgrades that govern it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tracker.check.matching import Match, Matcher
from tracker.check.project import files
from tracker.check.project.ignores import Ignore, TeamSettings
from tracker.check.project.plan import Step
from tracker.check.project.project import Project
from tracker.check.readers.python.context import Interest
from tracker.check.readers.python.scan import Scanned, scan
from tracker.check.readers.python.values import Use
from tracker.check.report import Finding, Unchecked
from tracker.config.tracked import Config
from tracker.model import versions
from tracker.model.changes import CONFIDENCE_RANK, Change

Span = tuple[str, str, str]  # A package, and the versions from and to.
Key = tuple[str, int, str]  # A path, a line and a change's id.


def span(step: Step) -> Span:
    return step.package, step.old, step.new


@dataclass
class Search:
    project: Project
    config: Config
    team: TeamSettings
    steps: Sequence[Step]
    changes: Mapping[Span, Sequence[Change]]
    found: dict[Key, Finding] = field(default_factory=dict)
    # What a later change on the same line makes no news. It still stands in the way of the versions between.
    overtaken: list[Finding] = field(default_factory=list)
    # For each change, how many of its findings gave way to likelier ones.
    folded: Counter[str] = field(default_factory=Counter)
    _matches: dict[Key, Match] = field(default_factory=dict)
    unchecked: list[Unchecked] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    imported: set[str] = field(default_factory=set)
    files: int = 0

    def run(self, with_dependencies: bool) -> None:
        self._matchers = {
            key: Matcher(changes, self.config.packages[key[0]].tensor_class, self.config.module(key[0]))
            for key, changes in self.changes.items()
        }
        interest = self._interest()
        scanned = scan(self.project.tree.code, interest)
        self.imported = {module for file in scanned for module in file.imported}
        defined = {method for file in scanned for method in file.methods}
        named = {part for file in scanned for use in file.uses for part in use.name.split(".")}
        for matcher in self._matchers.values():
            matcher.find_namesakes(defined, named)
        if with_dependencies and self.project.site_packages:
            # A package's use of its own names is upgraded along with it.
            own = {*interest.modules, *interest.spellings, "torchgen", "functorch"}
            tree = files.walk(self.project.site_packages, use_gitignore=False)
            theirs = [path for path in tree.code if path.relative_to(tree.root).parts[0] not in own]
            scanned += scan(theirs, interest, only_importers=True)
        self.files = len(scanned)
        for file in scanned:
            self._file(file)
        self._drop_overtaken()
        self._fold_minor()

    def _drop_overtaken(self) -> None:
        """Where a name is gone by the end, or a default changes again, what came before is no news."""
        gone = {(f.path, f.line, f.symbol) for f in self.found.values() if _is_removal(f)}
        defaults: dict[tuple[object, ...], Finding] = {}
        for key, f in sorted(
            self.found.items(), key=lambda item: versions.sort_key(item[1].change.version), reverse=True
        ):
            trigger, last = self._matches[key].trigger, f
            if trigger.when == "omitted" and f.change.aspect == "default" and not f.ignored_because:
                same = f.path, f.line, f.symbol, trigger.parameter, f.change.group, f.confidence
                last = defaults.setdefault(same, f)
            if last.change.version != f.change.version or (
                not _is_removal(f) and (f.path, f.line, f.symbol) in gone
            ):
                self.overtaken.append(self.found.pop(key))

    def _fold_minor(self) -> None:
        """A change stays in the report whatever this hides, so the verdict is the same."""
        minor = [key for key in self.found if self._matches[key].minor]
        told = {
            f.change.id
            for key, f in self.found.items()
            if f.confidence != "low" and not f.ignored_because and not self._matches[key].minor
        }
        for key in minor:
            if (finding := self.found[key]).change.id in told and not finding.ignored_because:
                self.found[key] = finding.model_copy(update={"confidence": "low"})
                self.folded[finding.change.id] += 1

    def _interest(self) -> Interest:
        modules = {name: self.config.module(name) for name, _, _ in self.changes}
        packages = {name: self.config.packages[name] for name in modules}
        aliases = {short: full for package in packages.values() for short, full in package.aliases.items()}
        distributions = {
            other.replace("-", "_") for package in packages.values() for other in package.pinned_as
        }
        return Interest(
            modules=frozenset(modules.values()),
            words=frozenset(word for matcher in self._matchers.values() for word in matcher.words),
            tensor_classes={modules[name]: p.tensor_class for name, p in packages.items() if p.tensor_class},
            spellings={short: full for short, full in aliases.items() if short in distributions},
            targets={
                module: tuple(new for package, _, new in self.changes if package == name)
                for name, module in modules.items()
            },
            customary=aliases | {module: module for module in modules.values()},
        )

    def _governing(self, file: Path) -> set[Span]:
        """For each package, the upgrades of the nearest directory that pins it; failing that, the widest."""
        chosen = set()
        for package in {step.package for step in self.steps}:
            steps = [step for step in self.steps if step.package == package]
            pinning = [
                folder
                for folder in file.parents
                if any(step.directory == folder for step in steps)
                or package in self.project.scopes.get(folder, {})
            ]
            given = [step for step in steps if step.pin is None]
            nearest = given or [step for step in steps if pinning and step.directory == pinning[0]]
            chosen |= set(
                map(span, nearest if pinning else [min(steps, key=lambda step: versions.sort_key(step.old))])
            )
        return chosen

    def _file(self, file: Scanned) -> None:
        path = self.project.tree.relative(file.path)
        self.unchecked += [
            Unchecked(kind="file", path=path, message=f"{path}, which does not parse ({why})")
            for why in file.problems
        ]
        for key in sorted(self._governing(file.path)) if file.uses else ():
            for use in file.uses:
                for match in self._matchers[key].matches(use, file.imported):
                    held = self._matches.get((path, use.line, match.change.id))
                    if held is None or _doubt(match) < _doubt(held):
                        self._matches[path, use.line, match.change.id] = match
                        finding = Finding(
                            path=path,
                            line=use.line,
                            cell=use.cell,
                            confidence=match.confidence,
                            change=match.change,
                            reason=match.reason,
                            symbol=match.trigger.symbol if use.sureness == "name" else use.name,
                            advice=_advice(match.change, self.changes[key]),
                        )
                        self.found[path, use.line, match.change.id] = self._with_ignore(
                            finding, file.path, use
                        )

    def _with_ignore(self, finding: Finding, file: Path, use: Use) -> Finding:
        reason = self.team.reason(file, finding)
        for named, why in use.ignores:
            if Ignore(why, named).covers(finding):
                reason = why or reason
                if not why:
                    self.warnings.append(
                        f"{finding.place}: an ignore needs a reason after it, so it is not applied."
                    )
        return finding.model_copy(update={"ignored_because": reason}) if reason else finding


def _doubt(match: Match) -> tuple[int, bool]:
    return CONFIDENCE_RANK[match.confidence], match.minor


def _is_removal(finding: Finding) -> bool:
    removes = any(t.when == "used" and t.symbol == finding.symbol for t in finding.change.triggers)
    return removes and finding.change.kind == "breaking" and finding.confidence == "high"


def _advice(change: Change, others: Sequence[Change]) -> str | None:
    if change.advice:
        return change.advice
    if change.old_default and change.parameters and change.aspect == "default":
        return f"Keep the old behaviour with `{change.parameters[0]}={change.old_default}`."
    if not change.replacements or change.aspect not in ("name", "parameter"):
        return None
    replacement = change.replacements[0]
    # Advice can expire: a later release on the way may remove what these notes recommend.
    for other in others:
        removes = other.kind == "breaking" and any(
            t.when == "used" and t.symbol == replacement for t in other.triggers
        )
        if removes and versions.within(other.version, change.version, None):
            return f"The notes recommend `{replacement}`, but {other.version} removes that too."
    return f"The notes recommend `{replacement}`."
