"""Sentences to batches, and batches to spans, whatever runs the tensors in between."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from nerloom.contracts.portable import Features, Portable, mask_of
from nerloom.documents.sentence import Sentence, Span
from nerloom.errors import NerloomError

Array = TypeVar("Array")


class Example(NamedTuple):
    """One prepared sentence."""

    n_pieces: int
    first_pieces: NDArray[np.int64]
    features: list[Features]
    """One for each stage that tags, and in training for each other head too."""
    cost: int
    """What it takes of a batch's budget: its pieces, or more if some stage says so."""


class Batch(NamedTuple, Generic[Array]):
    """Collated sentences, as NumPy arrays or as tensors."""

    piece_mask: Array
    word_mask: Array
    first_pieces: Array
    """[B, W]: where each word starts, among the B x P pieces."""
    inputs: list[Mapping[str, Array]]

    def by_name(self) -> dict[str, Array]:
        """Every array, under the name that it has in an exported graph."""
        own = {
            f"{n}.{name}": a for n, arrays in enumerate(self.inputs) for name, a in arrays.items()
        }
        return dict(zip(self._fields, self[:3], strict=False)) | own


class Runner(ABC):
    """What a network on torch and an exported one share."""

    stages: Sequence[Portable]
    """The encoder, the mixers, the decoder, then the other heads."""
    decoder: Portable
    """The head that finds mentions, and the only one that runs when tagging."""
    heads: Sequence[Any] = ()
    """The other heads."""

    @property
    def tagging_stages(self) -> Sequence[Portable]:
        return self.stages[: len(self.stages) - len(self.heads)]

    @property
    def parsing_head(self) -> Any:
        """The first head that gives parses, or None."""
        return next((head for head in self.heads if head.gives_parses), None)

    @abstractmethod
    def run(self, batch: Batch[NDArray[Any]]) -> Any:
        """The decoder's scores, as NumPy arrays. Raises MemoryError if the batch is too large."""

    def run_head(self, batch: Batch[NDArray[Any]]) -> Any:
        """Likewise the scores of `parsing_head`, in a network that has one."""
        raise NotImplementedError

    def prepare(self, sentence: Sentence, *, training: bool = False) -> Example:
        """Each stage's view of a sentence."""
        encoder, *others = stages = self.stages if training else self.tagging_stages
        encoded, size = encoder.prepare(sentence), len(sentence.words)
        word_ids: Sequence[int] = range(size)
        first_pieces = np.arange(size)
        if "word_ids" in encoded:
            word_ids = np.asarray(encoded["word_ids"]).tolist()
            steps = np.diff(word_ids, prepend=-1)
            first_pieces = steps.nonzero()[0]
            if len(first_pieces) != size or (steps[first_pieces] != 1).any() or steps[0] != 1:
                name = type(encoder).__name__
                raise NerloomError(f"{name} must give each word at least one piece, in order.")
        if sentence.word_ids != word_ids:
            sentence = replace(sentence, word_ids=word_ids)
        features = [encoded, *(stage.prepare(sentence) for stage in others)]
        costs = [stage.batch_cost(own) for stage, own in zip(stages, features, strict=True)]
        return Example(len(word_ids), first_pieces, features, max(len(word_ids), *costs))

    def example(self, sentence: Sentence) -> Example:
        """A sentence prepared for training, with the gold spans that the decoder can learn."""
        spans = [span for span in sentence.spans if self.decoder.finds_gaps or not span.fragments]
        return self.prepare(replace(sentence, spans=self.decoder.expressible(spans)), training=True)

    def arrays(self, examples: Sequence[Example]) -> Batch[NDArray[Any]]:
        """Collate some examples."""
        n_pieces, firsts, features, _ = zip(*examples, strict=True)
        piece_mask, word_mask = mask_of(n_pieces), mask_of(list(map(len, firsts)))
        first_pieces = np.zeros(word_mask.shape, np.int64)
        first_pieces[word_mask] = np.concatenate(firsts)
        first_pieces += piece_mask.shape[1] * np.arange(len(examples))[:, None]
        by_stage = zip(self.stages, zip(*features, strict=True), strict=False)
        return Batch(piece_mask, word_mask, first_pieces, [s.collate(f) for s, f in by_stage])

    def predict(self, examples: Sequence[Example], batch_pieces: int) -> list[Sequence[Span]]:
        """The spans of each example, in batches of like length within a budget of pieces."""
        return self.decoded(self.decoder, self.run, examples, batch_pieces)

    def decoded(
        self, head: Portable, run: Callable[..., Any], examples: Sequence[Example], budget: int
    ) -> list[Sequence[Any]]:
        sizes = [(example.cost, example.n_pieces) for example in examples]
        order = sorted(range(len(examples)), key=sizes.__getitem__, reverse=True)
        found: dict[int, Sequence[Any]] = {}
        while len(found) < len(order):
            costliest = examples[order[len(found)]].cost
            chosen = order[len(found) : len(found) + max(1, budget // costliest)]
            chosen = chosen[: _worth_batching([examples[i].cost for i in chosen], budget)]
            batch = self.arrays([examples[i] for i in chosen])
            try:
                scores = run(batch)
            except MemoryError:
                if len(chosen) == 1:
                    raise
                budget = costliest * len(chosen) // 2
            else:
                found.update(zip(chosen, head.decode(scores, batch.word_mask), strict=True))
        return [found[i] for i in range(len(examples))]


def _worth_batching(lengths: Sequence[int], batch_pieces: int) -> int:
    """How many of some falling lengths fit together before a thirtieth of the budget is padding."""
    return int((np.cumsum(lengths[0] - np.array(lengths)) <= batch_pieces / 30).sum())
