"""A linear-chain CRF on pytorch-crf, which has neither constraints nor marginals of its own."""

from collections.abc import Sequence

import numpy as np
import torch
import torchcrf
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils import parametrize

from nerloom.api import Inputs, Setup, Span, split_tag
from nerloom_decoders import CRFOptions
from nerloom_decoders.tagger import Tagger

# Finite, because pytorch-crf multiplies scores by the mask, and -inf x 0 is NaN.
FORBIDDEN = -10_000.0

Floats = NDArray[np.float64]


class CRF(Tagger):
    def __init__(self, options: CRFOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.chain = torchcrf.CRF(len(self.tags), batch_first=True)
        if options.constrained:
            allowed = torch.tensor([[self._may_follow(a, b) for b in self.tags] for a in self.tags])
            # A sentence starts and ends as if between two O tags.
            masks = {"": allowed, "start_": allowed[0], "end_": allowed[:, 0]}
            for prefix, mask in masks.items():
                parametrize.register_parametrization(
                    self.chain, f"{prefix}transitions", _Only(mask)
                )

    def loss(self, scores: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        with parametrize.cached():
            loss = -self.chain(scores, inputs["tags"], mask)
            if "possible" in inputs:
                # p(any possible path) = p(the given path) / p(the given path | a possible one)
                possible = scores.masked_fill(~inputs["possible"], FORBIDDEN)
                loss = loss + self.chain(possible, inputs["tags"], mask)
            return loss

    def decode(self, scores: Tensor, mask: Tensor) -> list[list[Span]]:
        with parametrize.cached():
            paths = self.chain.decode(scores, mask)
            marginals = Marginals(self.chain, scores, mask)
        return [
            [
                span._replace(score=marginals.of(row, path, span, self._continuation(span)))
                for span in self.spans(path)
            ]
            for row, path in enumerate(paths)
        ]

    def _may_follow(self, before: str, after: str) -> bool:
        (prefix, label), (next_prefix, next_label) = split_tag(before), split_tag(after)
        if next_prefix in "IE":
            return prefix in "BI" and label == next_label
        return self.options.scheme == "bio" or prefix not in "BI"

    def _continuation(self, span: Span) -> int:
        return self.tag_ids[f"I-{span.label}"]


class Marginals:
    """The forward-backward tables of a batch, as logarithms."""

    def __init__(self, chain: torchcrf.CRF, scores: Tensor, mask: Tensor) -> None:
        self.emissions, self.transitions = _floats(scores), _floats(chain.transitions)
        present, total = mask.cpu().numpy(), np.logaddexp.reduce
        self.alpha, self.beta = np.empty_like(self.emissions), np.empty_like(self.emissions)
        self.alpha[:, 0] = _floats(chain.start_transitions) + self.emissions[:, 0]
        self.beta[:] = _floats(chain.end_transitions)
        for word in range(1, present.shape[1]):
            arriving = self.alpha[:, word - 1, :, None] + self.transitions
            self.alpha[:, word] = total(arriving, axis=1) + self.emissions[:, word]
        for word in reversed(range(1, present.shape[1])):
            rows = present[:, word]
            onward = (self.emissions[rows, word] + self.beta[rows, word])[:, None]
            self.beta[rows, word - 1] = total(self.transitions + onward, axis=2)
        self.log_z = total(self.alpha[:, 0] + self.beta[:, 0], axis=1)

    def of(self, row: int, path: Sequence[int], span: Span, continuation: int) -> float:
        """The probability of the path's tags on the span, with no `continuation` tag after."""
        emissions, beta = self.emissions[row], self.beta[row]

        def step(word: int, tag: int) -> float:
            return self.transitions[path[word - 1], tag] + emissions[word, tag]

        inside = self.alpha[row, span.start, path[span.start]] - self.log_z[row]
        inside += sum(step(word, path[word]) for word in range(span.start + 1, span.end))
        chance = np.exp(inside + beta[span.end - 1, path[span.end - 1]])
        if span.end < len(path):
            chance -= np.exp(inside + step(span.end, continuation) + beta[span.end, continuation])
        return float(np.clip(chance, 0, 1))


class _Only(nn.Module):
    def __init__(self, allowed: Tensor) -> None:
        super().__init__()
        self.forbidden = nn.Buffer(~allowed, persistent=False)

    def forward(self, transitions: Tensor) -> Tensor:
        return transitions.masked_fill(self.forbidden, FORBIDDEN)


def _floats(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().numpy().astype(np.float64)
