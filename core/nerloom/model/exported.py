"""An exported network, on onnxruntime. Nothing here imports torch."""

import os
import platform
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from nerloom.contracts.portable import Portable
from nerloom.errors import NerloomError, log, suggest
from nerloom.model.folder import COMPONENTS, GRAPH, read_manifest
from nerloom.model.probe import Probe
from nerloom.model.runner import Batch, Runner

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
PROVIDERS = {"cuda": CUDA, "cpu": CPU}


class ExportedNetwork(Runner):
    """An ONNX graph, which has shown on its probe that it computes rightly here."""

    def __init__(self, stages: Sequence[Portable], folder: Path, device: str) -> None:
        self.stages, self.folder, self.device = stages, folder.resolve(), device
        self.session = _session(folder, device)
        self.used = [node.name for node in self.session.get_inputs()]
        self._check(folder)

    def __reduce__(self) -> tuple[Any, ...]:
        return ExportedNetwork, (self.stages, self.folder, self.device)  # a session cannot travel

    def run(self, batch: Batch[NDArray[Any]]) -> Any:
        arrays = batch.by_name()
        try:
            scores = self.session.run(None, {name: arrays[name] for name in self.used})
        except Exception as error:  # onnxruntime's errors share no narrower base
            if "Failed to allocate memory" in str(error):
                raise MemoryError(error) from None
            raise
        return scores[0] if len(scores) == 1 else tuple(scores)

    def _check(self, folder: Path) -> None:
        export = read_manifest(folder)["export"]
        if "tolerance" in export:
            gap = Probe.load(folder / COMPONENTS).gap(self)
            if gap > export["tolerance"]:
                raise NerloomError(
                    f"{folder}: this export computes wrongly on this machine: its scores for a "
                    f"probe sentence are off by {gap:.2g}, and {export['tolerance']:.2g} is "
                    "allowed. Export the trained model again here, or tag with that model."
                )
        elif export.get("int8") and platform.machine().lower() in ("x86_64", "amd64"):
            log.warning(
                f"{folder} is an int8 export of the first release, which can give noise on x86 "
                "processors without VNNI, and has no probe to tell. Export the model again."
            )


def _session(folder: Path, device: str) -> Any:
    try:
        import onnxruntime
    except ImportError:
        raise NerloomError(f'{folder} needs: pip install "nerloom[onnx]"') from None
    provider = _provider(device, onnxruntime.get_available_providers())
    settings = onnxruntime.SessionOptions()
    threads = os.environ.get("OMP_NUM_THREADS", "")
    settings.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
    # It would plan, and keep, the memory for every new shape of batch.
    settings.enable_mem_pattern = False
    with redirect_stdout(sys.stderr):  # it prints its troubles with a GPU among our results
        if provider == CUDA:
            onnxruntime.preload_dlls()  # finds the CUDA libraries that pip has installed
        try:
            session = onnxruntime.InferenceSession(folder / GRAPH, settings, [provider])
        except Exception as error:
            message = f"{folder / GRAPH}: damaged or missing ({error}). Export the model again."
            raise NerloomError(message) from None
    if provider not in session.get_providers():
        trouble = "onnxruntime cannot use the GPU: its driver, CUDA or cuDNN is missing or unfit."
        if device != "auto":
            raise NerloomError(f"{trouble} Mend that, or give --device cpu.")
        log.warning(f"{trouble} It runs on the CPU.")
    session.disable_fallback()
    return session


def _provider(device: str, available: Sequence[str]) -> str:
    usable = {name: provider for name, provider in PROVIDERS.items() if provider in available}
    if device == "auto":
        return next(iter(usable.values()))
    if device not in usable:
        names = suggest(device, ["auto", *usable])
        raise NerloomError(f"this onnxruntime has no device {device!r}. {names}")
    return usable[device]
