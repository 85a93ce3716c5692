"""The classes by which an exception can be caught, and those that it loses."""

import builtins

from tracker.apidiff.api.definitions import Class, Import
from tracker.apidiff.api.namespace import Declaration, Namespace

_ENDINGS = ("Error", "Exception")


def full_name(found: Declaration) -> str:
    return f"{found.module}.{found.name}"


def builtin(name: str) -> list[str]:
    """A builtin exception and its ancestors. `IOError` is `OSError`."""
    real = getattr(builtins, name, None)
    if not (isinstance(real, type) and issubclass(real, BaseException)):
        return []
    return [base.__name__ for base in real.__mro__[:-1]]


def ancestors(namespace: Namespace, found: Declaration) -> dict[str, bool]:
    """The full names of a class and its ancestors, each with whether we can see its own bases."""
    names = {}
    for owner in namespace.lineage(found)[0]:
        if not owner.module or not isinstance(owner.definition, Class):
            continue
        names[full_name(owner)] = True
        for written in owner.definition.bases:
            base = namespace.resolve(owner.module, written)
            if base is None and builtin(written):
                names |= dict.fromkeys(builtin(written), True)
            elif base is None or not isinstance(base.definition, Class):
                names[_imported(namespace, owner.module, written)] = False
    return names


def _imported(namespace: Namespace, module: str, written: str) -> str:
    first, *rest = written.split(".")
    held = namespace.modules[module].names.get(first)
    if not isinstance(held, Import):
        return written
    return ".".join(filter(None, (namespace.absolute(module, held.module), held.name, *rest)))


def is_exception(ancestry: dict[str, bool]) -> bool:
    return any(name.endswith(_ENDINGS) and (builtin(name) or not seen) for name, seen in ancestry.items())


def lost_bases(old: Namespace, before: Declaration, new: Namespace, after: Declaration) -> list[str]:
    """What an `except` could name to catch the old exception, and surely cannot for the new one."""
    was = ancestors(old, before)
    if not is_exception(was):
        return []
    now = ancestors(new, after)
    return [name for name in was if name != full_name(before) and _is_lost(name, old, new, now)]


def _is_lost(name: str, old: Namespace, new: Namespace, now: dict[str, bool]) -> bool:
    if name in now or name.rpartition(".")[2].startswith("_"):
        return False
    unseen = {other.partition(".")[0] for other, seen in now.items() if not seen}
    if builtin(name):
        return not unseen
    root = name.partition(".")[0]
    if root not in old.modules:
        # Another class of that package may derive from it.
        return name.endswith(_ENDINGS) and root not in unseen
    # A base that is gone altogether is a change of its own, and one that has moved is none.
    base = new.at(name)
    if base is None or not isinstance(base.definition, Class):
        return False
    return full_name(base) not in now and is_exception(ancestors(new, base))
