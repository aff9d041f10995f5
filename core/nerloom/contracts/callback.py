"""The contract of a component that changes training."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from nerloom.contracts.hooks import Evaluation
from nerloom.contracts.parts import Part

if TYPE_CHECKING:
    from torch import Tensor

    from nerloom.backends.torch.network import Network


class Callback(Part):
    """Changes training, on every process. Each method is optional, and the model keeps none."""

    network: "Network"
    """On its device. Set before `start`."""
    steps: int
    """How many steps the run has, unless it stops early. Set before `start`."""
    step: int
    """The present step of the optimiser, counted from 1."""
    should_stop: bool = False
    """Set it in `after_step` or `after_evaluation` to end the run, which keeps its best model."""

    def start(self) -> None:
        """Before the first step. A resumed run calls `load_state_dict` next."""

    def loss(self, batch: Any, scores: Any) -> "Tensor | None":
        """A scalar to add to the loss, summed over the batch, given the decoder's scores."""
        return None

    def passes(self) -> Sequence[AbstractContextManager[Any]]:
        """A context around a batch's forward and backward pass, then one for each extra pass."""
        return [nullcontext()]

    def after_step(self) -> None:
        """The optimiser has changed the weights."""

    def evaluating(self) -> AbstractContextManager[Any]:
        """A context around the scoring and saving of the weights, after each epoch."""
        return nullcontext()

    def after_evaluation(self, evaluation: Evaluation) -> None:
        """An epoch has ended and the dev split has been scored."""

    def state_dict(self) -> Any:
        """What a checkpoint must keep: tensors and plain values, in lists and dicts."""
        return None

    def load_state_dict(self, state: Any) -> None:
        """Resume from what `state_dict` gave."""
