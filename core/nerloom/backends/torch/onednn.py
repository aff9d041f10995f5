"""Large linear layers on oneDNN. MKL, which torch would use, runs at half speed on AMD's CPUs."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

# Below so many multiplications, oneDNN's setting up for a new shape costs more than it saves.
LARGE = 10**8
# The operation is the one that torch.compile uses, and is no part of torch's public API.
AVAILABLE = torch.backends.mkl.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise")


def fastest_on(device: str) -> AbstractContextManager[Any]:
    """For tagging only, as the operation has no gradient."""
    return _OnOneDNN() if device == "cpu" and AVAILABLE else nullcontext()


class _OnOneDNN(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is torch.nn.functional.linear and len(args) == 3 and _suits(*args[:2]):
            return torch.ops.mkldnn._linear_pointwise(*args, "none", [], "")
        return func(*args, **(kwargs or {}))


def _suits(states: Tensor, weight: Tensor) -> bool:
    plain = states.dtype == weight.dtype == torch.float32 and weight.ndim == 2
    return plain and states.numel() * len(weight) >= LARGE
