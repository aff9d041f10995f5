from typing import Any

import torch

from nerloom.api import Callback, Evaluation


class StarterCallback(Callback):
    def loss(self, batch: Any, scores: Any) -> torch.Tensor:
        squares = torch.stack([w.square().sum() for w in self.network.decoder.parameters()])
        # Every loss is summed over the batch, so a penalty counts once for each word.
        return self.options.weight * squares.sum() * batch.word_mask.sum()

    def after_evaluation(self, evaluation: Evaluation) -> None:
        self.should_stop = evaluation.scores.f1 == 1
