# Conditions for the changes that hurt most. docs/reference/check.md describes the format.
rules:
  - package: torch
    version: 2.0.0
    ref: 92731
    title: "`zero_grad()` sets gradients to `None`, where it used to fill them with zeros"
    effect: silent
    advice: Pass `set_to_none=False` if you read `.grad` after clearing it.
    source: https://github.com/pytorch/pytorch/pull/92731
    match:
      - {symbol: torch.optim.Optimizer.zero_grad, when: omitted, parameter: set_to_none, position: 0}
      - {symbol: "torch.optim.*.zero_grad", when: omitted, parameter: set_to_none, position: 0}
      - {symbol: "torch.nn.*.zero_grad", when: omitted, parameter: set_to_none, position: 0}

  - package: torch
    version: 2.5.0
    ref: 131863
    title: Attention rows that are wholly masked give zeros, not NaN
    effect: silent
    advice: This matters only if you relied on NaN to find rows with nothing to attend to.
    source: https://github.com/pytorch/pytorch/pull/131863
    match:
      - {symbol: torch.nn.functional.scaled_dot_product_attention, when: called, parameter: attn_mask, position: 3}

  - package: torch
    version: 2.5.0
    ref: 131501
    title: "`torch.onnx.export` takes only three arguments by position"
    advice: Name every argument after the file.
    source: https://github.com/pytorch/pytorch/pull/131501
    match:
      - {symbol: torch.onnx.export, when: positional, position: 3}

  - package: torch
    version: 2.6.0
    ref: 137602
    title: "`torch.load` refuses pickled objects other than tensors and plain types"
    advice: Allow your classes with `torch.serialization.safe_globals`, or pass `weights_only=False` for a file that you trust.
    source: https://github.com/pytorch/pytorch/pull/137602
    match:
      - {symbol: torch.load, when: omitted, parameter: weights_only, unless_within: torch.serialization.safe_globals}
      - {symbol: torch.serialization.load, when: omitted, parameter: weights_only, unless_within: torch.serialization.safe_globals}

  - package: torch
    version: 2.7.0
    ref: 147301
    title: Learning-rate schedulers lose `verbose` and `print_lr()`
    advice: Drop `verbose`, and log `get_last_lr()` yourself.
    source: https://github.com/pytorch/pytorch/pull/147301
    match:
      - {symbol: "torch.optim.lr_scheduler.*", when: passed, parameter: verbose}
      - {symbol: "torch.optim.lr_scheduler.*.print_lr", when: used}

  # On 2.6.0, a list, a number or an array already went to the right device.
  - package: torch
    version: 2.7.0
    ref: 144958
    title: "`a.new_tensor(b)` puts its copy of the tensor `b` on the device of `a`, not of `b`"
    effect: silent
    advice: Pass `device=` if the two tensors are on different devices.
    source: https://github.com/pytorch/pytorch/pull/144958
    match:
      - {symbol: torch.Tensor.new_tensor, when: called, parameter: data, position: 0, value: <tensor>}

  - package: torch
    version: 2.7.0
    ref: 146187
    title: "`torch.onnx.export(dynamo=True)` optimises the model that it writes"
    effect: silent
    advice: Pass `optimize=False` for the graph as it was.
    source: https://github.com/pytorch/pytorch/pull/146187
    match:
      - {symbol: torch.onnx.export, when: called, parameter: dynamo, value: "True", unless_passed: optimize}

  - package: torch
    version: 2.8.0
    ref: 156023
    title: "`torch.onnx.export` writes opset 18, not 17"
    effect: silent
    advice: Pass `opset_version` to fix what your runtime receives.
    source: https://github.com/pytorch/pytorch/pull/156023
    match:
      - {symbol: torch.onnx.export, when: omitted, parameter: opset_version}

  - package: torch
    version: 2.9.0
    ref: 158802
    title: "`torch.onnx.export` writes opset 20, not 18"
    effect: silent
    advice: Pass `opset_version` to fix what your runtime receives.
    source: https://github.com/pytorch/pytorch/pull/158802
    match:
      - {symbol: torch.onnx.export, when: omitted, parameter: opset_version}

  - package: torch
    version: 2.9.0
    ref: 159646
    title: "`torch.onnx.export` uses the exporter built on `torch.export`"
    advice: Install `onnxscript` and test the export, or pass `dynamo=False` for the TorchScript exporter.
    source: https://github.com/pytorch/pytorch/pull/159646
    match:
      - {symbol: torch.onnx.export, when: omitted, parameter: dynamo}

  - package: torch
    version: 2.10.0
    ref: 162726
    title: "`torch.onnx.export` no longer tries the TorchScript exporter when the new one fails"
    advice: Test the export, or pass `dynamo=False`.
    source: https://github.com/pytorch/pytorch/pull/162726
    match:
      - {symbol: torch.onnx.export, when: omitted, parameter: fallback, unless_passed: dynamo=False}

  - package: torch
    version: 2.10.0
    ref: 163134
    title: "`Sampler.__init__` takes no `data_source`"
    advice: Call `super().__init__()` with no argument.
    source: https://github.com/pytorch/pytorch/pull/163134
    match:
      - {symbol: torch.utils.data.Sampler, when: passed, parameter: data_source, position: 0}
      - {symbol: torch.utils.data.sampler.Sampler, when: passed, parameter: data_source, position: 0}

  - package: torch
    version: 2.11.0
    title: The default wheel has no kernels for V100 GPUs (sm_70)
    effect: platform
    advice: Install the CUDA 12.6 build on Volta hardware.
    source: https://github.com/labomics/midas/pull/30

  - package: torch
    version: 2.13.0
    ref: 173895
    title: Named tensors are gone
    advice: Keep the names of dimensions beside the tensor, or use einops.
    source: https://github.com/pytorch/pytorch/pull/173895
    match:
      - {symbol: torch.Tensor.refine_names, when: used}
      - {symbol: torch.Tensor.align_to, when: used}
      - {symbol: torch.Tensor.align_as, when: used}
      - {symbol: torch.Tensor.rename, when: used}
      - {symbol: torch.Tensor.names, when: used}
      - {symbol: torch.align_tensors, when: used}
      - {symbol: torch.tensor, when: passed, parameter: names}
      - {symbol: torch.zeros, when: passed, parameter: names}
      - {symbol: torch.ones, when: passed, parameter: names}
      - {symbol: torch.empty, when: passed, parameter: names}
      - {symbol: torch.rand, when: passed, parameter: names}
      - {symbol: torch.randn, when: passed, parameter: names}

  - package: torch
    version: 2.13.0
    ref: 186123
    kind: deprecation
    title: Two collectives take new names that end in `_single`
    advice: Use `all_gather_single` and `reduce_scatter_single`.
    source: https://github.com/pytorch/pytorch/pull/186123
    match:
      - {symbol: torch.distributed.all_gather_into_tensor, when: used}
      - {symbol: torch.distributed.reduce_scatter_tensor, when: used}

  - package: torch
    version: 2.14.0
    ref: 189914
    kind: deprecation
    title: TorchScript's warnings are now shown by default
    advice: Plan a move to `torch.compile` or `torch.export`.
    source: https://github.com/pytorch/pytorch/pull/189914
    match:
      - {symbol: torch.jit.script, when: used}
      - {symbol: torch.jit.trace, when: used}
      - {symbol: torch.jit.save, when: used}
      - {symbol: torch.jit.load, when: used}

  - package: torch
    version: 2.15.0
    ref: 192281
    title: The `nccl` backend is a new implementation
    effect: silent
    advice: Each group is now tied to one GPU and allocates at once. Pass `device_id`, and watch memory.
    source: https://github.com/pytorch/pytorch/pull/192281
    match:
      - {symbol: torch.distributed.init_process_group, when: called, parameter: backend, position: 0, value: nccl}

  - package: torch
    version: 2.15.0
    ref: 194434
    title: FSDP2 reduces gradients in the parameter's own dtype, not in `param_dtype`
    effect: silent
    advice: Set `reduce_dtype` to what you had in `param_dtype`.
    source: https://github.com/pytorch/pytorch/pull/194434
    match:
      - {symbol: "torch.distributed.*.MixedPrecisionPolicy", when: omitted, parameter: reduce_dtype, position: 1}

  - package: torch
    version: 2.15.0
    ref: 194251
    title: Older versions cannot load a distributed checkpoint that this one saves
    advice: Upgrade whatever reads your checkpoints first.
    source: https://github.com/pytorch/pytorch/pull/194251
    match:
      - {symbol: torch.distributed.checkpoint.save, when: called}
      - {symbol: torch.distributed.checkpoint.async_save, when: called}

  - package: torch
    version: 2.15.0
    ref: 190661
    kind: deprecation
    title: LU factorisation on CUDA ignores a preference for MAGMA
    advice: Drop the preference; cuSOLVER is used anyway.
    source: https://github.com/pytorch/pytorch/pull/190661
    match:
      - {symbol: torch.backends.cuda.preferred_linalg_library, when: passed, parameter: backend, position: 0, value: magma}
