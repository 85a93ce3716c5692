"""The classes by which an exception can be caught, and those that it loses."""

import builtins

from tracker.apidiff.api.definitions import Class, Import
from tracker.apidiff.api.namespace import Declaration, Namespace

_ENDINGS = ("Error", "Exception")


def builtin(name: str) -> list[str]:
    """A builtin exception and its ancestors. `IOError` is `OSError`."""
    real = getattr(builtins, name, None)
    if not (isinstance(real, type) and issubclass(real, BaseException)):
        return []
    return [base.__name__ for base in real.__mro__[:-1]]


def ancestors(namespace: Namespace, exception: Declaration) -> dict[str, bool]:
    """The full names of a class and its ancestors, each with whether we can see its own bases."""
    names = {}
    for owner in namespace.lineage(exception).classes:
        if not owner.module or not isinstance(owner.definition, Class):
            continue
        names[owner.path] = True
        for written in owner.definition.bases:
            base = namespace.resolve(owner.module, written)
            if base is None and builtin(written):
                names |= dict.fromkeys(builtin(written), True)
            elif base is None or not base.is_class:
                names[_full_name(namespace, owner.module, written)] = False
    return names


def _full_name(namespace: Namespace, module: str, written: str) -> str:
    first, dot, rest = written.partition(".")
    imported = namespace.modules[module].names.get(first)
    if isinstance(imported, Import):
        return namespace.modules.imported_path(module, imported) + dot + rest
    return written


def is_exception(ancestry: dict[str, bool]) -> bool:
    return any(name.endswith(_ENDINGS) and (builtin(name) or not seen) for name, seen in ancestry.items())


def lost_bases(old: Namespace, before: Declaration, new: Namespace, after: Declaration) -> list[str]:
    """The classes that an `except` could name to catch the old exception, and surely cannot for the new."""
    was = ancestors(old, before)
    if not is_exception(was):
        return []
    now = ancestors(new, after)
    return [name for name in was if name != before.path and _is_lost(name, old, new, now)]


def _is_lost(name: str, old: Namespace, new: Namespace, now: dict[str, bool]) -> bool:
    if name in now or name.rpartition(".")[2].startswith("_"):
        return False
    unseen_packages = {ancestor.partition(".")[0] for ancestor, seen in now.items() if not seen}
    if builtin(name):
        return not unseen_packages
    root = name.partition(".")[0]
    if root not in old.modules:
        # Another class of that package may derive from it.
        return name.endswith(_ENDINGS) and root not in unseen_packages
    # A base that is gone altogether is a change of its own, and one that has moved is none.
    base = new.at(name)
    if base is None or not base.is_class:
        return False
    return base.path not in now and is_exception(ancestors(new, base))
