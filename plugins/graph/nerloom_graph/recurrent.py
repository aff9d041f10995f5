"""A bidirectional LSTM or GRU on padded rows, which CPUs run much faster than packed ones."""

import torch
from torch import Tensor, nn

from nerloom.api import Inputs, Mixer, Setup
from nerloom_graph import BiGRUOptions, BiLSTMOptions


class BiLSTM(Mixer):
    """Joins the states of one LSTM that reads rightward and one that reads leftward."""

    layer: type[nn.LSTM | nn.GRU] = nn.LSTM

    def __init__(self, options: BiLSTMOptions | BiGRUOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = 2 * options.hidden
        self.dropout = nn.Dropout(options.dropout)
        self.rightward = self.layer(setup.width, options.hidden)
        self.leftward = self.layer(setup.width, options.hidden)

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        # The layers take the steps first: [P, B, width]. A row is reversed within its own length,
        # so that its padding still comes last.
        n_rows, n_steps = mask.shape
        rows = torch.arange(n_rows, device=mask.device)[:, None]
        steps = torch.arange(n_steps, device=mask.device)
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)
        states = self.dropout(states)
        rightward, _ = self.rightward(states.transpose(0, 1))
        leftward, _ = self.leftward(_taken(states, (rows * n_steps + mirrored).t()))
        leftward = _taken(leftward, mirrored * n_rows + rows)
        return torch.cat([rightward.transpose(0, 1), leftward], dim=-1)


class BiGRU(BiLSTM):
    """The same with GRUs."""

    layer = nn.GRU


def _taken(states: Tensor, places: Tensor) -> Tensor:
    """The states at some places along the first two axes. This reverses and transposes at once."""
    return nn.functional.embedding(places, states.flatten(0, 1))
