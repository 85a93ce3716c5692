"""Puts the report together."""

from collections.abc import Iterator, Mapping, Sequence

from tracker.brief import weight
from tracker.check import commands, gaps, security
from tracker.check.findings import Findings
from tracker.check.installing.blockers import Note
from tracker.check.installing.installer import Installer
from tracker.check.planning.plan import Plan, Span, available, is_newer
from tracker.classify import scope
from tracker.evidence import vulnerabilities
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import CONFIDENCE_RANK, Change, ChangeList
from tracker.model.report import Blocker, Finding, Folded, Report, Unchecked, Upgrade, Verdict
from tracker.model.runs import RunComparison
from tracker.usage.project import git
from tracker.usage.readers.base import ScannedFile
from tracker.util.text import unique


class Assessment:
    def __init__(
        self,
        plan: Plan,
        installer: Installer,
        lists: Mapping[Span, ChangeList],
        notes: Sequence[Note],
        findings: Findings,
        run: RunComparison | None = None,
    ) -> None:
        self.plan = plan
        self.installer = installer
        self.project = installer.project
        self.lookups = installer.lookups
        self.lists = lists
        self.findings = findings
        self.run = run
        self.blockers: list[Blocker] = []
        self.unchecked: list[Unchecked] = []
        self.warnings = list(plan.warnings)
        for note in dict.fromkeys(notes):
            if isinstance(note, Blocker):
                self.blockers.append(note)
            elif isinstance(note, Unchecked):
                self.unchecked.append(note)
            else:
                self.warnings.append(note)

    def report(self, scanned: Sequence[ScannedFile], imported: set[str]) -> Report:
        tree, options = self.project.tree, self.project.options
        found = sorted(self.findings.found, key=_order)
        ignored = tuple(finding for finding in found if finding.ignored_because)
        shown = list(filter(self._is_shown, found))
        standing = [finding for finding in shown if finding.run != "cleared"]
        on_the_way = standing + list(filter(self._is_shown, self.findings.overtaken))
        spans = list(self.lists)
        packages = [span.package for span in spans] + [pin.name for pin in self.plan.others]
        advisories, without_advisories = security.gather(self.lookups, packages)
        all_gaps = dict.fromkeys([*self._gaps(scanned, imported), *without_advisories])
        # Whoever has asked for a run wants to know first if there was none.
        unchecked = tuple(sorted(all_gaps, key=lambda gap: not (gap.kind == "run" and gap.incomplete)))
        upgrades = [self._upgrade(span, on_the_way, advisories.get(span.package, [])) for span in spans]
        folded = []
        if not options.everything:
            folded = [Folded(change=change, places=count) for change, count in self.findings.folded.items()]
        baselines = [listed.baseline for listed in self.lists.values() if listed.baseline]
        is_unsettled = not self.run and any(upgrade.general for upgrade in upgrades)
        with_run = None
        if is_unsettled or (not self.run and any(each.change.effect == "silent" for each in standing)):
            with_run = commands.check_with_run(self.project, upgrades)
        return Report(
            verdict=verdict(self.blockers, standing, unchecked, is_unsettled),
            upgrades=tuple(upgrades),
            findings=tuple(shown),
            advisories=tuple(security.statuses(advisories, spans)),
            blockers=tuple(self.blockers),
            unchecked=unchecked,
            ignored=ignored,
            hidden=len(found) - len(ignored) - len(shown),
            folded=tuple(folded),
            warnings=unique([*self.warnings, *self.findings.warnings]),
            files=len(scanned),
            baseline=next(iter(baselines), None),
            moves=tuple(dict.fromkeys(self.installer.moves.values())),
            compare=None if self.run else commands.compare(shown, spans, options.base),
            settle=with_run if is_unsettled else None,
            with_run=with_run,
            plan=commands.plan(self.project, upgrades) if self.blockers else None,
            run=self.run,
            base=options.base,
            folder=tree.root.relative_to(git.top(tree.root) or tree.root).as_posix(),
            anchor=next(map(tree.relative, self.project.pins.files + tree.code + tree.configs), None),
        )

    def _is_shown(self, finding: Finding) -> bool:
        return not finding.ignored_because and (
            self.project.options.everything or finding.confidence != "low"
        )

    def _gaps(self, scanned: Sequence[ScannedFile], imported: set[str]) -> Iterator[Unchecked]:
        project, lookups = self.project, self.lookups
        if project.base and not self.plan.steps:
            yield from self.plan.unchecked
            changed = set(map(project.tree.relative, project.changed))
            for gap in project.unchecked:
                if gap.path in changed:
                    yield gap
            return
        yield from gaps.in_history(project, lookups, self.lists)
        yield from self.plan.unchecked
        if project.given.is_whole_stack and not project.base:
            yield from gaps.unpinned(lookups.config, self.plan, imported)
        for gap in self.unchecked:
            # Stored differences are partial, so for a gate they stand in for wheels only with `--offline`.
            if gap.kind == "wheels" and not gap.incomplete and not lookups.offline:
                gap = gap.model_copy(update={"uncompared": True, "incomplete": bool(project.base)})
            yield gap
        yield from project.unchecked
        yield from gaps.compiled(project.tree, lookups.config, self.lists)
        for file in scanned:
            for why in file.problems:
                path = project.tree.relative(file.path)
                yield Unchecked(kind="file", path=path, message=f"{path}, which does not parse ({why})")
        if not project.options.dependencies:
            which = "dependencies" if lookups.offline else "indirect dependencies"
            message = f"the code inside your {which} (--deps reads it)"
            yield Unchecked(kind="dependencies", message=message, incomplete=False)

    def _upgrade(self, span: Span, findings: list[Finding], advisories: list[Advisory]) -> Upgrade:
        steps = [step for step in self.plan.steps if step.span == span]
        found = set()
        for finding in findings:
            found |= {finding.change.id, finding.change.part_of}
        unmatched, notices, elsewhere, general = [], [], [], []
        is_used = self.lookups.config.module(span.package) in self.project.imports
        for change in self.lists[span].changes:
            if not change.notable or change.id in found:
                continue
            if is_used and weight.applies_to_all_code(change):
                if not self.project.team.dismisses(self.project.tree.root, change):
                    general.append(change)
            elif change.effect in ("silent", "error"):
                unmatched.append(change)
            is_known_bug = change.kind == "regression" and versions.line(change.version) == versions.line(
                span.new
            )
            if change.effect == "platform" or change.wrong_results or is_known_bug:
                notices.append(change)
            if change.effect == "platform" and not self._may_touch(change):
                elsewhere.append(change.id)
        reachable = None
        for version in reversed(self._without_findings(span, findings)):
            if all(self.installer.fits(step, version) for step in steps):
                reachable = version
                break
        secure = None
        if advisories:
            onward = [span.old, *available(self.lookups, span.package, span.old)]
            secure = vulnerabilities.oldest_without_serious(advisories, onward)
        return Upgrade(
            package=span.package,
            from_=span.old,
            to=span.new,
            pins=tuple(dict.fromkeys(self.project.place(step.pin) for step in steps if step.pin)),
            assumed=next((step.assumed for step in steps if step.assumed), None),
            reachable=reachable,
            without_serious_advisories=secure,
            unmatched=len(unmatched),
            unmatchable=sum(not change.triggers for change in unmatched),
            general=tuple(sorted(general, key=weight.of, reverse=True)),
            elsewhere=tuple(elsewhere),
            notices=tuple(notices),
        )

    def _without_findings(self, span: Span, findings: list[Finding]) -> list[str]:
        """Returns the versions on the way, up to the first that has a finding or lacks its notes."""
        for gap in self.unchecked:
            if gap.package == span.package and gap.kind == "wheels" and gap.incomplete:
                return []
        stored = {change.id: change.version for change in self.lists[span].changes}
        stops = list(self.lists[span].missing)
        for finding in findings:
            change = finding.change
            if change.id in stored:
                stops.append(stored[change.id])
            elif change.package == span.package and change.since == span.old:
                return []  # What is made on the spot could have come with any release on the way.
        on_the_way = available(self.lookups, *span)
        if not stops:
            return on_the_way
        first_stop = min(stops, key=versions.sort_key)
        return [version for version in on_the_way if is_newer(first_stop, version)]

    def _may_touch(self, change: Change) -> bool:
        """A dropped Python, or a higher minimum of another package, is a blocker where it applies."""
        named = scope.devices(change.title)
        return scope.is_about_the_machine(change.title) or bool(named and named & self.project.devices)


def _order(finding: Finding) -> tuple[object, ...]:
    change = finding.change
    rank = CONFIDENCE_RANK[finding.confidence]
    return finding.confidence == "low", change.urgency(), change.id, rank, finding.path, finding.line


def verdict(
    blockers: Sequence[Blocker], shown: Sequence[Finding], unchecked: Sequence[Unchecked], is_unsettled: bool
) -> Verdict:
    if blockers:
        return "blocked"
    if any(finding.confidence == "high" and finding.change.kind == "breaking" for finding in shown):
        return "breaks"
    if shown or is_unsettled:
        return "review"
    if any(gap.incomplete for gap in unchecked):
        return "incomplete"
    return "nothing-found"
