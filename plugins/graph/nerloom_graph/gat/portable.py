"""The GAT's half without torch: the dependency graph, or a control with no syntax."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nerloom.api import NEXT, Arrays, Features, Parse, Portable, Sentence, Setup, mask_of
from nerloom_graph import GATOptions

UNSEEN = 0


class Edges(Portable):
    """Joins each piece to its head."""

    @classmethod
    def fit(cls, options: GATOptions, sentences: Sequence[Sentence]) -> list[str] | None:
        if not options.relations:
            return None
        return sorted({NEXT, *(r.lower() for s in sentences if s.parse for r in s.parse.relations)})

    def __init__(self, options: GATOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.numbers = {name: n for n, name in enumerate(setup.fitted or (), UNSEEN + 1)}
        self.n_relations = len(self.numbers) + 1

    def prepare(self, sentence: Sentence) -> Features:
        _, heads, relations = graph_of(sentence, self.options.graph)
        if not self.options.relations:
            return {"heads": np.array(heads)}
        numbers = [self.numbers.get(relation.lower(), UNSEEN) for relation in relations]
        return {"heads": np.array(heads), "relations": np.array(numbers)}

    def collate(self, batch: Sequence[Features]) -> Arrays:
        """One graph of the N pieces that are not padding.

        `pieces` [N] finds them among the B x P, `nodes` [B, P] leads back, and `edges` [2, E]
        has each edge both ways, and a loop on every node. `types` [E] tells the relations apart,
        with one number for each of the three ways.
        """
        rows = [np.asarray(features["heads"]) for features in batch]
        lengths = np.array(list(map(len, rows)))
        mask = mask_of(lengths)
        heads = np.concatenate(rows) + (lengths.cumsum() - lengths).repeat(lengths)
        every = np.arange(len(heads))
        upward = np.stack([every, heads])[:, every != heads]
        arrays = {
            "pieces": np.flatnonzero(mask),
            "nodes": mask.cumsum().reshape(mask.shape) - 1,
            "edges": np.hstack([upward, upward[::-1], [every, every]]),
        }
        if self.options.relations:
            own = 3 * np.concatenate([features["relations"] for features in batch])
            arrays["types"] = np.hstack([own[upward[0]], own[upward[0]] + 1, own + 2])
        return arrays


def graph_of(sentence: Sentence, graph: str) -> Parse:
    """The piece that each piece is joined to, and by which relation. A control has none."""
    size = len(sentence.words)
    if graph == "self":
        blank = [""] * len(sentence.word_ids)
        return Parse(blank, range(len(blank)), blank)
    if graph != "parse":
        heads = [0, *range(size - 1)] if graph == "chain" else _random_tree(sentence.words)
        sentence = replace(sentence, parse=Parse([""] * size, heads, [""] * size))
    return sentence.piece_parse()


def _random_tree(words: Sequence[str]) -> list[int]:
    """Seeded by the words, so that a sentence has one tree, as it has one parse."""
    rng = random.Random(" ".join(words))
    order = rng.sample(range(len(words)), len(words))
    heads = {word: order[rng.randrange(rank or 1)] for rank, word in enumerate(order)}
    return [heads[word] for word in range(len(words))]
