"""Whether the upgrades can be installed beside the rest of the project."""
