"""What we know of tensors: which calls make one, and where a gradient cannot flow."""

import ast
import re

from tracker.check.readers.python.values import last_name


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NO_GRAD = _words("torch.no_grad torch.inference_mode torch.autograd.no_grad torch.autograd.grad_mode.no_grad")
GRAD_SWITCH = _words("torch.set_grad_enabled torch.autograd.set_grad_enabled")
ENABLE_GRAD = _words("torch.enable_grad torch.autograd.enable_grad")
PARAMETERS = _words("torch.nn.Parameter torch.nn.parameter.Parameter")
CUSTOM_FUNCTION = "torch.autograd.Function"
LAYERS = "torch.nn."
OPTIMIZERS = "torch.optim."

# What these return is never one of our tensors.
FOREIGN_ROOTS = _words("numpy pandas scipy math cv2 PIL os pathlib re json random")
# Where a package's functions return tensors.
OPERATOR_HOMES = _words(
    "torch torch.nn.functional torch.linalg torch.fft torch.special jax.numpy jax.lax jax.nn"
)
NOT_OPERATORS = _words(
    "load device compile finfo iinfo autocast vmap manual_seed get_default_dtype is_tensor"
)
# Their result has no history, whatever went in, unless it is asked to have one.
FRESH = _words(
    "tensor zeros ones empty full arange linspace logspace eye rand randn randint randperm from_numpy "
    "zeros_like "
    "ones_like empty_like full_like rand_like randn_like new_zeros new_ones new_full new_empty new_tensor "
    "FloatTensor LongTensor Tensor _shape_as_tensor"
)
# No gradient passes back through these.
STOPS = _words(
    "detach detach_ long int short bool byte char argmax argmin argsort nonzero floor ceil round sign "
    "bincount "
    "bucketize searchsorted count_nonzero any all isnan isfinite eq ne gt ge lt le stop_gradient"
)
# What went in at a round number, such as 0 or 1, comes out at one.
_KEEPS = _words(
    "abs as_tensor broadcast_to cat chunk clamp clamp_max clamp_min clip clone concat contiguous cpu cuda "
    "div double expand expand_as flatten flip float gather half index_select masked_fill movedim mul narrow "
    "neg pad parameter permute relu repeat repeat_interleave reshape roll select split squeeze stack t tanh "
    "to transpose type type_as unbind unflatten unsqueeze view view_as where requires_grad"
)
# Their second argument is an index.
INDEXING = _words("gather scatter scatter_ scatter_add scatter_add_ index_select index_add index_add_")
LOGARITHMS = _words("log log2 log10")
_HUGE = 60_000  # Near the largest float16, and above the 16-bit integers that audio is cut to.
LEAVES = _words("item tolist numpy size numel dim shape ndim dtype device")
_EPSILON = re.compile(r"(?i)(?<![a-z])(?:eps|epsilon|tiny|finfo|iinfo)(?![a-z])")
_COUNTS = re.compile(
    r"(?i)(?<![a-z])(?:ids?|idx|index|indices|counts?|num|len|lengths?|steps?(?!_size)|masks?|valid|labels?)(?![a-z])"
)
_EXTENTS = re.compile(r"(?<![a-z])(?:height|width|depth|shape|size)(?![a-z])|^[HWD]$")
_INTEGER_TYPES = re.compile(r"\b(?:u?int\d*|long|short|bool)\b")

# Methods that arrays, data frames, strings and paths have too, so that the name alone says little.
COMMON_METHODS = _words(
    "all any argmax argmin argsort astype clip copy cumprod cumsum dot flatten imag item max mean min "
    "names prod "
    "real rename repeat reshape resize round select size sort split squeeze std sum take to trace "
    "transpose var view"
)


def casts_to_integer(call: ast.Call) -> bool:
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    return any(isinstance(node, ast.Attribute) and _INTEGER_TYPES.fullmatch(node.attr) for node in given)


def harmless(call: ast.Call, is_method: bool, logged: bool) -> str | None:
    """Why a different gradient at a bound would hardly matter for this call."""
    given = [getattr(call.func, "value", call.func)] * is_method + call.args
    bounds = [*given[1:], *(keyword.value for keyword in call.keywords)]
    if bounds and all(map(_is_tiny, bounds)):
        return "an input rarely equals a bound that is an epsilon"
    if bounds and all(abs(_number(bound) or 0) >= _HUGE for bound in bounds):
        return "the bounds only guard against overflow"
    if logged and len(bounds) == 1 and _number(bounds[0]) != 0:
        return "the bound only keeps a logarithm finite"
    lower = bounds[:1] if len(bounds) == 1 and all(keyword.arg == "min" for keyword in call.keywords) else []
    parts = [part for operand in given[:1] for part in ast.walk(operand)]
    divides = any(isinstance(part, ast.FloorDiv | ast.Mod) for part in parts)
    variables = [
        last_name(part) for part in parts if isinstance(part, ast.Name) and part.id not in ("self", "torch")
    ]
    counts = bool(variables) and all(_COUNTS.search(name) for name in variables)
    at_least_one = [getattr(bound, "value", None) for bound in lower] == [1] and "max" not in last_name(
        call.func
    )
    coordinate = any(map(_is_extent, bounds))
    return (
        "the input looks like a count, an index or a mask"
        if divides or counts or at_least_one or coordinate
        else None
    )


def is_symmetric(call: ast.Call, is_method: bool) -> bool:
    """Whether the bounds are `-c` and `c`, between which a value that starts at zero lies."""
    match [*call.args[not is_method :], *(keyword.value for keyword in call.keywords)]:
        case [ast.UnaryOp(ast.USub(), low), high]:
            return ast.dump(low) == ast.dump(high)
    return False


def _number(node: ast.expr) -> float | None:
    value = getattr(getattr(node, "operand", node), "value", None)
    return value if isinstance(value, int | float) else None


def keeps_values(name: str) -> bool:
    last = name.rpartition(".")[2]
    return last in FRESH or last.rstrip("_").lower() in _KEEPS


def unlikely(computed: bool, discarded: bool) -> str | None:
    """Why a different gradient at a bound matters less for this call than for most."""
    if computed:
        return "its input is computed, and so seldom lies exactly on a bound"
    return "it only overwrites a tensor, which code that trains seldom does" if discarded else None


def _is_extent(bound: ast.expr) -> bool:
    """Whether a bound is the size of something, or its last index: `width`, `n - 1`."""
    return any(
        _EXTENTS.search(last_name(part))
        or (
            isinstance(part, ast.BinOp)
            and isinstance(part.op, ast.Sub)
            and type(getattr(part.right, "value", None)) is int
        )
        for part in ast.walk(bound)
    )


def _is_tiny(node: ast.expr) -> bool:
    """Whether a bound is an epsilon, or is offset by one."""
    return any(
        (isinstance(number := getattr(part, "value", None), float) and 0 < number <= 1e-3)
        or _EPSILON.search(last_name(part))
        or _is_small_power(part)
        for part in ast.walk(node)
    )


def _is_small_power(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(ast.Constant(), ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(int(exponent)))):
            return exponent >= 4
    return False
