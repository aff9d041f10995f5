"""Sentences to batches, and batches to spans, whatever runs the tensors in between."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, islice
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from nerloom.contracts.portable import Arrays, Features, Portable, mask_of
from nerloom.documents.sentence import Sentence, Span
from nerloom.errors import NerloomError

Array = TypeVar("Array")

# Stages get so many batches at a time, since a run of the network empties the processor's caches.
COLLATED_TOGETHER = 64


class Example(NamedTuple):
    """One prepared sentence."""

    n_pieces: int
    first_pieces: Sequence[int] | NDArray[np.int64]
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
    batch_pieces = 2048
    """The budget of a batch when tagging."""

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
        first_pieces: Any = word_ids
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
        by_stage = zip(self.stages, _by_stage(examples), strict=False)
        return _batch(examples, [stage.collate(features) for stage, features in by_stage])

    def predict(self, examples: Sequence[Example], batch_pieces: int) -> list[Sequence[Span]]:
        """The spans of each example, in batches of like length within a budget of pieces."""
        return self.decoded(self.decoder, self.run, examples, batch_pieces)

    def decoded(
        self, head: Portable, run: Callable[..., Any], examples: Sequence[Example], budget: int
    ) -> list[Sequence[Any]]:
        sizes = [(example.cost, example.n_pieces) for example in examples]
        order = sorted(range(len(examples)), key=sizes.__getitem__, reverse=True)
        falling = [examples[i] for i in order]
        found = dict(zip(order, head.decode_all(self._scored(run, falling, budget)), strict=True))
        return [found[i] for i in range(len(examples))]

    def _scored(
        self, run: Callable[..., Any], examples: Sequence[Example], budget: int
    ) -> Iterator[tuple[Any, NDArray[np.bool_]]]:
        """The scores and the mask of each batch. The budget shrinks if memory runs out."""
        done = 0
        while groups := list(islice(_within(budget, examples, done), COLLATED_TOGETHER)):
            for group, batch in zip(groups, self._collated(groups), strict=True):
                try:
                    scores = run(batch)
                except MemoryError:
                    if len(group) == 1:
                        raise
                    budget = group[0].cost * len(group) // 2
                    break
                yield scores, batch.word_mask
                done += len(group)

    def _collated(self, groups: Sequence[Sequence[Example]]) -> Iterator[Batch[NDArray[Any]]]:
        by_stage = zip(self.stages, zip(*map(_by_stage, groups), strict=True), strict=False)
        inputs = zip(*(stage.collate_all(batches) for stage, batches in by_stage), strict=True)
        return map(_batch, groups, inputs)


def _by_stage(examples: Sequence[Example]) -> Iterator[Sequence[Features]]:
    return zip(*(example.features for example in examples), strict=True)


def _batch(examples: Sequence[Example], inputs: Sequence[Arrays]) -> Batch[NDArray[Any]]:
    n_pieces, firsts, *_ = zip(*examples, strict=True)
    n_words = tuple(map(len, firsts))
    word_mask = mask_of(n_words)
    piece_mask, first_pieces = word_mask.copy(), np.arange(word_mask.shape[1]) * word_mask
    if n_pieces != n_words:
        piece_mask = mask_of(n_pieces)
        first_pieces[word_mask] = np.concatenate(firsts)
    first_pieces += piece_mask.shape[1] * np.arange(len(examples))[:, None]
    return Batch(piece_mask, word_mask, first_pieces, list(inputs))


def _within(budget: int, examples: Sequence[Example], start: int) -> Iterator[Sequence[Example]]:
    """Batches of examples whose costs fall. At most a thirtieth of the budget is padding."""
    while start < len(examples):
        costliest = examples[start].cost
        fitting = examples[start : start + max(1, budget // costliest)]
        padding = list(accumulate(costliest - example.cost for example in fitting))
        size = bisect_right(padding, budget / 30)
        yield fitting[:size]
        start += size
