"""A linear-chain CRF. `lattice` says how the sentence's edge is one more state."""

from typing import Any

import torch
from torch import Tensor, nn

from nerloom.api import Inputs, Setup
from nerloom_decoders import CRFOptions
from nerloom_decoders.crf.lattice import EDGE, FLOOR
from nerloom_decoders.crf.portable import LikeliestPath
from nerloom_decoders.tagger.network import Tagger

FORBIDDEN = -10_000.0


class CRF(LikeliestPath, Tagger):
    """Scores a path of tags by its emissions and its learned transitions."""

    def __init__(self, options: CRFOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        states = len(self.tags) + 1
        self.transitions = nn.Parameter(torch.empty(states, states).uniform_(-0.1, 0.1))
        forbidden = torch.zeros(states, states, dtype=torch.bool)
        if options.constrained:
            must_go_on = [options.scheme == "bioes" and tag[0] in "BI" for tag in self.tags]
            forbidden[[*must_go_on, False], :] = True
            forbidden[:, [*(tag[0] in "IE" for tag in self.tags), False]] = True
            forbidden[:EDGE, :EDGE] &= ~torch.from_numpy(self.continues)
        self.constants = nn.Buffer(FORBIDDEN * forbidden, persistent=False)
        self.learned = nn.Buffer(~forbidden, persistent=False)
        self.learned[EDGE, EDGE] = False  # a step along the padding, which every path takes

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> tuple[Tensor, Tensor]:
        return self.lattice(self.emissions(states), mask)

    def named_axes(self) -> dict[str, Any]:
        return super().named_axes() | {"transitions": [[*self.tags, "edge"]] * 2}

    def lattice(self, emissions: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """[B, W, T] -> emissions [B, W + 1, T + 1] and transitions [T + 1, T + 1]"""
        padding = torch.cat([~mask, torch.ones_like(mask[:, :1])], dim=1).unsqueeze(-1)
        tags = torch.cat([emissions, emissions[:, :1]], dim=1).masked_fill(padding, FORBIDDEN)
        emissions = torch.cat([tags, FORBIDDEN * (~padding).float()], dim=-1)
        return emissions, self.transitions.where(self.learned, self.constants)

    def loss(self, scores: tuple[Tensor, Tensor], mask: Tensor, inputs: Inputs) -> Tensor:
        emissions, transitions = scores
        if "possible" in inputs:
            impossible = nn.functional.pad(~inputs["possible"], (0, 1, 0, 1))
            both = torch.cat([emissions, emissions.masked_fill(impossible, FORBIDDEN)])
            every, possible = log_partition(both, transitions).chunk(2)
            return (every - possible).sum().float()
        edge = len(self.tags)
        path = nn.functional.pad(inputs["tags"].masked_fill(~mask, edge), (1, 1), value=edge)
        steps = transitions.flatten().gather(0, (path[:, :-1] * (edge + 1) + path[:, 1:]).flatten())
        gold = emissions.gather(2, path[:, 1:, None]).sum() + steps.sum()
        return (log_partition(emissions, transitions).sum() - gold).float()


def log_partition(emissions: Tensor, transitions: Tensor) -> Tensor:
    """The log of the summed weights of every path, [B].

    Weights are multiplied as they are, and rescaled at each word: a matrix product is far cheaper
    than a logsumexp. Doubles give that the range it needs; Apple's GPUs have none.
    """
    dtype, floor = (torch.float32, FLOOR / 8) if emissions.is_mps else (torch.float64, FLOOR)
    emissions, transitions = emissions.to(dtype), transitions.to(dtype)
    peaks, peak = emissions.detach().amax(-1, keepdim=True), transitions.detach().max()
    weights = (emissions - peaks).clamp(min=floor).exp().unbind(1)
    steps = (transitions - peak).clamp(min=floor).exp()
    forward, scales = steps[EDGE] * weights[0], []
    with torch.autocast(emissions.device.type, enabled=False):  # which would halve fp32 products
        for weight in weights[1:]:
            scales.append(forward.detach().sum(-1, keepdim=True))
            forward = (forward / scales[-1]) @ steps * weight
    rescaled = torch.cat(scales, dim=1).log().sum(1) + peaks.sum((1, 2)) + len(weights) * peak
    return forward[:, EDGE].log() + rescaled
