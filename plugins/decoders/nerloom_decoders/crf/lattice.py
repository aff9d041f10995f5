"""The best path through a CRF's lattice, and how likely its steps are, a whole batch at a time.

`emissions` is [B, N, S] and `transitions` is [S, S]. The last of the S states is the edge of the
sentence. Every path starts from it, and it alone can stand on padding, so nothing needs a mask.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

EDGE = -1
# No weight is below e^FLOOR of its rivals', so that a sum of them never underflows to zero.
FLOOR = -300.0


def viterbi(emissions: NDArray[Any], transitions: NDArray[Any]) -> NDArray[np.int64]:
    """The states of the best path, [B, N]"""
    best = emissions.transpose(1, 2, 0).copy()  # the batch comes last, where NumPy is fastest
    best[0] += transitions[EDGE, :, None]
    steps = transitions[..., None].repeat(len(emissions), axis=2)
    # Scores start afresh at an edge, so that their rounding owes nothing to an earlier sentence.
    on_words = (best[1:, EDGE] < 0).astype(best.dtype)
    for before, here, on_word in zip(best[:-1, :, None], best[1:], on_words, strict=True):
        arriving = before.repeat(len(steps), axis=1)  # at these sizes, quicker than broadcasting
        arriving += steps
        here += np.maximum.reduce(arriving) * on_word
    backwards, into = best[::-1].swapaxes(1, 2).copy(), transitions.T.copy()
    paths = [backwards[0].argmax(1)]
    for scores in backwards[1:]:
        scores += into.take(paths[-1], axis=0)
        paths.append(scores.argmax(1))
    return np.array(paths[::-1]).T


def posteriors(
    emissions: NDArray[Any],
    transitions: NDArray[Any],
    paths: NDArray[np.int64],
    places: tuple[NDArray[Any], ...],
) -> tuple[NDArray[Any], NDArray[Any]]:
    """At K places, given as rows and columns: p(the path's state) [K], p(next | that) [K, S]"""
    scores = emissions.transpose(1, 2, 0).copy()
    scores -= scores.max(1, keepdims=True)
    steps = _weights(transitions - transitions.max())
    # The forward and the backward pass run side by side, which halves the calls to NumPy.
    passes, moves = np.empty((len(scores), 2, *scores.shape[1:])), np.stack([steps.T, steps])
    passes[::-1, 1] = _weights(scores, out=passes[:, 0])
    passes[0, 0] *= steps[EDGE, :, None]
    ones = np.ones((1, len(steps)))
    for before, here in pairwise(passes):
        before /= ones @ before
        here *= moves @ before
    rows, columns = places
    so_far, following = passes[columns, 0, :, rows], passes[-2 - columns, 1, :, rows]
    states = paths[places]
    marginals, onward = so_far * (following @ steps.T), steps[states] * following
    own = marginals[np.arange(len(states)), states]
    return own / marginals.sum(1), onward / onward.sum(1, keepdims=True)


def _weights(scores: NDArray[Any], out: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
    return np.exp(np.maximum(scores, FLOOR), out, dtype=np.float64)
