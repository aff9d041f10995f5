"""Three biaffine tables over pairs of words, for mentions that may have gaps.

In "renal or hepatic failure":

    whole   labels the mentions with no gap                         (hepatic, failure)
    outer   labels the first and last word of those with gaps       (renal, failure)
    links   joins each word of such a mention to its next           (renal, failure)

The last two are the relations of W2NER (Li et al. 2022), here within a bounded width.
"""

from dataclasses import replace
from typing import Any

from torch import Tensor

from nerloom.api import Decoder, Inputs, Setup
from nerloom_decoders import DiscontinuousOptions
from nerloom_decoders.discontinuous.portable import Chains
from nerloom_decoders.span.network import Biaffine

Tables = tuple[Tensor, Tensor, Tensor]


class Discontinuous(Chains, Decoder):
    """Each table is [B, W, max_width, classes], as in the `span` decoder."""

    def __init__(self, options: DiscontinuousOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.whole, self.outer = Biaffine(options, setup), Biaffine(options, setup)
        self.links = Biaffine(options, replace(setup, labels=["next"]))
        self.links.prior.zero_()  # links are not rare among the pairs that are asked about

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tables:
        given = states, mask, inputs
        return self.whole(*given), self.outer(*given), self.links(*given)

    def named_axes(self) -> dict[str, Any]:
        axes = self.whole.named_axes()
        return {f"{table}.{name}": axes[name] for table in ("whole", "outer") for name in axes}

    def loss(self, scores: Tables, mask: Tensor, inputs: Inputs) -> Tensor:
        whole, outer, links = scores
        outer_inputs = {"classes": inputs["outer"], "unknown": inputs["unknown"]}
        gold_links = links[..., 1].where(inputs["linked"], links[..., 0])
        return (
            self.whole.loss(whole, mask, inputs)
            + self.outer.loss(outer, mask, outer_inputs)
            - gold_links.masked_fill(~inputs["asked"], 0).sum()
        )
