"""Which packages are compiled against torch's C++ library, whose interface any release may change."""

from collections.abc import Iterable

PACKAGE = "torch"
# Those of which the index does not tell: they have no wheels there, or do not say that they need torch.
KNOWN = frozenset(
    [
        "apex",
        "causal-conv1d",
        "detectron2",
        "flash-attn",
        "mamba-ssm",
        "mmcv",
        "mmcv-full",
        "natten",
        "pytorch3d",
        "torch-cluster",
        "torch-scatter",
        "torch-sparse",
        "torch-spline-conv",
        "transformer-engine-torch",
        "torchcodec",
        "torchtext",
        "xformers",
    ]
)
# Each build for a version of CUDA asks for its own versions of the packages whose names start so.
OF_A_BUILD = ("nvidia-", "cuda-", "triton")


def links(compiled: Iterable[str]) -> bool:
    """A `lib` file is loaded by hand, and needs no more of torch than a pointer."""
    return any(not name.rpartition(".")[2].startswith("lib") for name in compiled)
