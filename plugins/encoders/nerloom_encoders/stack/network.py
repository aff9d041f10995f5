"""Several encoders, with their states joined piece by piece."""

from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import Any

import torch
from torch import Tensor, nn

from nerloom.api import Choice, Encoder, Inputs, Setup
from nerloom_encoders import StackOptions
from nerloom_encoders.stack.portable import Members, share_of


class Stack(Members, Encoder):
    """Passes each call of an encoder's contract on to its own encoders."""

    @classmethod
    def check(cls, options: StackOptions) -> None:
        for choice in options.encoders:
            choice.load().check(choice.options)

    def __init__(self, options: StackOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.encoders = nn.ModuleList(self.members)
        self.width = sum(member.width for member in self.members)

    def build(self, choice: Choice, setup: Setup) -> Any:
        return choice.build(setup)

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        parts = []
        for n, member in enumerate(self.members):
            states = member(inputs[f"mask.{n}"], share_of(n, inputs))
            parts.append(_take(states, inputs[f"sources.{n}"]))
        return torch.cat(parts, dim=-1)

    def loss(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """Those of the encoders that have one, each on its own states."""
        total = torch.zeros((), device=states.device)
        parts = states.split([member.width for member in self.members], dim=-1)
        for n, (member, part) in enumerate(zip(self.members, parts, strict=True)):
            if hasattr(type(member), "loss"):
                own = _take(part, inputs[f"places.{n}"])
                total = total + member.loss(own, inputs[f"mask.{n}"], share_of(n, inputs))
        return total

    def embedder(self) -> nn.Module | None:
        """That of the first encoder that has one."""
        embedders = (member.embedder() for member in self.members)
        return next((embedder for embedder in embedders if embedder is not None), None)

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        return chain.from_iterable(member.pretrained_parameters() for member in self.members)

    def pretrained_layers(self) -> list[list[nn.Parameter]]:
        """The encoders' layers, level at the top."""
        downwards = (reversed(member.pretrained_layers()) for member in self.members)
        return [list(chain(*level)) for level in zip_longest(*downwards, fillvalue=())][::-1]

    def before_export(self) -> None:
        for member in self.members:
            member.before_export()


def _take(states: Tensor, places: Tensor) -> Tensor:
    """states [B, N, D], places [B, M] -> [B, M, D]"""
    rows = torch.arange(places.shape[0], device=places.device).unsqueeze(1)
    return nn.functional.embedding(places + rows * states.shape[1], states.flatten(0, 1))
