"""The CRF's half without torch."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerloom.api import Features, Span
from nerloom_decoders import VALUES_PER_PIECE
from nerloom_decoders.crf import lattice
from nerloom_decoders.crf.lanes import in_lanes
from nerloom_decoders.tagger.portable import Tags

EMISSIONS_AT_ONCE = 200_000


class LikeliestPath(Tags):
    """Takes the likeliest path of tags."""

    def batch_cost(self, features: Features) -> int:
        """However short a sentence is, Viterbi holds every pair of tags for it."""
        return len(self.tags) ** 2 // VALUES_PER_PIECE

    def decode_all(self, batches: Iterable[tuple[Any, NDArray[np.bool_]]]) -> Iterator[list[Span]]:
        for group in _grouped(batches):
            if len(group) == 1:
                yield from self.decode(*group[0])
            else:
                (_, transitions), _ = group[0]
                emissions, mask, firsts = in_lanes([(own, mask) for (own, _), mask in group])
                yield from self.decode((emissions, transitions), mask, firsts)

    def decode(self, scores: Any, mask: NDArray[np.bool_], firsts: Any = None) -> list[list[Span]]:
        """A span's score is the probability of its tags, with nothing after that continues it."""
        emissions, transitions = scores
        paths = lattice.viterbi(emissions, transitions)
        tags = paths[:, :-1] * mask
        rows, columns = tagged = tags.nonzero()
        marginals, onward = lattice.posteriors(emissions, transitions, paths, tagged)
        opening, going_on, closing = np.ones((3, *paths.shape))
        opening[tagged] = marginals
        going_on[rows, columns + 1] = onward[np.arange(len(rows)), paths[rows, columns + 1]]
        closing[tagged] = 1 - (onward[:, :-1] * self.continues[tags[tagged]]).sum(1)
        return self.spans(tags, opening[:, :-1], going_on[:, :-1], closing[:, :-1], firsts)


def _grouped(batches: Iterable[tuple[Any, NDArray[np.bool_]]]) -> Iterator[list[Any]]:
    group, size = [], 0
    for scores, mask in batches:
        group.append((scores, mask))
        size += scores[0].size
        if size >= EMISSIONS_AT_ONCE:
            yield group
            group, size = [], 0
    if group:
        yield group
