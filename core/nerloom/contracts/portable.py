"""The half of a trainable stage that needs no torch, and so also runs in an exported model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, starmap
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nerloom.contracts.parts import Part
from nerloom.documents.alignment import entity_of
from nerloom.documents.document import Document
from nerloom.documents.sentence import Sentence, Span

Features = Mapping[str, ArrayLike]
"""What a stage prepared for one sentence, as lists or NumPy arrays."""

Arrays = Mapping[str, NDArray[Any]]
"""What a stage collated for a batch."""


def pad(rows: Sequence[ArrayLike]) -> NDArray[Any]:
    """Stack arrays, filling each dimension out with zeros. Floats become float32."""
    arrays = [np.asarray(row) for row in rows]
    shapes = {array.shape for array in arrays}
    # An empty list has no type of its own, so the largest row decides.
    dtype = (arrays[0] if len(shapes) == 1 else max(arrays, key=np.size)).dtype
    dtype = np.dtype(np.float32) if dtype.kind == "f" else dtype
    if len(shapes) == 1:
        return np.array(arrays, dtype)
    padded = np.zeros((len(arrays), *map(max, zip(*shapes, strict=True))), dtype)
    for index, array in enumerate(arrays):
        corner: Any = (index, *map(slice, array.shape))
        padded[corner] = array
    return padded


def mask_of(lengths: ArrayLike) -> NDArray[np.bool_]:
    """[len(lengths), max(lengths)], true on the first so many places of each row."""
    column = np.asarray(lengths)[:, None]
    return np.arange(column.max()) < column


def numbered(words: Iterable[str]) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct words in the order in which they come, and each word's place among them."""
    numbers = defaultdict[str, int](count().__next__)
    places = np.fromiter(map(numbers.__getitem__, words), np.int64)
    return list(numbers), places


class Portable(Part):
    """What happens before and after a stage's tensors."""

    context_free = False
    """In an encoder with one piece to a word: whether a word's state depends on that word alone.
    An export then works it out once, and remembers it."""
    finds_gaps = False
    """In a decoder: whether it learns mentions with gaps. Only then do its spans have fragments."""
    gives_parses = False
    """In a head: whether it can `decode` and `annotate` a document with `parses`. Any other
    head only trains."""

    def __init_subclass__(cls) -> None:
        """A subclass's own `collate` or `decode` holds over its parent's way to do several."""
        super().__init_subclass__()
        for one, several in (("collate", "collate_all"), ("decode", "decode_all")):
            nearest = next(own for own in map(vars, cls.__mro__) if one in own or several in own)
            if several not in nearest:
                setattr(cls, several, getattr(Portable, several))

    @classmethod
    def refit(cls, options: Any, fitted: Any, sentences: Sequence[Sentence]) -> Any:
        """A stage keeps the base model's values, since its weights depend on them."""
        return fitted

    def prepare(self, sentence: Sentence) -> Features:
        """The stage's own view of one sentence. In training it is computed once."""
        return {}

    def collate(self, batch: Sequence[Features]) -> Arrays:
        """Join prepared sentences. The core makes them the `inputs` of `forward` and `loss`."""
        return {name: pad([features[name] for features in batch]) for name in batch[0]}

    def collate_all(self, batches: Sequence[Sequence[Features]]) -> Iterator[Arrays]:
        """`collate` for each of several batches, when tagging.

        A stage that looks words up is faster if it does so for all of them at once.
        """
        return map(self.collate, batches)

    def batch_cost(self, features: Features) -> int:
        """How many pieces a prepared sentence counts for in a batch, if more than it has.

        A piece stands for the memory of some 4,000 values.
        """
        return 0

    def decode(self, scores: Any, mask: NDArray[np.bool_]) -> Sequence[Sequence[Any]]:
        """For each sentence, a decoder's spans, or another head's answer for each word.

        `scores` is what `forward` gave, as NumPy arrays.
        """
        raise NotImplementedError

    def decode_all(
        self, batches: Iterable[tuple[Any, NDArray[np.bool_]]]
    ) -> Iterator[Sequence[Any]]:
        """`decode` for the scores and mask of each of several batches: one answer to a sentence."""
        return chain.from_iterable(starmap(self.decode, batches))

    def annotate(self, document: Document, answers: Sequence[Any]) -> Document:
        """In a head: write what `decode` gave for each sentence on the document."""
        entities = [
            entity_of(span, words, document.text)
            for words, spans in zip(document.words or (), answers, strict=True)
            for span in sorted(spans)
        ]
        return replace(document, entities=entities)

    def known_names(self) -> Mapping[str, Sequence[str]]:
        """In a stage with a terminology: its names by label, for `training.augment` to draw on."""
        return {}

    def expressible(self, spans: Sequence[Span]) -> Sequence[Span]:
        """In a decoder: those of a sentence's gold spans that it can learn."""
        return spans
