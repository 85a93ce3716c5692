"""All that knows torch: gradient flow, operator schemas and the probe's adapter."""

# What its wheel holds beside `torch`.
BUNDLED_MODULES = ("torchgen", "functorch")
# The method that calling a layer leads to.
LAYER_CALL = "forward"
