"""torch's part of the recorder. Like `runtime/recorder`, it runs in the environment under test."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING

import torch

from .operations import Operations
from .steps import Steps
from .tensors import Tensors

if TYPE_CHECKING:
    from tracker.runtime.recorder.tape import Tape


def install(tape: Tape) -> None:
    torch.manual_seed(tape.plan["seed"])
    tensors = Tensors(tape)
    tape.readers.insert(0, tensors)
    tape.models.append(tensors.of_a_model)
    Operations(tape, tensors).__enter__()
    Steps(tape, tensors).start()
    tape.hooks["torch._dynamo"] = _run_as_written
    tape.cannot_see(torch.compile, "compiled", "regions under `torch.compile`, which ran uncompiled")
    for function in (torch.jit.script, torch.jit.trace, torch.jit.load):
        tape.cannot_see(function, "compiled", "compiled regions of TorchScript")


def _run_as_written(dynamo: ModuleType) -> None:
    """What the compiler makes cannot be recorded."""
    if hasattr(torch.compiler, "set_stance"):
        torch.compiler.set_stance("force_eager")
    else:
        dynamo.config.disable = True
