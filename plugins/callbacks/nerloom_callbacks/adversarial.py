"""Adversarial training (Miyato et al., 2017): a batch again, with its vectors pushed uphill."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from torch import Tensor, nn

from nerloom.api import Callback, NerloomError


class Adversarial(Callback):
    def start(self) -> None:
        if (embedder := self.network.encoder.embedder()) is None:
            raise NerloomError(
                "training.adversarial needs an encoder with `embedder()`. "
                "Set it to 0, or choose another encoder."
            )
        self.embedder = embedder

    def passes(self) -> list[AbstractContextManager[None]]:
        return [self.watching(), self.pushing()]

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Around a plain forward and backward pass."""

        def keep(module: nn.Module, inputs: Any, vectors: Tensor) -> None:
            self.vectors = vectors.requires_grad_()
            vectors.retain_grad()

        with self.embedder.register_forward_hook(keep):
            yield

    @contextmanager
    def pushing(self) -> Iterator[None]:
        """Around a second pass over the batch that was watched."""
        assert self.vectors.grad is not None
        push = self.options.epsilon * uphill(self.vectors.grad)
        with self.embedder.register_forward_hook(lambda module, inputs, vectors: vectors + push):
            yield


def uphill(gradient: Tensor) -> Tensor:
    """Each vector's gradient, rescaled to the length sqrt(its length / the greatest length).

    Gradients as they are would spend the whole push on a batch's few hardest words.
    """
    lengths = gradient.float().norm(dim=-1, keepdim=True)
    scaled = gradient / (lengths.sqrt() * lengths.max().sqrt())
    return scaled.nan_to_num(0, 0, 0).to(gradient.dtype)
