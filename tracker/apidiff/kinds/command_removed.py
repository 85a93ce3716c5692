"""A command, a subcommand or a module to run is gone."""

from tracker.apidiff.kinds.base import ApiChange


class CommandRemoved(ApiChange):
    kind = "command-removed"
    template = "The command {name} is gone"
