"""Which device to run on, and how much of its memory was used."""

import sys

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


def peak_memory(device: torch.device) -> int | None:
    """In bytes, since the process began: the GPU's on CUDA, else the process's own."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
