"""An exported network, on onnxruntime. Nothing here imports torch."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from nerloom.contracts.portable import Portable
from nerloom.errors import NerloomError, suggest
from nerloom.model.folder import GRAPH
from nerloom.model.runner import Batch, Runner

PROVIDERS = {"cuda": "CUDAExecutionProvider", "cpu": "CPUExecutionProvider"}


class ExportedNetwork(Runner):
    def __init__(self, stages: Sequence[Portable], folder: Path, device: str) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise NerloomError(f'{folder} needs: pip install "nerloom[onnx]"') from None
        self.stages = stages
        provider = _provider(device, onnxruntime.get_available_providers())
        settings = onnxruntime.SessionOptions()
        threads = os.environ.get("OMP_NUM_THREADS", "")
        settings.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        # It would plan, and keep, the memory for every new shape of batch.
        settings.enable_mem_pattern = False
        try:
            self.session = onnxruntime.InferenceSession(folder / GRAPH, settings, [provider])
        except Exception as error:  # onnxruntime's errors share no narrower base
            message = f"{folder / GRAPH}: damaged or missing ({error}). Export the model again."
            raise NerloomError(message) from None
        self.used = [node.name for node in self.session.get_inputs()]

    def run(self, batch: Batch[NDArray[Any]]) -> Any:
        arrays = batch.by_name()
        scores = self.session.run(None, {name: arrays[name] for name in self.used})
        return scores[0] if len(scores) == 1 else tuple(scores)


def _provider(device: str, available: Sequence[str]) -> str:
    usable = {name: provider for name, provider in PROVIDERS.items() if provider in available}
    if device == "auto":
        return next(iter(usable.values()))
    if device not in usable:
        names = suggest(device, ["auto", *usable])
        raise NerloomError(f"this onnxruntime has no device {device!r}. {names}")
    return usable[device]
