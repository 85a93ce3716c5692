"""The parts of a dotted name, such as `pkg.module.Class.method`."""


def last_part(name: str) -> str:
    return name.rpartition(".")[2]


def parent(name: str) -> str:
    """The module or class that holds the name. Empty for a name without a dot."""
    return name.rpartition(".")[0]


def owner_of(name: str) -> str | None:
    """The class of which the name is a member."""
    owner = last_part(parent(name))
    return owner if owner[:1].isupper() else None


def without_package(name: str) -> str:
    return name.partition(".")[2]


def holders(name: str) -> list[str]:
    """The modules and classes around a name, outermost first, without the package itself."""
    parts = name.split(".")
    return [".".join(parts[:end]) for end in range(2, len(parts))]


def may_be_short_for(guess: str, name: str) -> bool:
    """Notes often leave out a name's module, so `pkg.Loader` may be `pkg.data.Loader`."""
    return name == guess or name.endswith(f".{without_package(guess)}")
