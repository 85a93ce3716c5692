"""A variable of the environment is no longer read."""

from tracker.apidiff.kinds.base import ApiChange


class VariableUnread(ApiChange):
    kind = "variable-unread"
    template = "The environment variable {name} is no longer read"
    effect = "silent"
