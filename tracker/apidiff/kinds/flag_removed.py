"""A command no longer takes a flag."""

from tracker.apidiff.kinds.base import ApiChange


class FlagRemoved(ApiChange):
    kind = "flag-removed"
    template = "{name} no longer takes {parameter}"
    aspect = "parameter"
    when = "passed"
