"""All that knows torch: gradient flow, operator schemas and the probe's adapter."""

# What its wheel holds beside `torch`.
BUNDLED_MODULES = ("torchgen", "functorch")

# The folders of its C++ headers, beside `torch`.
HEADER_FOLDERS = {"torch": ("ATen", "c10", "caffe2", "TH", "THC")}
