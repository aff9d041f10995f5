from torch import Tensor, nn

from nerloom.api import Features, Head, Inputs, Sentence, Setup
from nerloom.authoring.starters import StarterHeadOptions


class StarterHead(Head):
    """Only trains, so an export needs nothing of it."""

    def __init__(self, options: StarterHeadOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.loss_weight = options.weight
        self.linear = nn.Linear(setup.width, 2)

    def prepare(self, sentence: Sentence) -> Features:
        starts = {span.start for span in sentence.spans}
        return {"starts": [int(word in starts) for word in range(len(sentence.words))]}

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """states [B, W, D] -> scores [B, W, 2]"""
        return self.linear(states)

    def loss(self, scores: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        return nn.functional.cross_entropy(scores[mask], inputs["starts"][mask], reduction="sum")
