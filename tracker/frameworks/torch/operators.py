"""torch's operator schemas and gradient formulas, which its wheels carry as YAML."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from tracker.model.comparisons import Fact
from tracker.util.text import digest

SCHEMAS = "torchgen/packaged/ATen/native/native_functions.yaml"
FORMULAS = "torchgen/packaged/autograd/derivatives.yaml"
TABLES = (SCHEMAS, FORMULAS)
_HOMES = ("torch", "torch.Tensor", "torch.nn.functional")
_NAMESPACES = ("linalg", "special", "fft")

Operators = dict[str, str | None]


def read(schemas: str, formulas: str) -> Operators:
    """Both files list one entry at each `- ` in the first column, which is all that we need of YAML."""
    found: Operators = dict.fromkeys(re.findall(r"(?m)^- func: *\"?([\w.]+)\(", schemas))
    for entry in re.split(r"(?m)^- name: *", re.sub(r"(?m)(?:^|\s)#.*", "", formulas))[1:]:
        signature, _, formula = entry.partition("\n")
        if (name := signature.strip('"').partition("(")[0]) in found:
            found[name] = digest(re.sub(r"[\s\"']", "", formula), length=10)
    return found


def _by_operator(operators: Operators) -> dict[str, dict[str, str | None]]:
    grouped: dict[str, dict[str, str | None]] = defaultdict(dict)
    for name, formula in operators.items():
        operator, _, overload = name.partition(".")
        grouped[operator][overload or "default"] = formula
    return grouped


def _spellings(operator: str) -> list[str]:
    namespace, _, rest = operator.partition("_")
    return [f"torch.{namespace}.{rest}"] * (namespace in _NAMESPACES) + [
        f"{home}.{operator}" for home in _HOMES
    ]


def compare(
    old: Operators, new: Operators, existed: Callable[[str], bool], works: Callable[[str], bool]
) -> Iterator[Fact]:
    """`existed` tells whether the old version had a name, and `works` whether the new one may."""
    after = _by_operator(new)
    for operator, overloads in _by_operator(old).items() if new else ():
        packet, remaining = f"torch.ops.aten.{operator}", after.get(operator, {})
        gone = [f"{packet}.{name}" for name in overloads if name not in remaining]
        rewritten = [
            f"{packet}.{name}"
            for name, formula in overloads.items()
            if formula and remaining.get(name, formula) not in (formula, None)
        ]
        if not gone and not rewritten:
            continue
        called = [name for name in _spellings(operator) if existed(name)]
        private = operator.startswith("_") or "backward" in operator
        if gone:
            lost = [name for name in called if not remaining and not works(name)]
            names = (*lost, *([] if remaining else [packet]), *gone)
            yield Fact(
                what="operator-removed",
                names=names,
                related=tuple(n for n in called if n not in lost),
                private=private,
            )
        if rewritten:
            yield Fact(what="formula-changed", names=(*called, *rewritten), private=private)
