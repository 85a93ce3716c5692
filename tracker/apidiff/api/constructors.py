"""The function that a call of a class enters."""

from tracker.apidiff.api.definitions import Class, Function, Parameter
from tracker.apidiff.api.namespace import Declaration, Namespace
from tracker.apidiff.api.routes import Callee


def declared(namespace: Namespace, called: Declaration, skip: int = 0) -> Callee | None:
    """The nearest `__init__`, written out or made by `@dataclass`. `skip` is as in `Namespace.member`."""
    classes = namespace.lineage(called).classes[skip:]
    for owner in classes:
        if not isinstance(owner.definition, Class):
            return None
        if owner.definition.fields is not None:
            return Callee(_of_dataclass(classes, owner), called, called)
        if "__init__" in owner.members:
            init = owner.member("__init__")
            if isinstance(init.definition, Function):
                return Callee(init.definition, init, called)
            break
    return None


def _of_dataclass(classes: list[Declaration], dataclass: Declaration) -> Function:
    # Such a hook makes each subclass a dataclass, and may let it take more than its fields.
    is_hooked = dataclass is not classes[0] and "__init_subclass__" in dataclass.members
    if not is_hooked:
        classes = classes[classes.index(dataclass) :]
    fields: dict[str, Parameter] = {}
    for owner in reversed(classes):
        if isinstance(owner.definition, Class):
            own = owner.definition.fields or ()
            if is_hooked:
                own += owner.definition.annotated
            fields |= {field.name: field for field in own}
    signature = tuple(fields.values())
    if is_hooked or not all(owner.is_class for owner in classes):
        signature += (Parameter("", "**"),)
    return Function((signature,))


def guessed(namespace: Namespace, called: Declaration, skip: int = 0) -> Callee | None:
    """The constructor that pydantic, attrs, msgspec and their kin would make out of the annotations."""
    fields = []
    for owner in namespace.lineage(called).classes[skip:]:
        if "__init__" in owner.members:
            return None
        if isinstance(owner.definition, Class):
            fields += [Parameter(field.name, "keyword", "Ellipsis") for field in owner.definition.annotated]
    if not fields:
        return None
    signature = Parameter("", "*"), *fields
    return Callee(Function((signature,), stub=True), called, called)
