"""The head's half without torch: parses to targets, and scores to trees."""

from collections.abc import Sequence
from dataclasses import replace
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerloom.api import Document, Features, NerloomError, Parse, Portable, Sentence, Setup
from nerloom_parsers import DependenciesOptions
from nerloom_parsers.dependencies.trees import best_trees, one_tree

Word = tuple[str, int, str]
"""A part of speech, how many words further on the head is, and a relation."""

ROOT, UNSPECIFIED = "root", "dep"


class Trees(Portable):
    """If any sentence is from a treebank, only those teach: a parser's scheme may be another."""

    gives_parses = True

    @classmethod
    def fit(cls, options: DependenciesOptions, sentences: Sequence[Sentence]) -> dict[str, Any]:
        trees = [sentence.tree for sentence in sentences if sentence.tree]
        parses = trees or [sentence.parse for sentence in sentences if sentence.parse]
        if not parses:
            raise NerloomError(
                "the head 'dependencies' has no trees to learn from. Add a treebank in CoNLL-U "
                "with --data, or give the spec a parser, as with --set parser=biomedical."
            )
        return {
            "from_treebank": bool(trees),
            "pos": sorted({pos for parse in parses for pos in parse.pos}),
            "relations": sorted({UNSPECIFIED, ROOT, *(r for p in parses for r in _relations(p))}),
        }

    @classmethod
    def refit(cls, options: DependenciesOptions, fitted: Any, sentences: Sequence[Sentence]) -> Any:
        if not any(sentence.tree or sentence.parse for sentence in sentences):
            return fitted
        now = cls.fit(options, sentences)
        if fitted["from_treebank"] and not now["from_treebank"]:
            return fitted
        if new := [
            name for key in ("pos", "relations") for name in now[key] if name not in fitted[key]
        ]:
            raise NerloomError(
                f"the base model's head 'dependencies' does not know {', '.join(new)}. "
                "Give trees in its scheme, or train without --init."
            )
        return fitted | {"from_treebank": now["from_treebank"]}

    def __init__(self, options: DependenciesOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.from_treebank = setup.fitted["from_treebank"]
        self.pos, self.relations = setup.fitted["pos"], setup.fitted["relations"]
        self.pos_ids = {name: number for number, name in enumerate(self.pos)}
        self.relation_ids = {name: number for number, name in enumerate(self.relations)}

    def prepare(self, sentence: Sentence) -> Features:
        """`targets` [W, 4]: a word's part of speech, head and relation, and 1 if it has them."""
        targets = np.zeros((len(sentence.words), 4), np.int64)
        if parse := sentence.tree if self.from_treebank else sentence.parse:
            # A parser may give an augmented sentence a name that it gave no other.
            targets[:, 0] = [self.pos_ids.get(name, -1) for name in parse.pos]
            targets[:, 1] = parse.heads
            targets[:, 2] = [self.relation_ids.get(name, -1) for name in _relations(parse)]
            targets[:, 3] = (targets >= 0).all(1)
        return {"targets": targets.clip(0)}

    def decode(self, scores: Any, mask: NDArray[np.bool_]) -> list[list[Word]]:
        arcs, dependents, governors, pos = scores
        heads = best_trees(arcs, mask)
        chosen = np.take_along_axis(governors, heads[..., None], 1)[..., None]
        relations = (dependents.reshape(*mask.shape, len(self.relations), -1) @ chosen)[..., 0]
        distances = heads - np.arange(mask.shape[1])
        relations[..., self.relation_ids[ROOT]] = np.where(distances, -np.inf, np.inf)
        columns = (
            np.array(self.pos, object)[pos.argmax(-1)[mask]],
            distances[mask],
            np.array(self.relations, object)[relations.argmax(-1)[mask]],
        )
        words = list(zip(*(column.tolist() for column in columns), strict=True))
        ends = mask.sum(1).cumsum().tolist()
        return [words[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def annotate(self, document: Document, answers: Sequence[Sequence[Word]]) -> Document:
        if document.parses is not None and not self.from_treebank:
            return document  # it has the parses of this head's teacher
        return replace(document, parses=list(map(_parse, answers)))


def _relations(parse: Parse) -> list[str]:
    """Schemes disagree on `ROOT` and `root`, and a window's roots may have any relation."""
    arcs = enumerate(zip(parse.heads, parse.relations, strict=True))
    return [ROOT if head == word else relation for word, (head, relation) in arcs]


def _parse(words: Sequence[Word]) -> Parse:
    pos, distances, relations = map(list, zip(*words, strict=True))
    heads = list(map(add, distances, range(len(words))))
    for word in one_tree(heads):  # a long sentence passes in windows, each with its own tree
        relations[word] = ROOT if heads[word] == word else UNSPECIFIED
    return Parse(pos, heads, relations)
