"""How far a change reaches, by the words of its title."""

import re

_HARDWARE = re.compile(r"\b(?:on|for) (?:Arm|AArch64|MPS|ROCm|XPU|TPU|Windows|macOS)\b", re.I)
# What is refused is then one kind of argument, or one way to pass it.
_SOME_ARGUMENTS = re.compile(
    r"\bno longer (?:accept|support|allow)|\b(?:when|if|unless)\b|\bby (?:position|keyword)\b"
    r"|\b(?:errors?|raises?|fails?|warn\w*)\b[^.;]{0,60} (?:for|on|with) "
)
_CONDITION = re.compile(
    r"\b(?:with `\w+` (?:specified|set|given)|for (?:\S+ ){1,4}(?:d?types|inputs|arrays|tensors)\b).*"
)
# What a class's objects are is not met by making one.
_OF_THE_OBJECTS = re.compile(r"` (?:objects|instances) |\b(?:inherits?|subclass of|derives? from)\b")
_DEVICES = re.compile(r"\b(?:mps|xpu|rocm|tpu)\b", re.I)
_MACHINE = re.compile(r"cuda|cudnn|nvidia|\bgpus?\b|\bsm_?\d|driver|glibc|manylinux|\bavx|\babi\b|_abi", re.I)
_BUILDING = re.compile(r"from source|\bcmake|\bbazel|compiler|\bflag\b|windows|macos", re.I)


def devices(text: str) -> set[str]:
    """The accelerators that it names, other than NVIDIA's."""
    return {name.lower() for name in _DEVICES.findall(text)}


def is_about_the_machine(title: str) -> bool:
    """Whether a platform change can show on a usual Linux machine after the installer has agreed to it."""
    return _MACHINE.search(title) is not None and not _BUILDING.search(title) and not devices(title)


def is_about_this_call(title: str, symbol: str, changes_behaviour: bool, given: set[str]) -> bool:
    """`given` are a call's keywords and literals. A mere mention is enough where it `changes_behaviour`."""
    if _HARDWARE.search(title):
        return False
    last = re.escape(symbol.rpartition(".")[2])
    is_example = re.search(rf"\b{last}\((?!\.*\))", title) is not None
    if not changes_behaviour and (is_example or _SOME_ARGUMENTS.search(title)):
        return False
    is_subject = re.match(rf"\W*(?:[\w.`()]+(?:,| and|, and) `)*(?:\w+\.)*{last}\b", title) is not None
    if not is_subject and not (changes_behaviour and re.search(rf"\b{last}\b", title)):
        return False
    if last[:1].isupper() and _OF_THE_OBJECTS.search(title):
        return False
    condition = _CONDITION.search(title)
    return condition is None or not given.isdisjoint(re.findall(r"\w+", condition[0]))
