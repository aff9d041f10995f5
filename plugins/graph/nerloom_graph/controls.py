"""The dependency graph, and graphs without syntax to hold it against."""

import random
from collections.abc import Sequence
from dataclasses import replace

from nerloom.api import Parse, Sentence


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
    chance = random.Random(" ".join(words))
    order = chance.sample(range(len(words)), len(words))
    heads = {word: order[chance.randrange(rank or 1)] for rank, word in enumerate(order)}
    return [heads[word] for word in range(len(words))]
