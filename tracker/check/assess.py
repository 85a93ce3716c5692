"""Puts the report together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tracker.check import security
from tracker.check.findings import Findings
from tracker.check.gaps import beyond_the_index, compiled, missing_notes, stale
from tracker.check.installing.blockers import Note
from tracker.check.installing.installer import Installer
from tracker.check.planning.plan import Plan, Span, candidates
from tracker.classify import scope
from tracker.evidence import vulnerabilities
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import CONFIDENCE_RANK, Change, ChangeList
from tracker.model.report import Blocker, Finding, Folded, Report, Unchecked, Upgrade, Verdict
from tracker.usage.project import git
from tracker.usage.readers.base import ScannedFile
from tracker.util.text import unique


@dataclass
class Assessment:
    plan: Plan
    around: Installer
    lists: Mapping[Span, ChangeList]
    notes: Sequence[Note]
    findings: Findings

    def report(self, scanned: Sequence[ScannedFile], imported: set[str]) -> Report:
        everything = self.around.project.options.everything
        found = sorted(self.findings.found, key=_order)
        live = [finding for finding in found if not finding.ignored_because]
        shown, passed = _shown(found, everything), _shown(self.findings.overtaken, everything)
        notes = list(dict.fromkeys(self.notes))
        blockers = [note for note in notes if isinstance(note, Blocker)]
        warnings = [*self.plan.warnings, *(n for n in notes if isinstance(n, str)), *self.findings.warnings]
        asked = [*(span.package for span in self.lists), *(pin.name for pin in self.plan.others)]
        known, unasked = security.gather(self.around.lookups, asked)
        gaps = list(dict.fromkeys([*self._gaps(scanned, imported), *unasked]))
        tree = self.around.project.tree
        folded = {} if everything else self.findings.folded
        return Report(
            verdict=_verdict(blockers, shown, gaps),
            upgrades=tuple(self._upgrade(s, shown + passed, known.get(s.package, [])) for s in self.lists),
            findings=tuple(shown),
            advisories=tuple(security.statuses(known, list(self.lists))),
            blockers=tuple(blockers),
            unchecked=tuple(gaps),
            ignored=tuple(finding for finding in found if finding.ignored_because),
            hidden=len(live) - len(shown),
            folded=tuple(Folded(change=id_, places=n) for id_, n in folded.items()),
            warnings=tuple(dict.fromkeys(warnings)),
            files=len(scanned),
            baseline=next((one.baseline for one in self.lists.values() if one.baseline), None),
            moves=tuple(dict.fromkeys(self.around.moves.values())),
            compare=_comparison(shown, list(self.lists), self.around.project.options.base),
            base=self.around.project.options.base,
            folder=tree.root.relative_to(git.top(tree.root) or tree.root).as_posix(),
            anchor=next(
                map(tree.relative, (*self.around.project.pins.files, *tree.code, *tree.configs)), None
            ),
        )

    def _gaps(self, scanned: Sequence[ScannedFile], imported: set[str]) -> Iterator[Unchecked]:
        project = self.around.project
        if not self.plan.steps and project.before:
            yield from self.plan.unchecked
            changed = set(map(project.tree.relative, project.changed))
            yield from (gap for gap in project.unchecked if gap.path in changed)
            return
        for span, listed in self.lists.items():
            yield from missing_notes(span.package, listed)
        for span in self.lists:
            if span.package in self.around.lookups.config.packages:
                yield from stale(self.around.lookups, span.package)
                asked = span.new if project.before or project.given.new.get(span.package) else None
                if not project.options.assume_oldest and (span.old != span.new or not project.given.new):
                    yield from beyond_the_index(self.around.lookups, span.package, asked)
        tracked = self.around.lookups.config.packages
        if untracked := unique(span.package for span in self.lists if span.package not in tracked):
            message = f"notes of {', '.join(untracked)}, which sources.yaml does not track"
            yield Unchecked(kind="notes", message=message, incomplete=False)
        yield from self.plan.unchecked
        if not project.given.packages and not project.before:
            yield from self._unpinned(imported)
        yield from (self._weigh(note) for note in self.notes if isinstance(note, Unchecked))
        yield from project.unchecked
        yield from compiled(project.tree, self.around.lookups.config, self.lists)
        for file in scanned:
            for why in file.problems:
                path = project.tree.relative(file.path)
                yield Unchecked(kind="file", path=path, message=f"{path}, which does not parse ({why})")
        if not project.options.dependencies:
            which = "dependencies" if self.around.lookups.offline else "dependencies that are not pinned"
            yield Unchecked(kind="dependencies", message=f"{which} (--deps)", incomplete=False)

    def _weigh(self, gap: Unchecked) -> Unchecked:
        """Stored differences are partial, so for a gate they stand in for wheels only with `--offline`."""
        if gap.kind != "wheels" or gap.incomplete or self.around.lookups.offline:
            return gap
        has_base = self.around.project.before is not None
        return gap.model_copy(update={"uncompared": True, "incomplete": has_base})

    def _may_touch(self, change: Change) -> bool:
        """A dropped Python, or a higher minimum of another package, is a blocker where it applies."""
        named = scope.devices(change.title)
        return scope.is_about_the_machine(change.title) or bool(named and named & self.around.project.devices)

    def _unpinned(self, imported: set[str]) -> Iterator[Unchecked]:
        covered = {step.package for step in self.plan.steps} | {gap.package for gap in self.plan.unchecked}
        for name in self.around.lookups.config.packages:
            if name not in covered and self.around.lookups.config.module(name) in imported:
                message = f"{name}, which is imported but not pinned; use --from {name}==VERSION"
                yield Unchecked(kind="pin", package=name, message=message)

    def _upgrade(self, key: Span, shown: list[Finding], known: list[Advisory]) -> Upgrade:
        listed, steps = self.lists[key], [step for step in self.plan.steps if step.span == key]
        name, old, new = key
        matched = {finding.change.id for finding in shown} & {change.id for change in listed.changes}
        available = candidates(self.around.lookups.fetch_releases(name))
        stops = [*listed.missing, *(change.version for change in listed.changes if change.id in matched)]
        # What is made on the spot could have come with any release on the way.
        if any(
            f.change.package == name and f.change.since == old and f.change.id not in matched for f in shown
        ):
            stops.append(old)
        gaps = (note for note in self.notes if isinstance(note, Unchecked) and note.package == name)
        if any(gap.kind == "wheels" and gap.incomplete for gap in gaps):
            stops.append(old)
        first_stop = min(map(versions.sort_key, stops), default="~")
        clear = [v for v in available if versions.within(v, old, new) and versions.sort_key(v) < first_stop]
        fits = (v for v in reversed(clear) if all(self.around.fits(step, v) for step in steps))
        met = matched | {finding.change.part_of for finding in shown}
        notable = [change for change in listed.changes if change.notable and change.id not in met]
        unmatched = [change for change in notable if change.effect in ("silent", "error")]
        onward = [old, *(version for version in available if versions.within(version, old, None))]
        return Upgrade(
            package=name,
            from_=old,
            to=new,
            pins=tuple(dict.fromkeys(self.around.project.place(step.pin) for step in steps if step.pin)),
            assumed=next((step.assumed for step in steps if step.assumed), None),
            reachable=next(fits, None),
            without_serious_advisories=vulnerabilities.oldest_without_serious(known, onward)
            if known
            else None,
            unmatched=len(unmatched),
            unmatchable=sum(not change.triggers for change in unmatched),
            elsewhere=tuple(c.id for c in notable if c.effect == "platform" and not self._may_touch(c)),
            notices=tuple(
                c
                for c in notable
                if c.effect == "platform"
                or c.wrong_results
                or (c.kind == "regression" and versions.line(c.version) == versions.line(new))
            ),
        )


def _shown(findings: list[Finding], everything: bool) -> list[Finding]:
    return [f for f in findings if not f.ignored_because and (everything or f.confidence != "low")]


def _order(finding: Finding) -> tuple[object, ...]:
    change = finding.change
    return (
        finding.confidence == "low",
        change.urgency(),
        change.id,
        CONFIDENCE_RANK[finding.confidence],
        finding.path,
        finding.line,
    )


def _verdict(blockers: list[Blocker], shown: list[Finding], gaps: list[Unchecked]) -> Verdict:
    if blockers:
        return "blocked"
    if any(finding.confidence == "high" and finding.change.kind == "breaking" for finding in shown):
        return "breaks"
    if shown:
        return "review"
    return "incomplete" if any(gap.incomplete for gap in gaps) else "nothing-found"


def _comparison(shown: list[Finding], spans: list[Span], base: str | None) -> str | None:
    unsure = {finding.change.package for finding in shown if finding.change.effect == "silent"}
    targets = unique(f"--to {span.package}=={span.new}" for span in spans if span.package in unsure)
    # On a branch, the project's environment may be the new one already.
    return (
        f"tracker compare {'OLD_PYTHON NEW_PYTHON' if base else ' '.join(targets)} -- SCRIPT"
        if targets
        else None
    )
