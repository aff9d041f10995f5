"""The best path through a CRF's lattice, and how likely its steps are, a whole batch at a time.

`emissions` is [B, N, S] and `transitions` is [S, S]. The last of the S states is the edge of the
sentence. Every path starts from it, and it alone can stand on padding, so nothing needs a mask.
"""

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
    for before, here in zip(best[:-1, :, None], best[1:], strict=True):
        arriving = before.repeat(len(steps), axis=1)  # at these sizes, quicker than broadcasting
        arriving += steps
        here += np.maximum.reduce(arriving)
    backwards, into = best[::-1].swapaxes(1, 2).copy(), transitions.T.copy()
    paths = [backwards[0].argmax(1)]
    for scores in backwards[1:]:
        scores += into.take(paths[-1], axis=0)
        paths.append(scores.argmax(1))
    return np.array(paths[::-1]).T


def posteriors(
    emissions: NDArray[Any], transitions: NDArray[Any], paths: NDArray[np.int64]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """p(state) [B, N, S], and p(next state | the path's state) [B, N - 1, S]"""
    weights = _weights(emissions.swapaxes(0, 1) - emissions.max(-1).T[..., None])
    steps = _weights(transitions - transitions.max())
    forward, backward = np.empty_like(weights), np.empty_like(weights)
    ones = np.ones((len(steps), 1))
    reach = steps[EDGE]
    for weight, row in zip(weights, forward, strict=True):
        row[:] = reach
        reach = row * weight
        reach = (reach / (reach @ ones)) @ steps
    rest = np.ones_like(weights[0])
    for weight, row in zip(weights[::-1], backward[::-1], strict=True):
        np.multiply(weight, rest, out=row)
        row /= row @ ones
        rest = row @ steps.T
    marginals, onward = forward * backward, steps[paths.T[:-1]] * backward[1:]
    marginals /= marginals @ ones
    onward /= onward @ ones
    return marginals.swapaxes(0, 1), onward.swapaxes(0, 1)


def _weights(scores: NDArray[Any]) -> NDArray[np.float64]:
    return np.exp(np.maximum(scores, FLOOR), dtype=np.float64, order="C")
