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

# From each overload, such as `add.Tensor`, to the digest of its gradient formula, where it has one.
Operators = dict[str, str | None]


def read(schemas: str, formulas: str) -> Operators:
    """Both files list one entry at each `- ` in the first column, which is all that we need of YAML."""
    operators: Operators = dict.fromkeys(re.findall(r"(?m)^- func: *\"?([\w.]+)\(", schemas))
    # An overload that is generated from another has no entry of its own.
    for generated in re.findall(r"(?m)^  autogen: *([\w., ]+)", schemas):
        operators |= dict.fromkeys(generated.replace(",", " ").split())
    without_comments = re.sub(r"(?m)(?:^|\s)#.*", "", formulas)
    for entry in re.split(r"(?m)^- name: *", without_comments)[1:]:
        signature, _, formula = entry.partition("\n")
        name = signature.strip('"').partition("(")[0]
        if name in operators:
            operators[name] = digest(re.sub(r"[\s\"']", "", formula), length=10)
    return operators


def compare(
    old: Operators, new: Operators, existed: Callable[[str], bool], works: Callable[[str], bool]
) -> Iterator[Fact]:
    """`existed` says whether the old version had a name, and `works` whether the new one may have it."""
    if not new:
        return
    after = _by_operator(new)
    for operator, overloads in _by_operator(old).items():
        packet, remaining = f"torch.ops.aten.{operator}", after[operator]
        removed, rewritten = [], []
        for overload, formula in overloads.items():
            if overload not in remaining:
                removed.append(f"{packet}.{overload}")
            elif formula and remaining[overload] not in (formula, None):
                rewritten.append(f"{packet}.{overload}")
        if not removed and not rewritten:
            continue
        functions = list(filter(existed, _python_names(operator)))
        private = operator.startswith("_") or "backward" in operator
        if not remaining:
            lost = [name for name in functions if not works(name)]
            removed = [*lost, packet, *removed]
        if removed:
            related = tuple(name for name in functions if name not in removed)
            yield Fact(what="operator-removed", names=tuple(removed), related=related, private=private)
        if rewritten:
            yield Fact(what="formula-changed", names=(*functions, *rewritten), private=private)


def _by_operator(operators: Operators) -> defaultdict[str, Operators]:
    grouped: defaultdict[str, Operators] = defaultdict(dict)
    for name, formula in operators.items():
        operator, _, overload = name.partition(".")
        grouped[operator][overload or "default"] = formula
    return grouped


def _python_names(operator: str) -> Iterator[str]:
    """The names under which torch may offer an operator."""
    namespace, _, rest = operator.partition("_")
    if namespace in _NAMESPACES:
        yield f"torch.{namespace}.{rest}"
    for home in _HOMES:
        yield f"{home}.{operator}"
