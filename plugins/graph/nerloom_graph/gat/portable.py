"""The GAT's half without torch: the dependency graph, or a control with no syntax."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nerloom.api import Arrays, Features, Parse, Portable, Sentence, mask_of


class Edges(Portable):
    """Joins each piece to its head."""

    def prepare(self, sentence: Sentence) -> Features:
        return {"heads": np.array(graph_heads(sentence, self.options.graph))}

    def collate(self, batch: Sequence[Features]) -> Arrays:
        """One graph of the N pieces that are not padding.

        `pieces` [N] finds them among the B x P, `nodes` [B, P] leads back, and `edges` [2, E]
        has each edge both ways, and a loop on every node.
        """
        rows = [np.asarray(features["heads"]) for features in batch]
        lengths = np.array(list(map(len, rows)))
        mask = mask_of(lengths)
        heads = np.concatenate(rows) + (lengths.cumsum() - lengths).repeat(lengths)
        every = np.arange(len(heads))
        upward = np.stack([every, heads])[:, every != heads]
        return {
            "pieces": np.flatnonzero(mask),
            "nodes": mask.cumsum().reshape(mask.shape) - 1,
            "edges": np.hstack([upward, upward[::-1], [every, every]]),
        }


def graph_heads(sentence: Sentence, graph: str) -> Sequence[int]:
    """The piece that each piece is joined to."""
    size = len(sentence.words)
    if graph == "self":
        return range(len(sentence.word_ids))
    if graph != "parse":
        heads = [0, *range(size - 1)] if graph == "chain" else _random_tree(sentence.words)
        sentence = replace(sentence, parse=Parse([""] * size, heads, [""] * size))
    return sentence.piece_parse().heads


def _random_tree(words: Sequence[str]) -> list[int]:
    """Seeded by the words, so that a sentence has one tree, as it has one parse."""
    rng = random.Random(" ".join(words))
    order = rng.sample(range(len(words)), len(words))
    heads = {word: order[rng.randrange(rank or 1)] for rank, word in enumerate(order)}
    return [heads[word] for word in range(len(words))]
