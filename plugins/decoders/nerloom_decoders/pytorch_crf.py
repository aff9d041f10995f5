"""The CRF of the pytorch-crf library: the plain reference that the faster `crf` is held to."""

from typing import Any

import numpy as np
import torch
import torchcrf
from numpy.typing import NDArray
from torch import Tensor

from nerloom.api import Features, Inputs, Setup, Span
from nerloom_decoders import VALUES_PER_PIECE, PyTorchCRFOptions
from nerloom_decoders.tagger.network import Tagger

FORBIDDEN = -10_000.0


class PyTorchCRF(Tagger):
    """The library forbids no transition and gives no marginals, and it decodes on torch."""

    def __init__(self, options: PyTorchCRFOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.crf = torchcrf.CRF(len(self.tags), batch_first=True)

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        return self.emissions(states)

    def named_axes(self) -> dict[str, Any]:
        edges = {f"crf.{edge}_transitions": [self.tags] for edge in ("start", "end")}
        return super().named_axes() | edges | {"crf.transitions": [self.tags] * 2}

    def loss(self, scores: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        tags = inputs["tags"]
        loss = -self.crf(scores, tags, mask, reduction="sum")
        if "possible" in inputs:
            # p(any possible path) = p(this path) / p(this path, given that a path is possible)
            possible = scores.masked_fill(~inputs["possible"], FORBIDDEN)
            loss = loss + self.crf(possible, tags, mask, reduction="sum")
        return loss

    @torch.no_grad()
    def decode(self, scores: NDArray[Any], mask: NDArray[np.bool_]) -> list[list[Span]]:
        device = self.crf.transitions.device
        emissions, present = torch.as_tensor(scores).to(device), torch.as_tensor(mask).to(device)
        paths = np.zeros(mask.shape, np.int64)
        paths[mask] = np.concatenate(self.crf.decode(emissions, present))
        probabilities = emissions.softmax(-1).numpy(force=True)
        chosen = np.take_along_axis(probabilities, paths[..., None], -1)[..., 0]
        return self.spans(paths, chosen, chosen, 1)

    def batch_cost(self, features: Features) -> int:
        return len(self.tags) ** 2 // VALUES_PER_PIECE
