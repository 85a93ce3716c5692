"""torch's operators and their gradient formulas, which its wheels list in tables."""

from collections.abc import Iterator

from tracker.apidiff.api.namespace import OPAQUE
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds.base import ApiChange
from tracker.frameworks.torch import operators
from tracker.model.comparisons import Fact
from tracker.util.text import decode


class OperatorRemoved(ApiChange):
    kind = "operator-removed"
    template = "The operator {name} is gone"

    @classmethod
    def find_in_package(cls, old: Api, new: Api) -> Iterator[Fact]:
        """One pass over the tables also finds the rewritten formulas."""

        def existed(path: str) -> bool:
            return old.namespace.at(path) not in (None, OPAQUE)

        return operators.compare(_table(old), _table(new), existed, new.works)


class FormulaChanged(ApiChange):
    kind = "formula-changed"
    template = "The gradient formula of {name} was rewritten"
    effect = "silent"
    aspect = "gradient"
    when = "gradient"


def _table(api: Api) -> operators.Operators:
    (package,) = api.distributions.values()
    return operators.read(*(decode(package.content(path)) for path in operators.TABLES))
