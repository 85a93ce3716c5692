"""Where a reader is sent."""

from dataclasses import dataclass

from tracker.addresses import without_login
from tracker.config.settings import Settings
from tracker.config.tracked import Config
from tracker.model.changes import Change
from tracker.model.releases import Release
from tracker.util.text import slug


def release_path(package: str, version: str) -> str:
    return f"packages/{package}/{slug(version)}.html"


@dataclass(frozen=True)
class Links:
    config: Config
    base: str
    # Without a configured address the site may not be served at all, so items lead upstream.
    hosted: bool

    @classmethod
    def of(cls, settings: Settings) -> "Links":
        local = f"http://127.0.0.1:{settings.config.site.port}"
        base = without_login(settings.base_url or local).rstrip("/")
        return cls(settings.config, base, bool(settings.base_url))

    def page(self, subject: Change | Release) -> str:
        url = f"{self.base}/{release_path(subject.package, subject.version)}"
        if isinstance(subject, Change):
            url += f"#{subject.id}"
        return url

    def main(self, subject: Change | Release) -> str:
        if self.hosted:
            return self.page(subject)
        if subject.url:
            return subject.url
        if repository := self.config.package(subject.package).github:
            return f"https://github.com/{repository}/releases"
        return self.page(subject)

    def ref(self, package: str, number: int) -> str | None:
        if repository := self.config.package(package).github:
            return f"https://github.com/{repository}/issues/{number}"
        return None
