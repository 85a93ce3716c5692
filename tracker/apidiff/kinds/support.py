"""What the index's files and the pins show."""

from tracker.apidiff.kinds.base import ApiChange
from tracker.model.comparisons import Fact


class PythonDropped(ApiChange):
    kind = "python-dropped"
    template = "Python {old_text} is no longer supported"
    effect = "platform"
    aspect = None

    @classmethod
    def title(cls, fact: Fact) -> str:
        if fact.new:
            return f"{super().title(fact)}; the minimum is Python {fact.new}"
        return super().title(fact)


class PlatformDropped(ApiChange):
    kind = "platform-dropped"
    template = "There are no longer wheels for {old_text}"
    effect = "platform"
    aspect = None


class ExtensionOutdated(ApiChange):
    kind = "extension-outdated"
    template = "{old_text} is compiled against one version of {name}"
    aspect = None
    is_about_a_value = True
