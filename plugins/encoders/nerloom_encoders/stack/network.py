"""Several encoders, with their states joined piece by piece."""

import torch
from torch import Tensor, nn

from nerloom.api import Encoder, Inputs, Setup
from nerloom_encoders import StackOptions
from nerloom_encoders.stack.portable import Members


class Stack(Members, Encoder):
    """Passes each call of an encoder's contract on to its own encoders."""

    def __init__(self, options: StackOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.encoders = nn.ModuleList(self.members)
        self.width = sum(member.width for member in self.members)

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        parts = []
        for n, member in enumerate(self.members):
            states = member(inputs[f"mask.{n}"], self.share_of(n, inputs))
            parts.append(_take(states, inputs[f"sources.{n}"]))
        return torch.cat(parts, dim=-1)

    def loss(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """Those of the encoders that have one, each on its own states."""
        total = torch.zeros((), device=states.device)
        parts = states.split([member.width for member in self.members], dim=-1)
        for n, (member, part) in enumerate(zip(self.members, parts, strict=True)):
            if hasattr(type(member), "loss"):
                own = _take(part, inputs[f"places.{n}"])
                total = total + member.loss(own, inputs[f"mask.{n}"], self.share_of(n, inputs))
        return total

    def embedder(self) -> nn.Module | None:
        """That of the first encoder that has one."""
        embedders = (member.embedder() for member in self.members)
        return next((embedder for embedder in embedders if embedder is not None), None)


def _take(states: Tensor, places: Tensor) -> Tensor:
    """states [B, N, D], places [B, M] -> [B, M, D]"""
    rows = torch.arange(places.shape[0], device=places.device).unsqueeze(1)
    return nn.functional.embedding(places + rows * states.shape[1], states.flatten(0, 1))
