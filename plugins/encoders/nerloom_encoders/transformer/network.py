"""A pretrained transformer over overlapping windows."""

import re
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from nerloom.api import Encoder, Inputs, NerloomError, Setup
from nerloom_encoders import TransformerOptions, pretrained
from nerloom_encoders.transformer.portable import Windows

TAKE_READY_MASKS = ("bert", "roberta")
# Under autocast, DeBERTa v1 masks its half-precision scores with a value that only fp32 holds.
NEED_FP32 = ("deberta",)


class Transformer(Windows, Encoder):
    """Runs every window, and keeps each piece's state from the one with most context."""

    @classmethod
    def check(cls, options: TransformerOptions) -> None:
        pretrained.load_config(options.model, revision=options.revision)

    def __init__(self, options: TransformerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.lora = None
        if options.lora:
            from nerloom_encoders.transformer.lora import Adapted  # peft is slow to import

            self.lora = Adapted(options, setup.folder)
            self.network = self.lora.network
        else:
            if setup.folder:
                self.network = pretrained.load_saved(setup.folder)
            else:
                config = pretrained.load_config(options.model, revision=options.revision)
                self.network = pretrained.load_network(options.model, config, options.revision)
            for name, weight in self.network.named_parameters():
                weight.requires_grad = not options.frozen and not name.startswith("pooler")
        self.width = self.network.config.hidden_size
        is_mixed = options.layers == "mix"
        self.mix = LayerMix(self.network.config.num_hidden_layers + 1) if is_mixed else None
        if options.gradient_checkpointing:
            _checkpoint_layers(self.network)
        self.train()  # as any new module is; `from_pretrained` leaves its network in eval mode

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        present, config = inputs["present"], self.network.config
        # From a plain mask, transformers would ask the device whether there is any padding.
        if config.model_type in TAKE_READY_MASKS and config._attn_implementation == "sdpa":
            present = present[:, None, None].bool()
        in_fp32 = config.model_type in NEED_FP32
        with torch.autocast(present.device.type, enabled=False) if in_fp32 else nullcontext():
            output = self.network(
                input_ids=inputs["ids"], attention_mask=present, output_hidden_states=bool(self.mix)
            )
        states = self.mix(output.hidden_states) if self.mix else output.last_hidden_state
        # Unlike indexing, this gather has a backward pass that is repeatable on several threads.
        return nn.functional.embedding(inputs["kept"], states.flatten(0, 1))

    def attention_weights(self, mask: Tensor, inputs: Inputs) -> Tensor:
        """A row falls short of 1 by what the piece gives to special tokens and to the context."""
        ids, present, kept = inputs["ids"], inputs["present"], inputs["kept"][0]
        fastest = self.network.config._attn_implementation
        self.network.set_attn_implementation("eager")  # the others keep no weights
        try:
            output = self.network(input_ids=ids, attention_mask=present, output_attentions=True)
        finally:
            self.network.set_attn_implementation(fastest)
        windows, places = kept // ids.shape[1], kept % ids.shape[1]
        pieces = torch.arange(len(kept), device=kept.device)
        # Where each piece stands in the window that each other piece was kept from.
        keys = places.unsqueeze(1) + pieces - pieces.unsqueeze(1)
        ends = present.sum(1)[windows].unsqueeze(1) - len(self.suffix)
        is_seen = (len(self.prefix) <= keys) & (keys < ends)
        weights = torch.stack(output.attentions).transpose(1, 2)  # [layers, heads, windows, L, L]
        return weights[:, :, windows.unsqueeze(1), places.unsqueeze(1), keys * is_seen] * is_seen

    def train(self, mode: bool = True) -> Self:
        """A frozen network stays in eval mode, so it never has dropout."""
        super().train(mode)
        if self.options.frozen:
            self.network.eval()
        return self

    def embedder(self) -> nn.Module:
        # T5 runs its encoder's table, and not the shared one that it names.
        own = getattr(getattr(self.network, "encoder", None), "embed_tokens", None)
        return own or self.network.get_input_embeddings()

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        return () if self.lora else self.network.parameters()

    def pretrained_layers(self) -> list[list[nn.Parameter]]:
        """The embeddings, then each block. A final norm goes with the last block."""
        layers: list[list[nn.Parameter]] = [[]]
        for name, weight in self.network.named_parameters():
            block = re.search(r"\.(\d+)\.", name)
            if block and int(block[1]) == len(layers) - 1:
                layers.append([])
            layers[-1].append(weight)
        return layers

    def before_export(self) -> None:
        if self.lora:
            self.lora.merge()

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.network.config.save_pretrained(folder)
        if self.lora:
            self.lora.save(folder)


class LayerMix(nn.Module):
    """ELMo's scalar mix (Peters et al. 2018). Layers differ in scale, so each is normalised."""

    def __init__(self, n_layers: int) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(n_layers))
        self.scale = nn.Parameter(torch.ones(1))

    def forward(self, layers: Sequence[Tensor]) -> Tensor:
        shares = self.scale * self.logits.softmax(0)
        mixed = torch.zeros_like(layers[0])
        for n, states in enumerate(layers):
            mixed = mixed + shares[n] * nn.functional.layer_norm(states, [int(states.shape[-1])])
        return mixed


def _checkpoint_layers(network: Any) -> None:
    if not network.supports_gradient_checkpointing:
        raise NerloomError(f"gradient_checkpointing: {type(network).__name__} does not support it.")
    network.config.use_cache = False
    # transformers renamed the method within version 5.
    getattr(network, "activation_checkpointing_enable", network.gradient_checkpointing_enable)()
    network.disable_input_require_grads()  # a hook that is needless here, and does not pickle
