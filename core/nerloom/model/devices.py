"""Which device to run on."""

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
