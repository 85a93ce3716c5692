"""Whether an entry's title speaks of every call of a function, or of some."""

import re

_HARDWARE = re.compile(r"\b(?:on|for) (?:Arm|AArch64|MPS|ROCm|XPU|TPU|Windows|macOS)\b", re.I)
# What is refused is then one kind of argument, or one way to pass it.
_SOME_ARGUMENTS = re.compile(
    r"\bno longer (?:accept|support|allow)|\b(?:when|if|unless)\b|\bby (?:position|keyword)\b"
    r"|\b(?:errors?|raises?|fails?)\b[^.;]{0,60} (?:for|on|with) "
)


def is_about_every_call(title: str, symbol: str, changes_behaviour: bool) -> bool:
    """A title that only mentions the function is enough where it `changes_behaviour` without an error."""
    if _HARDWARE.search(title):
        return False
    last = re.escape(symbol.rpartition(".")[2])
    is_example = re.search(rf"\b{last}\((?!\.*\))", title) is not None
    if not changes_behaviour and (is_example or _SOME_ARGUMENTS.search(title)):
        return False
    is_subject = re.match(rf"\W*(?:[\w.`()]+(?:,| and|, and) `)*(?:\w+\.)*{last}\b", title) is not None
    return is_subject or (changes_behaviour and re.search(rf"\b{last}\b", title) is not None)
