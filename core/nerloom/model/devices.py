"""Which device to run on, and how much of its memory was used."""

import sys
from pathlib import Path

import torch

from nerloom.errors import NerloomError, suggest


def choose_device(name: str) -> torch.device:
    """The device with this name; `auto` is CUDA, else MPS, else the CPU."""
    counts = {
        "cuda": torch.cuda.device_count(),
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    if name == "auto":
        return torch.device(next(kind for kind, count in counts.items() if count))
    if name not in counts:
        raise NerloomError(f"unknown device {name!r}. {suggest(name, ['auto', *counts])}")
    if not counts[name]:
        raise NerloomError(
            f"torch {torch.__version__} finds no {name.upper()} GPU here. Give --device cpu."
        )
    return torch.device(name)


def precision_on(device: torch.device, precision: str) -> str:
    if precision != "auto":
        return precision
    if device.type != "cuda":
        return "fp32"
    return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"


def tagging_precision(device: torch.device, trained_in: str) -> torch.dtype | None:
    """CUDA tags in the half precision that it has, unless the model's spec asks for fp32."""
    halves = {"bf16": torch.bfloat16, "fp16": torch.float16}
    return None if trained_in == "fp32" else halves.get(precision_on(device, "auto"))


def peak_memory(device: torch.device) -> int | None:
    """In bytes, since the process began: the GPU's on CUDA, else the process's own."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    if sys.platform == "win32":
        return None
    if sys.platform == "linux":  # whose getrusage would count the parent process's peak too
        status = Path("/proc/self/status").read_text()
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
