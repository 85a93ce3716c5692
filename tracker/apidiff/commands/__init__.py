"""A package's command lines: its commands and subcommands, their flags, and the flags' choices."""
