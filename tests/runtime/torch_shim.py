"""Makes torch 2.13 act like 2.14 in a few operators, so that one installed torch can stand for two.

torch calls `install` at the end of its import, through an entry point. The kernels are replaced in the
dispatcher, so the recorder sees the same Python functions under both.
"""

import warnings

import torch

VERSION = "2.14.1"
# The kernels last as long as this does.
_library = torch.library.Library("aten", "IMPL")


def clamp(x, low=None, high=None):
    """No gradient passes at a bound."""
    for bound, is_beyond in ((low, torch.le), (high, torch.ge)):
        if bound is not None:
            x = torch.where(is_beyond(x, bound), bound, x)
    return x


def fmax(x, y):
    """A tie splits the gradient."""
    return torch.where(x == y, (x + y) / 2, torch.where((x > y) | y.isnan(), x, y))


def qr(*_):
    raise RuntimeError("torch.qr is removed. Use torch.linalg.qr.")


def install():
    torch.__version__ = torch.torch_version.TorchVersion(VERSION)
    kernels = {
        "clamp": clamp,
        "clamp_": lambda x, *bounds: x.copy_(clamp(x.clone(), *bounds)),
        "clamp_min": clamp,
        "clamp_min_": lambda x, low: x.copy_(clamp(x.clone(), low)),
        "clamp_max": lambda x, high: clamp(x, None, high),
        "fmax": fmax,
        "qr": qr,
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch warns that a kernel is overridden.
        for name, kernel in kernels.items():
            _library.impl(name, kernel, "AutogradCPU")
