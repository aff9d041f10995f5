"""Branches of mixers on the same states, with their outputs joined piece by piece."""

from itertools import accumulate, pairwise

import torch
from torch import Tensor, nn

from nerloom.api import Inputs, Mixer, Setup
from nerloom_graph import ParallelOptions
from nerloom_graph.parallel.portable import Branches


class Parallel(Branches, Mixer):
    """Runs the mixers of each branch in a row."""

    def __init__(self, options: ParallelOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.mixers = nn.ModuleList(self.members)
        self.width = sum(self.members[b[-1]].width if b else setup.width for b in self.branches)
        self.awaiting_loss: dict[int, Tensor] = {}
        """The last states of each member that has a loss."""

    @property
    def branches(self) -> list[range]:
        """The numbers of each branch's members."""
        ends = accumulate(map(len, self.options.branches), initial=0)
        return [range(start, end) for start, end in pairwise(ends)]

    def input_width(self, n: int, width: int) -> int:
        return width if n in (b.start for b in self.branches) else self.members[n - 1].width

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        outputs = []
        for branch in self.branches:
            mixed = states
            for n in branch:
                mixed = self.members[n](mixed, mask, self.share_of(n, inputs))
                if hasattr(type(self.members[n]), "loss"):
                    self.awaiting_loss[n] = mixed
            outputs.append(mixed)
        return torch.cat(outputs, dim=-1)

    def loss(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """Those of the mixers that have one, each on its own states."""
        given, self.awaiting_loss = self.awaiting_loss, {}
        losses = (
            self.members[n].loss(own, mask, self.share_of(n, inputs)) for n, own in given.items()
        )
        return sum(losses, torch.zeros((), device=states.device))
