"""An exported network, on onnxruntime. Nothing here imports torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from nerloom.backends.onnx.probe import Probe
from nerloom.backends.onnx.session import Session
from nerloom.backends.onnx.word_states import STATES, WordStates
from nerloom.contracts.portable import Portable
from nerloom.errors import NerloomError
from nerloom.model.folder import COMPONENTS, GRAPH, WORD_GRAPH
from nerloom.model.runner import Batch, Runner


class ExportedNetwork(Runner):
    """Given a tolerance, it checks a test sentence against stored scores as it loads."""

    def __init__(
        self, stages: Sequence[Portable], folder: Path, device: str, tolerance: float | None
    ) -> None:
        self.arguments = stages, folder.resolve(), device, tolerance
        self.stages, self.session = stages, Session(folder / GRAPH, device)
        self.decoder = stages[-1]
        if f"0.{STATES}" in self.session.inputs:
            encoder = WordStates(stages[0], Session(folder / WORD_GRAPH, "cpu", threads=1))
            self.stages = [encoder, *stages[1:]]
        if tolerance is not None and (gap := Probe.load(folder / COMPONENTS).gap(self)) > tolerance:
            raise NerloomError(
                f"{folder}: this model computes wrongly on this machine: its scores for a probe "
                f"sentence are off by {gap:.2g}, and {tolerance:.2g} is allowed. Copy it again, or "
                "export the trained model again here."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return ExportedNetwork, self.arguments  # a session cannot travel

    def run(self, batch: Batch[NDArray[Any]]) -> Any:
        scores = self.session(batch.by_name())
        return scores[0] if len(scores) == 1 else tuple(scores)
