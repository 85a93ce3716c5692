"""Which packages are compiled against torch's C++ library, whose interface any release may change."""

from collections.abc import Iterable

PACKAGE = "torch"
# Those that an index seldom has as wheels, from which we could have told.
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
        "xformers",
    ]
)


def links(compiled: Iterable[str]) -> bool:
    """A `lib` file is loaded by hand, and needs no more of torch than a pointer."""
    return any(not name.rpartition(".")[2].startswith("lib") for name in compiled)
