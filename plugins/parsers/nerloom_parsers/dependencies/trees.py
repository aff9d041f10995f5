"""The best tree under scores of arcs, by Chu-Liu-Edmonds. A root is its own head."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def best_trees(arcs: Array, mask: Array) -> Array:
    """arcs [B, dependents, heads], mask [B, W] -> heads [B, W], with one root to a sentence"""
    heads = np.where(mask[:, None], arcs, -np.inf).argmax(-1)
    # Each word's best head mostly gives a tree already. Then all words lead to one root.
    rows, tops = np.arange(len(heads))[:, None], heads
    for _ in range(mask.shape[1].bit_length()):
        tops = tops[rows, tops]
    is_tree = ((tops == tops[:, :1]) | ~mask).all(1) & (heads[rows, tops] == tops)[:, 0]
    for row in np.flatnonzero(~is_tree):
        size = mask[row].sum()
        heads[row, :size] = _best_tree(arcs[row, :size, :size])
    return heads


def one_tree(heads: list[int]) -> list[int]:
    """Hang further roots, and a word of each cycle, from the first root. Returns those changed."""
    changed = [cycle[0] for cycle in _cycles(heads)]
    root = next((word for word in changed if heads[word] == word), changed[0])
    for word in changed:
        heads[word] = root
    return changed


def _best_tree(arcs: Array) -> Array:
    """Roots cost ever more, until the best forest has one. That cost is the same for all trees."""
    scores, is_root = np.where(np.isfinite(arcs), arcs, 0), np.eye(len(arcs))
    cost = 1.0
    while ((heads := _best_forest(scores - cost * is_root)) == np.arange(len(arcs))).sum() > 1:
        cost *= 3
    return heads


def _best_forest(scores: Array) -> Array:
    """Each cycle of best heads is contracted into its first word, and later opened again."""
    contractions, words = [], np.arange(len(scores))
    while True:
        heads = scores.argmax(1)
        cycle = next((np.array(c) for c in _cycles(heads.tolist()) if len(c) > 1), None)
        if cycle is None:
            break
        first, inner = cycle[0], heads[cycle]
        gains = scores[cycle] - scores[cycle, inner][:, None]
        as_roots = gains[words[: len(cycle)], cycle]
        # For each outer head, the word that takes it; for each outer dependent, its head.
        takers, givers = cycle[gains.argmax(0)], cycle[scores[:, cycle].argmax(1)]
        takers[first] = cycle[as_roots.argmax()]
        contractions.append((cycle, inner, takers, givers))
        as_head = scores[words, givers]
        scores[first] = gains.max(0)
        scores[:, cycle[1:]], scores[:, first] = -np.inf, as_head
        scores[cycle[1:]] = -np.inf
        scores[cycle[1:], cycle[1:]], scores[first, first] = 0, as_roots.max()
    for cycle, inner, takers, givers in reversed(contractions):
        outer = heads[cycle[0]]
        heads = np.where(heads == cycle[0], givers, heads)
        heads[cycle] = inner
        heads[takers[outer]] = takers[outer] if outer == cycle[0] else outer
    return heads


def _cycles(heads: Sequence[int]) -> list[list[int]]:
    """A root is a cycle of one word."""
    cycles, reached_from = [], [-1] * len(heads)
    for start in range(len(heads)):
        word = start
        while reached_from[word] < 0:
            reached_from[word], word = start, heads[word]
        if reached_from[word] == start:
            cycle = [word]
            while heads[cycle[-1]] != word:
                cycle.append(heads[cycle[-1]])
            cycles.append(cycle)
    return cycles
