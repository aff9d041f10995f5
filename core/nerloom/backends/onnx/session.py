"""One ONNX graph on onnxruntime, on the device that was asked for."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from nerloom.contracts.portable import Arrays
from nerloom.errors import NerloomError, log, suggest

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
PROVIDERS = {"cuda": CUDA, "cpu": CPU}
ERRORS = 3
OUT_OF_MEMORY = ("Failed to allocate memory", "bad allocation", "bad_alloc")

# Its official builds would report to Microsoft, and read this as they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


class Session:
    """Called with arrays by name, it takes those that its graph uses and gives every output."""

    def __init__(
        self, path: Path, device: str, threads: int | None = None, *, pooled: bool = True
    ) -> None:
        import onnxruntime

        provider = PROVIDERS[resolve_device(device)]
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = threads or _threads()
        # It would plan, and keep, the memory for every new shape of batch.
        settings.enable_mem_pattern = False
        settings.enable_cpu_mem_arena = pooled
        settings.log_severity_level = ERRORS  # it warns at each batch of a GAT's traced shape hints
        with redirect_stdout(sys.stderr):  # it prints its troubles with a GPU among our results
            if provider == CUDA:
                onnxruntime.preload_dlls()  # finds the CUDA libraries that pip has installed
            try:
                self.session = onnxruntime.InferenceSession(path, settings, [provider])
            except Exception as error:  # onnxruntime's errors share no narrower base
                message = f"{path}: damaged or missing ({error}). Copy or export the model again."
                raise NerloomError(message) from None
        if provider not in self.session.get_providers():
            trouble = "onnxruntime cannot use the GPU: it finds no matching driver, CUDA or cuDNN."
            if device != "auto":
                raise NerloomError(f"{trouble} Fix that, or give --device cpu.")
            log.warning(f"{trouble} It runs on the CPU.")
        self.session.disable_fallback()
        self.inputs = [node.name for node in self.session.get_inputs()]

    def __call__(self, arrays: Arrays) -> list[NDArray[Any]]:
        try:
            return self.session.run(None, {name: arrays[name] for name in self.inputs})
        except Exception as error:
            if any(words in str(error) for words in OUT_OF_MEMORY):
                raise MemoryError(error) from None
            raise


def _threads() -> int:
    """0 lets onnxruntime take every core of the machine, even those that this process may not."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(asked)
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
    return 0 if allowed == os.cpu_count() else allowed


def resolve_device(device: str) -> str:
    """`auto` is CUDA if this build of onnxruntime has it, and else the CPU."""
    import onnxruntime

    available = onnxruntime.get_available_providers()
    usable = [name for name, provider in PROVIDERS.items() if provider in available]
    if device == "auto":
        return usable[0]
    if device not in usable:
        fix = " For CUDA, install onnxruntime-gpu." if device == "cuda" else ""
        raise NerloomError(
            f"an export cannot run on {device!r} here. {suggest(device, ['auto', *usable])}{fix}"
        )
    return device
