"""Puts the report together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from tracker.check.blockers import Note, Surroundings
from tracker.check.findings import Search, Span, span
from tracker.check.project.ignores import TeamSettings
from tracker.check.project.plan import Plan, Step, candidates
from tracker.check.report import AdvisoryStatus, Blocker, Finding, Folded, Report, Unchecked, Upgrade, Verdict
from tracker.evidence import flaws
from tracker.evidence.merge import Merger
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import CONFIDENCE_RANK, Change, ChangeList
from tracker.store import advisories, ranges, sources
from tracker.store.database import Database
from tracker.util.text import age


@dataclass
class Assessment:
    db: Database
    plan: Plan
    around: Surroundings
    notes: Sequence[Note]
    team: TeamSettings
    rules: Sequence[Change]
    now: datetime

    def report(self, with_dependencies: bool, everything: bool, every_package: bool) -> Report:
        """`everything` also shows findings of low confidence."""
        config, steps = self.around.config, self.plan.steps
        lists = {span(step): self._changes(step) for step in steps}
        search = Search(
            self.around.project, config, self.team, steps, {key: one.changes for key, one in lists.items()}
        )
        search.run(with_dependencies)
        found = sorted(search.found.values(), key=_order)
        live = [finding for finding in found if not finding.ignored_because]
        shown, passed = _shown(found, everything), _shown(search.overtaken, everything)
        notes = list(dict.fromkeys(self.notes))
        blockers = [note for note in notes if isinstance(note, Blocker)]
        known = {name: advisories.of(self.db, name) for name in dict.fromkeys(step.package for step in steps)}
        gaps = [
            *(gap for key, one in lists.items() for gap in _missing_notes(key[0], one)),
            *(gap for name in known for gap in self._stale(name)),
            *self.plan.unchecked,
            *(self._unpinned(search.imported) if every_package else ()),
            *(note for note in notes if isinstance(note, Unchecked)),
            *self.around.project.unchecked,
            *search.unchecked,
        ]
        if not with_dependencies:
            gaps.append(Unchecked(kind="dependencies", message="dependencies (--deps)", incomplete=False))
        return Report(
            verdict=_verdict(blockers, shown, gaps),
            upgrades=tuple(
                self._upgrade(key, one, shown + passed, known[key[0]]) for key, one in lists.items()
            ),
            findings=tuple(shown),
            advisories=tuple(_statuses(known, list(lists))),
            blockers=tuple(blockers),
            unchecked=tuple(dict.fromkeys(gaps)),
            ignored=tuple(finding for finding in found if finding.ignored_because),
            hidden=len(live) - len(shown),
            folded=tuple(Folded(change=id_, places=n) for id_, n in search.folded.items() if not everything),
            warnings=tuple(
                dict.fromkeys(
                    [*self.plan.warnings, *(n for n in notes if isinstance(n, str)), *search.warnings]
                )
            ),
            files=search.files,
            baseline=next((one.baseline for one in lists.values() if one.baseline), None),
        )

    def _changes(self, step: Step) -> ChangeList:
        stored = ranges.between(
            self.db, self.around.config, step.package, step.old, step.new, private=True, warnings_only=True
        )
        rules = [
            r
            for r in self.rules
            if r.package == step.package and versions.within(r.version, step.old, step.new)
        ]
        if not rules:
            return stored
        merger = Merger(stored.changes)
        for rule in rules:
            merger.add(rule)
        merged = {change.id: change for change in stored.changes} | merger.changed
        return stored.model_copy(update={"changes": tuple(merged.values())})

    def _stale(self, name: str) -> Iterator[Unchecked]:
        config = self.around.config
        package = config.packages[name]
        matter = {package.notes_sources[0]: "notes", "index": "versions", "advisories": "advisories"}
        for status in sources.statuses(
            self.db, {name: [source for source in package.sources if source in matter]}
        ):
            last = status.last_success
            if last is None or self.now - last > config.stale_after:
                when = f"last fetched {age(self.now - last)}" if last else "never fetched"
                message = f"{name} {matter[status.source]}, {when}" + (
                    f" ({status.error})" if status.error else ""
                )
                yield Unchecked(kind="source", package=name, message=message)

    def _unpinned(self, imported: set[str]) -> Iterator[Unchecked]:
        covered = {step.package for step in self.plan.steps} | {gap.package for gap in self.plan.unchecked}
        for name in self.around.config.packages:
            if name not in covered and self.around.config.module(name) in imported:
                message = f"{name}, which is imported but not pinned; use --from {name}==VERSION"
                yield Unchecked(kind="pin", package=name, message=message)

    def _upgrade(self, key: Span, listed: ChangeList, shown: list[Finding], known: list[Advisory]) -> Upgrade:
        steps = [step for step in self.plan.steps if span(step) == key]
        name, old, new = key
        matched = {finding.change.id for finding in shown} & {change.id for change in listed.changes}
        available = candidates(self.around.knowledge.releases(name))
        stops = [*listed.missing, *(change.version for change in listed.changes if change.id in matched)]
        first_stop = min(map(versions.sort_key, stops), default="~")
        clear = [v for v in available if versions.within(v, old, new) and versions.sort_key(v) < first_stop]
        fits = (
            v
            for v in reversed(clear)
            if not any(isinstance(n, Blocker) for s in steps for n in self.around.fit(replace(s, new=v)))
        )
        notable = [change for change in listed.changes if change.notable and change.id not in matched]
        unmatched = [change for change in notable if change.effect in ("silent", "error")]
        onward = [old, *(version for version in available if versions.within(version, old, None))]
        return Upgrade(
            package=name,
            from_=old,
            to=new,
            pins=tuple(dict.fromkeys(self.around.project.place(step.pin) for step in steps if step.pin)),
            assumed=next((step.assumed for step in steps if step.assumed), None),
            reachable=next(fits, None),
            without_serious_advisories=flaws.oldest_without_serious(known, onward) if known else None,
            unmatched=len(unmatched),
            unmatchable=sum(not change.triggers for change in unmatched),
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


def _missing_notes(package: str, listed: ChangeList) -> Iterator[Unchecked]:
    for which, how in (
        (listed.missing, "which are missing"),
        (listed.possibly_cut, "which may be cut short"),
    ):
        if which:
            yield Unchecked(
                kind="notes",
                package=package,
                versions=which,
                message=f"notes of {package} {', '.join(which)}, {how}",
            )


def _statuses(known: dict[str, list[Advisory]], spans: list[Span]) -> Iterator[AdvisoryStatus]:
    for package, advisories_of in known.items():
        ours = [(old, new) for name, old, new in spans if name == package]
        for advisory in advisories_of:
            after = [flaws.affects(advisory, new) for _, new in ours]
            affected = [new for (_, new), hit in zip(ours, after, strict=True) if hit] or [
                old for old, _ in ours if flaws.affects(advisory, old)
            ]
            if affected or None in after:
                yield AdvisoryStatus(
                    **advisory.model_dump(include={"id", "package", "aliases", "severity", "summary"}),
                    status="unknown" if None in after else "open" if True in after else "fixed",
                    fixed_in=flaws.fixed_in(advisory, affected[0]) if affected else None,
                    url=advisory.url,
                )


def _verdict(blockers: list[Blocker], shown: list[Finding], gaps: list[Unchecked]) -> Verdict:
    if blockers:
        return "blocked"
    if any(finding.confidence == "high" and finding.change.kind == "breaking" for finding in shown):
        return "breaks"
    return "review" if shown else "incomplete" if any(gap.incomplete for gap in gaps) else "nothing-found"
