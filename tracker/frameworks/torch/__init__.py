"""All that knows torch: gradient flow, operator schemas and the probe's adapter."""

# What its wheel holds beside `torch`.
BUNDLED_MODULES = ("torchgen", "functorch")
# The method that calling a layer leads to.
LAYER_CALL = "forward"
# The methods that give a layer an attribute whose name is a string.
REGISTERS = ("register_buffer", "register_parameter", "register_module", "add_module")
