"""An exponential moving average of the weights, which is steadier than the last step's."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from nerloom.api import Callback


class Average(Callback):
    """Follows the weights that train."""

    def start(self) -> None:
        self.weights = [w.detach() for w in self.network.parameters() if w.requires_grad]
        self.means = [weight.clone() for weight in self.weights]

    def after_step(self) -> None:
        # Early on it forgets faster, to shed the random start.
        decay = min(self.options.decay, self.step / (9 + self.step))
        torch._foreach_lerp_(self.means, self.weights, 1 - decay)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Inside, the network has the averaged weights."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def state_dict(self) -> list[Tensor]:
        return self.means

    def load_state_dict(self, state: list[Tensor]) -> None:
        for mean, saved in zip(self.means, state, strict=True):
            mean.copy_(saved)

    def _swap(self) -> None:
        for weight, mean in zip(self.weights, self.means, strict=True):
            held = weight.clone()
            weight.copy_(mean)
            mean.copy_(held)
