"""Which device to run on, and how much of its memory was used."""

import re
import sys
from pathlib import Path

import torch

from nerloom.errors import NerloomError, suggest

STATUS = Path("/proc/self/status")


def choose_device(name: str) -> torch.device:
    """The device with this name; `auto` is CUDA, else MPS, else the CPU."""
    # Not `device_count`, which also counts a card that the driver cannot serve.
    usable = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        return torch.device(next(kind for kind in usable if usable[kind]))
    if name not in usable:
        raise NerloomError(f"unknown device {name!r}. {suggest(name, ['auto', *usable])}")
    if not usable[name]:
        raise NerloomError(
            f"torch {torch.__version__} finds no {name.upper()} GPU here. Give --device cpu."
        )
    return torch.device(name)


def precision_on(device: torch.device, precision: str) -> str:
    """The precision to train in; `auto` is the half that a CUDA device has, and else fp32."""
    if precision != "auto":
        return precision
    if device.type != "cuda":
        return "fp32"
    return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"


def tagging_precision(device: torch.device, trained_in: str) -> torch.dtype | None:
    """CUDA tags in the half precision that it has, unless the model's spec asks for fp32."""
    halves = {"bf16": torch.bfloat16, "fp16": torch.float16}
    return None if trained_in == "fp32" else halves.get(precision_on(device, "auto"))


def is_out_of_memory(error: RuntimeError) -> bool:
    """Only CUDA's allocator has a class for it. MPS, cuDNN and the CPU have just their words."""
    words = ("out of memory", "can't allocate memory", "not enough memory", "_STATUS_ALLOC_FAILED")
    return isinstance(error, torch.OutOfMemoryError) or any(w in str(error) for w in words)


def peak_memory(device: torch.device) -> int | None:
    """In bytes, since the process began: the GPU's on CUDA, else the process's own."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    if sys.platform == "win32":
        return None
    import resource

    # Linux's getrusage counts the parent process's peak too, but gVisor has nothing better.
    if found := re.search(r"VmHWM:\s*(\d+)", STATUS.read_text() if STATUS.exists() else ""):
        return 1024 * int(found[1])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak
