"""Finds the first release under which a run differs."""

from collections.abc import Callable, Sequence

from tracker.model.runs import Bisection


def bisect(
    package: str, old: str, releases: Sequence[str], differs: Callable[[str], bool | None]
) -> Bisection:
    """`releases` follow `old`, oldest first. `differs` returns None for one that cannot be tried."""
    last_same, first, left, skipped = old, None, list(releases), []
    while left:
        middle = (len(left) - 1) // 2
        match differs(left[middle]):
            case None:
                skipped.append(left.pop(middle))
            case True:
                first, left = left[middle], left[:middle]
            case False:
                last_same, left = left[middle], left[middle + 1 :]
    order = [old, *releases]
    between = order[order.index(last_same) : order.index(first) if first else None]
    return Bisection(
        package=package,
        first=first,
        last_same=last_same,
        skipped=tuple(each for each in between if each in skipped),
    )
