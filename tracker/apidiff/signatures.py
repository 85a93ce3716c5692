"""Which parameter of a new signature continues which of the old one."""

from tracker.apidiff.api import binding
from tracker.apidiff.api.binding import Signature
from tracker.apidiff.api.definitions import Parameter


class Alignment:
    def __init__(self, old: Signature, new: Signature) -> None:
        self.old, self.new = old, new
        self.before, self.after = _named(old), _named(new)
        self.old_slots, self.new_slots = binding.slots(old), binding.slots(new)
        # One name in the place of another is the same parameter to a caller who passes it by position.
        self.renamed: dict[str, str] = {}
        for was, now in zip(self.old_slots, self.new_slots, strict=False):
            if _is_absent(self.before[was], self.after) and _is_absent(self.after[now], self.before):
                self.renamed[was] = now

    def successor(self, name: str) -> Parameter | None:
        """The new parameter that continues an old one."""
        if name in self.renamed.values():
            return None
        return self.after.get(self.renamed.get(name, name))

    def new_position(self, name: str) -> int | None:
        return self.new_slots.index(name) if name in self.new_slots else None

    def lost_position(self, name: str) -> int | None:
        """The position that an old parameter had, if an argument there no longer reaches it."""
        if name not in self.old_slots or name in self.renamed:
            return None
        position = self.old_slots.index(name)
        if position >= len(self.new_slots) and binding.has_star(self.new, "*"):
            return None
        return None if self.new_position(name) == position else position

    def is_dropped(self, name: str) -> bool:
        """Whether the new signature has no way to take an old parameter's keyword."""
        if name not in self.before or name in self.after:
            return False
        return self.before[name].kind != "positional" and not binding.has_star(self.new, "**")


def _named(signature: Signature) -> dict[str, Parameter]:
    return {parameter.name: parameter for parameter in signature if parameter.kind not in ("*", "**")}


def _is_absent(parameter: Parameter, others: dict[str, Parameter]) -> bool:
    """Whether the other signature lacks it. A keyword with another default only eases a renaming."""
    namesake = others.get(parameter.name)
    if namesake is None:
        return True
    return namesake.kind == "keyword" and namesake.default not in (None, parameter.default)
