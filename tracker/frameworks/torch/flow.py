"""What we know of tensors: which calls make one, and where a gradient cannot flow."""

import ast
import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NO_GRAD = _words(
    "torch.no_grad torch.inference_mode torch.autograd.no_grad torch.autograd.grad_mode.no_grad"
)
_GRAD_SWITCH = _words("torch.set_grad_enabled torch.autograd.set_grad_enabled")
_ENABLE_GRAD = _words("torch.enable_grad torch.autograd.enable_grad")
PARAMETERS = _words("torch.nn.Parameter torch.nn.parameter.Parameter")
CUSTOM_FUNCTION = "torch.autograd.Function"
LAYERS = "torch.nn."
MODULE = "torch"
ADDS_BUFFER = ".register_buffer"
GRADIENT_FLAG = "requires_grad"
CASTS = ("to", "type")
# A tensor's attributes that have no history.
DETACHED = ("data", "grad")

# What these return is never one of our tensors.
FOREIGN_ROOTS = _words("numpy pandas scipy math cv2 PIL os pathlib re json random")
# Where a package's functions return tensors.
_OPERATOR_HOMES = _words(
    "torch torch.nn.functional torch.linalg torch.fft torch.special jax.numpy jax.lax jax.nn"
)
_NOT_OPERATORS = _words(
    "load device compile finfo iinfo autocast vmap manual_seed get_default_dtype is_tensor"
)
# Their result has no history, whatever went in, unless it is asked to have one.
FRESH = _words(
    "tensor zeros ones empty full arange linspace logspace eye rand randn randint randperm from_numpy "
    "zeros_like ones_like empty_like full_like rand_like randn_like new_zeros new_ones new_full new_empty "
    "new_tensor FloatTensor LongTensor Tensor _shape_as_tensor"
)
# No gradient passes back through these.
STOPS = _words(
    "detach detach_ long int short bool byte char argmax argmin argsort nonzero floor ceil round sign "
    "bincount bucketize searchsorted count_nonzero any all isnan isfinite eq ne gt ge lt le stop_gradient"
)
# What went in at a round number, such as 0 or 1, comes out at one.
_KEEPS = _words(
    "abs as_tensor broadcast_to cat chunk clamp clamp_max clamp_min clip clone concat contiguous cpu cuda "
    "div double expand expand_as flatten flip float gather half index_select masked_fill movedim mul narrow "
    "neg pad parameter permute relu repeat repeat_interleave reshape roll select split squeeze stack t tanh "
    "to transpose type type_as unbind unflatten unsqueeze view view_as where requires_grad"
)
# Their second argument is an index.
_INDEXING = _words("gather scatter scatter_ scatter_add scatter_add_ index_select index_add index_add_")
LEAVES = _words("item tolist numpy size numel dim shape ndim dtype device")
_INTEGER_TYPES = re.compile(r"\b(?:u?int\d*|long|short|bool)\b")

# Methods that arrays, data frames, strings and paths have too, so that the name alone says little.
COMMON_METHODS = _words(
    "all any argmax argmin argsort astype clip copy cumprod cumsum dot flatten imag item max mean min "
    "names prod real rename repeat reshape resize round select size sort split squeeze std sum take to "
    "trace transpose var view"
)


def casts_to_integer(call: ast.Call) -> bool:
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    return any(isinstance(node, ast.Attribute) and _INTEGER_TYPES.fullmatch(node.attr) for node in given)


def keeps_values(name: str) -> bool:
    last = name.rpartition(".")[2]
    return last in FRESH or last.rstrip("_").lower() in _KEEPS


def index_position(name: str) -> int | None:
    """Returns the position of the argument that is an index, through which no gradient flows."""
    if name.rpartition(".")[2] not in _INDEXING:
        return None
    is_function = name.count(".") == 1 and not name.startswith(".")
    return 2 if is_function else 1


def makes_a_tensor(name: str) -> bool:
    home, _, last = name.rpartition(".")
    is_operator = home in _OPERATOR_HOMES and last not in _NOT_OPERATORS and (last.islower() or last in FRESH)
    return is_operator or name in PARAMETERS


def asked_gradient(call: ast.Call, name: str) -> ast.expr | None:
    """Returns the argument with which a call switches its result's gradient on or off."""
    for keyword in call.keywords:
        if keyword.arg == "requires_grad":
            return keyword.value
    if name in PARAMETERS:
        return next(iter(call.args[1:]), ast.Constant(True))
    if name.endswith(".requires_grad_"):
        return next(iter(call.args), ast.Constant(True))
    return None


def is_off_under(context: ast.expr, names: tuple[str, ...], was_off: bool) -> bool:
    """Whether gradients are off under a context manager or a decorator that has these names."""
    switch: object = True
    match context:
        case ast.Call(args=[ast.Constant(switch), *_]):
            pass
        case ast.Call(args=[_, *_]):
            switch = None
    if _NO_GRAD.intersection(names):
        return switch is True
    if _GRAD_SWITCH.intersection(names):
        return switch is False
    return was_off and not _ENABLE_GRAD.intersection(names)


def takes_tensors(method: str, bases: tuple[str, ...]) -> bool:
    return method == "forward" and any(base.startswith(LAYERS) for base in bases)
