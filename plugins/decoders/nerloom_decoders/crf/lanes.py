"""Sentences end to end in a few long rows, so that each step along the lattice serves many.

The edge stands between two sentences as it does on padding, so neither affects the other.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A step of Viterbi holds every pair of states for each lane. So many stay in a processor's cache.
PAIRS_AT_ONCE = 2**16


def in_lanes(
    batches: Sequence[tuple[NDArray[Any], NDArray[np.bool_]]],
) -> tuple[NDArray[Any], NDArray[np.bool_], NDArray[np.int64]]:
    """From each batch's emissions and mask: the lanes', and each sentence's place in that mask."""
    edge = batches[0][0][0, -1]
    lengths = np.concatenate([mask.sum(1) for _, mask in batches])
    most_lanes = max(PAIRS_AT_ONCE // len(edge) ** 2, 1)
    width = int(max(lengths.max(), (lengths + 1).sum() // most_lanes))
    firsts, free = np.zeros_like(lengths), 0
    for sentence, length in enumerate(lengths.tolist()):
        if free % width + length > width:
            free += -free % width
        firsts[sentence] = free
        free += length + bool((free + length) % width)  # a lane has an edge after its last word
    places = np.arange(lengths.sum()) + (firsts + lengths - lengths.cumsum()).repeat(lengths)
    mask = np.zeros((places[-1] // width + 1, width), bool)
    mask.flat[places] = True
    lanes = np.tile(edge, (len(mask), width + 1, 1))
    lanes[:, :-1][mask] = np.concatenate([emissions[:, :-1][own] for emissions, own in batches])
    return lanes, mask, firsts
