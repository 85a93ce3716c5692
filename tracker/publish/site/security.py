"""What a package's advisories say of its versions, and what they leave open."""

from dataclasses import dataclass
from functools import cached_property

from tracker.check.planning.plan import candidates
from tracker.evidence import vulnerabilities
from tracker.model.advisories import Advisory, VersionRange
from tracker.publish.catalog import Catalog

_MOST_LISTED = 6


@dataclass
class Security:
    catalog: Catalog

    @cached_property
    def all(self) -> list[Advisory]:
        """The most severe first."""
        return sorted(
            self.catalog.advisories, key=lambda advisory: vulnerabilities.SEVERITIES.index(advisory.severity)
        )

    @cached_property
    def open(self) -> list[Advisory]:
        latest = self.catalog.latest
        return [
            advisory for advisory in self.all if latest and vulnerabilities.affects(advisory, latest.version)
        ]

    @property
    def urgent(self) -> list[Advisory]:
        return [advisory for advisory in self.open if advisory.severity in vulnerabilities.SERIOUS]

    @cached_property
    def unplaced(self) -> list[Advisory]:
        """Those that name no versions, and so may affect any."""
        return [advisory for advisory in self.all if not (advisory.spans or advisory.versions)]

    @cached_property
    def versions(self) -> list[str]:
        return candidates(self.catalog.releases[::-1])

    @property
    def is_rated(self) -> bool:
        return any(advisory.severity != "unknown" for advisory in self.all)

    @cached_property
    def oldest(self) -> str | None:
        """By the ratings that there are. It is an answer only if `doubts` is empty."""
        return vulnerabilities.oldest_without_serious(self.all, self.versions)

    def _against(self, version: str) -> list[Advisory]:
        """Those that may be serious, and may affect the version."""
        return [
            advisory
            for advisory in self.all
            if advisory.severity in (*vulnerabilities.SERIOUS, "unknown")
            and vulnerabilities.affects(advisory, version) is not False
        ]

    @property
    def doubts(self) -> list[Advisory]:
        """Those that lack a rating or a range, and may affect `oldest`."""
        return self._against(self.oldest) if self.oldest else []

    @cached_property
    def clear_from(self) -> str | None:
        """The oldest version from which on nothing serious, and nothing unrated, affects any."""
        clear = None
        for version in reversed(self.versions):
            if self._against(version):
                break
            clear = version
        return clear

    @staticmethod
    def extent(advisory: Advisory) -> str:
        """Such as "Affects all before 2.6.0. Fixed in 2.6.0"."""
        parts = [*map(_span, advisory.spans), *advisory.versions[:_MOST_LISTED]]
        if more := advisory.versions[_MOST_LISTED:]:
            parts.append(f"{len(more)} more")
        affected = f"Affects {', '.join(parts)}" if parts else "Names no versions"
        if fix := vulnerabilities.fixed_in(advisory):
            return f"{affected}. Fixed in {fix}"
        return f"{affected}. No fix is named"


def _span(span: VersionRange) -> str:
    if span.first and span.fixed:
        return f"{span.first} to before {span.fixed}"
    if span.fixed:
        return f"all before {span.fixed}"
    if span.first and span.last:
        return f"{span.first} to {span.last}"
    if span.last:
        return f"all up to {span.last}"
    if span.first:
        return f"{span.first} and later"
    return "all versions"
