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
        self.rightward = self.layer(setup.width, options.hidden, batch_first=True)
        self.leftward = self.layer(setup.width, options.hidden, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        # Each row is reversed within its own length, so that its padding still comes last.
        places = torch.arange(mask.numel(), device=mask.device).view_as(mask)
        ends = places[:, :1] + mask.sum(1, keepdim=True) - 1
        mirrored = torch.where(mask, places[:, :1] + ends - places, places).flatten()

        def reverse(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirrored).view_as(rows)

        states = self.dropout(states)
        leftward = reverse(self.leftward(reverse(states))[0])
        return torch.cat([self.rightward(states)[0], leftward], dim=-1)


class BiGRU(BiLSTM):
    """The same with GRUs."""

    layer = nn.GRU
