"""The contracts of the trainable components.

Shapes: B sentences, P pieces, W words, D values. A mask is boolean, and true on a prefix of
each row. States at padded positions may hold any finite values, and must affect nothing.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from nerloom.contracts.parts import Part
from nerloom.documents.sentence import Sentence, Span

Features = Mapping[str, ArrayLike]
"""What a stage prepared for one sentence, as lists or NumPy arrays."""

Inputs = Mapping[str, Tensor]
"""What a stage collated for a batch, on the model's device."""


def pad(rows: Sequence[ArrayLike]) -> Tensor:
    """Stack arrays, filling each dimension out with zeros. Floats become float32."""
    arrays = [np.asarray(row) for row in rows]
    shape = map(max, zip(*(array.shape for array in arrays), strict=True))
    # An empty list has no type of its own, so the largest row decides.
    dtype = max(arrays, key=np.size).dtype
    padded = np.zeros((len(arrays), *shape), np.float32 if dtype.kind == "f" else dtype)
    for index, array in enumerate(arrays):
        corner: Any = (index, *map(slice, array.shape))
        padded[corner] = array
    return torch.from_numpy(padded)


class Stage(Part, nn.Module):
    def prepare(self, sentence: Sentence) -> Features:
        """The stage's own view of one sentence. In training it is computed once."""
        return {}

    def collate(self, batch: Sequence[Features]) -> Inputs:
        """Join prepared sentences into the `inputs` of `forward` or `loss`."""
        return {name: pad([features[name] for features in batch]) for name in batch[0]}

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        """The weights that train at `training.pretrained_learning_rate`."""
        return ()


class Encoder(Stage):
    """Turns words into states.

    An encoder that splits words into pieces prepares `word_ids`: the word that owns each piece,
    in order, with at least one piece to a word. Otherwise each word is one piece.
    """

    width: int

    @abstractmethod
    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        """mask [B, P] -> states [B, P, width]"""


class Mixer(Stage):
    width: int

    @abstractmethod
    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """states [B, P, setup.width], mask [B, P] -> states [B, P, width]"""


class Decoder(Stage):
    @abstractmethod
    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Any:
        """states [B, W, setup.width], mask [B, W] -> the scores that `loss` and `decode` take"""

    @abstractmethod
    def loss(self, scores: Any, mask: Tensor, inputs: Inputs) -> Tensor:
        """A scalar, summed over the batch. The core divides it by a number of words."""

    @abstractmethod
    def decode(self, scores: Any, mask: Tensor) -> Sequence[Sequence[Span]]:
        """The spans of each sentence, with scores from 0 to 1."""

    def expressible(self, spans: Sequence[Span]) -> Sequence[Span]:
        """Those of a sentence's gold spans that it can learn. The core reports the others."""
        return spans
