"""A pretrained transformer over overlapping windows."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from torch import Tensor, nn

from nerloom.api import Encoder, Inputs, Setup
from nerloom_encoders import TransformerOptions, pretrained
from nerloom_encoders.transformer.portable import Windows

TAKE_READY_MASKS = ("bert", "roberta")


class Transformer(Windows, Encoder):
    """Runs every window, and keeps each piece's state from the one with most context."""

    @classmethod
    def check(cls, options: TransformerOptions) -> None:
        pretrained.load_config(options.model)

    def __init__(self, options: TransformerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        if setup.folder:
            self.network = pretrained.load_saved(setup.folder)
        else:
            config = pretrained.load_config(options.model)
            self.network = pretrained.load_network(options.model, config)
        self.width = self.network.config.hidden_size
        for name, weight in self.network.named_parameters():
            weight.requires_grad = not options.frozen and not name.startswith("pooler")

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        present = inputs["present"]
        # From a plain mask, transformers would ask the device whether there is any padding.
        if self.network.config.model_type in TAKE_READY_MASKS:
            present = present[:, None, None].bool()
        output = self.network(input_ids=inputs["ids"], attention_mask=present)
        # Unlike indexing, this gather has a backward pass that is repeatable on several threads.
        return nn.functional.embedding(inputs["kept"], output.last_hidden_state.flatten(0, 1))

    def train(self, mode: bool = True) -> Self:
        return super().train(mode and not self.options.frozen)

    def embedder(self) -> nn.Module:
        return self.network.get_input_embeddings()

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        return self.network.parameters()

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.network.config.save_pretrained(folder)
