"""The contracts of the trainable components.

Shapes: B sentences, P pieces, W words, D values. A mask is boolean, and true on a prefix of
each row. States at padded positions may hold any finite values, and must affect nothing.
"""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from nerloom.contracts.portable import Portable
from nerloom.documents.sentence import Span

Inputs = Mapping[str, Tensor]
"""What a stage collated for a batch, on the model's device."""


class Stage(Portable, nn.Module):
    """A part of the network.

    An encoder or mixer may define `loss(states, mask, inputs)` on the states that it gave. Like a
    decoder's, that is a scalar summed over the batch, and the two are added.

    For `nerloom.internals`, it may define `attention_weights`. Given `forward`'s arguments for
    one sentence, that gives [layers, heads, P, P], where row i is what piece i attends to.
    """

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        """The weights that train at `training.pretrained_learning_rate`."""
        return ()

    def pretrained_layers(self) -> Sequence[Iterable[nn.Parameter]]:
        """The weights of each pretrained layer, the lowest first, for `training.layer_decay`."""
        return ()

    def before_export(self) -> None:
        """Make `forward` cheaper, with the same result. The stage will not train again."""


class Encoder(Stage):
    """Turns words into states.

    An encoder that splits words into pieces prepares `word_ids`: the word that owns each piece,
    in order, with at least one piece to a word. Otherwise each word is one piece.
    """

    width: int

    @abstractmethod
    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        """mask [B, P] -> states [B, P, width]"""

    def embedder(self) -> nn.Module | None:
        """The layer whose output `training.adversarial` pushes. It runs once in each `forward`."""
        return None


class Mixer(Stage):
    """Turns states into other states, piece for piece."""

    width: int

    @abstractmethod
    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """states [B, P, setup.width], mask [B, P] -> states [B, P, width]"""


class Head(Stage):
    """An output of the network, which reads the states of words and adds a loss.

    A head other than the decoder does not run when tagging. It prepares only its targets, so
    outside training its `inputs` are empty.
    """

    loss_weight: float = 1.0
    """What its loss is multiplied by in the network's."""

    @abstractmethod
    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Any:
        """states [B, W, setup.width], mask [B, W] -> scores: a tensor, or a tuple of them"""

    @abstractmethod
    def loss(self, scores: Any, mask: Tensor, inputs: Inputs) -> Tensor:
        """A scalar, summed over the batch. The core divides it by a number of words."""


class Decoder(Head):
    """The head that turns the states of words into mentions."""

    @abstractmethod
    def decode(self, scores: Any, mask: NDArray[np.bool_]) -> Sequence[Sequence[Span]]:
        """The spans of each sentence, with scores from 0 to 1. It gets NumPy arrays."""

    def named_axes(self) -> Mapping[str, Sequence[Sequence[Hashable] | None]]:
        """For each weight that depends on the labels: a name for each index of its leading axes.

        None stands for an axis that does not depend on them. `--init` matches rows by these
        names when the labels change. Without them, the decoder is then reinitialised.
        """
        return {}
