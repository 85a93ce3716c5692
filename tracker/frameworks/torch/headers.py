"""What a C++ or CUDA extension includes."""

# The folders of its headers, beside `torch`.
HEADER_FOLDERS = {"torch": ("ATen", "c10", "caffe2", "TH", "THC")}
