"""torch's part of the recorder. Like `runtime/recorder`, it runs in the environment under test."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING

import torch

from .operations import OperationRecorder
from .steps import StepRecorder
from .tensors import TensorReader

if TYPE_CHECKING:
    from tracker.runtime.recorder.writer import TraceWriter


def install(writer: TraceWriter) -> None:
    writer.add_generator(torch.manual_seed)
    tensors = TensorReader(writer)
    writer.readers.insert(0, tensors)
    steps = StepRecorder(writer, tensors)
    writer.model_readers.append(steps.read_model)
    OperationRecorder(writer, tensors).__enter__()
    steps.start()
    writer.import_hooks["torch._dynamo"] = _disable_compiler
    writer.mark_opaque(torch.compile, "compiled", "regions under `torch.compile`, which ran uncompiled")
    for function in (torch.jit.script, torch.jit.trace, torch.jit.load):
        writer.mark_opaque(function, "compiled", "compiled regions of TorchScript")


def _disable_compiler(dynamo: ModuleType) -> None:
    """What the compiler makes cannot be recorded."""
    if hasattr(torch.compiler, "set_stance"):
        torch.compiler.set_stance("force_eager")
    else:
        dynamo.config.disable = True
