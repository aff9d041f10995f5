"""The CRF's half without torch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerloom.api import Features, Span
from nerloom_decoders import VALUES_PER_PIECE
from nerloom_decoders.crf import lattice
from nerloom_decoders.tagger.portable import Tags


class LikeliestPath(Tags):
    """Takes the likeliest path of tags."""

    def batch_cost(self, features: Features) -> int:
        """However short a sentence is, Viterbi holds every pair of tags for it."""
        return len(self.tags) ** 2 // VALUES_PER_PIECE

    def decode(self, scores: Any, mask: NDArray[np.bool_]) -> list[list[Span]]:
        """A span's score is the probability of its tags, with nothing after that continues it."""
        emissions, transitions = scores
        paths = lattice.viterbi(emissions, transitions)
        marginals, onward = lattice.posteriors(emissions, transitions, paths)
        opening = np.take_along_axis(marginals, paths[..., None], -1)[:, :-1, 0]
        going_on = np.take_along_axis(onward, paths[:, 1:, None], -1)[..., 0]
        tags = paths[:, :-1] * mask
        closing = 1 - (onward[..., :-1] * self.continues[tags]).sum(-1)
        return self.spans(tags, opening, np.roll(going_on, 1, axis=1), closing)
