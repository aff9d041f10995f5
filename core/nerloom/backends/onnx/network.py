"""An exported network, on onnxruntime. Nothing here imports torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from nerloom.backends.onnx.probe import Probe
from nerloom.backends.onnx.session import Session, resolve_device
from nerloom.backends.onnx.word_states import STATES, WordStates
from nerloom.contracts.portable import Portable
from nerloom.errors import NerloomError
from nerloom.model.folder import COMPONENTS, GRAPH, HEAD_GRAPH, WORD_GRAPH
from nerloom.model.runner import Batch, Runner


class ExportedNetwork(Runner):
    """Given a tolerance, it checks a test sentence against stored scores as it loads."""

    def __init__(
        self,
        stages: Sequence[Portable],
        heads: Sequence[Portable],
        folder: Path,
        device: str,
        tolerance: float | None,
    ) -> None:
        self.arguments = stages, heads, folder.resolve(), device, tolerance
        self.stages, self.decoder, self.heads = [*stages, *heads], stages[-1], heads
        is_light = (folder / WORD_GRAPH).exists() and resolve_device(device) == "cpu"
        if is_light:
            # Without a transformer, small batches are as fast, and need no pool of memory.
            self.batch_pieces //= 2
        self.session = Session(folder / GRAPH, device, pooled=not is_light)
        self.head_session = self.parsing_head and Session(folder / HEAD_GRAPH, device)
        if f"0.{STATES}" in self.session.inputs:
            words = Session(folder / WORD_GRAPH, "cpu", threads=1, pooled=False)
            self.stages[0] = WordStates(stages[0], words)
        if tolerance is not None and (gap := Probe.load(folder / COMPONENTS).gap(self)) > tolerance:
            raise NerloomError(
                f"{folder}: this model computes wrongly on this machine: its scores for a probe "
                f"sentence are off by {gap:.2g}, and {tolerance:.2g} is allowed. Copy it again, or "
                "export the trained model again here."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return ExportedNetwork, self.arguments  # a session cannot travel

    def run(self, batch: Batch[NDArray[Any]]) -> Any:
        outputs = self.session(batch.by_name())
        return _scores(outputs[:-1] if self.head_session else outputs)

    def run_head(self, batch: Batch[NDArray[Any]]) -> Any:
        """The network's graph then ends with the states of the words, which the head's reads."""
        words = self.session(batch.by_name())[-1]
        return _scores(self.head_session({"words": words, "word_mask": batch.word_mask}))


def _scores(outputs: Sequence[NDArray[Any]]) -> Any:
    return outputs[0] if len(outputs) == 1 else tuple(outputs)
