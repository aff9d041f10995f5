"""The softmax's half without torch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerloom.api import Span
from nerloom_decoders.tagger.portable import Tags


class LikeliestTags(Tags):
    """Takes each word's likeliest tag."""

    def decode(self, scores: NDArray[Any], mask: NDArray[np.bool_]) -> list[list[Span]]:
        probabilities = 1 / np.exp(scores - scores.max(-1, keepdims=True)).sum(-1)
        return self.spans(scores.argmax(-1) * mask, probabilities, probabilities, 1)
