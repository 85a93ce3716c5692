"""What we know of tensors: which calls make one, and where a gradient cannot flow."""

import ast
import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NO_GRAD = _words("torch.no_grad torch.inference_mode torch.autograd.no_grad torch.autograd.grad_mode.no_grad")
GRAD_SWITCH = _words("torch.set_grad_enabled torch.autograd.set_grad_enabled")
ENABLE_GRAD = _words("torch.enable_grad torch.autograd.enable_grad")
PARAMETERS = _words("torch.nn.Parameter torch.nn.parameter.Parameter")
CUSTOM_FUNCTION = "torch.autograd.Function"
LAYERS = "torch.nn."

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
    "FloatTensor LongTensor Tensor"
)
# No gradient passes back through these.
STOPS = _words(
    "detach detach_ long int short bool byte char argmax argmin argsort nonzero floor ceil round sign "
    "bincount "
    "bucketize searchsorted count_nonzero any all isnan isfinite eq ne gt ge lt le stop_gradient"
)
LEAVES = _words("item tolist numpy size numel dim shape ndim dtype device")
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


def is_tiny(node: ast.expr) -> bool:
    """Whether a bound is an epsilon, or is offset by one."""
    for part in ast.walk(node):
        if isinstance(part, ast.Constant) and isinstance(part.value, float) and 0 < part.value <= 1e-3:
            return True
        name = part.id if isinstance(part, ast.Name) else part.attr if isinstance(part, ast.Attribute) else ""
        if re.search(r"(?i)(?<![a-z])(?:eps|epsilon|tiny)(?![a-z])", name):
            return True
    return False
