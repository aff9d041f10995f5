"""An exponential moving average of the weights, which is steadier than the last step's."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn


class Average:
    """Follows the weights that train."""

    def __init__(self, weights: Iterable[nn.Parameter], decay: float) -> None:
        self.weights = [weight.detach() for weight in weights if weight.requires_grad]
        self.means = [weight.clone() for weight in self.weights]
        self.decay = decay

    def update(self, step: int) -> None:
        """After a step, counted from 0. Early on it forgets faster, to shed the random start."""
        decay = min(self.decay, (1 + step) / (10 + step))
        torch._foreach_lerp_(self.means, self.weights, 1 - decay)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Inside, the network has the averaged weights."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def state_dict(self) -> list[Tensor]:
        return self.means

    def load_state_dict(self, means: list[Tensor]) -> None:
        for mean, saved in zip(self.means, means, strict=True):
            mean.copy_(saved)

    def _swap(self) -> None:
        for weight, mean in zip(self.weights, self.means, strict=True):
            held = weight.clone()
            weight.copy_(mean)
            mean.copy_(held)
